package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/cmd/tendon/internal/exit"
)

var scripts = map[string]func(root *cobra.Command, w io.Writer) error{
	"bash":       func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) },
	"fish":       func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) },
	"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
	"zsh":        (*cobra.Command).GenZshCompletion,
}

// completionCommand replaces cobra's, which answers a shell that it does not know
// with its help and status 0, for the shell to run.
func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a script that completes commands, ids and names",
		Long: `Print a script that completes commands, ids and names. Load it in your shell's
start-up file. Bash needs the bash-completion package, and zsh needs compinit.`,
		Example: `  source <(tendon completion bash)
  source <(tendon completion zsh)
  tendon completion fish | source
  tendon completion powershell | Out-String | Invoke-Expression`,
		Args:              asInUsage,
		ValidArgsFunction: cobra.FixedCompletions(names(scripts), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			write, ok := scripts[args[0]]
			if !ok {
				return exit.Usagef("there is no script for %q; there are: %s", args[0], strings.Join(names(scripts), ", "))
			}
			return write(cmd.Root(), cmd.OutOrStdout())
		},
	}
}
