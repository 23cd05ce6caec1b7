//go:build linux

package fault

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/journal"
)

// A workload plays the people: it asks for runs, decides and cancels, and
// remembers what Tendon acknowledged.
type workload struct {
	*rig
	t      *testing.T
	ctx    context.Context
	client *client.Client
	name   string
	kinds  []string
	busy   sync.WaitGroup

	mu   sync.Mutex
	jobs map[string]*job
	open map[string]bool             // the jobs that have not been seen to end
	won  map[string][]events.Verdict // by approval: the decisions that were told so
}

func newWorkload(t *testing.T, r *rig, name string, kinds []string) *workload {
	w := &workload{
		rig: r, t: t, ctx: t.Context(), client: client.New(r.journal), name: name, kinds: kinds,
		jobs: map[string]*job{}, open: map[string]bool{}, won: map[string][]events.Verdict{},
	}
	ready := make(chan struct{})
	consumer := journal.Consumer{Name: "people", Slots: 1024, Ready: func() { close(ready) }}
	for _, data := range []events.Data{&events.Approval{}, &events.RunCompleted{}, &events.RunFailed{}, &events.RunCancelled{}} {
		consumer.Filters = append(consumer.Filters, events.Filter(events.LogRoot, data, ""))
	}
	w.busy.Go(func() { eventually(w.ctx, func() bool { return r.journal.Consume(w.ctx, consumer, w.hear) == nil }) })
	t.Cleanup(w.busy.Wait)
	select {
	case <-ready:
	case <-time.After(*settle):
		t.Fatal("could not follow the log")
	}
	return w
}

func (w *workload) hear(_ context.Context, e journal.Entry) error {
	if a, ok := e.Data.(*events.Approval); ok {
		return w.decide(e, a)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.open, e.Run)
	return nil
}

// submit asks for a run every gap, while fewer than window are under way, until
// it has asked for enough. The window keeps a slow machine from being swamped.
func (w *workload) submit(gap time.Duration, window int, enough func(asked int) bool) {
	dice, began := rand.New(rand.NewPCG(*seed, 0)), time.Now()
	for i := 0; !enough(i) && sleep(w.ctx, time.Until(began.Add(time.Duration(i)*gap))); i++ {
		if !eventually(w.ctx, func() bool { return len(w.underWay()) < window }) {
			return
		}
		w.ask(newJob(fmt.Sprint(w.name, "-", i), w.kinds[dice.IntN(len(w.kinds))], dice))
	}
}

func (w *workload) ask(j *job) {
	w.mu.Lock()
	w.jobs[j.id], w.open[j.id] = j, true
	w.mu.Unlock()
	w.busy.Go(func() {
		w.insist(func(ctx context.Context) error { _, err := w.client.Start(ctx, j.request()); return err })
		if j.cancelAfter > 0 && sleep(w.ctx, j.cancelAfter) {
			w.cancel(j)
		}
	})
}

// burst asks for large runs until the results of the first are being stored. Those of the rest follow.
func (w *workload) burst(name string) {
	for i := 0; i < 20 && sleep(w.ctx, 20*time.Millisecond); i++ {
		w.ask(&job{id: fmt.Sprint(w.name, "-", name, "-", i), kind: "large", user: fmt.Sprint("user-", i)})
	}
}

// flow asks for runs until ctx ends, or it is stopped and has asked for the least number.
func (w *workload) flow(ctx context.Context, least int, gap time.Duration, window int) (stop func()) {
	var stopped atomic.Bool
	done := make(chan struct{})
	w.busy.Go(func() {
		defer close(done)
		w.submit(gap, window, func(asked int) bool { return ctx.Err() != nil || asked >= least && stopped.Load() })
	})
	return func() { stopped.Store(true); <-done }
}

// insist tries until it is acknowledged, as a client may with any request.
func (w *workload) insist(try func(context.Context) error) {
	eventually(w.ctx, func() bool {
		ctx, cancel := context.WithTimeout(w.ctx, 3*time.Second)
		defer cancel()
		return try(ctx) == nil
	})
}

func (w *workload) cancel(j *job) {
	w.insist(func(ctx context.Context) error { return w.client.Cancel(ctx, j.run(), "the suite says so") })
}

func (w *workload) underWay() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.open))
}

func (w *workload) awaitEnd(ids []string) {
	eventually(w.ctx, func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		ids = slices.DeleteFunc(ids, func(id string) bool { return !w.open[id] })
		return len(ids) == 0
	})
	if len(ids) > 0 {
		w.t.Errorf("stuck: %d runs had not ended after %s, such as %s", len(ids), *settle, ids[0])
	}
}

// awaitProgress returns once five more runs have ended, so that there is load to harm.
func (w *workload) awaitProgress() {
	ended := func() int {
		w.mu.Lock()
		defer w.mu.Unlock()
		return len(w.jobs) - len(w.open)
	}
	goal := ended() + 5
	await(w.t, "runs to end", func() bool { return ended() >= goal })
}
