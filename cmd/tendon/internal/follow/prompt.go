package follow

import (
	"context"
	"errors"
	"time"

	"github.com/tendonhq/tendon/cmd/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

const recheckEvery = 200 * time.Millisecond

// ask puts an approval to the person at the terminal. It returns nil if the
// run is worth following again, whoever decided.
func (c *Console) ask(ctx context.Context, approval events.Approval) error {
	session := c.Session()
	asking, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		for asking.Err() == nil {
			time.Sleep(recheckEvery)
			if _, err := session.Client.Approval(asking, approval.ID); errors.Is(err, client.ErrNotFound) || session.Journal.Conn().IsClosed() {
				return
			}
		}
	}()
	decision, err := c.Screen.Ask(asking, approval)
	switch {
	case errors.Is(err, term.ErrLater), ctx.Err() != nil:
		c.Screen.Err.Note(term.Plain, "The run is kept, and waits for you:")
		c.Screen.Err.NextCommands(approval, false)
		return exit.Waiting
	case err != nil && asking.Err() != nil:
		return nil
	case err != nil:
		return err
	}
	_, err = session.Client.Decide(ctx, c.User, decision)
	if errors.Is(err, client.ErrInvalid) || errors.Is(err, client.ErrDecided) || errors.Is(err, client.ErrNotFound) ||
		err != nil && session.Journal.Conn().IsClosed() {
		c.Screen.Err.Note(term.Red, "%v", err)
		return nil
	}
	return err
}
