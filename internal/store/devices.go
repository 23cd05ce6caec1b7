package store

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/pkg/events"
)

// Devices returns the stream of [events.DeviceEvent], creating it if need be.
// Unlike the log it forgets: it keeps a week, and at most 256 MiB.
func (s *Store) Devices(ctx context.Context) (jetstream.Stream, error) {
	return s.Stream(ctx, jetstream.StreamConfig{
		Name:        "TENDON_DEVICES",
		Description: "What happened to devices lately",
		Subjects:    []string{events.DeviceRoot + ".>"},
		MaxAge:      7 * 24 * time.Hour,
		MaxBytes:    256 << 20,
	})
}
