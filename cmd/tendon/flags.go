package main

import (
	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/pkg/client"
)

// followFlags adds the flags of a command that sets a run going.
func (a *app) followFlags(cmd *cobra.Command) {
	a.eventsFlag(cmd)
	cmd.Flags().BoolVar(&a.detach, "detach", false, "print the run's id and return; needs tendon up")
}

func (a *app) eventsFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print the run's CloudEvents, one a line")
}

func (a *app) listFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON object a line")
}

func (a *app) agentFlag(cmd *cobra.Command, agent *string) {
	cmd.Flags().StringVar(agent, "agent", "", "an agent of tendon.yaml, in place of default")
	completeFlag(cmd, "agent", a.agentNames)
}

func (a *app) threadFlags(cmd *cobra.Command, request *client.Request) {
	cmd.Flags().StringVar(&request.Thread, "thread", "", "the conversation to go on with or begin, by any name")
	cmd.Flags().StringVar(&request.Resource, "resource", userName(), "who asks and owns the thread")
	completeFlag(cmd, "thread", a.threadNames)
}

func (a *app) workspaceFlag(cmd *cobra.Command, workspace *string) {
	cmd.Flags().StringVar(workspace, "workspace", "", "another workspace than the default agent's")
	completeFlag(cmd, "workspace", a.workspaceNames)
}

func (a *app) queryFlags(cmd *cobra.Command, query *client.Query) {
	cmd.Flags().StringVar(&query.Resource, "resource", "", "only this user's")
	cmd.Flags().IntVar(&query.Limit, "limit", 0, "the most to list; 0 is all (default 20; --json: all)")
	a.listFlag(cmd)
}
