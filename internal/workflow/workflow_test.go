package workflow_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/tendonhq/tendon/internal/workflow"
	"github.com/tendonhq/tendon/pkg/events"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type failer interface{ Fatal(...any) }

func define(t failer, text string) *workflow.Definition {
	var d workflow.Definition
	if err := yaml.Unmarshal([]byte(text), &d); err != nil {
		t.Fatal(err)
	}
	return &d
}

func ok(output string) workflow.Result {
	return workflow.Result{Status: events.OK, Output: events.Value(output)}
}

func ended(status events.Status) workflow.Result {
	return workflow.Result{Status: status, Output: events.Text("no")}
}

func decided(status events.Status, d events.Decision) workflow.Result {
	return workflow.Result{Status: status, Output: d.Answer, Decision: &events.ApprovalDecided{Decision: d, By: "ann"}}
}

// play hands out all the calls that are due, then gives each its result, and so
// on. A call that results does not name gives back its arguments.
func play(d *workflow.Definition, input string, results map[string]workflow.Result) (waves []string, end string) {
	x := workflow.Start(d, events.Value(input))
	for x.End() == nil {
		var wave []workflow.Call
		var ids []string
		for c := x.Due(); c != nil; c = x.Due() {
			wave, ids = append(wave, *c), append(ids, c.ID)
			x.Made(c.ID)
		}
		if wave == nil {
			return waves, "stuck"
		}
		waves = append(waves, strings.Join(ids, " "))
		for _, c := range wave {
			result, scripted := results[c.ID]
			if !scripted {
				result = ok(string(c.Args))
			}
			x.Record(c.ID, result)
		}
	}
	if x.End().Error != "" {
		return waves, "failed: " + x.End().Error
	}
	return waves, x.End().Output.String()
}

const plan = `steps:
- {id: draft, agent: default, prompt: "Plan {{ input.topic }}"}
- {id: check, ask: "Keep {{ steps.draft.output }}?"}
- {if: "!steps.check.approved", bail: "Not kept{{ steps.check.reason }}."}
- {id: save, tool: write_file, args: {content: "{{ steps.draft.output }}"}}`

func TestWhichAnswersApprove(t *testing.T) {
	for answer, want := range map[string]string{ // without a schema, and with one
		`true`: "[true,true]", `"Yes.\n"`: "[true,true]", `false`: "[false,false]", `"No"`: "[false,false]", `"False"`: "[false,false]",
		`"make it shorter"`: "[false,true]", `""`: "[false,true]", `{"days":2}`: "[false,true]",
	} {
		given := decided(events.OK, events.Decision{Answer: events.Value(answer)})
		_, got := play(define(t, `{steps: [{id: a, ask: Well}, {id: b, ask: Well, schema: {}}], output: "{{ [steps.a.approved, steps.b.approved] }}"}`),
			`{}`, map[string]workflow.Result{"a": given, "b": given})
		if got != want {
			t.Errorf("%s: got %s, want %s", answer, got, want)
		}
	}
}

