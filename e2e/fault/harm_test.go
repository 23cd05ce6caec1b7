//go:build linux

package fault

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A fault is harm that was done to a kind of process, and when.
type fault struct {
	what, target string
	from, to     time.Time
}

const (
	everything = "everything"
	// split cuts one pair of nodes apart. Each still hears the third, so a replica lags while its clients go on.
	split = "split"
)

var (
	harms    = []string{"kill", "pause", "cut", "slow"}
	services = []string{"tally", "agent", "workspace", "approval", "tally", "agent", "approval"}
	// targets has each kind of process as often as it is to be harmed. The
	// cluster is there least, since an election stops all work for seconds.
	targets = slices.Concat([]string{"nats"}, services[:5], []string{split}, services[5:], slices.Repeat(services, 6))
)

// harm spreads n faults over span, and returns once all are healed. Kinds of
// process are harmed side by side, but one of a kind at a time. Halfway
// through every 250 faults, one kills everything.
func (r *rig) harm(ctx context.Context, n int, span time.Duration) (record []fault) {
	for done := 0; done < n && ctx.Err() == nil; done += 250 {
		share := min(250, n-done)
		before := (share - 1) / 2
		gap := span / time.Duration(n)
		record = append(record, r.spell(ctx, done, before, gap)...)
		if ctx.Err() != nil {
			break
		}
		record = append(record, r.restartEverything(ctx))
		record = append(record, r.spell(ctx, done+before, share-1-before, gap)...)
	}
	return record
}

// spell does the n faults that follow the first.
func (r *rig) spell(ctx context.Context, first, n int, gap time.Duration) []fault {
	record := make([]fault, n)
	last := map[string]chan struct{}{}
	var all sync.WaitGroup
	for i := range n {
		if !sleep(ctx, gap) {
			record = record[:i]
			break
		}
		dice := rand.New(rand.NewPCG(*seed, uint64(first+i)))
		what, kind := harms[dice.IntN(len(harms))], targets[(first+i)%len(targets)]
		switch kind {
		case "nats": // it is harmed too seldom to leave the kind to chance
			what = harms[(uint64((first+i)/len(targets))+*seed-1)%uint64(len(harms))]
		case split:
			what, kind = split, "nats"
		}
		before, mine := last[kind], make(chan struct{})
		last[kind] = mine
		all.Go(func() {
			defer close(mine)
			if before != nil {
				<-before
			}
			record[i] = r.inflict(ctx, what, kind, dice)
		})
	}
	all.Wait()
	return record
}

func (r *rig) inflict(ctx context.Context, what, kind string, dice *rand.Rand) fault {
	replicas := r.ofKind(kind)
	p := replicas[dice.IntN(len(replicas))]
	// One in eight outlasts both an ack's wait and a claimant's allowed silence. A split always does.
	length := time.Duration(100+dice.IntN(900)) * time.Millisecond
	if dice.IntN(8) == 0 || what == split {
		length += 5 * time.Second
	}
	if kind == "nats" && what != split {
		p = r.pick(kind)
	}
	f := fault{what: what, target: kind, from: time.Now()}
	switch what {
	case "kill":
		p.kill()
	case "pause":
		p.signal(syscall.SIGSTOP)
	case "cut":
		p.note("cut")
		for _, l := range p.links {
			l.cut()
		}
	case split:
		other := replicas[(slices.Index(replicas, p)+1)%len(replicas)]
		p.note("split from " + other.name)
		for _, l := range p.links {
			if slices.Contains(other.links, l) {
				l.cut()
			}
		}
	case "slow":
		delay := time.Duration(10+dice.IntN(90)) * time.Millisecond
		for _, l := range p.links {
			l.slow(delay)
		}
	}
	sleep(ctx, length)
	p.signal(syscall.SIGCONT)
	p.start()
	for _, l := range p.links {
		l.heal()
	}
	f.to = time.Now()
	return f
}

func (r *rig) restartEverything(ctx context.Context) fault {
	r.awaitEffect(ctx)
	f := fault{what: "kill", target: everything, from: time.Now()}
	for _, p := range slices.Concat(r.ofKind("tally"), r.processes()) {
		p.kill()
	}
	for _, p := range slices.Concat(r.nodes, r.services) {
		p.start()
	}
	// Faults on processes that have yet to come back would test little.
	eventually(ctx, func() bool { return !slices.ContainsFunc(r.services, func(p *process) bool { return !r.healthy(p) }) })
	f.to = time.Now()
	return f
}

// awaitEffect returns as the tally grows: the effect has happened, and is not yet in the log.
func (r *rig) awaitEffect(ctx context.Context) {
	size := func() int {
		text, _ := os.ReadFile(r.path("tally")) // the audit reports one that cannot be read
		return len(text)
	}
	before := size()
	eventually(ctx, func() bool { return size() > before })
}

// explains reports whether the fault could have made a call's claimant seem
// dead between its claim and its result. A slow link cannot.
func (f fault) explains(kind string, claimed, ended time.Time) bool {
	const aftermath = 10 * time.Second // an election, and clients finding their way back
	to := f.to
	if f.target == "nats" || f.target == everything {
		to = to.Add(aftermath)
	} else if f.target != kind {
		return false
	}
	return f.what != "slow" && f.from.Before(ended) && to.After(claimed)
}
