package heap

import (
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"
)

func TestMemoryIsGivenBackAfterABurst(t *testing.T) {
	const kB, MB = 1 << 10, 1 << 20
	var w watch
	var total uint64
	for i, look := range []struct {
		allocated, live uint64
		due             bool
	}{
		{50 * MB, 5 * MB, false}, // busy
		{1 * MB, 5 * MB, false},
		{10 * kB, 5 * MB, true},
		{10 * kB, 5 * MB, false}, // nothing more to give
		{1 * MB, 5 * MB, false},
		{10 * kB, 5 * MB, false}, // too little
		{20 * MB, 800 * MB, false},
		{10 * kB, 800 * MB, false}, // too little for such a heap
		{100 * MB, 800 * MB, false},
		{10 * kB, 800 * MB, true},
	} {
		total += look.allocated
		if got := w.due(total, look.live); got != look.due {
			t.Errorf("look %d: due is %t", i, got)
		}
	}
}

func TestMemoryIsGivenBackOnceMoreWhenCachesHaveExpired(t *testing.T) {
	var w watch
	var released []time.Duration
	for now := time.Duration(0); now < time.Hour; now += period {
		if w.due(50<<20, 5<<20) {
			released = append(released, now)
		}
	}
	if want := []time.Duration{period, cachesExpire}; !slices.Equal(released, want) {
		t.Errorf("given back at %v, want %v", released, want)
	}
}

func TestTheFloorYieldsToTheEnvironment(t *testing.T) {
	// In this order, since the last one's floor outlasts it by a moment.
	for _, c := range []struct {
		gogc, limit string
		raised      bool
	}{{"100", "", false}, {"", "1GiB", false}, {"", "", true}} {
		t.Setenv("GOGC", c.gogc)
		t.Setenv("GOMEMLIMIT", c.limit)
		before := goal()
		Tune(t.Context())
		if after := goal(); (after > before+floor) != c.raised {
			t.Errorf("GOGC=%s GOMEMLIMIT=%s: the heap's goal went from %d to %d", c.gogc, c.limit, before, after)
		}
	}
}

func goal() uint64 {
	runtime.GC()
	s := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
	metrics.Read(s)
	return s[0].Value.Uint64()
}