func TestRuns(t *testing.T) {
	type results = map[string]workflow.Result
	draft := ok(`"a {{ plan }}"`)
	for _, c := range []struct {
		name, definition, input string
		results                 results
		calls, end              string
	}{
		{"approved", plan, `{"topic":"Go"}`, results{"draft": draft, "check": decided(events.OK, events.Decision{})},
			"draft, check, save", `{"content":"a {{ plan }}"}`},
		{"declined", plan, `{"topic":"Go"}`, results{"check": decided(events.Declined, events.Decision{Reason: ": too long"})},
			"draft, check", "Not kept: too long."},
		{"a message never approves", plan, `{"topic":"Go"}`,
			results{"check": decided(events.OK, events.Decision{Answer: events.Text("yes"), Message: "r"})}, "draft, check", "Not kept."},
		{"numbers of two kinds", `steps: [{bail: "{{ [input.f * 2, input.n * 1.5, input.w + 1, input.n / 4] }}"}]`, `{"f":1.5,"n":10,"w":2.0}`, nil, "", "[3,15,3,2]"},
		{"values of two kinds", `steps: [{id: a, ask: "{{ input.s * 2 }}"}]`, `{"s":"1"}`, nil, "",
			"failed: Step a: in input.s * 2: no such overload: the values are not of the types that this takes; int(x), double(x) and string(x) convert one"},
		{"a missing field", plan, `{}`, nil, "", "failed: Step draft: in input.topic: no such key: topic"},
		{"values keep their types", `steps: [{tool: t, args: {n: "{{ input.n * 2 }}", l: "{{ [{'a': '}}'}] }}", s: "{{ input.n }} {{ [1] }}"}}]`,
			`{"n":21}`, nil, "1", `{"l":[{"a":"}}"}],"n":42,"s":"21 [1]"}`},
		{"a declined tool stops what counts on it", `steps: [{id: a, tool: t}, {tool: t}]`, `{}`,
			results{"a": ended(events.Declined)}, "a", "Stopped: step a was declined."},
		{"unless there is a branch for no", `steps: [{id: a, tool: t}, {if: "!steps.a.approved", bail: Kept.}]`, `{}`,
			results{"a": ended(events.Declined)}, "a", "Kept."},
		{"retry", `steps: [{id: a, tool: t, retry: 2, retry_delay: 1s}]`, `{}`,
			results{"a": ended(events.Error), "a~2": ended(events.Error), "a~3": ok(`3`)}, "a, a/(delay), a~2, a/(delay)~2, a~3", "3"},
		{"what may have happened is not retried", `steps: [{id: a, tool: t, retry: 2}]`, `{}`,
			results{"a": ended(events.Unknown)}, "a", "failed: Step a ended as unknown: no"},
		{"a retried group repeats only what failed", `steps: [{id: g, retry: 1, steps: [{id: a, tool: t}, {id: b, tool: t}]}]`, `{}`,
			results{"g/b": ended(events.Error)}, "g/a, g/b, g/b~2", "{}"},
		{"an optional failure that was built on stands", `steps: [{id: g, retry: 1, steps: [{id: a, tool: t, optional: true, retry: 1, retry_delay: 1s}, {id: b, tool: t, args: "{{ steps.a.status }}"}]}]`, `{}`,
			results{"g/a": ended(events.Error), "g/a~2": ended(events.Error), "g/b": ended(events.Error)}, "g/a, g/a/(delay), g/a~2, g/b, g/b~2", "error"},
		{"a bail hides no failure", `steps: [{id: p, parallel: [{id: g, steps: [{id: a, tool: t}, {bail: Enough.}]}, {id: b, tool: t}]}]`, `{}`,
			results{"p/b": ended(events.Error)}, "p/g/a p/b", "failed: Step p/b ended as error: no"},
		{"nor does a decline", `steps: [{id: e, foreach: [1, 2], concurrency: 2, steps: [{id: a, tool: t}]}]`, `{}`,
			results{"e/0/a": ended(events.Declined), "e/1/a": ended(events.Error)}, "e/0/a e/1/a", "failed: Step e/1/a ended as error: no"},
		{"nor does an error hide what may have happened", `steps: [{id: p, retry: 1, parallel: [{id: a, tool: t}, {id: b, tool: t}]}]`, `{}`,
			results{"p/a": ended(events.Error), "p/b": ended(events.Unknown)}, "p/a p/b", "failed: Step p/b ended as unknown: no"},
		{"nor does optional hide a decline", `steps: [{id: p, optional: true, retry: 1, parallel: [{id: q, parallel: [{id: a, tool: t}, {id: b, tool: t}]}]}, {tool: t}]`, `{}`,
			results{"p/q/a": ended(events.Error), "p/q/b": ended(events.Declined)}, "p/q/a p/q/b", "Stopped: step p/q/b was declined."},
		{"no step sees where an answer does not fit", `steps: [{id: a, agent: x, prompt: p, optional: true, schema: {type: array}}, {bail: "{{ steps.a.error }}"}]`, `{}`,
			results{"a": ok(`"5"`)}, "a", "Step a: the answer of x does not fit the schema"},
		{"but the run's error has it", `steps: [{id: a, agent: x, prompt: p, schema: {type: array}}]`, `{}`,
			results{"a": ok(`"5"`)}, "a", "failed: Step a: the answer of x does not fit the schema: its type is integer, and must be array"},
		{"an object is no list", `steps: [{foreach: input, steps: [{tool: t}]}]`, `{"a":1}`, nil, "",
			`failed: Step 1: foreach needs a list, and got {"a":1}; for the keys of an object x, write x.map(k, k)`},
		{"optional", `{steps: [{id: a, tool: t, optional: true}], output: "{{ steps.a.status }}"}`, `{}`,
			results{"a": ended(events.Denied)}, "a", "denied"},
		{"a cancel is never passed over", `steps: [{id: a, tool: t, optional: true, retry: 3}, {tool: t}]`, `{}`,
			results{"a": ended(events.Cancelled)}, "a", "failed: Step a ended as cancelled: no"},
		{"parallel", `{steps: [{id: p, parallel: [{id: a, tool: t}, {id: b, tool: t}]}], output: "{{ steps.a.output + steps.b.output }}"}`, `{}`,
			results{"p/a": ok(`1`), "p/b": ok(`2`)}, "p/a p/b", "3"},
		{"foreach", `steps: [{id: e, foreach: input.l, concurrency: 2, steps: [{id: a, tool: t, args: "{{ [index, item] }}"}]}]`, `{"l":[7,8,9]}`,
			nil, "e/0/a e/1/a, e/2/a", "[[0,7],[1,8],[2,9]]"},
		{"a failed item starts no more", `steps: [{id: e, foreach: [1, 2, 3], concurrency: 2, steps: [{id: a, tool: t}]}]`, `{}`,
			results{"e/0/a": ended(events.Error)}, "e/0/a e/1/a", "failed: Step e/0/a ended as error: no"},
		{"no items", `steps: [{foreach: "[]", steps: [{tool: t}]}]`, `{}`, nil, "", "[]"},
		{"too many items", `steps: [{foreach: "lists.range(10001)", steps: [{tool: t}]}]`, `{}`, nil, "",
			"failed: Step 1: foreach got 10001 items; the limit is 10000"},
		{"loop", `steps: [{id: l, until: "steps.a.output == 2", loop: [{id: a, tool: t, args: "{{ has(steps.a) ? steps.a.output + 1 : 0 }}"}]}]`, `{}`,
			nil, "l/0/a, l/1/a, l/2/a", "2"},
		{"a loop that never ends", `steps: [{id: l, until: "false", max: 2, loop: [{id: a, tool: t}]}]`, `{}`,
			nil, "l/0/a, l/1/a", "failed: Step l: false still does not hold after 2 rounds"},
		{"what a skipped group holds is skipped", `{steps: [{if: "false", steps: [{id: a, tool: t}]}], output: "{{ steps.a.status }}"}`, `{}`, nil, "", "skipped"},
		{"an answer with a schema", `{steps: [{id: a, agent: x, prompt: p, retry: 1, schema: {type: object, required: ["n"]}}], output: "{{ steps.a.output.n }}"}`, `{}`,
			results{"a": ok(`"five"`), "a~2": ok(string(events.Text("Here:\n```json\n{\"n\": 5}\n```")))}, "a, a~2", "5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			waves, end := play(define(t, c.definition), c.input, c.results)
			if calls := strings.Join(waves, ", "); calls != c.calls || end != c.end {
				t.Errorf("called %q and ended with %q\nwant   %q and %q", calls, end, c.calls, c.end)
			}
		})
	}
}

