// Package journal reads, appends to and consumes Tendon's log.
//
// There is one way to write: fold the thread, decide, and append on condition
// that the thread has not moved ([Thread.Append]). On a conflict the fold
// catches up and the decision is made again. That settles double approvals,
// redelivery and competing replicas alike.
//
// Guarantees:
//   - Every reader sees a thread's events in the same order, with no gap.
//   - A message that is not an event, or a decision whose signature does not
//     verify, is logged, counted and passed over by every reader.
//   - [Journal.Consume] delivers each event at least once, in no fixed order.
//     A handler folds the thread and does what is still missing.
//   - A payload over 256 KiB is stored apart, and readers get it back whole.
//   - At a thread.deleted, every fold starts afresh from an empty state.
package journal

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/pkg/events"
)

const (
	// requestTimeout bounds one round trip to the broker.
	requestTimeout = 5 * time.Second
	// repeatAfter is how soon a read that has had no answer is sent again.
	repeatAfter = 500 * time.Millisecond
)

// Options configure a [Journal]. The zero value is ready for use.
type Options struct {
	// Replicas is how many copies new streams and buckets get. The default is 1.
	Replicas int
	// ApprovalKeys are the public nkeys whose decisions count. Without any,
	// those in [events.KeyBucket] do.
	ApprovalKeys []string
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// A Journal is a connection to the log. It is safe for concurrent use.
type Journal struct {
	nc   *nats.Conn
	js   jetstream.JetStream
	opts Options

	opened     sync.Map // stream name → the stream or bucket
	stored     sync.Map // names of the shared objects known to exist
	trusted    sync.Map // approval keys found in the bucket
	passedOver atomic.Uint64
	claims     claims

	room        func() error
	unlimitedAt atomic.Int64 // when the log was last seen to have no limit
}

// An Entry is an event and its place in the log.
type Entry struct {
	events.Event
	// Seq rises through a thread, with gaps. It is zero for an unstored event.
	Seq uint64

	from record // without its body
}

// Open returns the journal that nc leads to, and creates the log if there is
// none. It refuses a log written in a newer format. The caller closes nc.
func Open(ctx context.Context, nc *nats.Conn, opts Options) (*Journal, error) {
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		return nil, err
	}
	opts.Replicas = cmp.Or(opts.Replicas, 1)
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	j := &Journal{nc: nc, js: js, opts: opts}
	j.claims.instance = events.NewID()
	if _, err := j.stream(ctx, logStream); err != nil {
		return nil, err
	}
	return j, nil
}

// Conn returns the connection that the journal was opened on.
func (j *Journal) Conn() *nats.Conn { return j.nc }

// Logger returns the logger that the journal was opened with.
func (j *Journal) Logger() *slog.Logger { return j.opts.Logger }

// PassedOver counts the messages that were not valid events, each time one was read.
func (j *Journal) PassedOver() uint64 { return j.passedOver.Load() }

// pause waits for d, unless ctx ends first.
func pause(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
