package main

import (
	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/cmd/tendon/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Take a tour that needs no key",
		Long: `Take a tour that needs no key: real services and files, and a scripted model.
It works in a temporary folder, or in DIR, which must be empty or new and is
kept.`,
		Args: asInUsage,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			outliveReader() // after `| head` there is still a folder to remove
			return demo.Tour(cmd.Context(), a.screen, append(args, "")[0])
		},
	}
}
