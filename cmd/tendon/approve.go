package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/pkg/events"
)

func (a *app) approveCommand() *cobra.Command {
	d := events.Decision{Verdict: events.Approve}
	cmd := &cobra.Command{
		Use:     "approve ID",
		Short:   "Let a waiting call happen, and follow its run",
		Example: `  tendon approve k3vq --args '{"path": "old/notes.txt"}'`,
		Args:    asInUsage,
	}
	changed := cmd.Flags().String("args", "", "`JSON` that replaces the call's arguments, or -")
	cmd.Flags().BoolVar(&d.Always, "always", false, "also approve such calls for the rest of the thread")
	cmd.Flags().StringVar(&d.Reason, "reason", "", "why, for the log")
	return a.decisionCommand(cmd, func(ctx context.Context, _ []string) (_ verdict, err error) {
		if cmd.Flags().Changed("args") {
			d.Args, err = object(ctx, "arguments", *changed)
		}
		return func(events.Approval) events.Decision { return d }, err
	})
}
