package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"time"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/host"
	"github.com/tendonhq/tendon/internal/statedir"
)

func (a *app) checkConfig() finding {
	if err := a.load(); err != nil {
		return finding{"config", broken, err.Error(), ""}
	}
	if a.config.Path == "" {
		return finding{"config", healthy, "no tendon.yaml, so the defaults apply; `tendon init` writes one", ""}
	}
	return finding{"config", healthy, fmt.Sprintf("%s, trusted, in mode %s", a.config.Path, a.config.Mode), ""}
}

func (a *app) checkWorkspaces(context.Context) (found []finding) {
	for _, name := range names(a.config.Workspaces) {
		root := cmp.Or(a.config.Workspaces[name].Users, a.config.Workspaces[name].Root)
		f := finding{"workspace", healthy, name + ": " + root, ""}
		switch _, err := os.ReadDir(root); {
		case errors.Is(err, fs.ErrNotExist):
			f = finding{f.Check, lacking, f.Detail + " does not exist, and will be made", "If that is the wrong place, change its root: a relative one starts at tendon.yaml."}
		case err != nil:
			f = finding{f.Check, broken, name + ": " + err.Error(), "Give it a root that is a folder you can read."}
		}
		found = append(found, f)
	}
	return found
}

func (a *app) checkModels(ctx context.Context) (found []finding) {
	if !a.hasModel("") {
		found = append(found, finding{"model", lacking, "none is configured, so run and chat cannot work here",
			"Set OPENAI_API_KEY, ANTHROPIC_API_KEY or TENDON_MODEL=ollama/qwen3."})
	}
	for _, name := range names(a.config.Models) {
		m := a.config.Models[name]
		f := finding{"model", healthy, fmt.Sprintf("%s: %s/%s", name, m.Provider, m.Name), ""}
		server, err := url.Parse(m.BaseURL)
		if err == nil && server.Host != "" {
			f.Detail += " at " + server.Host
		}
		switch local := err == nil && (server.Hostname() == "localhost" || net.ParseIP(server.Hostname()).IsLoopback()); {
		case local && server.Port() != "" && !listens(ctx, server.Host):
			f = finding{f.Check, lacking, f.Detail + ", where nothing listens", "Start that server, or change the address."}
		case !local && m.APIKey == "" && m.Provider != "ollama":
			f = finding{f.Check, lacking, f.Detail + ", with no key", "If the server needs one, set api_key or the provider's usual variable."}
		case !local:
			f.Detail += " (not contacted)"
		}
		found = append(found, f)
	}
	return found
}

func listens(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}

func (a *app) checkState(context.Context) []finding {
	if err := statedir.Prepare(a.config.StateDir); err != nil {
		return []finding{{"state", broken, err.Error(), "Set TENDON_STATE to a folder of your own, outside the workspace."}}
	}
	return []finding{{"state", healthy, a.config.StateDir, ""}}
}

func (a *app) checkHost(ctx context.Context) []finding {
	found, err := read(ctx, a, func() (found []finding, err error) {
		switch {
		case a.remote():
			found = append(found, finding{"host", healthy, "NATS at " + a.session.Journal.Conn().ConnectedAddr(), ""})
			found = append(found, a.missingServices(ctx)...)
		case a.session.Stays:
			found = append(found, finding{"host", healthy, "`tendon up` is running, with the configuration that it started with", ""})
		default:
			found = append(found, finding{"host", healthy, "each command hosts the services; `tendon up` keeps them running", ""})
		}
		pending, err := a.session.Client.Approvals(ctx)
		if len(pending) > 0 {
			found = append(found, finding{"approvals", healthy, fmt.Sprintf("%d waiting; see `tendon approvals`", len(pending)), ""})
		}
		return found, err
	})
	if err != nil {
		found = append(found, finding{"host", broken, err.Error(), ""})
	}
	return found
}

func (a *app) missingServices(ctx context.Context) (found []finding) {
	for _, service := range host.Services() {
		name := service
		if service == "workspace" {
			name = config.WorkspaceExecutor(a.workspaceOf(""))
		}
		if a.absent(ctx, name) {
			found = append(found, finding{"service", lacking, name + " is not running", "Start it with: tendon serve " + service})
		}
	}
	return found
}

func (a *app) checkTools(ctx context.Context) []finding {
	catalogs, err := a.catalogs(ctx)
	if err != nil {
		return []finding{{"tools", broken, err.Error(), ""}}
	}
	var known []string
	for _, c := range catalogs {
		for _, t := range c.Tools {
			known = append(known, t.BuiltIn())
		}
	}
	found := []finding{{"tools", healthy, fmt.Sprintf("%d on offer; see `tendon tools`", len(toolsIn(catalogs, a.workspaceOf("")))), ""}}
	for _, problem := range a.config.Unchecked(known) {
		found = append(found, finding{"rules", lacking, problem.String(), "Correct the name, unless its service has yet to start."})
	}
	return found
}
