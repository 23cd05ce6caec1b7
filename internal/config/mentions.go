package config

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// here stands for a project's or a workspace's root in a text, where a dot may mean anything.
const here = "\x00"

var (
	quoted  = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	unquote = strings.NewReplacer(`"`, "", `'`, "").Replace
	// lineWord matches a word, after what makes it a command or the value of an option: --file=x or -I./x.
	lineWord = regexp.MustCompile(`([;&|(\n]\s*)?(=|-\w\b)?([^\s=,;&|()<>` + "`" + string(filepath.ListSeparator) + `]+)`)
)

// A mention is a part of a text that may be a path.
type mention struct {
	path string
	use  use
}

// guardMentions guards what a text names within itself, as --file=/project/Makefile does, or a
// line for a shell, or PYTHONPATH. It errs towards guarding, which only costs a question.
func (l *loader) guardMentions(text string, isLine bool, env map[string]string, at key) {
	bases := []string{l.Dir}
	for _, w := range sorted(l.Workspaces) {
		bases = append(bases, w.Root)
		if isLine && env["PYTHONSAFEPATH"] == "" && importsFromRoot(expand(text, w.Root, env)) {
			l.fail(at, "python with no script file imports from the folder that it is in, and in a workspace's root an agent could put code there; add -P (or -I) as its first option")
			return
		}
	}
	for _, base := range bases {
		all := mentions(text, base, isLine, env)
		// A tool starts elsewhere, so a bare word is one of these files only if the text leads here.
		enters := slices.ContainsFunc(all, func(m mention) bool { return filepath.Clean(m.path) == here })
		for _, m := range all {
			hasSlash := strings.Contains(filepath.ToSlash(m.path), "/")
			if m.path = strings.ReplaceAll(m.path, here, "."); enters || hasSlash || scriptName.MatchString(m.path) {
				l.guardMention(base, m, at)
			}
		}
	}
}

func (l *loader) guardMention(base string, m mention, at key) {
	path, _ := l.env.absolute(base, m.path)
	switch info, err := os.Stat(path); {
	case !inside(path, base):
	case err != nil:
		if scriptName.MatchString(m.path) || spellsPath(m.path) && !IsData(path) {
			l.guard(path, at) // a name that code could take
		}
	case info.IsDir():
		l.guard(path, at)
	default:
		l.guardFile(path, m.path, m.use, at)
	}
}

// expand fills in the tool's variables, and writes base as [here].
func expand(text, base string, env map[string]string) string {
	known := map[string]string{"TENDON_WORKSPACE": here, "HOME": "~"}
	text = os.Expand(text, func(name string) string {
		name, _, _ = strings.Cut(name, ":")
		return cmp.Or(env[name], known[name], "$"+name)
	})
	return strings.ReplaceAll(text, base, here)
}

// mentions splits a text as a shell might.
func mentions(text, base string, isLine bool, env map[string]string) (all []mention) {
	text = expand(text, base, env)
	var words []string
	for _, found := range lineWord.FindAllStringSubmatch(";"+unquote(text), -1) {
		command, value := found[1] != "", found[2] != ""
		if command {
			words = nil
		}
		words = append(words, found[3])
		m := mention{found[3], useOf(words)}
		// A program that a line runs may be in a root, as ./gradlew must be, unless it is a script.
		if m.use == runs && (value || command && (!isLine || !scriptName.MatchString(m.path))) {
			m.use = mayLoad
		}
		all = append(all, m)
	}
	for _, whole := range append(quoted.FindAllString(text, -1), text) {
		if strings.Contains(whole, " ") {
			all = append(all, mention{path: unquote(whole)})
		}
	}
	return all
}
