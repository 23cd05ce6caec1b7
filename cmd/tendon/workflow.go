package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/schema"
	"github.com/tendonhq/tendon/pkg/client"
)

func (a *app) workflowFlags(cmd *cobra.Command, name, input *string) {
	cmd.Flags().StringVar(name, "workflow", "", "a workflow of tendon.yaml, in place of an agent and a prompt")
	cmd.Flags().StringVar(input, "input", "{}", "the workflow's input, as a `JSON` object; - reads standard input")
	completeFlag(cmd, "workflow", a.workflowNames)
}

// promptOrWorkflow checks that a run is asked for in one of its two ways.
func promptOrWorkflow(cmd *cobra.Command, args []string) error {
	switch given := cmd.Flags().Changed; {
	case !given("workflow") && given("input"):
		return exit.Usagef("--input needs --workflow")
	case !given("workflow"):
		return cobra.MinimumNArgs(1)(cmd, args)
	case len(args) > 0:
		return exit.Usagef("a workflow takes no prompt; give it --input JSON")
	case given("agent"):
		return exit.Usagef("give --agent or --workflow, not both")
	case cmd.Flag("workflow").Value.String() == "":
		return exit.Usagef("the workflow's name is empty")
	}
	return nil
}

func (a *app) runWorkflow(ctx context.Context, request client.Request, input string) (err error) {
	if request.Input, err = object(ctx, "input", input); err != nil {
		return err
	}
	if err := a.checkWorkflow(request); err != nil {
		return err
	}
	if agent := a.agentWithoutModel(request.Workflow); agent != "" {
		err = a.workWith(ctx, agent)
	} else {
		err = a.work(ctx)
	}
	if err != nil {
		return err
	}
	a.showRoot(ctx, a.config.Workflows[request.Workflow].Workspace, request.Resource)
	return a.start(ctx, request)
}

func (a *app) checkWorkflow(request client.Request) error {
	if err := a.load(); err != nil || a.remote() {
		return err
	}
	if len(a.config.Workflows) == 0 {
		return exit.Usagef("there is no workflow %q; they are declared under workflows in tendon.yaml", request.Workflow)
	}
	if err := among("workflow", request.Workflow, a.config.Workflows); err != nil {
		return err
	}
	if err := schema.Check([]byte(a.config.Workflows[request.Workflow].Input), request.Input); err != nil {
		return exit.Usagef("--input does not fit workflow %s: %v", request.Workflow, err)
	}
	return nil
}

// agentWithoutModel returns an agent that the workflow would run, at any depth, and that has no model.
func (a *app) agentWithoutModel(workflow string) string {
	for _, agent := range a.config.AgentsOf(workflow) {
		if !a.hasModel(agent) {
			return agent
		}
	}
	return ""
}

func (a *app) workflowNames(context.Context) []suggestion {
	if a.load() != nil {
		return nil
	}
	return suggest(names(a.config.Workflows), func(name string) suggestion { return suggestion{name, a.config.Workflows[name].Description} })
}
