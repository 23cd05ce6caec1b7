package house

import "github.com/tendonhq/tendon/pkg/events"

// An Update is a device after something has happened to it.
type Update struct {
	events.Device
	Removed bool
	// Again names the values that are news even if they are as before.
	Again []string
}

// backlog is how far a follower may fall behind.
const backlog = 8192

// Follow returns every device, and each update from then on. The channel is
// closed if its reader falls far behind, or if Follow is called again.
func (h *House) Follow() ([]events.Device, <-chan Update) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.follower != nil {
		close(h.follower)
	}
	h.follower = make(chan Update, backlog)
	return views(h.search("")), h.follower
}

func (h *House) tell(u Update) {
	if h.follower == nil {
		return
	}
	select {
	case h.follower <- u:
	default:
		close(h.follower)
		h.follower = nil
	}
}
