package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/term"
)

// A finding is one line of the doctor's report.
type finding struct {
	Check  string `json:"check"`
	Status health `json:"status"`
	Detail string `json:"detail"`
	Mend   string `json:"mend,omitempty"`
}

type health string

const (
	healthy health = "ok"
	lacking health = "warning" // something will not work, but the rest does
	broken  health = "error"
)

// checks are run in order, on a configuration that has loaded.
var checks = []func(*app, context.Context) []finding{
	(*app).checkWorkspaces, (*app).checkSkills, (*app).checkLanguageServers, (*app).checkModels, (*app).checkState, (*app).checkSandboxes, (*app).checkHost, (*app).checkMCP, (*app).checkDevices, (*app).checkTools,
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is there, what is missing and how to mend it",
		Long:  "Say what is there, what is missing and how to mend it.\nIt starts no work, and sends nothing to a model.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.showFinding(a.checkConfig()) == broken {
				return exit.Usage
			}
			var status error
			for _, check := range checks {
				for _, f := range check(a, cmd.Context()) {
					if a.showFinding(f) == broken {
						status = exit.Failed
					}
				}
			}
			return status
		},
	}
	a.listFlag(cmd)
	return cmd
}

func (a *app) showFinding(f finding) health {
	out := a.screen.Out
	if a.json {
		_ = out.JSON(f) // the stream remembers a failure
		return f.Status
	}
	const indent = "             "
	mark := map[health]string{healthy: out.Paint(term.Green, "✓"), lacking: out.Paint(term.Yellow, "!"), broken: out.Paint(term.Red, "✗")}
	out.Say("%s %-10s %s", mark[f.Status], f.Check, strings.ReplaceAll(term.Text(f.Detail), "\n", "\n"+indent))
	if f.Mend != "" {
		out.Note(term.Cyan, "%s%s", indent, f.Mend)
	}
	return f.Status
}
