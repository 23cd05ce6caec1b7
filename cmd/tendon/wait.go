package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/host"
	"github.com/tendonhq/tendon/pkg/client"
)

func (a *app) waitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "wait RUN",
		Short:             "Follow a run until it ends or waits for a person",
		Long:              "Follow a run from its beginning until it ends or waits for a person.\nA run that was interrupted goes on. RUN is an id, the beginning of one, or last.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFirst(a.runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := a.openRun(ctx, args[0])
			if err != nil {
				return err
			}
			// Only a run that can move here needs its model: to show where one stands does not.
			if moves := !run.State.Ended() && (run.State != client.Waiting || a.screen.Interactive()); moves {
				if err := a.canResume(run); err != nil {
					return err
				}
			}
			if err := a.promote(ctx); err != nil {
				return err
			}
			a.showRoot(ctx, a.workspaceOf(run.Agent), run.Resource)
			return a.follow(ctx, run)
		},
	}
	a.eventsFlag(cmd)
	return cmd
}

// openRun finds a run, in a session that has started no work.
func (a *app) openRun(ctx context.Context, name string) (client.Run, error) {
	if err := a.open(ctx, host.Read); err != nil {
		return client.Run{}, err
	}
	return a.findRun(ctx, name)
}

// canResume refuses to host a run without its model, such as from a new shell
// that lacks the key: the run would fail, where now it can still be finished.
func (a *app) canResume(run client.Run) error {
	if a.session.Guest || !a.lacksModel(run) {
		return nil
	}
	return exit.Usagef("the run is kept as it is, since " + noModel)
}

func (a *app) lacksModel(run client.Run) bool {
	if run.Workflow != "" {
		return a.agentWithoutModel(run.Workflow) != ""
	}
	_, known := a.config.Agents[run.Agent]
	return run.Tool == "" && (known || run.Agent == "") && !a.hasModel(run.Agent)
}

// promote turns a session that only reads into one that has the services. A guest has them already.
func (a *app) promote(ctx context.Context) error {
	if a.session.Guest {
		return nil
	}
	return a.open(ctx, host.Work)
}
