package gate_test

import (
	"fmt"
	"strings"

	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/gate"
)

// cautious keeps every call out of one folder, and asks about all the rest.
type cautious struct{}

func (cautious) Judge(r gate.Request) gate.Verdict {
	for _, path := range r.Paths {
		if folder, _, _ := strings.Cut(path.Name, "/"); folder == "payroll" {
			return gate.Verdict{Action: gate.Deny, Rule: "payroll is closed"}
		}
	}
	return gate.Verdict{Action: gate.Ask, Rule: "every call asks"}
}

func (cautious) Setting(string) gate.Setting { return gate.Setting{} }

func (cautious) Enforces(string) []string { return []string{events.AlwaysAsks} }

// A service with rules of its own gives toolkit.Service a Gate.
func ExampleGate() {
	var rules gate.Gate = cautious{}
	for _, name := range []string{"menu.pdf", "payroll/march.pdf"} {
		verdict := rules.Judge(gate.Request{Tool: "print", Effect: true, Outside: true, Paths: []gate.Path{{Op: gate.Read, Name: name}}})
		fmt.Printf("%s: %s (%s)\n", name, verdict.Action, verdict.Rule)
	}
	// Output:
	// menu.pdf: ask (every call asks)
	// payroll/march.pdf: deny (payroll is closed)
}
