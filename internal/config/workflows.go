package config

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for CRON_TZ on Windows and in a bare container

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/robfig/cron/v3"

	"github.com/tendonhq/tendon/internal/policy"
	schemas "github.com/tendonhq/tendon/internal/schema"
	"github.com/tendonhq/tendon/internal/workflow"
	"github.com/tendonhq/tendon/pkg/events"
)

// A Workflow is steps that run with no model deciding between them.
type Workflow struct {
	Description string          `yaml:"description" doc:"What it is for. An agent chooses it by this."`
	Input       JSON            `yaml:"input" doc:"The JSON Schema of its input."`
	Steps       []workflow.Step `yaml:"steps" doc:"What it does, in order."`
	Output      any             `yaml:"output" doc:"The result, with {{ }} expressions. By default the last step's output."`

	File      string    `yaml:"file" doc:"A file of its own that holds description, input, steps and output."`
	Workspace string    `yaml:"workspace" doc:"Where its tool steps work, by default main."`
	Schedule  string    `yaml:"schedule" doc:"A cron line, such as 0 7 * * 1-5. CRON_TZ=Europe/Paris may stand before it."`
	Scheduled Scheduled `yaml:"scheduled" doc:"What a run started by the schedule is given."`
}

// Scheduled is the request that a workflow's schedule makes.
type Scheduled struct {
	Input    JSON   `yaml:"input" doc:"The workflow's input."`
	Resource string `yaml:"resource" doc:"The user that it runs for, by default schedule."`
}

// Definition returns what a run of the workflow keeps.
func (w Workflow) Definition() *workflow.Definition {
	var input struct {
		Properties map[string]struct{ Default events.Value }
	}
	_ = json.Unmarshal([]byte(w.Input), &input) // a property that is no object has no default
	defaults := map[string]events.Value{}
	for name, property := range input.Properties {
		if len(property.Default) > 0 {
			defaults[name] = property.Default
		}
	}
	return &workflow.Definition{Steps: w.Steps, Output: w.Output, Defaults: defaults}
}

// calls returns the agents or the workflows that its steps run, by the prefix of their tools.
func (w Workflow) calls(prefix string) (names []string) {
	w.Definition().Walk(func(_ string, s *workflow.Step) {
		if name, ok := strings.CutPrefix(s.Calls(), prefix); ok {
			names = append(names, name)
		}
	})
	return names
}

// AgentsOf returns the agents that a workflow's steps run, and those of the workflows below it.
func (c *Config) AgentsOf(name string) (agents []string) {
	for queue, i := []string{name}, 0; i < len(queue); i++ {
		w := c.Workflows[queue[i]]
		agents = append(agents, w.calls(workflow.AgentPrefix)...)
		for _, inner := range w.calls(workflow.WorkflowPrefix) {
			if !slices.Contains(queue, inner) {
				queue = append(queue, inner)
			}
		}
	}
	return agents
}

// NextTick returns the first time after the given one at which the schedule
// starts a run, or zero. Every replica finds the same times.
func (w Workflow) NextTick(after time.Time) time.Time {
	schedule, err := parseSchedule(w.Schedule)
	if err != nil {
		return time.Time{}
	}
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok {
		return after.Truncate(every.Delay).Add(every.Delay)
	}
	return schedule.Next(after)
}

func parseSchedule(line string) (cron.Schedule, error) {
	if !strings.HasPrefix(line, "@") {
		line += " " // the parser panics at a time zone with nothing after it
	}
	const fields = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
	return cron.NewParser(fields).Parse(line)
}

var workflowName = regexp.MustCompile(`^[\pL\pN_-]+$`)

func (l *loader) workflows() {
	for name, w := range sorted(l.Workflows) {
		k := key("workflows").sub(name)
		if !workflowName.MatchString(name) || len(name) > 128 {
			l.fail(k, "a workflow's name has up to 128 bytes of letters, digits, _ and -")
		}
		if w.File == "" {
			l.checkWorkflow(w, k)
		} else {
			l.readWorkflow(&w, k)
		}
		w.Workspace = cmp.Or(w.Workspace, "main")
		if _, ok := l.Workspaces[w.Workspace]; !ok {
			l.fail(k.sub("workspace"), "there is no workspace %q; %s", w.Workspace, suggest(w.Workspace, namesOf(l.Workspaces)))
		}
		l.checkSchedule(&w, k)
		l.Workflows[name] = w
	}
	l.checkCycles("workflows", namesOf(l.Workflows), func(name string) []string { return l.Workflows[name].calls(workflow.WorkflowPrefix) })
}

