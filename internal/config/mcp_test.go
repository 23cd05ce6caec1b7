package config_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tendonhq/tendon/internal/config"
)

func TestPastedMCPServers(t *testing.T) {
	const block = "{\r\n\t\"mcpServers\": {\r\n" +
		`"My Files": {"command": "npx", "args": ["-y", "@example/files", ".", ""], "env": {"PORT": 80}, "timeout": 30000, "alwaysAllow": []},` +
		`"off": {"type": "sse", "url": "http://127.0.0.1:1", "disabled": true}}}`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mcp.json"), []byte("\ufeff"+block), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, yaml := range []string{block, "mcp_files: mcp.json"} {
		c, err := config.Parse(dir, []byte(yaml), nil)
		if err != nil {
			t.Fatal(err)
		}
		s := c.MCP["My-Files"]
		if len(c.MCP) != 1 || !slices.Equal(s.Command, []string{"npx", "-y", "@example/files", dir, ""}) || s.Env["PORT"] != "80" || s.Timeout.Std() != 30*time.Second {
			t.Errorf("%s gives %+v", yaml, c.MCP)
		}
	}
}

func TestAServerIsSwitchedOffAsAToolIs(t *testing.T) {
	const yaml = `
mcp: {own: {command: [x], enabled: false}, pasted: {enabled: false}, kept: {command: [x], enabled: true}}
mcpServers: {pasted: {type: sse, url: "http://127.0.0.1:1"}}`
	c, err := config.Parse(t.TempDir(), []byte(yaml), nil)
	if err != nil {
		t.Fatal(err)
	}
	if servers := c.MCPServers(); len(servers) != 1 || servers[0].Name != "kept" {
		t.Errorf("the servers are %+v", servers)
	}
}

func TestMCPMistakes(t *testing.T) {
	for yaml, want := range map[string]string{
		"mcp: {a: {}}":                                           "either a url or a command",
		"mcp: {a: {url: 'h/?key=hunter2'}}":                      "starts with http://",
		"mcp: {agent: {command: [x]}}":                           "another name",
		`mcp: {a: {url: 'http://h', headers: {K: "hunter2\n"}}}`: "one line",
		"mcpServers: {a: {type: sse, url: 'http://h'}}":          "Streamable HTTP",
		"{mcp: {a: {command: [x]}}, mcpServers: {a: {}}}":        "another server has this name",
		"mcp_files: nowhere.json":                                "cannot read",
		"search: {web: maybe}":                                   "neither true nor false",
	} {
		if _, err := config.Parse(t.TempDir(), []byte(yaml), nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", yaml, err, want)
		}
	}
}

func TestWebSearchIsOffUnlessSet(t *testing.T) {
	for yaml, want := range map[string]string{"": "", "search: {web: false}": "", "search: {web: true}": "https://search.parallel.ai/mcp"} {
		c, err := config.Parse(t.TempDir(), []byte(yaml), nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := c.Search.Web.Server.URL; got != want || c.SwitchedOff("mcp-gateway-parallel-free") != (want == "") {
			t.Errorf("%q gives the server %q, want %q", yaml, got, want)
		}
	}
}
