package host

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/tendonhq/tendon/internal/backlog"
	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/dial"
	"github.com/tendonhq/tendon/pkg/journal"
)

// Studio is the service that opens a port, and so is started by no session.
const Studio = "studio"

// Services lists the services. [Serve] takes all but [Studio].
func Services() []string {
	names := []string{Studio}
	for _, s := range services {
		names = append(names, s.name)
	}
	slices.Sort(names)
	return names
}

// Serve runs one service against TENDON_NATS_URL until ctx ends.
func Serve(ctx context.Context, cfg *config.Config, name string, log *slog.Logger, ready func(*journal.Journal)) error {
	i := slices.IndexFunc(services, func(s service) bool { return s.name == name })
	if i < 0 && name != Studio {
		return &config.Error{Message: fmt.Sprintf("there is no service %q; there are: %s", name, strings.Join(Services(), ", "))}
	}
	if cfg.Getenv(dial.URLVariable) == "" {
		return &config.Error{Message: "one service alone needs " + dial.URLVariable + "; to run everything with NATS embedded, use tendon up"}
	}
	s := &Session{config: cfg, opts: Options{Logger: log}}
	defer s.Close(ctx)
	if err := s.openRemote(ctx); err != nil {
		return err
	}
	return services[i].run(ctx, s.Journal, cfg, func() { ready(s.Journal) })
}

// startServices returns once all of them are ready. They run until the session closes.
func (s *Session) startServices(ctx context.Context, wanted []service) error {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var all sync.WaitGroup
	s.onClose(func() { stop(); all.Wait() })
	for _, last := range []bool{false, true} {
		ready, starting := make(chan struct{}, len(wanted)), 0
		for _, svc := range wanted {
			if svc.last != last {
				continue
			}
			starting++
			all.Go(func() {
				if err := svc.run(running, s.Journal, s.config, func() { ready <- struct{}{} }); err != nil && running.Err() == nil {
					s.failed <- fmt.Errorf("%s: %w", svc.name, err)
				}
			})
		}
		for range starting {
			select {
			case <-ready:
			case err := <-s.failed:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// settle gives the approval service a moment to mirror the last events, so
// that the next command does not list an approval that was just cancelled.
func (s *Session) settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, noticeAfter)
	defer cancel()
	backlog.Await(ctx, s.Journal, "approval", nil)
}
