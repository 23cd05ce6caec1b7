package toolkit

import (
	"context"
	"sync"

	"github.com/tendonhq/tendon/pkg/journal"
)

// shares keep one resource from taking all of an executor's slots.
type shares struct {
	most int // zero is no limit

	mu    sync.Mutex
	taken map[string]int
}

// run advances a job, or hands it back if its resource has its share. A cancel never waits.
func (s *shares) run(ctx context.Context, j *job) error {
	if s.most > 0 && j.call.Cancelled == nil {
		if !s.take(j.call.Resource) {
			return journal.ErrLater
		}
		defer s.give(j.call.Resource)
	}
	return j.advance(ctx)
}

func (s *shares) take(resource string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken[resource] == s.most {
		return false
	}
	s.taken[resource]++
	return true
}

func (s *shares) give(resource string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken[resource]--; s.taken[resource] == 0 {
		delete(s.taken, resource)
	}
}
