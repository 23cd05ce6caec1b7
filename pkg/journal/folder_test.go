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

func TestTheFolderIsBoundedInBytes(t *testing.T) {
	folder := NewFolder(nil, "test", func() stateless { return stateless{} })
	small, huge := folder.Thread("small"), folder.Thread("huge")
	folder.grew(small, 1)
	folder.grew(huge, cachedBytes+1)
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
				folder.grew(threads[i], shortBytes)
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
