package receipt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/pkg/events"
)

const (
	maxLines = 20 // of files for each executor, and of commands
	bulk     = 5  // in a long receipt, a folder with more changes is one line
)

// A Line is one fact of a receipt. Its text may be anyone's, and is not escaped.
type Line struct {
	Verb string `json:"verb"`
	Text string `json:"text"`
	// Warning marks what a reader should not pass over.
	Warning bool `json:"warning,omitempty"`
}

// Lines is the receipt for a person, and is empty if the run had no effects.
// Files and commands are summarised; decisions and warnings are all there.
func (r *Receipt) Lines() []Line {
	var lines, commands, notes []Line
	for _, files := range r.Files {
		for _, line := range clip(files.lines(), "change") {
			if len(r.Files) > 1 {
				line.Text += " in " + strings.TrimPrefix(files.Executor, "workspace-")
			}
			lines = append(lines, line)
		}
	}
	for _, c := range r.Calls {
		if command := c.command(); command != "" && c.Status == events.Error {
			commands = append(commands, Line{Verb: "failed", Text: command})
		} else if command != "" {
			commands = append(commands, Line{Verb: "ran", Text: command})
		}
		notes = append(notes, c.notes()...)
	}
	return slices.Concat(lines, clip(commands, "command"), notes)
}

func (c *Call) notes() []Line {
	var lines []Line
	for _, d := range c.decisions {
		verb, decided := map[events.Verdict]string{events.Approve: "approved", events.Decline: "declined"}[d.Verdict]
		if decided {
			lines = append(lines, Line{Verb: verb, Text: "by " + d.By + ": " + cmp.Or(d.on, c.Title())})
		}
	}
	switch {
	case c.Status == events.Unknown:
		lines = append(lines, Line{Verb: "unknown", Text: "may or may not have happened: " + c.Title(), Warning: true})
	case c.Outside:
		lines = append(lines, Line{Verb: "lasting", Text: "cannot be undone: " + c.Title(), Warning: true})
	}
	return lines
}

func clip(lines []Line, noun string) []Line {
	if len(lines) <= maxLines+1 {
		return lines
	}
	return append(lines[:maxLines], Line{Verb: "and", Text: fmt.Sprintf("%d more %ss", len(lines)-maxLines, noun)})
}

func (f *Files) lines() []Line {
	changes := telling(f.Changes)
	own := map[string]events.Change{}
	for _, c := range f.Changes {
		own[c.Path] = c
	}
	groups, plain := map[string]int{}, 0
	for _, c := range changes {
		folder, git := group(c.Path)
		if groups[folder]++; !git {
			plain++
		}
	}
	var lines []Line
	said := map[string]bool{}
	for _, c := range changes {
		folder, git := group(c.Path)
		switch n := groups[folder]; {
		case folder == "" || !git && (plain <= maxLines || n <= bulk):
			lines = append(lines, describe(c))
		case !said[folder]:
			said[folder] = true
			line := Line{Verb: "changed", Text: folder + "/"}
			if whole, ok := own[folder]; ok {
				line = describe(whole)
			}
			if n > 1 {
				line.Text += fmt.Sprintf(" (%d paths)", n)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// group returns the folder that stands for a path in a summary, if any does.
func group(name string) (folder string, git bool) {
	if folder, _ := InGit(name); folder != "" {
		return folder, true
	}
	if path.IsAbs(name) {
		return path.Dir(name), false
	}
	if top, _, deep := strings.Cut(name, "/"); deep {
		return top, false
	}
	return "", false
}

// telling leaves out what goes without saying: the new folder of a new file,
// the old one of a deleted file, and what a moved folder took along.
func telling(changes []events.Change) []events.Change {
	holds, origins := map[[2]string]bool{}, map[string]string{}
	for _, c := range changes {
		holds[[2]string{verb(c), path.Dir(c.Path)}], origins[c.Path] = true, c.From
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c events.Change) bool {
		if c.From != "" {
			above := origins[path.Dir(c.Path)]
			return above != "" && c.From == path.Join(above, path.Base(c.Path))
		}
		return (c.Before == nil || c.After == nil) && holds[[2]string{verb(c), c.Path}]
	})
}

func verb(c events.Change) string {
	switch {
	case c.From != "":
		return "moved"
	case c.Before == nil:
		return "created"
	case c.After == nil:
		return "deleted"
	}
	return "changed"
}

func describe(c events.Change) Line {
	file, slash := c.After, ""
	if file == nil {
		file = c.Before
	}
	if file.Type == events.Folder {
		slash = "/"
	}
	if c.From != "" {
		return Line{Verb: verb(c), Text: c.From + slash + " to " + c.Path + slash}
	}
	return Line{Verb: verb(c), Text: c.Path + slash}
}
