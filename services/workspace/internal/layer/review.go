package layer

import (
	"path"
	"slices"

	"github.com/tendonhq/tendon/internal/confine"
	"github.com/tendonhq/tendon/internal/walk"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/gate"
)

// A Review is a draft as the rules and a person see it. What matters most comes
// first, so that no amount of other changes can push it out of sight.
type Review struct {
	Paths []gate.Path
	Shown []events.Change // all but the inner workings of .git
}

// The order of a review.
const (
	governing = iota
	deleted
	changed
	ignorable
	inGit
	ranks
)

// Review says what each change means. governs is whether changing a path always asks.
func (d *Draft) Review(made *Made, governs func(gate.Path) bool) (Review, error) {
	root, _ := d.fs.Root().Tree()
	ignored, repos := walk.Ignorer(root), survey(d.Changes)
	losses := d.losses(func(c events.Change) bool {
		return repos.housekeeping(c) ||
			made.Has(c.Path, c.Before) && (is(c.Before, events.Folder) || ignored(confine.Unescape(c.Path), false))
	})
	var byRank [ranks]Review
	for _, c := range d.Changes {
		if repos.inert(c, d.upper) {
			continue
		}
		paths, err := d.touches(c, losses[c.Path])
		if err != nil {
			return Review{}, err
		}
		rank := changed
		switch {
		case slices.ContainsFunc(paths, governs):
			rank = governing
		case losses[c.Path] == gate.Delete:
			rank = deleted
		case InGit(c.Path):
			rank = inGit
		case ignored(confine.Unescape(c.Path), is(c.After, events.Folder)):
			rank = ignorable
		}
		byRank[rank].Paths, byRank[rank].Shown = append(byRank[rank].Paths, paths...), append(byRank[rank].Shown, c)
	}
	byRank[inGit].Shown = nil
	var all Review
	for _, r := range byRank {
		all.Paths, all.Shown = append(all.Paths, r.Paths...), append(all.Shown, r.Shown...)
	}
	return all, nil
}

// losses returns Delete or Discard for each path whose contents go. A folder
// that held something is itself no loss, since what it held is judged.
func (d *Draft) losses(routine func(events.Change) bool) map[string]gate.Op {
	held := map[string]bool{}
	for _, c := range d.Changes {
		if c.From != "" {
			held[path.Dir(c.From)] = true
		} else if c.Before != nil {
			held[path.Dir(c.Path)] = true
		}
	}
	losses := map[string]gate.Op{}
	for _, c := range d.Changes {
		switch {
		case !loses(c):
		case held[c.Path] && !InGit(c.Path) || routine(c):
			losses[c.Path] = gate.Discard
		default:
			losses[c.Path] = gate.Delete
		}
	}
	return losses
}

// loses reports whether a change removes or empties something, or replaces a file
// that is too large to keep for undo.
func loses(c events.Change) bool {
	if c.Before == nil || c.From != "" {
		return false
	}
	unkept := is(c.Before, events.Regular) && c.Before.Hash == ""
	return !is(c.After, c.Before.Type) || c.After.Size == 0 && c.Before.Size > 0 || unkept
}

func (d *Draft) touches(c events.Change, loss gate.Op) ([]gate.Path, error) {
	target, err := d.fs.Locate(c.Path)
	if err != nil {
		return nil, err
	}
	var paths []gate.Path
	if loss != "" {
		paths = target.Gate(loss)
	}
	if c.After != nil {
		paths = append(paths, target.Gate(gate.Write)...)
	}
	if c.From == "" {
		return paths, nil
	}
	source, err := d.fs.Locate(c.From)
	if err != nil {
		return nil, err
	}
	return slices.Concat(paths, source.Gate(gate.Write), source.Gate(gate.Read)), nil
}
