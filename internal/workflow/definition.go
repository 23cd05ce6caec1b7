// Package workflow defines workflows and steps through them.
//
// An [Execution] does no I/O and has no clock. It says which calls are due and
// is told their results, so feeding it the same results in the same order
// always brings it to the same place: that is how a run goes on after a
// restart without doing any step again. Each result costs the same however many
// came before.
package workflow

import "github.com/tendonhq/tendon/pkg/events"

// Limits, so that a slip in an expression cannot run away.
const (
	maxItems       = 10_000  // of one foreach
	maxConcurrency = 64      // of one foreach
	maxRounds      = 10_000  // of one loop
	maxRetries     = 100     // of one step
	maxSteps       = 200_000 // taken in one run
	maxNesting     = 16

	defaultRounds = 100
)

// A Definition is what a run keeps from its start to its end.
type Definition struct {
	Steps  []Step `json:"steps" yaml:"steps" doc:"What it does, in order."`
	Output any    `json:"output,omitempty" yaml:"output" doc:"The result, with {{ }} expressions. By default the last step's output."`

	// Defaults stand in for the fields that a run's input leaves out.
	Defaults map[string]events.Value `json:"defaults,omitempty" yaml:"-"`
}

// A Step is of exactly one kind. Text and values may hold {{ CEL }}.
type Step struct {
	ID         string `json:"id,omitempty" yaml:"id" doc:"Later steps read its result as steps.ID."`
	If         string `json:"if,omitempty" yaml:"if" doc:"A CEL condition. The step is skipped unless it holds."`
	Retry      int    `json:"retry,omitempty" yaml:"retry" doc:"How many more times to try after an error."`
	RetryDelay string `json:"retry_delay,omitempty" yaml:"retry_delay" doc:"How long to wait before each of those, such as 30s."`
	Optional   bool   `json:"optional,omitempty" yaml:"optional" doc:"Go on if it fails. Its status says so."`

	Tool string `json:"tool,omitempty" yaml:"tool" doc:"Call this tool, through the rules."`
	Args any    `json:"args,omitempty" yaml:"args" doc:"For tool: its arguments."`

	Agent  string `json:"agent,omitempty" yaml:"agent" doc:"Run this agent, in a thread of its own."`
	Prompt string `json:"prompt,omitempty" yaml:"prompt" doc:"For agent: its task."`
	Schema any    `json:"schema,omitempty" yaml:"schema" doc:"For agent and ask: the JSON Schema of the answer."`

	Workflow string `json:"workflow,omitempty" yaml:"workflow" doc:"Run this other workflow."`
	Input    any    `json:"input,omitempty" yaml:"input" doc:"For workflow: its input."`

	Ask   string `json:"ask,omitempty" yaml:"ask" doc:"Wait until a person approves, declines or answers this."`
	Sleep string `json:"sleep,omitempty" yaml:"sleep" doc:"Wait this long, such as 90s or 2d."`
	Bail  string `json:"bail,omitempty" yaml:"bail" doc:"End the run as completed, with this output."`

	Parallel []Step `json:"parallel,omitempty" yaml:"parallel" doc:"Run these side by side."`

	Foreach     any    `json:"foreach,omitempty" yaml:"foreach" doc:"A list, or a CEL expression for one. steps runs for each item, as item and index."`
	Concurrency int    `json:"concurrency,omitempty" yaml:"concurrency" doc:"For foreach: how many items at once, by default 1."`
	Steps       []Step `json:"steps,omitempty" yaml:"steps" doc:"The body of a foreach. By itself, a group that runs in order."`

	Loop  []Step `json:"loop,omitempty" yaml:"loop" doc:"Run these again and again, with the round as index."`
	Until string `json:"until,omitempty" yaml:"until" doc:"For loop: a CEL condition that ends it, checked after each round."`
	Max   int    `json:"max,omitempty" yaml:"max" doc:"For loop: the most rounds. With until it is 100 by default, and reaching it is an error."`
}

// The tools that serve steps of other kinds.
const (
	AgentPrefix    = "agent_"
	WorkflowPrefix = "workflow_"
	AskTool        = "ask"
	// SleepTool has no executor: whoever runs the workflow keeps the time.
	SleepTool = "sleep"
)

// kinds returns the kinds that the step's keys claim. A valid step has one.
func (s *Step) kinds() []string {
	var kinds []string
	for _, k := range []struct {
		name string
		is   bool
	}{
		{"tool", s.Tool != ""}, {"agent", s.Agent != ""}, {"workflow", s.Workflow != ""}, {"ask", s.Ask != ""},
		{"sleep", s.Sleep != ""}, {"bail", s.Bail != ""}, {"parallel", s.Parallel != nil}, {"foreach", s.Foreach != nil},
		{"loop", s.Loop != nil}, {"steps", s.Steps != nil && s.Foreach == nil},
	} {
		if k.is {
			kinds = append(kinds, k.name)
		}
	}
	return kinds
}

// Kind returns the key that says what the step does.
func (s *Step) Kind() string {
	if kinds := s.kinds(); len(kinds) == 1 {
		return kinds[0]
	}
	return ""
}

// Body returns the steps inside this one, and the key that they are under.
func (s *Step) Body() (key string, steps []Step) {
	switch {
	case s.Parallel != nil:
		return "parallel", s.Parallel
	case s.Loop != nil:
		return "loop", s.Loop
	}
	return "steps", s.Steps
}

// Calls returns the tool that the step calls, if it calls one.
func (s *Step) Calls() string {
	switch s.Kind() {
	case "agent":
		return AgentPrefix + s.Agent
	case "workflow":
		return WorkflowPrefix + s.Workflow
	case "ask":
		return AskTool
	}
	return s.Tool
}

// Walk visits every step, with its place in the definition, such as steps[1].loop[0].
func (d *Definition) Walk(visit func(at string, s *Step)) { walk("steps", d.Steps, visit) }

func walk(key string, steps []Step, visit func(string, *Step)) {
	for i := range steps {
		at := item(key, i)
		visit(at, &steps[i])
		inner, body := steps[i].Body()
		walk(at+"."+inner, body, visit)
	}
}
