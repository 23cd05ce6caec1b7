package host

import (
	"context"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/otlp"
	"github.com/tendonhq/tendon/internal/presence"
	"github.com/tendonhq/tendon/pkg/journal"
	"github.com/tendonhq/tendon/services/agent"
	"github.com/tendonhq/tendon/services/approval"
)

// runAgent also exports traces, since no deployment is without an agent.
func runAgent(ctx context.Context, j *journal.Journal, cfg *config.Config, ready func()) error {
	return presence.Run(ctx, ready,
		func(ctx context.Context, ready func()) error { return agent.Run(ctx, j, cfg, ready) },
		func(ctx context.Context, ready func()) error { return otlp.Export(ctx, j, cfg.Getenv, ready) },
	)
}

func runApproval(ctx context.Context, j *journal.Journal, cfg *config.Config, ready func()) error {
	key, err := signingKey(cfg)
	if err != nil {
		return err
	}
	return approval.Run(ctx, j, cfg, key, ready)
}
