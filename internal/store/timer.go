package store

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/pkg/events"
)

const timerRoot = "tendon.timer"

// Wake has the thread handed to the service's [Store.ConsumeTimers] at the
// given time, or up to two seconds later. Nothing runs meanwhile, and the
// timer survives restarts. Setting it again for the same time is harmless.
func (s *Store) Wake(ctx context.Context, service, thread string, at time.Time) error {
	if _, err := s.Stream(ctx, timerStream); err != nil {
		return err
	}
	// The broker counts whole seconds and would otherwise fire early.
	at = at.Truncate(time.Second).Add(time.Second)
	name := events.Token(service) + "." + events.Token(thread)
	_, err := s.js.Publish(ctx, fmt.Sprintf("%s.set.%s.%d", timerRoot, name, at.Unix()), []byte(thread),
		jetstream.WithScheduleAt(at), jetstream.WithScheduleTarget(timerRoot+".due."+name))
	if err != nil {
		return fmt.Errorf("set a timer: %w", err)
	}
	return nil
}

// ConsumeTimers is [Store.Consume] for the service's timers.
func (s *Store) ConsumeTimers(ctx context.Context, service string, handle func(ctx context.Context, thread string) error) error {
	c := Consumer{Name: events.Token(service), Filters: []string{timerRoot + ".due." + events.Token(service) + ".*"}}
	return s.Consume(ctx, timerStream, c, func(ctx context.Context, r Record) error {
		return handle(ctx, string(r.Body))
	})
}
