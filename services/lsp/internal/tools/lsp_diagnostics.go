package tools

import (
	"context"
	"errors"
	"fmt"

	"github.com/tendonhq/tendon/pkg/toolkit"
	"github.com/tendonhq/tendon/services/lsp/internal/source"
)

type diagnosticsArgs struct {
	Path string `json:"path"`
}

func planDiagnostics(_ context.Context, c *call, args diagnosticsArgs) (run, error) {
	return func(ctx context.Context) (toolkit.Result, error) {
		file, err := source.Read(c.subject)
		if err != nil {
			return toolkit.Result{}, err
		}
		problems, gaps := c.diagnose(ctx, file)
		if err := errors.Join(gaps...); len(gaps) == len(c.projects) && !errors.Is(err, errPending) {
			return toolkit.Result{}, err
		}
		return toolkit.Textf("%s", list(texts("", problems), fmt.Sprintf("No problems in %s.", file.Path), texts("Incomplete: ", gaps)...)), nil
	}, c.aboutFile("List the problems of", args.Path)
}
