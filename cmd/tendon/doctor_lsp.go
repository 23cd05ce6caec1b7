package main

import (
	"context"

	"github.com/tendonhq/tendon/services/lsp"
)

func (a *app) checkLanguageServers(ctx context.Context) (found []finding) {
	for _, name := range names(a.config.Workspaces) {
		if !a.config.Workspaces[name].LSP.On {
			continue
		}
		servers, err := lsp.Examine(ctx, a.config, name)
		if err != nil {
			found = append(found, finding{"lsp", lacking, name + ": " + err.Error(), ""})
		} else if len(servers) == 0 {
			found = append(found, finding{"lsp", healthy, name + ": no file needs a language server yet", ""})
		}
		for _, s := range servers {
			where := name
			if s.Folder != "" {
				where += ", for " + s.Folder
			}
			switch {
			case s.Problem != nil:
				found = append(found, finding{"lsp", lacking, where + ": " + s.Problem.Error(), ""})
			case s.Command == "":
				found = append(found, finding{"lsp", lacking, where + ": " + s.Name + " was not tried: it runs the project's code, and there is no sandbox", "Its first use will ask."})
			default:
				found = append(found, finding{"lsp", healthy, where + ": " + s.Name + " starts as " + s.Command, ""})
			}
		}
	}
	return found
}
