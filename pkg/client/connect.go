package client

import (
	"context"
	"errors"
	"log/slog"

	"github.com/tendonhq/tendon/internal/dial"
	"github.com/tendonhq/tendon/pkg/journal"
)

// Connect opens the log at TENDON_NATS_URL as the tendon command does, with the
// credentials, TLS settings and approval keys that getenv gives; docs/operations.md
// lists them. It tries once, and after that reconnects for ever. The caller
// closes the journal's connection.
func Connect(ctx context.Context, getenv func(string) string) (*journal.Journal, error) {
	if getenv(dial.URLVariable) == "" {
		return nil, errors.New(dial.URLVariable + " is not set; tendon up prints it")
	}
	nc, err := dial.Named(ctx, getenv, slog.Default())
	if err != nil {
		return nil, err
	}
	j, err := dial.Journal(ctx, nc, getenv, slog.Default())
	if err != nil {
		nc.Close()
	}
	return j, err
}
