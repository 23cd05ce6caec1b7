package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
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

// plainFlagError leaves Go's function names out of the complaint about a number,
// and says what to do about an argument that only looks like a flag.
func plainFlagError(_ *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if _, malformed := errors.AsType[*pflag.InvalidSyntaxError](err); malformed || ok && unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("%w; if it is an argument, put -- before it", err)
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	switch {
	case !ok || invalid.GetFlag().Value.Type() == "bool":
		return err
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%s is out of range for --%s", invalid.GetValue(), invalid.GetFlag().Name)
	case errors.Is(err, strconv.ErrSyntax):
		return fmt.Errorf("--%s takes a whole number, not %q", invalid.GetFlag().Name, invalid.GetValue())
	}
	return err
}

// addHelp adds cobra's help command, and has it refuse a command that does not exist.
func addHelp(root *cobra.Command, group string) {
	root.SetHelpCommandGroupID(group)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Use, help.Short, help.Long = "help [COMMAND]", "Say more about a command", ""
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}
