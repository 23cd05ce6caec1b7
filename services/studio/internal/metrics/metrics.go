// Package metrics reports on the whole of Tendon in Prometheus's text format.
//
// Nothing is counted as it happens. A scrape reads the log from where the last
// one stopped, and stores the totals with that place. So each event counts once
// however many replicas there are, every replica gives the same figures, they
// survive restarts, and they cost nothing until someone asks.
package metrics

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/journal"
)

const logStream = "TENDON"

// ContentType is that of what [Scrape] returns.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Scrape returns every metric as it stands.
func Scrape(ctx context.Context, j *journal.Journal) ([]byte, error) {
	js, err := jetstream.New(j.Conn())
	if err != nil {
		return nil, err
	}
	all, left, err := catchUp(ctx, j, js)
	if err != nil {
		return nil, err
	}
	all.add(uncounted, float64(left))

	approvals, err := client.New(j).Approvals(ctx)
	if err != nil {
		return nil, err
	}
	var oldest time.Duration
	for _, a := range approvals {
		oldest = max(oldest, time.Since(a.Requested))
	}
	all.add(pending, float64(len(approvals)))
	all.add(oldestAge, oldest.Seconds())
	err = all.addLag(ctx, js)
	return all.text(), err
}

func (s samples) addLag(ctx context.Context, js jetstream.JetStream) error {
	streams := js.ListStreams(ctx, jetstream.WithStreamListSubject("tendon.>"))
	var names []string
	for info := range streams.Info() {
		names = append(names, info.Config.Name)
	}
	for _, name := range names {
		stream, err := js.Stream(ctx, name)
		if err != nil {
			return err
		}
		consumers := stream.ListConsumers(ctx)
		for c := range consumers.Info() {
			if c.Config.Durable != "" {
				s.add(lag, float64(c.NumPending), name, c.Name)
				s.add(unfinished, float64(c.NumAckPending), name, c.Name)
			}
		}
		if err := consumers.Err(); err != nil {
			return err
		}
	}
	return streams.Err()
}
