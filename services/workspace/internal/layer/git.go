package layer

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/internal/confine"
	"github.com/tendonhq/tendon/internal/receipt"
	"github.com/tendonhq/tendon/pkg/events"
)

// repositories says what a set does to each .git in it.
type repositories struct{ packed, created map[string]bool }

func survey(changes []events.Change) repositories {
	r := repositories{map[string]bool{}, map[string]bool{}}
	for _, c := range changes {
		git, rest := receipt.InGit(c.Path)
		if git != "" && rest == "" && c.Before == nil && is(c.After, events.Folder) {
			r.created[git] = true
		} else if git != "" && strings.HasSuffix(rest, ".pack") && is(c.After, events.Regular) {
			r.packed[git] = true
		}
	}
	return r
}

// housekeeping reports whether a deletion is of the sort that git does as it
// works. Objects go only into a pack, and a repository's frame never goes.
func (r repositories) housekeeping(c events.Change) bool {
	git, rest := receipt.InGit(c.Path)
	if git == "" || slices.Contains([]string{"", "HEAD", "objects", "refs", "refs/heads"}, rest) {
		return false
	}
	return !strings.Contains("/"+rest, "/objects/") || r.packed[git] || is(c.Before, events.Folder)
}

// inertConfig matches a configuration with nothing but what git init writes.
var inertConfig = regexp.MustCompile(`^\[core\]\n(\t(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks) = \w+\n)*$`)

// inert reports whether a change is part of a new repository, and makes git run nothing.
func (r repositories) inert(c events.Change, upper string) bool {
	git, rest := receipt.InGit(c.Path)
	switch {
	case !r.created[git]:
		return false
	case is(c.After, events.Folder):
		return rest == "" || rest == "hooks"
	case !is(c.After, events.Regular):
		return false
	case rest == "config" && c.After.Size < 1<<10:
		config, err := os.ReadFile(filepath.Join(upper, confine.Unescape(c.Path)))
		return err == nil && inertConfig.Match(config)
	}
	return strings.HasPrefix(rest, "hooks/") && strings.HasSuffix(rest, ".sample")
}

// MovedRef returns a branch, tag or HEAD that both the command and someone else
// have moved. No diff shows the commits that applying the draft would drop.
func (d *Draft) MovedRef() string {
	for _, name := range d.Conflicts {
		if git, rest := receipt.InGit(name); git != "" && refs.MatchString(rest) {
			return name
		}
	}
	return ""
}

// refs includes their logs, which alone show a commit to a branch that has been packed since.
var refs = regexp.MustCompile(`^((modules|worktrees)/.+/)?((logs/)?(HEAD|refs/stash|refs/(heads|tags)/.+)|packed-refs|reftable/.+)$`)

// InGit reports whether a path is or lies in a .git.
func InGit(name string) bool {
	git, _ := receipt.InGit(name)
	return git != ""
}
