package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/cmd/tendon/internal/project"
	"github.com/tendonhq/tendon/internal/host"
	"github.com/tendonhq/tendon/pkg/events"
)

func (a *app) toolsCommand() *cobra.Command {
	var workspace string
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "List the tools, as the configuration names them",
		Args:  asInUsage,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := a.checkNames("", workspace); err != nil {
				return err
			}
			workspace = cmp.Or(workspace, a.project.WorkspaceOf(""))
			catalogs, err := a.catalogs(ctx)
			if err != nil {
				return err
			}
			for _, c := range catalogs {
				if c.Workspace == workspace {
					a.sayRoot(workspace, c.Root)
				}
			}
			return list(a, a.project.Offered(catalogs, workspace), "No service has listed any tools.", []string{"TOOL", "KIND", "DESCRIPTION"}, func(t project.Tool) []string {
				if len(t.Agents) > 0 {
					t.Description = "(for " + strings.Join(t.Agents, ", ") + ") " + t.Description
				}
				if t.Hidden {
					t.Description = "(not for models) " + t.Description
				}
				return []string{t.Name, string(t.Kind), t.Description}
			})
		},
	}
	a.workspaceFlag(cmd, &workspace)
	a.listFlag(cmd)
	return cmd
}

func (a *app) catalogs(ctx context.Context) ([]events.Catalog, error) {
	if err := a.load(); err != nil {
		return nil, err
	}
	return host.Catalogs(ctx, a.project.Config, a.logger())
}
