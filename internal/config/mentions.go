package config

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	scriptName = regexp.MustCompile(`\w\.(py|sh|bash|[cm]?[jt]s|rb|pl|php|lua|ps1)$`)
	dataName   = regexp.MustCompile(`(?i)\.([ct]sv|db|sqlite3?|parquet|xlsx?|jsonl?|ya?ml|toml|ini|xml|txt|md|log)$`)
	quoted     = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	unquote    = strings.NewReplacer(`"`, "", `'`, "").Replace
	// lineWord matches a word, and what makes it the value of an option: --file=x or -I./x.
	lineWord = regexp.MustCompile(`(=|-\w\b)?([^\s=,;&|()<>` + "`" + string(filepath.ListSeparator) + `]+)`)
)

// A mention is a part of a text that may be a path.
type mention struct {
	path  string
	value bool // of an option, so it is not the script that is run
}

// guardMentions guards what a text names within itself, as --file=/project/Makefile does, or a
// line for a shell, or PYTHONPATH. It errs towards guarding, which only costs a question.
func (l *loader) guardMentions(text string, env map[string]string, at key) {
	bases := []string{l.Dir}
	for _, w := range sorted(l.Workspaces) {
		bases = append(bases, w.Root)
	}
	for _, base := range bases {
		all := mentions(text, base, env)
		// A tool starts elsewhere, so a bare word is one of these files only if the text leads here.
		enters := slices.ContainsFunc(all, func(m mention) bool { return filepath.Clean(m.path) == "." })
		for _, m := range all {
			if enters || scriptName.MatchString(m.path) || strings.Contains(filepath.ToSlash(m.path), "/") {
				l.guardMention(base, m, at)
			}
		}
	}
}

func (l *loader) guardMention(base string, m mention, at key) {
	path, _ := l.env.absolute(base, m.path)
	script := scriptName.MatchString(m.path)
	switch info, err := os.Stat(path); {
	case !inside(path, base):
	case err != nil:
		if script || spellsPath(m.path) && !dataName.MatchString(path) {
			l.guard(path) // a name that code could take
		}
	case info.IsDir(), dataName.MatchString(path):
		l.guard(path)
	case script && !m.value:
		l.guardScript(path, m.path, at)
	default:
		l.guard(path)
		l.guardFolder(filepath.Dir(path))
	}
}

// mentions splits a text as a shell might, with the tool's variables filled in and base written as a dot.
func mentions(text, base string, env map[string]string) (all []mention) {
	known := map[string]string{"TENDON_WORKSPACE": ".", "HOME": "~"}
	text = os.Expand(text, func(name string) string {
		name, _, _ = strings.Cut(name, ":")
		return cmp.Or(env[name], known[name], "$"+name)
	})
	text = strings.ReplaceAll(text, base, ".")
	for _, found := range lineWord.FindAllStringSubmatch(unquote(text), -1) {
		all = append(all, mention{path: found[2], value: found[1] != ""})
	}
	for _, whole := range append(quoted.FindAllString(text, -1), text) {
		if strings.Contains(whole, " ") {
			all = append(all, mention{path: unquote(whole)})
		}
	}
	return all
}
