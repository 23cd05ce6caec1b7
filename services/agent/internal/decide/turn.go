package decide

import (
	"slices"

	"github.com/tendonhq/tendon/pkg/events"
)

// A turn is the calls of one model reply.
type turn struct {
	slots []slot
}

type slot struct {
	events.Call
	requested bool
	edit      *events.ApprovalDecided // the last that replaced the arguments
	result    *events.ToolCompleted
}

func newTurn(calls []events.Call) turn {
	t := turn{slots: make([]slot, len(calls))}
	for i, c := range calls {
		t.slots[i].Call = c
	}
	return t
}

func (t *turn) slot(id string) *slot {
	for i := range t.slots {
		if s := &t.slots[i]; s.ID == id && s.result == nil {
			return s
		}
	}
	return nil
}

func (t *turn) call(id string) *events.Call {
	if s := t.slot(id); s != nil {
		return &s.Call
	}
	return nil
}

// record takes an event about one of the calls, and reports whether it finishes the turn.
func (t *turn) record(e events.Event) bool {
	s := t.slot(e.Call())
	if s == nil {
		return false
	}
	switch d := e.Data.(type) {
	case *events.ToolRequested:
		s.requested = true
	case *events.ApprovalDecided:
		if len(d.Args) > 0 {
			s.edit = d
		}
	case *events.ToolCompleted:
		s.result = d
		return t.done()
	}
	return false
}

func (t *turn) done() bool {
	return !slices.ContainsFunc(t.slots, func(s slot) bool { return s.result == nil })
}

// due returns the next call to hand out, or nil. Neighbouring reads and
// delegations run side by side. An effect waits for all before it, and holds
// up all after it.
func (t *turn) due() *events.Call {
	first := true
	for i := range t.slots {
		s := &t.slots[i]
		switch read := s.Kind == events.ReadOnly; {
		case s.result != nil:
			continue
		case !s.requested && (first || read):
			return &s.Call
		case !read:
			return nil
		}
		first = false
	}
	return nil
}