// readWorkflow fills w from its own file. Trust does not cover that file, so it
// can hold nothing that would need it. It is configuration all the same: an agent
// that could change it freely could take out an ask.
func (l *loader) readWorkflow(w *Workflow, k key) {
	if slices.ContainsFunc([]string{"steps", "input", "output"}, func(name string) bool { return l.has(k.sub(name)) }) {
		l.fail(k.sub("file"), "with a file, steps, input and output belong in it")
	}
	path, err := l.env.absolute(l.Dir, w.File)
	var data []byte
	if err == nil {
		data, err = readFile(path)
	}
	if err != nil {
		l.fail(k.sub("file"), "%s: %v", printable(w.File), err)
		return
	}
	l.guard(path)
	l.guard(policy.RealPath(path))
	var own struct {
		Description string          `yaml:"description"`
		Input       JSON            `yaml:"input"`
		Steps       []workflow.Step `yaml:"steps"`
		Output      any             `yaml:"output"`
	}
	inner := newLoader(new(*l.Config))
	inner.Path, inner.literal = path, true
	inner.decodeInto(data, reflect.ValueOf(&own).Elem())
	w.File, w.Description, w.Input, w.Steps, w.Output = path, cmp.Or(w.Description, own.Description), own.Input, own.Steps, own.Output
	inner.checkWorkflow(*w, "")
	if l.deferred = inner.deferred; inner.err != nil {
		l.report(inner.err)
	}
}

func (l *loader) checkWorkflow(w Workflow, k key) {
	var inputs []string
	if w.Input != "" {
		input := l.toolSchema(w.Input, k.sub("input"))
		if input.Type != "object" {
			l.fail(k.sub("input"), "this must be the JSON Schema of an object, with `type: object` and `properties`")
		}
		inputs = declaredFields(input)
	}
	if m := w.Definition().Check(inputs...); m != nil {
		l.fail(k.sub(m.At), "%s", printable(m.Message))
	}
	w.Definition().Walk(func(at string, s *workflow.Step) {
		_, isAgent := l.Agents[s.Agent]
		_, isWorkflow := l.Workflows[s.Workflow]
		switch step := k.sub(at); {
		case s.Tool != "" && isPattern(s.Tool):
			l.fail(step.sub("tool"), "name one tool, not a pattern")
		case s.Tool != "":
			l.checkToolName(s.Tool, step.sub("tool"))
		case s.Agent != "" && !isAgent:
			l.fail(step.sub("agent"), "there is no agent %q; %s", s.Agent, suggest(s.Agent, namesOf(l.Agents)))
		case s.Workflow != "" && !isWorkflow:
			l.fail(step.sub("workflow"), "there is no workflow %q; %s", s.Workflow, suggest(s.Workflow, namesOf(l.Workflows)))
		}
	})
}

// declaredFields returns the fields of an object's schema, or none if it may speak of others too.
func declaredFields(s *jsonschema.Schema) []string {
	open := s.AdditionalProperties != nil && s.AdditionalProperties.Not == nil // false is read as {not: {}}
	composed := s.Ref != "" || s.If != nil || len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.PatternProperties)+len(s.DependentSchemas) > 0
	if open || composed || len(s.Properties) == 0 {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(append(namesOf(s.Properties), s.Required...))))
}

func (l *loader) checkSchedule(w *Workflow, k key) {
	if w.Schedule == "" {
		if l.has(k.sub("scheduled")) {
			l.fail(k.sub("scheduled"), "it needs a schedule")
		}
		return
	}
	l.loosens(k.sub("schedule"), "starts work that nobody asked for")
	if _, err := parseSchedule(w.Schedule); err != nil {
		l.fail(k.sub("schedule"), "this is not a cron line such as 0 7 * * 1-5: %s", printable(err.Error()))
	} else if w.NextTick(time.Now()).IsZero() {
		l.fail(k.sub("schedule"), "that time never comes")
	}
	w.Scheduled.Resource = cmp.Or(w.Scheduled.Resource, "schedule")
	if err := events.CheckName("resource", w.Scheduled.Resource); err != nil {
		l.fail(k.sub("scheduled").sub("resource"), "%v", err)
	}
	w.Scheduled.Input = cmp.Or(w.Scheduled.Input, "{}")
	if err := schemas.Check([]byte(w.Input), []byte(w.Scheduled.Input)); err != nil {
		l.fail(k.sub("scheduled").sub("input"), "it does not fit the workflow's input: %s", printable(err.Error()))
	}
}
