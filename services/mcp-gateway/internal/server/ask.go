package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

// maxTries is how often a form is shown whose answer does not fit.
const maxTries = 3

// ask seeks a person's decision until ctx ends, which it does once there is
// one, wherever it was made. The approval stays open to the usual commands.
func (c *call) ask(ctx context.Context, a events.Approval) {
	defer c.progress.waiting(whatToType(a))()
	err := errors.New("the MCP client has no forms")
	if hasForms(ctx) {
		err = c.elicit(ctx, a.ID)
	}
	if err != nil && ctx.Err() == nil {
		c.opts.Logger.Warn(fmt.Sprintf("It cannot be asked here: %v. %s", err, whatToType(a)))
	}
	<-ctx.Done()
}

func whatToType(a events.Approval) string {
	id := term.Quote(a.ID)
	command := "approve " + id
	if len(a.Schema) > 0 {
		command = "answer " + id + " ANSWER"
	}
	return fmt.Sprintf("Waiting for a person: %s. In a terminal, `tendon approvals %s` shows it; then `tendon %s` or `tendon decline %[2]s`.",
		term.Brief(term.Title(a), lineColumns), id, command)
}

func (c *call) elicit(ctx context.Context, id string) error {
	var a events.Approval
	err := c.opts.Use(ctx, func(tendon *client.Client) (err error) {
		a, err = tendon.Approval(ctx, id)
		return err
	})
	if err != nil {
		return unlessSettled(err)
	}
	f := formFor(a)
	message := show(a)
	for try := 1; ; try++ {
		reply, err := c.put(ctx, a.ID, message, f.schema)
		if err != nil {
			return err
		}
		decision, err := f.decision(a.ID, reply)
		if err == nil {
			err = c.opts.Use(ctx, func(tendon *client.Client) error {
				_, err := tendon.Decide(ctx, c.opts.User+" via MCP", decision)
				return err
			})
		}
		if !errors.Is(err, client.ErrInvalid) || try == maxTries {
			return unlessSettled(err)
		}
		message = "That was not taken: " + term.Line(err.Error()) + "\n\n" + show(a)
	}
}

// unlessSettled drops the error of having lost to a decision made elsewhere.
func unlessSettled(err error) error {
	if errors.Is(err, client.ErrNotFound) || errors.Is(err, client.ErrDecided) {
		return nil
	}
	return err
}
