package main

import (
	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/cmd/tendon/internal/backup"
	"github.com/tendonhq/tendon/internal/host"
	"github.com/tendonhq/tendon/internal/term"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup into a place that has no log",
		Long: `Put a backup into an empty state folder or, with TENDON_NATS_URL, onto a server
or a cluster. No service may be running there. Runs go on once the services
start.`,
		Args:              asInUsage,
		ValidArgsFunction: anyFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := backup.Open(args[0])
			if err != nil {
				return err
			}
			defer f.Close()
			opts := a.hostOptions(host.Read)
			opts.Restores = true
			if err := a.openWith(cmd.Context(), opts); err != nil {
				return err
			}
			replicas, err := f.Restore(cmd.Context(), a.session.Journal, a.project.Config)
			if err != nil && cmd.Context().Err() != nil {
				a.screen.Err.Note(term.Yellow, "The restore is not finished: run it again.")
			} else if err == nil {
				a.screen.Out.Note(term.Plain, "Restored the backup of %s. Events: %d. Replicas: %d.", f.Made.Format("2006-01-02 15:04 MST"), f.Events, replicas)
			}
			return err
		},
	}
}
