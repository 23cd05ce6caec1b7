package toolkit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/gate"
	"github.com/tendonhq/tendon/pkg/toolkit"
)

type distance struct {
	Miles float64 `json:"miles" jsonschema:"Statute miles."`
}

func toKilometres(_ context.Context, _ *toolkit.Call, d distance) (float64, error) {
	return d.Miles * 1.609344, nil
}

// The whole of a service. Run it in a project's folder, beside tendon up.
func ExampleMain() {
	toolkit.Main(toolkit.Service{Name: "units", Tools: []toolkit.Tool{
		toolkit.Func("to_kilometres", "Converts a distance.", events.ReadOnly, toKilometres),
	}})
}

// A typed function is a tool, and a test can call it as the service would.
func ExampleFunc() {
	tool := toolkit.Func("to_kilometres", "Converts a distance.", events.ReadOnly, toKilometres)
	fmt.Println(tool.Schema.Canonical())

	ctx := context.Background()
	plan, err := tool.Plan(ctx, &toolkit.Call{Tool: tool.Name, Args: events.Value(`{"miles": 10}`)})
	if err != nil {
		log.Fatal(err)
	}
	result, err := plan.Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Output)
	// Output:
	// {"additionalProperties":false,"properties":{"miles":{"description":"Statute miles.","type":"number"}},"required":["miles"],"type":"object"}
	// 16.09344
}

// A plan says what would happen. The rules judge it, a person may be shown it,
// and only then is it run.
func ExampleNew() {
	type args struct {
		Copies int `json:"copies,omitempty" jsonschema:"One unless given."`
	}
	tool := toolkit.New("print_menu", "Prints the menu.", events.Effect, func(_ context.Context, call *toolkit.Call, a args) (*toolkit.Plan, error) {
		copies := max(a.Copies, 1)
		if copies > 50 {
			return nil, toolkit.Denied("at most 50 copies may be printed; ask for fewer")
		}
		return &toolkit.Plan{
			Summary: fmt.Sprintf("Print %d of menu.pdf", copies),
			Reach:   "Uses paper, and cannot be taken back.",
			Paths:   []gate.Path{{Op: gate.Read, Name: "menu.pdf", Abs: "/srv/cafe/menu.pdf"}},
			Outside: true,
			Run: func(context.Context) (toolkit.Result, error) {
				call.Stream("warming up") // your effect goes here
				return toolkit.Textf("Printed %d.", copies), nil
			},
		}, nil
	})

	ctx := context.Background()
	_, err := tool.Plan(ctx, &toolkit.Call{Args: events.Value(`{"copies": 500}`)})
	fmt.Println(err)

	plan, err := tool.Plan(ctx, &toolkit.Call{Args: events.Value(`{"copies": 2}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Summary)
	result, err := plan.Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Output)
	// Output:
	// at most 50 copies may be printed; ask for fewer
	// Print 2 of menu.pdf
	// Printed 2.
}
