package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tendonhq/tendon/internal/config"
)

func refused(t *testing.T, dir, yaml, place, want string) {
	t.Helper()
	_, err := config.Parse(dir, []byte(yaml), nil)
	if err == nil || !strings.HasPrefix(err.Error(), place+": ") || !strings.Contains(err.Error(), want) {
		t.Errorf("%q\ngot  %v\nwant %s: … %s", yaml, err, place, want)
	}
}

func TestAStepsMistakeHasItsFileAndLine(t *testing.T) {
	dir := t.TempDir()
	for step, want := range map[string]string{
		`{tol: grep}`:                                    `did you mean "tool"?`,
		`{tool: read_fil}`:                               `"read_file"`,
		`{tool: "read_*"}`:                               "not a pattern",
		`{tool: sleep}`:                                  "a kind of step",
		`{tool: grep, args: [a]}`:                        "keys with values",
		`{tool: grep, ask: Well}`:                        "tool and ask",
		`{tool: grep, retry: -1}`:                        "retry",
		`{tool: grep, args: {a: {{ input }}}}`:           "quotes",
		`{tool: grep, args: {zip: 01234}}`:               "starts with 0",
		`{tool: grep, args: {zip: 08904}}`:               "starts with 0",
		`{tool: grep, args: {id: 89014103211118510720}}`: "lose digits",
		`{tool: grep, args: {pattern: Hello, world}}`:    "a comma needs quotes",
		`{agent: defualt, prompt: a}`:                    `did you mean "default"?`,
		`{ask: {{ input.text }}}`:                        "quotes",
		`{ask: Ready?}`:                                  "needs quotes",
		`{agent: default}`:                               "needs a prompt",
		`{workflow: other}`:                              `no workflow "other"`,
		`{id: first, ask: Again}`:                        "another step has this id",
		`{ask: "{{ steps.frist.output }}"}`:              `"frist"`,
		`{ask: "{{ steps.first.result }}"}`:              `has no "result"`,
		`{ask: "{{ item }}"}`:                            "only inside a foreach",
		`{ask: "{{ input"}`:                              "never closed",
		`{ask: Well, if: "1 +"}`:                         "column",
		`{ask: Well, schema: {type: 3}}`:                 "not a JSON Schema",
		`{sleep: 5}`:                                     "such as 30s",
		`{foreach: input.all}`:                           "needs steps",
		`{parallel: []}`:                                 "at least one step",
		`{loop: [{ask: Well}]}`:                          "until or max",
	} {
		steps := "    steps:\n    - {id: first, ask: Well}\n    - " + step
		refused(t, dir, "workflows:\n  w:\n"+steps, "tendon.yaml:5", want)
		own := filepath.Join(dir, "w.yaml")
		if err := os.WriteFile(own, []byte(steps), 0o600); err != nil {
			t.Fatal(err)
		}
		refused(t, dir, "workflows: {w: {file: w.yaml}}", own+":3", want)
	}
}

func TestMistakesInWorkflows(t *testing.T) {
	const steps = "steps: [{bail: Done}]"
	for entry, want := range map[string]string{
		"w: {}":                            "at least one step",
		"a b: {" + steps + "}":             "name has up to 128 bytes of letters",
		"w: {file: lost.yaml}":             "lost.yaml",
		"w: {file: w.yaml, " + steps + "}": "belong in it",
		"w: {steps: [{workflow: w}]}":      "cycle: w → w",
		"w: {steps: [{tool: workflow_w}]}": "cycle: w → w",
		"b: {steps: [{workflow: a}]}\n  a: {steps: [{max: 2, loop: [{workflow: b}]}]}": "cycle: a → b → a",
		"w: {workspace: other, " + steps + "}":                                         `no workspace "other"`,
		"w: {input: {topic: string}, " + steps + "}":                                   "under `properties`",
		"w: {schedule: daily, " + steps + "}":                                          "not a cron line",
		"w: {schedule: CRON_TZ=UTC, " + steps + "}":                                    "not a cron line",
		"w: {schedule: '@every 0s', " + steps + "}":                                    "is a second",
		"w: {schedule: '@every -5m', " + steps + "}":                                   "not a time to wait",
		"w: {schedule: 0 0 30 2 *, " + steps + "}":                                     "never comes",
		"w: {scheduled: {resource: a}, " + steps + "}":                                 "needs a schedule",
		"w: {schedule: '@daily', input: {type: object, required: [a]}, " + steps + "}": "does not fit",
	} {
		refused(t, t.TempDir(), "workflows:\n  "+entry, "tendon.yaml:2", want)
	}
}

func TestAWorkflowReadsOnlyTheInputThatItDeclares(t *testing.T) {
	with := func(schema string) string {
		return "workflows:\n  w:\n    input: {type: object, " + schema + "}\n    steps: [{bail: '{{ input.topic.name }}'}]"
	}
	for _, schema := range []string{"properties: {topics: {}}", "properties: {topics: {}}, additionalProperties: false"} {
		refused(t, t.TempDir(), with(schema), "tendon.yaml:4", `the input has no "topic"; its schema has topics`)
	}
	for _, schema := range []string{
		"description: anything",
		"properties: {topic: {}}",
		"properties: {a: {}}, required: [topic]",
		"properties: {a: {}}, additionalProperties: true",
		"properties: {a: {}}, allOf: [{properties: {topic: {}}}]",
	} {
		if _, err := config.Parse(t.TempDir(), []byte(with(schema)), nil); err != nil {
			t.Errorf("%s: %v", schema, err)
		}
	}
}

func TestTicks(t *testing.T) {
	friday := time.Date(2027, 1, 1, 12, 3, 7, 0, time.UTC)
	for line, want := range map[string]string{
		"CRON_TZ=Europe/Paris 0 7 * * 1-5": "2027-01-04 06:00:00",
		"@every 10m":                       "2027-01-01 12:10:00",
		"@every 1d":                        "2027-01-02 00:00:00",
		"CRON_TZ=UTC 0 7 * * 2-7/2":        "2027-01-02 07:00:00",
		"*/20 * * * * *":                   "2027-01-01 12:03:20",
	} {
		equal(t, config.Workflow{Schedule: line}.NextTick(friday).UTC().Format(time.DateTime), want)
	}
}

func TestSundayIsZeroOrSeven(t *testing.T) {
	saturday := time.Date(2026, 1, 3, 12, 0, 0, 0, time.UTC)
	for _, days := range []string{"0", "7", "5-7", "1-7/2", "3,7 ", "sun"} {
		if next := (config.Workflow{Schedule: "CRON_TZ=UTC 7 7 * * " + days}).NextTick(saturday); !next.Equal(saturday.Add(19*time.Hour + 7*time.Minute)) {
			t.Errorf("%q: %s", days, next)
		}
	}
}
