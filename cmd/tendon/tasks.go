package main

import (
	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/client"
)

func (a *app) tasksCommand() *cobra.Command {
	var query client.Query
	cmd := &cobra.Command{
		Use:   "tasks",
		Short: "List background tasks, the newest first",
		Long: `List background tasks, the newest first. A task is a run: wait, trace and
cancel take its id.`,
		Args: asInUsage,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tasks, err := a.latest(cmd, query, (*client.Client).Tasks)
			if err != nil {
				return err
			}
			return list(a, tasks, "There are no background tasks.", []string{"TASK", "STATE", "BEGUN", "THREAD", "CALL"}, func(r client.Run) []string {
				return []string{r.ID, string(r.State), term.Ago(r.Requested), r.ParentThread, inputOf(r)}
			})
		},
	}
	cmd.Flags().StringVar(&query.Thread, "thread", "", "only those begun in this thread")
	completeFlag(cmd, "thread", a.threadNames)
	a.queryFlags(cmd, &query)
	return cmd
}
