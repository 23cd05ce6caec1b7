package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tendonhq/tendon/internal/policy"
	"github.com/tendonhq/tendon/internal/statedir"
	"github.com/tendonhq/tendon/pkg/client"
)

const (
	// rootsFile has the folder of each workspace, as the last host had it.
	rootsFile = "roots.json"
	// latest is how many runs, and how many tasks, are looked at for one that has not ended.
	latest = 1000
)

// keepToRoots refuses to go on in one folder with work that began in another. A call
// names its workspace and no folder, so that a backup can be restored anywhere. But
// two projects that share TENDON_STATE would finish each other's calls.
func (s *Session) keepToRoots(ctx context.Context) error {
	file := filepath.Join(s.config.StateDir, rootsFile)
	var before map[string]string
	text, _ := os.ReadFile(file)
	_ = json.Unmarshal(text, &before) // without a record there is nothing to keep to
	now := maps.Collect(maps.All(before))
	for _, name := range slices.Sorted(maps.Keys(s.config.Workspaces)) {
		w := s.config.Workspaces[name]
		now[name] = policy.RealPath(cmp.Or(w.Users, w.Root))
		// A folder that is no longer there has moved, and its work with it.
		if _, gone := os.Stat(before[name]); gone != nil || before[name] == now[name] {
			continue
		}
		run, err := s.unfinished(ctx)
		if err != nil {
			return err
		}
		if run != "" {
			return fmt.Errorf("run %s has not ended, and began when the workspace %s was %s, not %s. Finish or cancel it with that root, "+
				"or give each project a TENDON_STATE of its own. To go on with it here, remove %s", run, name, before[name], now[name], file)
		}
	}
	if maps.Equal(before, now) {
		return nil
	}
	text, _ = json.Marshal(now) // plain data always encodes
	return statedir.WriteFile(file, text)
}

// unfinished returns a run that has not ended, or "".
func (s *Session) unfinished(ctx context.Context) (string, error) {
	for _, list := range []func(context.Context, client.Query) ([]client.Run, error){s.Client.Runs, s.Client.Tasks} {
		runs, err := list(ctx, client.Query{Limit: latest})
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(runs, func(r client.Run) bool { return !r.State.Ended() }); i >= 0 {
			return runs[i].ID, nil
		}
	}
	waiting, err := s.Client.Approvals(ctx)
	if len(waiting) == 0 {
		return "", err
	}
	return cmp.Or(waiting[0].RootRun, waiting[0].Run), nil
}
