package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/client"
)

// tableLength is how many runs or threads a table shows unless it is told otherwise.
const tableLength = 20

func (a *app) runsCommand() *cobra.Command {
	var query client.Query
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List runs, the newest first",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := a.latest(cmd, query, (*client.Client).Runs)
			if err != nil {
				return err
			}
			return list(a, runs, "There are no runs.", []string{"RUN", "STATE", "ASKED", "THREAD", "INPUT"}, func(r client.Run) []string {
				return []string{r.ID, string(r.State), term.Ago(r.Requested), r.Thread, inputOf(r)}
			})
		},
	}
	cmd.Flags().StringVar(&query.Thread, "thread", "", "only this thread's")
	completeFlag(cmd, "thread", a.threadNames)
	a.queryFlags(cmd, &query)
	return cmd
}

func inputOf(r client.Run) string {
	if r.Workflow != "" {
		return "workflow " + r.Workflow + " " + r.Input
	}
	return strings.TrimSpace(r.Tool + " " + r.Input)
}

func (a *app) queryFlags(cmd *cobra.Command, query *client.Query) {
	cmd.Flags().StringVar(&query.Resource, "resource", "", "only this user's")
	cmd.Flags().IntVar(&query.Limit, "limit", 0, "the most to list, or 0 for all (default 20, and all with --json)")
	a.listFlag(cmd)
}

// latest applies --limit to a list, and says so if the default left some out.
func (a *app) latest(cmd *cobra.Command, query client.Query, find func(*client.Client, context.Context, client.Query) ([]client.Run, error)) ([]client.Run, error) {
	if query.Limit < 0 {
		return nil, exit.Usagef("--limit cannot be negative")
	}
	short := !a.json && !cmd.Flags().Changed("limit")
	if short {
		query.Limit = tableLength + 1
	}
	runs, err := read(cmd.Context(), a, func() ([]client.Run, error) { return find(a.session.Client, cmd.Context(), query) })
	if short && len(runs) > tableLength {
		a.screen.Err.Note(term.Dim, "The latest %d; --limit 0 lists all.", tableLength)
		runs = runs[:tableLength]
	}
	return runs, err
}
