package receipt

import (
	"maps"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/pkg/events"
)

// Files is the net effect of a run on the files of one executor.
type Files struct {
	Executor string
	// Changes lead from before the run to after it in one step. They are sorted,
	// and name no path twice. A file that was both moved and changed is a
	// deletion and a creation.
	Changes []events.Change
	// Shared are the paths that someone else changed between two of the run's calls.
	Shared []string
	// Taken are the paths that end as they began, but from which the run moved or
	// removed what someone else had put there. That may now be anywhere.
	Taken []string

	paths map[string]*history
}

// A history is the first and the latest state of a path.
type history struct {
	first, last *events.File
	origin      string // where what is there now was before the run, if anywhere
	shared      bool
	foreign     bool // it has held a file of someone else's making
}

func (f *Files) apply(c events.Change) {
	if c.From == "" {
		if h := f.advance(c.Path, c.Before, c.After); c.After == nil {
			h.origin = ""
		}
		return
	}
	source, target := f.advance(c.From, c.Before, nil), f.advance(c.Path, nil, c.After)
	source.origin, target.origin = "", source.origin
}

func (f *Files) advance(path string, before, after *events.File) *history {
	h := f.paths[path]
	if h == nil {
		h = &history{first: before, last: before}
		if before != nil {
			h.origin = path
		}
		f.paths[path] = h
	}
	if !same(h.last, before) {
		h.shared, h.foreign = true, h.foreign || before != nil && before.Type == events.Regular
	}
	h.last = after
	return h
}

func (f *Files) settle() {
	movedAway := map[string]bool{}
	for _, h := range f.paths {
		if f.moved(h) {
			movedAway[h.origin] = true
		}
	}
	for _, path := range slices.Sorted(maps.Keys(f.paths)) {
		h := f.paths[path]
		if same(h.first, h.last) {
			if git, _ := InGit(path); h.foreign && git == "" {
				f.Taken = append(f.Taken, path)
			}
			continue
		}
		if h.shared {
			f.Shared = append(f.Shared, path)
		}
		switch {
		case f.moved(h):
			f.Changes = append(f.Changes, events.Change{Path: path, From: h.origin, Before: h.last, After: h.last})
		case !movedAway[path]:
			f.Changes = append(f.Changes, events.Change{Path: path, Before: h.first, After: h.last})
		}
	}
}

// Origin returns where the file at a path was before the run, or "" if the run made it.
func (f *Files) Origin(path string) string {
	if h := f.paths[path]; h != nil {
		return h.origin
	}
	return ""
}

// moved reports whether one rename explains both the path and its origin.
func (f *Files) moved(h *history) bool {
	source := f.paths[h.origin]
	return source != nil && source.last == nil && h.first == nil && same(source.first, h.last)
}

func same(a, b *events.File) bool { return a == b || a != nil && b != nil && *a == *b }

// InGit splits a path into the .git that it is or lies in, and the rest. The
// first is empty for any other path.
func InGit(path string) (git, rest string) {
	above, rest, found := strings.Cut("/"+path+"/", "/.git/")
	if !found {
		return "", path
	}
	return (above + "/.git")[1:], strings.TrimSuffix(rest, "/")
}
