package review

import (
	"context"

	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/journal"
)

// MarkFailedCalls makes Failed the state of each run that was one call, if
// that did not succeed. The log has such a run as completed, with the call's
// status, and a person would take the word alone for success.
func MarkFailedCalls(ctx context.Context, j *journal.Journal, runs []client.Run) error {
	failed := map[string]map[string]bool{} // by thread, then by run
	for i, run := range runs {
		if run.Tool == "" || run.State != client.Completed {
			continue
		}
		if failed[run.Thread] == nil {
			entries, err := j.Read(ctx, run.Thread, 0)
			if err != nil {
				return err
			}
			failed[run.Thread] = map[string]bool{}
			for _, e := range entries {
				if done, ok := e.Data.(*events.RunCompleted); ok {
					failed[run.Thread][e.Run] = CallFailed(done)
				}
			}
		}
		if failed[run.Thread][run.ID] {
			runs[i].State = client.Failed
		}
	}
	return nil
}

// CallFailed reports whether the run was one call, which did not succeed.
func CallFailed(done *events.RunCompleted) bool {
	return done.Status != "" && done.Status != events.OK
}
