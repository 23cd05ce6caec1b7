package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/dial"
	"github.com/tendonhq/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/host"
	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/events"
)

const (
	defaultAgent = "default"

	noModel = `no model is configured (tendon demo needs none). For one that is
  hosted: export OPENAI_API_KEY=... or ANTHROPIC_API_KEY=...
  local:  export TENDON_MODEL=ollama/qwen3`
)

// remote reports whether the services may have another configuration than this command.
func (a *app) remote() bool { return a.config.Getenv(dial.URLVariable) != "" }

// checkNames refuses an agent or a workspace that the project lacks. Empty is the default.
func (a *app) checkNames(agent, workspace string) error {
	if err := a.load(); err != nil || a.remote() {
		return err
	}
	return cmp.Or(among("agent", agent, a.config.Agents), among("workspace", workspace, a.config.Workspaces))
}

func among[V any](what, name string, known map[string]V) error {
	if _, ok := known[name]; ok || name == "" {
		return nil
	}
	return exit.Usagef("there is no %s %q; there are: %s", what, name, strings.Join(names(known), ", "))
}

func names[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (a *app) hasModel(agent string) bool {
	_, ok := a.config.Models[a.config.Agents[cmp.Or(agent, defaultAgent)].Model]
	return ok
}

// workWith is [app.work] for an agent that has to have a model, here or at a host that stays.
func (a *app) workWith(ctx context.Context, agent string) error {
	if err := a.checkNames(agent, ""); err != nil {
		return err
	}
	if a.hasModel(agent) {
		return a.work(ctx)
	}
	err := a.open(ctx, host.Read)
	if err == nil && !a.session.Stays {
		return exit.Usagef(noModel)
	}
	return err
}

func (a *app) workspaceOf(agent string) string {
	return a.config.Agents[cmp.Or(agent, defaultAgent)].Workspace
}

// showRoot notes and says where the work happens. A guest asks its host, whose
// configuration is the one that counts.
func (a *app) showRoot(ctx context.Context, workspace, resource string) {
	a.workspace = workspace
	root := a.config.Workspaces[workspace].Root
	if a.session != nil && a.session.Guest {
		catalogs, _ := a.session.Client.Catalogs(ctx) // a failure here shows in what the command does next
		if i := slices.IndexFunc(catalogs, func(c events.Catalog) bool { return c.Workspace == workspace && c.Root != "" }); i >= 0 {
			root = catalogs[i].Root
		} else if a.remote() {
			return
		}
	}
	a.sayRoot(workspace, config.RootFor(root, resource))
}

func (a *app) sayRoot(workspace, root string) {
	if root != "" {
		a.screen.Err.Note(term.Dim, "Workspace %s: %s", term.Line(workspace), term.Line(root))
	}
}
