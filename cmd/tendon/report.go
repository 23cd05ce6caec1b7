package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/cmd/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/term"
)

// report shows what went wrong, if anything, and returns the exit status.
func (a *app) report(ctx context.Context, cmd *cobra.Command, err error) int {
	if err == nil {
		if err = a.screen.Out.Failure(); err == nil {
			return 0
		}
	}
	for _, cause := range []error{err, context.Cause(ctx)} {
		if status, shown := errors.AsType[exit.Status](cause); shown {
			return int(status)
		}
	}
	a.screen.Err.Say("%s %s", a.screen.Err.Paint(term.Red, "tendon:"), term.Text(err.Error()))
	if !a.parsed {
		a.screen.Err.Note(term.Plain, "Usage: %s\nSee `%s --help`.", cmd.UseLine(), cmd.CommandPath())
		return int(exit.Usage)
	}
	return int(exit.Of(err))
}
