package journal

import (
	"container/list"
	"sync"
	"time"

	"github.com/tendonhq/tendon/pkg/events"
)

// A folder keeps the threads used most recently. Threads at work take turns, so
// were one dropped for another, each would be read again at every event. They
// are therefore given far more room than those that have gone idle. Of those, a
// short one is dropped: it is soon read again, and its many small parts would
// each keep a page of memory from going back to the system.
const (
	cachedBytes    = 64 << 20
	busyThreads    = 4096
	idleThreads    = 256
	restingThreads = 512
	shortBytes     = 32 << 10
	idleAfter      = 10 * time.Second
)

// A Folder folds threads into states of type S, and caches the results. The
// cache only saves reading: any of it may be dropped at any time.
type Folder[S State] struct {
	journal *Journal
	source  string
	empty   func() S

	mu      sync.Mutex
	threads map[string]*list.Element
	recent  list.List // of *cached[S], the latest first
	bytes   int
	rested  []string    // the last threads that came to rest, the oldest first
	sweep   *time.Timer // set until every thread has gone idle
}

type cached[S State] struct {
	thread *Thread[S]
	bytes  int
	used   time.Time
	atRest bool
}

// NewFolder returns a folder whose threads begin as empty(). The events that
// it appends have the given CloudEvents source.
func NewFolder[S State](j *Journal, source string, empty func() S) *Folder[S] {
	return &Folder[S]{journal: j, source: source, empty: empty, threads: map[string]*list.Element{}}
}

// Thread returns the named thread as far as it has been folded, which may be
// not at all. It reads nothing.
func (f *Folder[S]) Thread(name string) *Thread[S] {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sweep == nil {
		f.sweep = time.AfterFunc(idleAfter/2, f.evictIdle)
	}
	if element, ok := f.threads[name]; ok {
		f.recent.MoveToFront(element)
		f.at(element).used = time.Now()
		return f.at(element).thread
	}
	t := &Thread[S]{folder: f, name: name, state: f.empty()}
	f.threads[name] = f.recent.PushFront(&cached[S]{thread: t, used: time.Now()})
	f.evict()
	return t
}

func (f *Folder[S]) grew(t *Thread[S], e Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	element, ok := f.threads[t.name]
	if !ok || f.at(element).thread != t {
		return
	}
	c := f.at(element)
	c.bytes, f.bytes = c.bytes+e.from.size, f.bytes+e.from.size
	if c.atRest = rests(e); c.atRest {
		f.rest(t.name)
	}
	f.evict()
}

// rests reports whether what follows an event is likely to wait for a person.
func rests(e Entry) bool {
	switch e.Data.(type) {
	case *events.ToolSuspended, *events.Approval, *events.RunWaiting:
		return true
	}
	return e.EndsRun()
}

// rest keeps a burst of runs that end or wait from filling the room of those at work.
func (f *Folder[S]) rest(name string) {
	if f.rested = append(f.rested, name); len(f.rested) <= restingThreads {
		return
	}
	if element, ok := f.threads[f.rested[0]]; ok && f.at(element).atRest && f.at(element).bytes < shortBytes {
		f.drop(element)
	}
	f.rested = f.rested[1:]
}

func (f *Folder[S]) evict() {
	for n := f.recent.Len(); n > busyThreads || n > 1 && f.bytes > cachedBytes; n-- {
		f.drop(f.recent.Back())
	}
}

func (f *Folder[S]) evictIdle() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for next := f.recent.Back(); next != nil; {
		element := next
		next = element.Prev()
		switch c := f.at(element); {
		case time.Since(c.used) < idleAfter:
			f.sweep.Reset(idleAfter / 2)
			return
		case c.bytes < shortBytes || f.recent.Len() > idleThreads:
			f.drop(element)
		}
	}
	f.sweep = nil
}

func (f *Folder[S]) drop(element *list.Element) {
	c := f.at(element)
	f.recent.Remove(element)
	delete(f.threads, c.thread.name)
	f.bytes -= c.bytes
}

func (f *Folder[S]) at(element *list.Element) *cached[S] {
	return element.Value.(*cached[S]) //nolint:forcetypeassert // the list holds nothing else
}
