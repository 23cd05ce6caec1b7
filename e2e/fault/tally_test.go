//go:build linux

package fault

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/toolkit"
)

// tallyVariable turns the test binary into the tally service, and names its file.
const tallyVariable = "FAULT_TALLY"

type mark struct {
	Job  string `json:"job"`
	Echo string `json:"echo,omitempty"` // comes back in the result
}

// serveTally offers two tools that add a line to a file each time they run:
// charge, which needs approval, and count, which the rules allow.
func serveTally(file string) {
	add := func(_ context.Context, _ *toolkit.Call, m mark) (string, error) {
		f, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return "", err
		}
		defer f.Close()
		_, err = fmt.Fprintln(f, m.Job)
		time.Sleep(300 * time.Millisecond) // room for a fault between the effect and word of it
		return "added" + m.Echo, err
	}
	toolkit.Main(toolkit.Service{Name: "tally", Ready: func() { fmt.Println("ready") }, Tools: []toolkit.Tool{
		toolkit.Func("charge", "Adds to the tally, once approved.", events.Effect, add),
		toolkit.Func("count", "Adds to the tally.", events.Effect, add),
	}})
}

// readTally returns how often each job had its effect.
func readTally(file string) (map[string]int, error) {
	text, err := os.ReadFile(file)
	tally := map[string]int{}
	for job := range strings.FieldsSeq(string(text)) {
		tally[job]++
	}
	return tally, err
}
