package events_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/tendonhq/tendon/pkg/events"
)

// Read what "tendon trace RUN --json" prints, even if a later release wrote it.
func Example() {
	const trace = `
{"specversion": "1.0", "id": "1", "source": "tendon/agent", "type": "tendon.tool.requested", "data": {"call": "c1", "tool": "delete", "args": {"path": "notes.old"}}}
{"specversion": "1.0", "id": "2", "source": "tendon/agent", "type": "tendon.tool.pondered", "data": {}}
{"specversion": "1.0", "id": "3", "source": "tendon/workspace-main", "type": "tendon.tool.completed", "data": {"call": "c1", "tool": "delete", "status": "declined", "output": "No."}}`

	for lines := json.NewDecoder(strings.NewReader(trace)); lines.More(); {
		var e events.Event
		if err := lines.Decode(&e); errors.Is(err, events.ErrUnknownType) {
			continue
		} else if err != nil {
			log.Fatal(err)
		}
		switch d := e.Data.(type) {
		case *events.ToolRequested:
			fmt.Println(d.Call, "asks to", d.Tool, d.Args)
		case *events.ToolCompleted:
			fmt.Println(d.Call, "ends as", d.Status)
		}
	}
	// Output:
	// c1 asks to delete {"path": "notes.old"}
	// c1 ends as declined
}

// Subjects to subscribe to, or to give a consumer.
func ExampleFilter() {
	fmt.Println(events.Filter(events.LiveRoot, &events.Approval{}, ""))
	fmt.Println(events.Filter(events.LogRoot, &events.ToolCompleted{}, "workspace-main"))
	fmt.Println(events.ThreadFilter(events.LogRoot, "team:red"))
	// Output:
	// tendon.live.*.approval.requested
	// tendon.log.*.tool.completed.workspace-main
	// tendon.log.team=3Ared.>
}

// A message's subject says who speaks, and in which thread.
func ExampleDecode() {
	body := `{"specversion": "1.0", "id": "run-1", "source": "cron",
		"type": "tendon.run.requested", "data": {"input": "Tidy up"}}`

	e, resource, err := events.Decode("tendon.in.ops.team=3Ared.run.requested", nil, []byte(body))
	if err != nil {
		log.Fatal(err)
	}
	if request, ok := e.Data.(*events.RunRequested); ok {
		fmt.Printf("%s in %s: %s\n", resource, e.Thread, request.Input)
	}
	// Output: ops in team:red: Tidy up
}
