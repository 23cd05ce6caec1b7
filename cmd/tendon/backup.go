package main

import (
	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/cmd/tendon/internal/backup"
	"github.com/tendonhq/tendon/internal/term"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the log and all that waits in it to a new file",
		Long: `Copy the log, pending approvals, timers, memory, and what undo and staged
commands need, to a new file. The workspaces' own files, the configuration and
private keys are not in it.`,
		Args:              asInUsage,
		ValidArgsFunction: anyFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := read(cmd.Context(), a, func() (*backup.Manifest, error) {
				return backup.Save(cmd.Context(), a.session.Journal, a.project.Config, args[0])
			})
			if err == nil {
				a.screen.Out.Note(term.Plain, "Saved to %s. Events: %d. Workspace folders with a history: %d.", term.Line(args[0]), m.Events, len(m.Roots))
			}
			return err
		},
	}
}
