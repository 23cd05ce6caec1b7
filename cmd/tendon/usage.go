package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// aboutRun ends the help of a command that takes a RUN.
const aboutRun = "\n\nRUN is an id, the beginning of one, or last."

// asInUsage checks the arguments against the command's usage line, such as
// "call TOOL [JSON]", so that an error can name the one that is missing.
func asInUsage(cmd *cobra.Command, args []string) error {
	switch wanted := strings.Fields(cmd.Use)[1:]; {
	case len(args) < len(wanted) && !strings.HasPrefix(wanted[len(args)], "["):
		return fmt.Errorf("%s is missing", wanted[len(args)])
	case len(args) <= len(wanted):
		return nil
	case !cmd.HasSubCommands():
		return fmt.Errorf("%q is one argument too many", args[len(wanted)])
	}
	var known []string
	for _, sub := range cmd.Commands() {
		known = append(known, sub.Name())
	}
	return fmt.Errorf("%s has no command %q; it has: %s", cmd.Name(), args[0], strings.Join(known, ", "))
}
