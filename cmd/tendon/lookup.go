package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/cmd/tendon/internal/exit"
	"github.com/tendonhq/tendon/cmd/tendon/internal/follow"
	"github.com/tendonhq/tendon/internal/host"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

const (
	// minPrefix keeps a slip of the keyboard from naming something else.
	minPrefix = 4
	// prefixDepth is how many of the latest runs a prefix is looked for in.
	prefixDepth = 1000
)

// findRun returns the run that an id, the beginning of one, or "last" names.
func (a *app) findRun(ctx context.Context, name string) (client.Run, error) {
	c := a.session.Client
	if name == "last" {
		runs, err := c.Runs(ctx, client.Query{Limit: 1})
		if err != nil {
			return client.Run{}, err
		}
		if len(runs) == 0 {
			return client.Run{}, exit.Usagef("there are no runs yet%s", a.where())
		}
		return follow.Answered(ctx, c, runs[0])
	}
	run, err := c.Run(ctx, name)
	if !errors.Is(err, client.ErrNotFound) {
		return run, err
	}
	runs, err := c.Runs(ctx, client.Query{Limit: prefixDepth})
	if err != nil {
		return run, err
	}
	tasks, err := c.Tasks(ctx, client.Query{Limit: prefixDepth})
	if err != nil {
		return run, err
	}
	run, found, err := byPrefix(append(runs, tasks...), name, func(r client.Run) string { return r.ID })
	if err == nil && !found {
		err = exit.Usagef("there is no run %q%s; `tendon runs` lists them", name, a.where())
	}
	return run, err
}

// findApproval returns the pending approval that an id or the beginning of one names.
func (a *app) findApproval(ctx context.Context, name string) (events.Approval, error) {
	c := a.session.Client
	approval, missing := c.Approval(ctx, name)
	if !errors.Is(missing, client.ErrNotFound) {
		return approval, missing
	}
	pending, err := c.Approvals(ctx)
	if err != nil {
		return approval, err
	}
	approval, found, err := byPrefix(pending, name, func(a events.Approval) string { return a.ID })
	switch {
	case err != nil:
		return approval, err
	case !found:
		return approval, fmt.Errorf("%w%s; `tendon approvals` lists those that are", missing, a.where())
	}
	return c.Approval(ctx, approval.ID)
}

// where names the project that was searched. With no tendon.yaml, each folder is one of its own.
func (a *app) where() string {
	if a.project.Remote() {
		return ""
	}
	return " in the project at " + a.project.Dir
}

func byPrefix[T any](all []T, prefix string, id func(T) string) (match T, found bool, err error) {
	all = slices.DeleteFunc(all, func(x T) bool { return !strings.HasPrefix(id(x), prefix) })
	switch {
	case len(all) == 0:
		return match, false, nil
	case len(all) > 1:
		return match, false, exit.Usagef("%q begins %d ids, such as %q and %q; type more of it", prefix, len(all), id(all[0]), id(all[1]))
	case len(prefix) < minPrefix:
		return match, false, exit.Usagef("type at least %d characters of an id", minPrefix)
	}
	return all[0], true, nil
}

// openRun finds a run, in a session that has started no work.
func (a *app) openRun(ctx context.Context, name string) (client.Run, error) {
	if err := a.open(ctx, host.Read); err != nil {
		return client.Run{}, err
	}
	return a.findRun(ctx, name)
}

// examine is [read] for a question about a run that takes a workspace to answer.
func examine[T any](ctx context.Context, a *app, name string, ask func(client.Run) (T, error)) (T, error) {
	return read(ctx, a, func() (answer T, err error) {
		run, err := a.findRun(ctx, name)
		if err == nil {
			err = a.session.Review(ctx)
		}
		if err != nil {
			return answer, err
		}
		return ask(run)
	})
}

// misnamed keeps the status of a missing approval from what is not one.
func misnamed(err error) error {
	if errors.Is(err, client.ErrNotFound) {
		return exit.Usagef("%w", err)
	}
	return err
}
