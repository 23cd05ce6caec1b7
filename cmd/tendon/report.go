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
	a.screen.Err.Error(err)
	if a.parsed {
		return int(exit.Of(err))
	}
	if cmd.HasParent() {
		a.screen.Err.Note(term.Plain, "Usage: %s", cmd.UseLine())
	}
	a.screen.Err.Note(term.Plain, "See `%s --help`.", cmd.CommandPath())
	return int(exit.Usage)
}
