package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

// Start a run, and approve whatever it asks for until it ends.
func Example() {
	ctx := context.Background()
	getenv, stop := tendonUp() // your program passes os.Getenv, with TENDON_NATS_URL set
	defer stop()
	tendon, err := client.Connect(ctx, getenv)
	if err != nil {
		log.Fatal(err)
	}
	defer tendon.Close()

	// For an agent, leave out Tool and give events.Text("a prompt").
	run, err := tendon.Start(ctx, client.Request{Resource: "ada", Tool: "delete", Input: events.Value(`{"path": "notes.old"}`)})
	if err != nil {
		log.Fatal(err)
	}
	for {
		outcome, err := tendon.Wait(ctx, run, 0, nil)
		if err != nil {
			log.Fatal(err)
		}
		switch last := outcome.Last.Data.(type) {
		case *events.RunWaiting:
			asked := outcome.Approvals[0]
			fmt.Println("approving", asked.Tool, asked.Targets)
			if run, err = tendon.Decide(ctx, "ada", events.Decision{ID: asked.ID, Verdict: events.Approve}); err != nil {
				log.Fatal(err)
			}
		case *events.RunCompleted:
			fmt.Println(last.Status, last.Output)
			return
		default:
			log.Fatal("the run is ", outcome.State)
		}
	}
	// Output:
	// approving delete [notes.old]
	// ok Deleted notes.old.
}
