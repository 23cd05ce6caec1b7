package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tendonhq/tendon/cmd/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/term"
)

func (t *tour) heading(title string) {
	t.screen.Out.Say("\n%s", t.screen.Out.Paint(term.Bold, title))
}

func (t *tour) say(lines ...string) { t.screen.Out.Say("%s", strings.Join(lines, "\n")) }

// check says what was found on the disk, or ends the tour if it was not.
func (t *tour) check(found bool, claim string) error {
	if !found {
		return fmt.Errorf("the tour stops, since the disk does not show that %s", claim)
	}
	t.screen.Out.Note(term.Green, "On disk: %s", claim)
	return nil
}

// show prints a command, runs it, and requires its exit status.
func (t *tour) show(ctx context.Context, want exit.Status, command, argument string) error {
	out := t.screen.Out
	out.Note(term.Cyan, "$ tendon %s %s", command, term.Quote(argument))
	cmd := t.command(ctx, command, argument)
	if cmd.Stdout = out; out.Terminal() {
		cmd.Stdout = os.Stdout // so that it finds the terminal's width and colours
	}
	cmd.Stderr = cmd.Stdout
	err := cmd.Run()
	out.EndLine()
	if err := cmp.Or(ctx.Err(), out.Failure()); err != nil {
		return err
	}
	if cmd.ProcessState == nil {
		return err
	}
	if cmd.ProcessState.ExitCode() != int(want) {
		return fmt.Errorf("the tour stops, since `tendon %s` ended with %s, not %d", command, cmd.ProcessState, int(want))
	}
	return nil
}

// firstID returns the id at the top of a list, such as that of `tendon runs`.
func (t *tour) firstID(ctx context.Context, list string) (string, error) {
	var first struct{ ID string }
	cmd := t.command(ctx, list, "--json")
	cmd.Stderr = t.screen.Err
	lines, err := cmd.Output()
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(lines)).Decode(&first)
	}
	if err != nil {
		return "", fmt.Errorf("the tour stops, since `tendon %s` listed nothing: %w", list, err)
	}
	return first.ID, nil
}
