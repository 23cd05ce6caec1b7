package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/internal/election"
	"github.com/tendonhq/tendon/pkg/events"
)

// ErrLater is what a handler returns to have its event delivered again in a
// moment, when nothing is wrong.
var ErrLater = errors.New("not yet")

// A Consumer is a named, durable place in the log. Processes that use the same
// name share its events, and it remembers what they have handled.
type Consumer struct {
	Name string
	// Filters are the subjects that it takes; see [events.Filter].
	Filters []string
	// Slots is how many handlers run at once in this process. The default is
	// 256. With one, events are handled in the log's order, except after an error.
	Slots int
	// Ready, if set, is called once the consumer exists.
	Ready func()
}

// Consume hands events to handle until ctx ends, and then waits for the
// handlers. A handler may take as long as it needs. If it returns an error, or
// the process dies, the event is delivered again.
func (j *Journal) Consume(ctx context.Context, c Consumer, handle func(context.Context, Entry) error) error {
	return j.consume(ctx, logStream, c, false, j.decoding(handle))
}

func (j *Journal) decoding(handle func(context.Context, Entry) error) func(context.Context, record) error {
	return func(ctx context.Context, r record) error {
		e, err := j.decode(ctx, r)
		if err != nil || e.Data == nil {
			return err
		}
		if err := handle(ctx, e); err != nil {
			return &handlerError{err, e.Event}
		}
		return nil
	}
}

// A handlerError knows its event, so that it is logged with that event's trace.
type handlerError struct {
	error
	event events.Event
}

func (e *handlerError) Unwrap() error { return e.error }

func (j *Journal) consume(ctx context.Context, from jetstream.StreamConfig, c Consumer, inOrder bool, handle func(context.Context, record) error) error {
	create := func() (jetstream.Consumer, error) {
		stream, err := j.stream(ctx, from)
		if err != nil {
			return nil, err
		}
		return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: c.Name, FilterSubjects: c.Filters,
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxAckPending: 1 << 16,
		})
	}
	consumer, err := create()
	for election.Explains(err) && pause(ctx, retryAfter) == nil {
		j.opts.Logger.Warn("waiting for JetStream", "consumer", c.Name, "reason", err)
		consumer, err = create()
	}
	if err != nil {
		return fmt.Errorf("create consumer %s: %w", c.Name, err)
	}
	if c.Ready != nil {
		c.Ready()
	}

	pool := newPool(cmp.Or(c.Slots, 256), inOrder, j.opts.Logger.With("consumer", c.Name), handle)
	defer pool.close()
	for ctx.Err() == nil {
		err := pool.fill(ctx, consumer)
		switch {
		case err == nil || ctx.Err() != nil:
		case j.nc.IsClosed():
			return fmt.Errorf("consumer %s: %w", c.Name, err)
		case pause(ctx, 250*time.Millisecond) == nil:
			// The broker may have been away, or may have lost the consumer.
			if lost(ctx, consumer) {
				_, _ = create() // the next round tries again
			}
		}
	}
	return nil
}

// lost does not wait long: a consumer with no leader says nothing, and its next one is waiting for a pull.
func lost(ctx context.Context, consumer jetstream.Consumer) bool {
	ctx, cancel := context.WithTimeout(ctx, repeatAfter)
	defer cancel()
	_, err := consumer.Info(ctx)
	return errors.Is(err, jetstream.ErrConsumerNotFound)
}
