//go:build linux

package fault

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/pkg/events"
)

// A history is what the log says of a workload's jobs and their descendants.
// It shares no code with the product's folds, which are what is on trial.
type history struct {
	roots    map[string]*job // by thread
	runs     map[string]*runRecord
	calls    map[[2]string]*callRecord // by thread and call
	verdicts map[string][]events.Verdict
	files    map[string]string    // path → hash
	moved    map[*job][]time.Time // when each of its events was stored
	events   int
	forged   int
}

type runRecord struct {
	job       *job
	requested int
	ends      []events.Data
}

type callRecord struct {
	job      *job
	tool     string
	executor string
	requests int
	verdict  events.Verdict // the last before its claim
	claimed  time.Time
	ended    time.Time
	results  []*events.ToolCompleted
}

func (h *history) apply(e events.Event, stored time.Time) {
	j := h.roots[e.Thread]
	if j == nil {
		return
	}
	h.events++
	h.moved[j] = append(h.moved[j], stored)
	if h.runs[e.Run] == nil {
		h.runs[e.Run] = &runRecord{job: j}
	}
	run, key := h.runs[e.Run], [2]string{e.Thread, e.Call()}
	if e.EndsRun() {
		run.ends = append(run.ends, e.Data)
	}
	if h.calls[key] == nil && e.Call() != "" {
		h.calls[key] = &callRecord{job: j}
	}
	switch c := h.calls[key]; d := e.Data.(type) {
	case *events.RunRequested:
		run.requested++
	case *events.ToolRequested:
		c.tool, c.executor = d.Tool, e.Executor
		c.requests++
	case *events.ToolDelegated:
		h.roots[d.Child] = j
	case *events.ApprovalDecided:
		if d.By == forger {
			h.forged++
			break
		}
		h.verdicts[d.ID] = append(h.verdicts[d.ID], d.Verdict)
		if c.claimed.IsZero() {
			c.verdict = d.Verdict
		}
	case *events.ToolStarted:
		c.claimed = e.Time
	case *events.ToolCompleted:
		c.ended, c.results = e.Time, append(c.results, d)
		for _, change := range d.Changes {
			delete(h.files, change.Path)
			if change.After != nil {
				h.files[change.Path] = change.After.Hash
			}
		}
	}
}

// longestStall is the longest that any job has gone without an event, since the given time.
func (h *history) longestStall(since time.Time) (longest time.Duration) {
	for _, times := range h.moved {
		for i := 1; i < len(times); i++ {
			longest = max(longest, min(times[i].Sub(times[i-1]), times[i].Sub(since)))
		}
	}
	return longest
}

func (w *workload) history() (h *history) {
	w.mu.Lock()
	jobs := maps.Clone(w.jobs)
	w.mu.Unlock()
	var err error
	if !eventually(w.ctx, func() bool {
		h, err = readHistory(w.ctx, w.journal.Conn(), jobs)
		return err == nil
	}) {
		w.t.Fatal("read the log:", err)
	}
	return h
}

// readHistory reads the stream from end to end, with a plain NATS consumer.
func readHistory(ctx context.Context, nc *nats.Conn, jobs map[string]*job) (*history, error) {
	h := &history{
		roots: map[string]*job{}, runs: map[string]*runRecord{}, calls: map[[2]string]*callRecord{},
		verdicts: map[string][]events.Verdict{}, files: map[string]string{}, moved: map[*job][]time.Time{},
	}
	for id, j := range jobs {
		h.roots[id], h.runs[id] = j, &runRecord{job: j}
	}
	js, err := jetstream.New(nc)
	if err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, "TENDON")
	if err != nil {
		return nil, err
	}
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{})
	if err != nil {
		return nil, err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return nil, err
	}
	defer messages.Stop()
	for seq := uint64(0); seq < stream.CachedInfo().State.LastSeq; {
		m, err := messages.Next(jetstream.NextMaxWait(10 * time.Second))
		if err != nil {
			return nil, err
		}
		meta, err := m.Metadata()
		if err != nil {
			return nil, err
		}
		e, _, err := events.Decode(m.Subject(), m.Headers(), m.Data())
		if err == nil && e.Ref != "" && h.roots[e.Thread] != nil {
			err = fill(ctx, js, &e)
		}
		if err != nil {
			return nil, err
		}
		h.apply(e, meta.Timestamp)
		seq = meta.Sequence.Stream
	}
	return h, nil
}

// fill gives an event its large payload, which it reads as any client of NATS would.
func fill(ctx context.Context, js jetstream.JetStream, e *events.Event) error {
	objects, err := js.ObjectStore(ctx, "tendon-objects")
	if err != nil {
		return err
	}
	payload, err := objects.GetBytes(ctx, e.Ref)
	if err != nil {
		return fmt.Errorf("%s: %w", e.Ref, err)
	}
	return e.Fill(payload)
}
