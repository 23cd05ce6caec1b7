package main

import (
	"fmt"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tendonhq/tendon/internal/apitest"
)

func TestListingOfCommands(t *testing.T) {
	var lines []string
	var list func(*cobra.Command)
	list = func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		lines = append(lines, path+cmd.Use[len(cmd.Name()):])
		for _, alias := range cmd.Aliases {
			lines = append(lines, path+", also called "+alias)
		}
		flags := cmd.LocalFlags()
		flags.AddFlagSet(cmd.InheritedFlags())
		flags.VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s", path, f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", path, f.Shorthand, f.Name))
			}
		})
		for _, sub := range cmd.Commands() {
			list(sub)
		}
	}
	root := new(app).root()
	root.InitDefaultVersionFlag()
	list(root)
	apitest.Check(t, "../../api/commands.txt", lines)
}
