// Package claude speaks Anthropic's Messages API, with prompt caching and
// thinking.
package claude

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/services/agent/internal/model"
	"github.com/tendonhq/tendon/services/agent/internal/model/wire"
)

const (
	makerURL = "https://api.anthropic.com"
	// apiVersion is the one that this package writes and reads. Compatible servers speak it too.
	apiVersion    = "2023-06-01"
	defaultOutput = 16384 // tokens; the API has no default
	minBudget     = 1024
)

// New returns a model of Anthropic's, or of a server like it.
func New(cfg config.Model) (model.Model, error) {
	e, err := wire.NewEndpoint(cfg, makerURL)
	if err != nil {
		return nil, err
	}
	settings, err := settings(cfg)
	if err != nil {
		return nil, err
	}
	e.Path = strings.TrimSuffix(strings.TrimSuffix(e.Path, "/v1/messages"), "/v1")
	e.Default("Anthropic-Version", apiVersion)
	e.Authorize("X-Api-Key", "")
	return wire.New(cfg, e, &dialect{settings: settings}), nil
}

// budgeted matches the models, up to 4.5, that think within a budget. Later
// ones choose for themselves, and most refuse a budget.
var budgeted = regexp.MustCompile(`claude-(3|[a-z]+-4(-[015]\b|-\d{8}|$|@))`)

func settings(cfg config.Model) (wire.Object, error) {
	limit := cmp.Or(cfg.MaxOutputTokens, defaultOutput+cfg.ThinkingBudget)
	o := wire.Object{}.Text("model", cfg.Name).Raw("stream", "true").Int("max_tokens", limit)
	switch {
	case cfg.ThinkingBudget == 0:
		return o.Float("temperature", cfg.Temperature), nil
	case strings.Contains(cfg.Name, "claude-") && !budgeted.MatchString(cfg.Name):
		return o.Raw("thinking", `{"type":"adaptive"}`), nil
	case cfg.ThinkingBudget < minBudget || cfg.ThinkingBudget >= limit:
		return nil, fmt.Errorf("thinking_budget must be at least %d, and less than max_output_tokens", minBudget)
	}
	return o.JSON("thinking", wire.Object{}.Text("type", "enabled").Int("budget_tokens", cfg.ThinkingBudget).End()), nil
}

type dialect struct{ settings wire.Object }

func (*dialect) Path() string { return "/v1/messages" }
