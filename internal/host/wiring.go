package host

import (
	"context"

	"github.com/tendonhq/tendon/internal/broker/devicebroker"
	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/otlp"
	"github.com/tendonhq/tendon/internal/presence"
	"github.com/tendonhq/tendon/pkg/journal"
	"github.com/tendonhq/tendon/services/agent"
	"github.com/tendonhq/tendon/services/approval"
	devices "github.com/tendonhq/tendon/services/device-gateway"
	"github.com/tendonhq/tendon/services/lsp"
	gateway "github.com/tendonhq/tendon/services/mcp-gateway"
	"github.com/tendonhq/tendon/services/search"
	"github.com/tendonhq/tendon/services/workspace"
)

type service struct {
	name string
	run  func(ctx context.Context, j *journal.Journal, cfg *config.Config, ready func()) error
	// last starts it after the others, whose tools it must see as they are now.
	last bool
}

var services = []service{
	{name: "workspace", run: workspace.Run},
	{name: "lsp", run: lsp.Run},
	{name: "approval", run: runApproval},
	{name: "mcp-gateway", run: gateway.Run},
	{name: "device-gateway", run: runDevices},
	{name: "search", run: search.Run},
	{name: "agent", run: runAgent, last: true},
}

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

func runDevices(ctx context.Context, j *journal.Journal, cfg *config.Config, ready func()) error {
	source := &devicebroker.Source{Config: cfg, Logger: j.Logger()}
	defer source.Close()
	return devices.Run(ctx, j, cfg, source.Address, ready)
}
