package journal

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tendonhq/tendon/pkg/events"
)

type stateless struct{}

func (stateless) Apply(events.Event) {}

func sized(bytes int, data events.Data) Entry {
	return Entry{Event: events.Event{Data: data}, from: origin{size: bytes}}
}

func TestTheFolderIsBoundedInBytes(t *testing.T) {
	folder := NewFolder(nil, "test", func() stateless { return stateless{} })
	small, huge := folder.Thread("small"), folder.Thread("huge")
	folder.grew(small, sized(1, nil))
	folder.grew(huge, sized(cachedBytes+1, nil))
	if folder.Thread("huge") != huge {
		t.Error("the thread in use was dropped, so each of its events would read it all again")
	}
	if folder.Thread("small") == small || folder.Thread("huge") == huge {
		t.Error("a thread was kept past the limit")
	}
}

func TestBusyThreadsStayAndIdleOnesGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := NewFolder(nil, "test", func() stateless { return stateless{} })
		var threads []*Thread[stateless]
		for i := range 1000 {
			threads = append(threads, folder.Thread(strconv.Itoa(i)))
			if i != 990 {
				folder.grew(threads[i], sized(shortBytes, nil))
			}
		}
		for range 4 {
			time.Sleep(idleAfter / 2)
			for i, thread := range threads {
				if folder.Thread(strconv.Itoa(i)) != thread {
					t.Fatalf("thread %d was dropped while it was at work", i)
				}
			}
		}
		time.Sleep(2 * idleAfter)
		synctest.Wait()
		if n := len(folder.threads); n != idleThreads-1 || folder.threads["990"] != nil || folder.sweep != nil {
			t.Errorf("%d idle threads are kept, want the long ones among the last %d, and no timer", n, idleThreads)
		}
	})
}

func TestABurstOfWaitingThreadsIsNotKept(t *testing.T) {
	folder := NewFolder(nil, "test", func() stateless { return stateless{} })
	long, resumed := folder.Thread("long"), folder.Thread("resumed")
	folder.grew(long, sized(shortBytes, &events.RunWaiting{}))
	folder.grew(resumed, sized(1, &events.RunWaiting{}))
	folder.grew(resumed, sized(1, &events.ToolCompleted{}))
	for i := range 2 * restingThreads {
		folder.grew(folder.Thread(strconv.Itoa(i)), sized(1, &events.RunWaiting{}))
	}
	if n := len(folder.threads); n != restingThreads+2 || folder.Thread("long") != long || folder.Thread("resumed") != resumed {
		t.Errorf("%d threads are kept, want the last %d, the long one and the one at work", n, restingThreads)
	}
}
