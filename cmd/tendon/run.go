package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/traceid"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

func (a *app) runCommand() *cobra.Command {
	var request client.Request
	var input string
	cmd := &cobra.Command{
		Use:   "run {PROMPT | --workflow W}",
		Short: "Give an agent a job, or run a workflow",
		Long:  "Give an agent a job, or run a workflow, and follow it until it ends or waits for a person.\nA PROMPT of - is read from standard input.",
		Example: `  tendon run "Summarise the README into summary.md"
  git diff | tendon run --thread review -
  tendon run --workflow plan --input '{"topic": "Go"}'`,
		Args: promptOrWorkflow,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if request.Workflow != "" {
				return a.runWorkflow(ctx, request, input)
			}
			prompt, err := argument(ctx, strings.Join(args, " "))
			if err != nil {
				return err
			}
			if strings.TrimSpace(prompt) == "" {
				return exit.Usagef("the prompt is empty")
			}
			if err := a.workWith(ctx, request.Agent); err != nil {
				return err
			}
			a.showRoot(ctx, a.workspaceOf(request.Agent), request.Resource)
			request.Input = events.Text(prompt)
			return a.start(ctx, request)
		},
	}
	a.agentFlag(cmd, &request.Agent)
	a.workflowFlags(cmd, &request.Workflow, &input)
	a.threadFlags(cmd, &request)
	a.followFlags(cmd)
	return cmd
}

func (a *app) start(ctx context.Context, request client.Request) error {
	run, err := a.session.Client.Start(ctx, traced(request))
	if err != nil {
		return err
	}
	return a.follow(ctx, run)
}

func (a *app) agentFlag(cmd *cobra.Command, agent *string) {
	cmd.Flags().StringVar(agent, "agent", "", "an agent of tendon.yaml, in place of default")
	completeFlag(cmd, "agent", a.agentNames)
}

func (a *app) threadFlags(cmd *cobra.Command, request *client.Request) {
	cmd.Flags().StringVar(&request.Thread, "thread", "", "the conversation to go on with or begin, by any name")
	cmd.Flags().StringVar(&request.Resource, "resource", userName(), "the user who asks, and owns the thread")
	completeFlag(cmd, "thread", a.threadNames)
}

// traced continues the trace of whatever started the command, such as a CI job.
func traced(request client.Request) client.Request {
	request.Traceparent = strings.TrimSpace(os.Getenv("TRACEPARENT"))
	if _, ok := traceid.Parse(request.Traceparent); !ok {
		request.Traceparent = ""
	}
	return request
}
