package mastra

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tendonhq/tendon/bench/internal/stats"
)

// shortRun is the steps of an ordinary run.
const shortRun = 10

func (b *bench) warm(ctx context.Context, s server) error {
	for range b.warmUp {
		if err := read(ctx, s, shortRun); err != nil {
			return err
		}
	}
	return nil
}

// repeat calls f at least once, and again until the time is up.
func (b *bench) repeat(f func() error) error {
	for began := time.Now(); ; {
		if err := f(); err != nil || time.Since(began) >= b.length {
			return err
		}
	}
}

func (b *bench) step(ctx context.Context) error {
	step := b.figures("A step: the model's reply, a read of 1 kB, the next request", "ms")
	floor := b.figures("… the bare broker's part of one", "ms")
	timed := b.figures("… steps timed", "")
	err := b.inTurn(ctx, func(i instance) error {
		if err := b.warm(ctx, i); err != nil {
			return err
		}
		var all []time.Duration
		err := b.repeat(func() error {
			steps, err := b.model.steps(ctx, i, shortRun, nil)
			all = append(all, steps...)
			return err
		})
		if err == nil {
			step[i.side], timed[i.side] = ms(stats.Median(all)), float64(len(all))
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, s := range b.among(tendons) {
		took, err := b.brokerFloor(ctx, s)
		if err != nil {
			return err
		}
		floor[s] = ms(took)
	}
	b.faster("A step", step, process, plain, 10)
	b.faster("A step", step, disk, plain, 5)
	b.faster("A step", step, disk, durable, 40)
	return nil
}

func (b *bench) throughput(ctx context.Context) error {
	rate := b.figures(fmt.Sprintf("Ten-step runs a second, %d at once", b.atOnce), "")
	err := b.inTurn(ctx, func(i instance) error {
		if err := b.warm(ctx, i); err != nil {
			return err
		}
		var runs atomic.Int64
		group, ctx := errgroup.WithContext(ctx)
		began := time.Now()
		for range b.atOnce {
			group.Go(func() error {
				return b.repeat(func() error { runs.Add(1); return read(ctx, i, shortRun) })
			})
		}
		err := group.Wait()
		if err == nil {
			rate[i.side] = float64(runs.Load()) / time.Since(began).Seconds()
		}
		return err
	})
	b.atLeast("Runs a second, `process` against plain", rate.ratio(process, plain), 30, "times as many")
	b.atLeast("Runs a second, `disk` against plain", rate.ratio(disk, plain), 10, "times as many")
	return err
}

// growth compares the ends of a long run. Each request holds the whole
// conversation, so what the model server needs to take one in grows too.
func (b *bench) growth(ctx context.Context) error {
	const ten = 10
	early, late := ten/2, b.longRun-ten/2
	first := b.figures(fmt.Sprintf("A step among the first ten of %d", b.longRun), "ms")
	earlyShare := b.figures(fmt.Sprint("… the model server's share, at step ", early), "ms")
	last := b.figures("A step among the last ten", "ms")
	lateShare := b.figures(fmt.Sprint("… the model server's share, at step ", late), "ms")
	growth := b.figures("… against the first ten, both less that share", "times")
	timed := b.figures("… runs timed", "")
	err := b.inTurn(ctx, func(i instance) error {
		if err := b.warm(ctx, i); err != nil {
			return err
		}
		var firsts, lasts []time.Duration
		bodies := map[int]*bytes.Buffer{early: {}, late: {}}
		keep := bodies
		err := b.repeat(func() error {
			steps, err := b.model.steps(ctx, i, b.longRun, keep)
			if keep = nil; err == nil {
				firsts, lasts = append(firsts, steps[:ten]...), append(lasts, steps[b.longRun-ten:]...)
			}
			return err
		})
		if err != nil {
			return err
		}
		s := i.side
		for step, share := range map[int]figures{early: earlyShare, late: lateShare} {
			took, err := b.model.share(bodies[step].Bytes())
			if err != nil {
				return err
			}
			share[s] = ms(took)
		}
		first[s], last[s], timed[s] = ms(stats.Median(firsts)), ms(stats.Median(lasts)), float64(len(firsts)/ten)
		growth[s] = (last[s] - lateShare[s]) / (first[s] - earlyShare[s])
		return nil
	})
	b.eachAtMost("The last ten steps against the first ten", growth, 1.3, "times")
	return err
}
