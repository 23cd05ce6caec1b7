//go:build linux

package fault

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/pkg/events"
)

// An audit holds a workload's history to the promises.
type audit struct {
	*history
	faults []fault
	broken map[string][]string // instances, by what was broken
	seen   map[string]int
}

func (a *audit) fail(promise, format string, args ...any) {
	a.broken[promise] = append(a.broken[promise], fmt.Sprintf(format, args...))
}

// audit waits for every run to end, and checks what came of them.
func (w *workload) audit(faults []fault) {
	w.awaitEnd(w.underWay())
	a := &audit{history: w.history(), faults: faults, broken: map[string][]string{}, seen: map[string]int{}}
	tally, err := readTally(w.path("tally"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	a.checkRuns(a.checkCalls())
	a.checkDecisions(w.won)
	a.checkTally(w.jobs, tally)
	if err := a.checkDisk(w.path("project/workspace"), w.name); err != nil {
		w.t.Error(err)
	}
	for promise, instances := range a.broken {
		slices.Sort(instances)
		w.t.Errorf("%s: %d times, such as\n%s", promise, len(instances), strings.Join(instances[:min(3, len(instances))], "\n"))
	}
	w.t.Logf("%d runs asked for, %d with children, %d events, %d decisions, %d forged: %v",
		len(w.jobs), len(a.runs), a.events, len(a.verdicts), a.forged, a.seen)
}

// checkCalls returns the jobs that have a call which ended as unknown.
func (a *audit) checkCalls() map[*job]bool {
	doubtful := map[*job]bool{}
	for key, c := range a.calls {
		if len(c.results) != 1 || c.requests > 1 {
			a.fail("a call without exactly one result", "%v of %s: %d requests, %d results", key, c.job.id, c.requests, len(c.results))
			continue
		}
		result := c.results[0]
		a.seen["call "+string(result.Status)]++
		if (c.tool == "charge" || c.tool == "delete") && !c.claimed.IsZero() && c.verdict != events.Approve {
			a.fail("a claim without approval", "%s of %s", c.tool, c.job.id)
		}
		if c.job.kind == "large" && result.Status == events.OK {
			a.seen["large results"]++
			if result.Output.String() != "added"+bulk {
				a.fail("a large result that is not whole", "%s has %d bytes", c.job.id, len(result.Output))
			}
		}
		switch result.Status {
		case events.OK, events.Declined, events.Cancelled:
		case events.Unknown:
			doubtful[c.job] = true
			kind := strings.TrimSuffix(c.executor, "-main")
			if !slices.ContainsFunc(a.faults, func(f fault) bool { return f.explains(kind, c.claimed, c.ended) }) {
				a.fail("an unknown with no fault", "%s of %s, from %s to %s", c.tool, c.job.id, c.claimed, c.ended)
			}
		default:
			a.fail("a call that failed", "%s of %s: %s", c.tool, c.job.id, result.Output)
		}
	}
	return doubtful
}

func (a *audit) checkRuns(doubtful map[*job]bool) {
	for id, run := range a.runs {
		if run.requested != 1 || len(run.ends) != 1 {
			a.fail("a run that did not end once", "%s of %s (%s): %d requests, %d ends", id, run.job.id, run.job.kind, run.requested, len(run.ends))
			continue
		}
		a.seen[strings.TrimPrefix(run.ends[0].Type(), "tendon.")]++
		switch end := run.ends[0].(type) {
		case *events.RunFailed:
			// Only a model goes on past a call that ended as unknown.
			if run.job.kind != "workflow" && run.job.kind != "large" || !doubtful[run.job] {
				a.fail("a run that failed", "%s: %s", id, end.Error)
			}
		case *events.RunCancelled:
			if run.job.cancelAfter == 0 && run.job.stance != cancels {
				a.fail("a run that nobody cancelled", "%s: %s", id, end.Reason)
			}
		}
	}
}

func (a *audit) checkDecisions(won map[string][]events.Verdict) {
	for id, verdicts := range a.verdicts {
		if len(verdicts) > 1 {
			a.fail("two decisions won", "%s: %v", id, verdicts)
		}
	}
	for id, verdicts := range won {
		for _, verdict := range verdicts {
			if !slices.Contains(a.verdicts[id], verdict) {
				a.fail("an acknowledged decision was lost", "%s: %s", id, verdict)
			}
		}
	}
}

func (a *audit) checkTally(jobs map[string]*job, tally map[string]int) {
	said := map[*job]events.Status{}
	for _, c := range a.calls {
		if c.executor == "tally" && len(c.results) > 0 {
			said[c.job] = c.results[0].Status
		}
	}
	for id, j := range jobs {
		a.seen["effects"] += tally[id]
		switch n := tally[id]; {
		case n > 1:
			a.fail("an effect happened twice", "%s", id)
		case n == 1 && j.kind != "count" && j.kind != "large" && j.refused():
			a.fail("an effect that nobody approved", "%s", id)
		case said[j] != events.Unknown && (n == 1) != (said[j] == events.OK):
			a.fail("the tally differs from the log", "%s: %d effects, status %q", id, n, said[j])
		}
	}
}

// checkDisk passes over the files of other workloads, but not over strays.
func (a *audit) checkDisk(root, workload string) error {
	entries, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		id, ours := strings.CutSuffix(name, ".txt")
		if name == untouched || ours && !strings.HasPrefix(id, workload) {
			continue
		}
		text, err := os.ReadFile(root + "/" + name)
		if err != nil {
			return err
		}
		a.seen["files"]++
		if a.files[name] != fmt.Sprintf("%x", sha256.Sum256(text)) || string(text) != id+"\n" {
			a.fail("the disk differs from the log", "%s holds %q, and the log has %q", name, text, a.files[name])
		}
		delete(a.files, name)
	}
	for name := range a.files {
		a.fail("the disk differs from the log", "%s is missing", name)
	}
	return nil
}
