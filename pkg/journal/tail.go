package journal

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tendonhq/tendon/pkg/events"
)

const (
	// pollEvery is how long a quiet tail waits before it checks the log for what a
	// lost connection made it miss.
	pollEvery = time.Second
	// readCost is about how long it takes to learn that a thread has not moved.
	readCost = 200 * time.Microsecond
)

// Stream sends an event to whoever follows its thread just now. It is not stored.
func (j *Journal) Stream(source string, e events.Event) {
	e.ID, e.Source, e.Time = events.NewID(), source, time.Now().UTC()
	if body, err := e.MarshalJSON(); err == nil {
		_ = j.nc.Publish(e.Subject(events.LiveRoot), body) // followers get the whole text from the log
	}
}

// A Tail follows threads as they grow. It is a plain subscription that mends
// its gaps from the log, so a tail that stalls or vanishes costs the broker
// nothing and holds up no run. It is not safe for concurrent use.
//
// Events are relayed in the log's order, but reading one thread from the log
// can overtake the others. What was read is therefore held until a later event
// is relayed, or, if none comes, until the other threads have been read too.
type Tail struct {
	journal *Journal
	live    chan *nats.Msg
	threads map[string]*followed // by token
	poll    *time.Ticker

	queue      []queued // in the log's order
	whole      uint64   // no followed thread has an unread event up to here
	lossy      bool     // relayed events may have been lost, so later ones prove nothing
	reconnects uint64
}

type followed struct {
	name  string
	last  uint64
	sub   *nats.Subscription
	quiet bool // no stored event since the last tick
	ahead bool // read beyond what has been relayed, so its unstored text is stale
	gone  bool
}

func (f *followed) cursor() cursor { return cursor{thread: f.name, after: f.last} }

type queued struct {
	*Entry
	place uint64 // its Seq, or for unstored text that of the event before it
	from  *followed
}

// Tail returns a tail that follows no thread yet. The caller closes it.
func (j *Journal) Tail() *Tail {
	return &Tail{
		journal: j, live: make(chan *nats.Msg, 1024), threads: map[string]*followed{},
		poll: time.NewTicker(pollEvery), reconnects: j.nc.Stats().Reconnects,
	}
}

// Follow adds a thread's events after the given sequence. A thread that is
// followed already stays as it is.
func (t *Tail) Follow(ctx context.Context, thread string, after uint64) error {
	if _, ok := t.threads[events.Token(thread)]; ok {
		return nil
	}
	sub, err := t.journal.nc.ChanSubscribe(events.ThreadFilter(events.LiveRoot, thread), t.live)
	if err != nil {
		return err
	}
	f := &followed{name: thread, last: after, sub: sub}
	t.threads[events.Token(thread)] = f
	return t.journal.readToEnd(ctx, f.cursor(), func(e Entry) { t.add(f, e) })
}

// Unfollow drops a thread, with those of its events that Next has not returned.
func (t *Tail) Unfollow(thread string) {
	if f := t.threads[events.Token(thread)]; f != nil {
		f.gone = true
		_ = f.sub.Unsubscribe() // fails only if the connection is gone
		delete(t.threads, events.Token(thread))
	}
}

// Next returns the next event of any thread that is followed. Stored events
// come once and in the log's order, across threads too, so a follower can resume
// from one sequence. Unstored ones may be missed.
func (t *Tail) Next(ctx context.Context) (Entry, error) {
	for {
		for len(t.queue) > 0 && t.queue[0].Seq <= t.whole {
			next := t.queue[0]
			if t.queue[0], t.queue = (queued{}), t.queue[1:]; !next.from.gone {
				return *next.Entry, nil
			}
		}
		// While the broker is away there is nothing to do but ask again.
		switch err := t.advance(ctx); {
		case err == nil:
		case ctx.Err() != nil:
			return Entry{}, ctx.Err()
		case t.journal.nc.IsClosed():
			return Entry{}, nats.ErrConnectionClosed
		default:
			t.lossy = true
		}
	}
}

// AtEnd reports whether Next has returned every stored event of a thread.
func (t *Tail) AtEnd(ctx context.Context, thread string) (bool, error) {
	f := t.threads[events.Token(thread)]
	unread := func(q queued) bool { return q.from == f && q.Seq != 0 }
	if f != nil && !slices.ContainsFunc(t.queue, unread) {
		if err := t.read(ctx, f); err != nil {
			return false, err
		}
	}
	return !slices.ContainsFunc(t.queue, unread), nil
}

// Close stops following.
func (t *Tail) Close() {
	t.poll.Stop()
	for _, f := range t.threads {
		_ = f.sub.Unsubscribe() // fails only if the connection is gone
	}
}

func (t *Tail) add(f *followed, e Entry) {
	if e.Seq != 0 {
		f.last, f.quiet = e.Seq, false
	}
	if e.Data != nil {
		i := sort.Search(len(t.queue), func(i int) bool { return t.queue[i].place > f.last })
		t.queue = slices.Insert(t.queue, i, queued{&e, f.last, f})
	}
}
