package config

import "strings"

// WorkspaceExecutor returns the name of the executor of a workspace's files and commands.
func WorkspaceExecutor(workspace string) string { return "workspace-" + workspace }

// LSPExecutor returns the name of the executor of a workspace's language servers.
func LSPExecutor(workspace string) string { return "lsp-" + workspace }

// SearchExecutor returns the name of the executor of a workspace's search tool.
func SearchExecutor(workspace string) string { return "search-" + workspace }

// WorkspaceOf is the reverse of [WorkspaceExecutor].
func WorkspaceOf(executor string) (workspace string, ok bool) {
	return strings.CutPrefix(executor, WorkspaceExecutor(""))
}

// Outside reports whether an executor is not one of Tendon's own.
func (c *Config) Outside(executor string) bool {
	if lsp, _ := c.LSPOf(executor); lsp.On {
		return false
	}
	workspace, ok := WorkspaceOf(executor)
	_, configured := c.Workspaces[workspace]
	return executor != "agent" && executor != "agent-tools" && executor != DeviceExecutor && !c.searches(executor) && (!ok || !configured)
}