func TestTheJSONInAnAnswer(t *testing.T) {
	for answer, want := range map[string]string{
		"```json\n[{\"t\": 1}]\n```":                     `[{"t":1}]`,
		"Here [1]:\r\n```JSON\r\n[2]\r\n```\r\nSee [3].": `[2]`,
		"```\n{}\n```\nNo, rather:\n```\n5\n```":         `5`,
		`They are [{"t": 1}].`:                           `[{"t":1}]`,
		`It is {"t": [1]}.`:                              `{"t":[1]}`,
		`By [1], it is {"t": 1}.`:                        `{"t":1}`,
		`Five.`:                                          `Five.`,
	} {
		_, got := play(define(t, `steps: [{id: a, agent: x, prompt: p, schema: {}}]`), `{}`, map[string]workflow.Result{"a": ok(string(events.Text(answer)))})
		if got != want {
			t.Errorf("%q: got %s, want %s", answer, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for definition, want := range map[string]string{
		`steps: []`:                                                "steps: there must be at least one",
		`steps: [{id: a}]`:                                         "steps[0]: a step is one of",
		`steps: [{tool: t, ask: q}]`:                               "this one has tool and ask",
		`steps: [{agent: a}]`:                                      "steps[0].prompt: an agent step",
		`steps: [{id: a, tool: t}, {id: a, tool: t}]`:              "steps[1].id: another step",
		`steps: [{ask: "{{ steps.b.output }}"}]`:                   `steps[0].ask: in steps.b.output: no step with the id "b"`,
		`steps: [{id: a, ask: q}, {if: steps.a.aproved, bail: x}]`: `has no "aproved"`,
		`steps: [{parallel: [{id: a, tool: t}, {ask: "{{ steps.a.output }}"}]}]`:      "steps[0].parallel[1].ask",
		`steps: [{foreach: [1], steps: [{id: a, tool: t}]}, {bail: "{{ steps.a }}"}]`: "steps[1].bail",
		`steps: [{tool: t, args: {a: "{{ item }}"}}]`:                                 "only inside a foreach",
		`steps: [{tool: t, args: {a: "{{ 1 + }}"}}]`:                                  "steps[0].args: in 1 +: Syntax error",
		`steps: [{ask: "{{ input"}]`:                                                  "never closed",
		`steps: [{sleep: "5"}]`:                                                       "not a time to wait",
		`steps: [{loop: [{tool: t}]}]`:                                                "needs until or max",
		`steps: [{ask: q, schema: {type: 5}}]`:                                        "not a JSON Schema",
	} {
		if m := define(t, definition).Check(); m == nil || !strings.Contains(m.At+": "+m.Message, want) {
			t.Errorf("%s: got %v, want %q", definition, m, want)
		}
	}
	if m := define(t, `steps: [{bail: "{{ input.l.map(item, item.n) }}"}]`).Check(); m != nil {
		t.Errorf("a macro's own variable is refused: %v", m)
	}
}

// Whatever order results come in, and whichever fail at first, each piece of
// work succeeds once and the output is the same.
func TestAFinishedStepNeverRunsAgain(t *testing.T) {
	d := define(t, `steps:
- id: all
  retry: 100
  parallel:
  - {foreach: [1, 2, 3], concurrency: 2, steps: [{id: a, tool: t, args: "{{ item }}"}, {tool: t, args: "{{ steps.a.output * 10 }}"}]}
  - {max: 2, loop: [{tool: t, args: "{{ index + 100 }}"}]}`)
	rapid.Check(t, func(t *rapid.T) {
		x := workflow.Start(d, nil)
		var out []workflow.Call
		var done []string
		for failures := 0; x.End() == nil; {
			for c := x.Due(); c != nil; c = x.Due() {
				out = append(out, *c)
				x.Made(c.ID)
			}
			i := rapid.IntRange(0, len(out)-1).Draw(t, "next")
			c := out[i]
			if out = slices.Delete(out, i, i+1); failures < 20 && rapid.Bool().Draw(t, "fails") {
				failures++
				x.Record(c.ID, ended(events.Error))
				continue
			}
			done = append(done, string(c.Args))
			x.Record(c.ID, ok(string(c.Args)))
		}
		slices.Sort(done)
		if got := fmt.Sprint(done, len(out), *x.End()); got != "[1 10 100 101 2 20 3 30] 0 {[[10,20,30],101]  false}" {
			t.Fatal(got)
		}
	})
}
