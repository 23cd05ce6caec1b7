package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

// maxCards is the most approvals that are shown in detail rather than listed.
const maxCards = 3

func (a *app) approvalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "approvals [ID]",
		Short:             "List what waits for a person, or show all of one",
		Args:              asInUsage,
		ValidArgsFunction: completeFirst(a.approvalIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			pending, err := read(ctx, a, func() ([]events.Approval, error) {
				if len(args) == 0 {
					return a.pending(ctx)
				}
				one, err := a.findApproval(ctx, args[0])
				return []events.Approval{one}, err
			})
			if err != nil {
				return err
			}
			if a.json || len(pending) == 0 || len(pending) > maxCards {
				return list(a, pending, "Nothing waits for a person.", []string{"ID", "ASKED", "RUN", "FOR", "ACTION"}, func(p events.Approval) []string {
					return []string{p.ID, term.Ago(p.Requested), cmp.Or(p.RootRun, p.Run), p.Resource, term.Title(p)}
				})
			}
			for _, p := range pending {
				a.screen.Out.NextCommands(p, a.screen.Out.Approval(p, len(args) > 0))
			}
			return nil
		},
	}
	a.listFlag(cmd)
	return cmd
}

// pending returns the approvals whole, which the client's list does not for large ones.
func (a *app) pending(ctx context.Context) (whole []events.Approval, err error) {
	listed, err := a.session.Client.Approvals(ctx)
	for _, p := range listed {
		if len(p.Args) == 0 {
			var failed error
			if p, failed = a.session.Client.Approval(ctx, p.ID); errors.Is(failed, client.ErrNotFound) {
				continue
			} else if failed != nil {
				return nil, failed
			}
		}
		whole = append(whole, p)
	}
	return whole, err
}
