package store

import (
	"sync"
)

// turns orders the handlers that share a queue. The others run side by side,
// so that a slow round trip for one user holds up nobody else.
type turns struct {
	mu   sync.Mutex
	last map[string]chan struct{} // by queue
}

// A turn is a place in some queues. The zero turn waits for nothing.
type turn struct {
	queues []string
	after  []chan struct{}
	done   chan struct{}
}

func (ts *turns) take(queues []string) turn {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.last == nil {
		ts.last = map[string]chan struct{}{}
	}
	t := turn{queues: queues, done: make(chan struct{})}
	for _, queue := range queues {
		if before := ts.last[queue]; before != nil {
			t.after = append(t.after, before)
		}
		ts.last[queue] = t.done
	}
	return t
}

func (t turn) wait() {
	for _, before := range t.after {
		<-before
	}
}

func (ts *turns) end(t turn) {
	if t.done == nil {
		return
	}
	close(t.done)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, queue := range t.queues {
		if ts.last[queue] == t.done {
			delete(ts.last, queue)
		}
	}
}
