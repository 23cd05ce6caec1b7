package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/cmd/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/receipt/review"
	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/client"
)

type undoFlags struct {
	resource    string
	dryRun, yes bool
	named       bool // the resource was given, so "last" is that resource's
}

func (a *app) undoCommand() *cobra.Command {
	var flags undoFlags
	cmd := &cobra.Command{
		Use:   "undo RUN",
		Short: "Take back a run's file changes",
		Long: `Put back the bytes, modes and links that a run changed, or change nothing if
later work is in the way. On a terminal it shows the diff and asks. An undo is
a run too, and can be undone.` + aboutRun,
		Args:              asInUsage,
		ValidArgsFunction: completeFirst(a.runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.named = cmd.Flags().Changed("resource")
			return a.undo(cmd.Context(), args[0], flags)
		},
	}
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only show what would change")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "skip the diff and its question; rules may still ask")
	cmd.Flags().StringVar(&flags.resource, "resource", userName(), "who asks and owns the run")
	a.followFlags(cmd)
	return cmd
}

func (a *app) undo(ctx context.Context, name string, flags undoFlags) error {
	plan, err := examine(ctx, a, name, func(run client.Run) (review.Undo, error) {
		if name == "last" && flags.named && run.Resource != flags.resource {
			own, err := a.session.Client.Runs(ctx, client.Query{Resource: flags.resource, Limit: 1})
			if err != nil {
				return review.Undo{}, err
			} else if len(own) > 0 {
				run = own[0]
			}
		}
		plan, err := review.PlanUndo(ctx, a.session.Journal, run, flags.resource)
		if run.Resource != flags.resource {
			err = fmt.Errorf("%w; to undo it, add --resource %s", err, term.Quote(run.Resource))
		}
		return plan, err
	})
	if err != nil {
		return err
	}
	requests := plan.AskedBy(userName()).Requests()
	if flags.dryRun || len(requests) == 0 {
		if a.json && flags.dryRun {
			return a.screen.Out.JSON(plan)
		}
		if a.json {
			showUndo(a.screen.Err, plan)
		} else {
			showUndo(a.screen.Out, plan)
		}
		return nil
	}
	if !flags.yes {
		if err := a.confirmUndo(ctx, plan); err != nil {
			return err
		}
	}
	if err := a.work(ctx); err != nil {
		return err
	}
	for _, request := range requests {
		a.showRoot(ctx, request.Workspace, flags.resource)
		if err := a.start(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

// confirmUndo asks a person at a terminal, unless the rules are about to put the same diff to them.
func (a *app) confirmUndo(ctx context.Context, plan review.Undo) error {
	unasked := slices.ContainsFunc(plan.Previews, func(p review.Preview) bool { return p.Changes > 0 && p.Asks == "" })
	if !a.screen.Interactive() || a.json || !unasked {
		return nil
	}
	showUndo(a.screen.Err, plan)
	yes, err := a.screen.Confirm(ctx, "Undo it?")
	if err == nil && !yes || errors.Is(err, term.ErrLater) {
		a.screen.Err.Note(term.Plain, "Nothing was undone.")
		return exit.Failed
	}
	return err
}

func showUndo(s *term.Stream, plan review.Undo) {
	run, left := term.Line(plan.Run), plan.Lasting
	if len(plan.Previews) == 0 {
		s.Note(term.Plain, "Nothing to undo: the log has no file changes of run %s.", run)
	}
	for _, p := range plan.Previews {
		left = slices.Concat(left, p.Left)
		switch {
		case p.Changes > 0:
			s.Paragraph(term.Bold, "", fmt.Sprintf("Undoing run %s in the workspace %s: %s", run, term.Line(p.Workspace), p.Reach))
			s.Diff(p.Diff)
		case len(p.Left) == 0:
			s.Note(term.Plain, "Run %s is already undone in the workspace %s.", run, term.Line(p.Workspace))
		default:
			s.Note(term.Plain, "Nothing more of run %s can be undone in the workspace %s.", run, term.Line(p.Workspace))
		}
		if p.Asks != "" {
			s.Note(term.Yellow, "It needs an approval: %s", term.Line(p.Asks))
		}
	}
	for _, what := range left {
		s.Note(term.Yellow, "Not taken back: %s", term.Line(what))
	}
}
