package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/pkg/events"
)

func (a *app) declineCommand() *cobra.Command {
	d := events.Decision{Verdict: events.Decline}
	cmd := &cobra.Command{
		Use:        "decline ID",
		SuggestFor: []string{"deny", "reject"},
		Short:      "Refuse a waiting call, and follow its run",
		Example:    `  tendon decline k3vq --reason "Move it to archive/ instead"`,
		Args:       asInUsage,
	}
	cmd.Flags().StringVar(&d.Reason, "reason", "", "why; the agent is told")
	return a.decisionCommand(cmd, func(context.Context, []string) (verdict, error) {
		return func(events.Approval) events.Decision { return d }, nil
	})
}
