package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/handoff"
	"github.com/tendonhq/tendon/internal/store"
	"github.com/tendonhq/tendon/internal/workflow"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/journal"
	"github.com/tendonhq/tendon/services/agent/internal/model"
	"github.com/tendonhq/tendon/services/agent/internal/own"
)

const perDefinition = 80 // bytes of framing

// A toolset is the tools of one agent, as the catalog stood. It never changes.
type toolset struct {
	definitions []model.Tool
	bytes       int                    // about how large they are
	routes      map[string]events.Call // by the name that callers use
	hidden      map[string]events.Call // those that no model may call
	withheld    map[string]events.Call // not offered: refused, or their executor is gone
	instructors []instructor           // the executors that have instructions for a model
	check       *events.Call           // follows a turn that wrote files, whatever tools the agent has
	object      atomic.Pointer[string] // the name under which the definitions are stored
}

// An instructor is an executor, and those of its tools that the agent has.
type instructor struct {
	executor string
	tools    []string // as tokens
}

// An offer is an executor's tools, and what stands in the way of using them.
type offer struct {
	events.Catalog
	gone    bool
	checks  bool              // it is the workspace's language servers
	refused map[string]string // why, by built-in name
}

func newToolset(catalogs []offer, offered func(tool string) bool) *toolset {
	t := &toolset{routes: map[string]events.Call{}, hidden: map[string]events.Call{}, withheld: map[string]events.Call{}}
	for _, offer := range catalogs {
		var has []string
		for _, tool := range offer.Tools {
			route := events.Call{Tool: tool.BuiltIn(), Executor: offer.Executor, Kind: tool.Kind}
			if offer.checks && route.Tool == handoff.CheckTool {
				t.check = new(route)
			}
			if _, taken := t.routes[tool.Name]; taken || !offered(tool.BuiltIn()) {
				continue
			}
			if why := offer.refused[route.Tool]; why != "" {
				route.Denied, route.Problem = true, fmt.Sprintf("Denied: the tool %s of %s is refused, since %s.", route.Tool, offer.Executor, why)
			}
			if tool.Hidden {
				if _, taken := t.hidden[route.Tool]; !taken {
					t.hidden[route.Tool] = route
				}
				continue
			}
			if route.Denied || offer.gone {
				t.withheld[tool.Name] = route
				continue
			}
			t.routes[tool.Name], has = route, append(has, events.Token(route.Tool))
			t.bytes += len(tool.Name) + len(tool.Description) + len(tool.Schema) + perDefinition
			t.definitions = append(t.definitions, model.Tool{Name: tool.Name, Description: tool.Description, Schema: []byte(tool.Schema)})
		}
		if offer.Instructs && len(has) > 0 {
			t.instructors = append(t.instructors, instructor{offer.Executor, has})
		}
	}
	return t
}

// offers reports whether an agent has a tool. Its sub-agents are those that it
// lists, whatever its patterns say.
func offers(agents map[string]config.Agent, agent config.Agent, tool string) bool {
	if sub, ok := strings.CutPrefix(tool, workflow.AgentPrefix); ok {
		if _, isAgent := agents[sub]; isAgent {
			return slices.Contains(agent.Agents, sub)
		}
	}
	return selected(agent.Tools, tool) && (tool != own.Remember || remembers(agent))
}

func remembers(agent config.Agent) bool { return agent.Memory == nil || *agent.Memory }

func selected(patterns []string, tool string) bool {
	return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, tool) // the config has checked the pattern
		return matched
	})
}

// route returns a new call of the named tool. A renamed tool still answers to
// its built-in name, which other tools' messages may use.
func (t *toolset) route(name string, args events.Value) events.Call {
	call, ok := t.routes[name]
	for i := 0; !ok && i < len(t.definitions); i++ {
		call = t.routes[t.definitions[i].Name]
		ok = call.Tool == name
	}
	if !ok {
		call, ok = t.withheld[name]
	}
	if !ok {
		offered := make([]string, len(t.definitions))
		for i, d := range t.definitions {
			offered[i] = d.Name
		}
		call = events.Call{
			Tool: name, Executor: serviceName, Kind: events.ReadOnly,
			Problem: fmt.Sprintf("There is no tool named %q. There are: %s.", name, strings.Join(offered, ", ")),
		}
	}
	call.ID, call.Name, call.Args = events.NewID(), name, args
	return call
}

// routeAny is route for a caller that is not a model.
func (t *toolset) routeAny(name string, args events.Value) events.Call {
	call, hidden := t.hidden[name]
	if !hidden {
		return t.route(name, args)
	}
	call.ID, call.Name, call.Args = events.NewID(), name, args
	return call
}

// stored returns the name of the object that holds the definitions.
func (t *toolset) stored(ctx context.Context, j *journal.Journal) (string, error) {
	if name := t.object.Load(); name != nil {
		return *name, nil
	}
	data, err := json.Marshal(t.definitions)
	if err != nil {
		return "", err
	}
	name, err := store.Of(j).Put(ctx, data)
	if err == nil {
		t.object.Store(&name)
	}
	return name, err
}
