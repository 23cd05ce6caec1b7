// Package review checks a run against the disk, and takes its changes back. It
// is what the command line and the Studio share of verify and undo.
//
// A workspace may be in another process, so only its service looks at its
// files. A question to it is a plain request, which starts no run and changes
// nothing. Undoing is a call of its hidden tool, and so a run like any other.
package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tendonhq/tendon/internal/receipt"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/journal"
)

// patience is enough to hash several gigabytes.
const patience = 5 * time.Minute

// The questions that a workspace answers. The request is a run's id.
const (
	AskVerify = "verify" // a Reply of a Disk
	AskUndo   = "undo"   // a Reply of a Preview
)

// Subject is where a resource, given as a token, puts a question to a workspace.
// NATS permissions thus say whose runs one may ask about.
func Subject(resource, workspace, question string) string {
	return "tendon.review." + resource + "." + events.Token(workspace) + "." + question
}

// A Reply is the answer to a question, or why there is none.
type Reply[T any] struct {
	Answer T      `json:"answer"`
	Error  string `json:"error,omitempty"`
}

// Receipt reads a run's receipt from its very beginning, however much of the
// run was followed.
func Receipt(ctx context.Context, c *client.Client, run client.Run) (*receipt.Receipt, error) {
	entries, err := c.Events(ctx, client.Run{ID: run.ID, Thread: run.Thread})
	return ReceiptOf(entries), err
}

// ReceiptOf is the receipt of entries that are at hand.
func ReceiptOf(entries []journal.Entry) *receipt.Receipt {
	log := make([]events.Event, len(entries))
	for i, e := range entries {
		log[i] = e.Event
	}
	return receipt.Of(log)
}

func ask[T any](ctx context.Context, j *journal.Journal, resource, workspace, question, run string) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	m, err := j.Conn().RequestWithContext(ctx, Subject(events.Token(resource), workspace, question), []byte(run))
	if errors.Is(err, nats.ErrNoResponders) {
		return answer, fmt.Errorf("no service has the workspace %q: check tendon.yaml, or start `tendon serve workspace`", workspace)
	}
	var reply Reply[T]
	if err == nil {
		err = json.Unmarshal(m.Data, &reply)
	}
	switch {
	case err != nil:
		return answer, fmt.Errorf("ask the workspace %q: %w", workspace, err)
	case reply.Error != "":
		return answer, errors.New(reply.Error)
	}
	return reply.Answer, nil
}
