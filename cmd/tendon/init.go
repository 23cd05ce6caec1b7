package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/term"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a short, commented tendon.yaml here",
		Args:  asInUsage,
		RunE: func(*cobra.Command, []string) error {
			for _, name := range []string{"tendon.yaml", "tendon.yml"} {
				if _, err := os.Lstat(name); err == nil {
					return fmt.Errorf("%s is here already, and was left as it is", name)
				}
			}
			f, err := os.OpenFile("tendon.yaml", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // a project file, which the umask narrows
			if err != nil {
				return err
			}
			_, err = f.WriteString(config.Template)
			if err := errors.Join(err, f.Close()); err != nil {
				return errors.Join(err, os.Remove(f.Name()))
			}
			a.screen.Out.Say("Wrote tendon.yaml. Next: tendon doctor")
			if dir, err := os.Getwd(); err == nil {
				a.sayRoot("main", dir)
			}
			if os.Getenv("TENDON_CONFIG") != "" {
				a.screen.Err.Note(term.Yellow, "TENDON_CONFIG is set, and the file that it names is the one in use.")
			}
			return nil
		},
	}
}
