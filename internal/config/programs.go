package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tendonhq/tendon/internal/policy"
)

// takesLine matches the option after which a shell expects a line, and expands its variables.
var takesLine = regexp.MustCompile(`^-[a-z]*c$`)

// placeProgram makes a command tool's paths absolute, and notes all that
// decides what it runs. The tool is not confined, so whoever could change any
// of that would be free of every rule.
func (l *loader) placeProgram(t *Tool, k key) {
	for i, word := range t.Command {
		at := k.sub("command").item(i)
		if i == 0 && !strings.ContainsAny(word, `/\`) {
			l.guardSearchPath(t.Env["PATH"])
			continue
		}
		if strings.Contains(word, "/") && (i == 0 || !takesLine.MatchString(t.Command[i-1])) {
			l.checkBraces(word, at)
		}
		l.guardMentions(word, t.Env, at)
		path, err := l.env.absolute(l.Dir, word)
		if err != nil {
			l.fail(at, "%v", err)
		}
		info, err := os.Stat(path)
		isFile := err == nil && info.Mode().IsRegular()
		if isFile || i == 0 || spellsPath(word) {
			t.Command[i] = path
		}
		if err == nil && info.IsDir() || !isFile && !spellsPath(word) && i > 0 {
			l.guard(path) // a folder of code, or a name that a file could take
			continue
		}
		l.guardScript(path, word, at)
	}
	for name, value := range sorted(t.Env) {
		l.guardMentions(value, t.Env, k.sub("env").sub(name))
	}
	for i, name := range t.Files {
		if at := k.sub("files").item(i); !l.guard(l.path(name, at)) {
			l.fail(at, "it holds a whole workspace; name the files and folders of the tool's code")
		}
	}
}

// guardScript guards what lies beside a script too: tools/json.py would take over tools/a.py.
func (l *loader) guardScript(path, word string, at key) {
	for _, path := range []string{path, policy.RealPath(path)} {
		if l.isRoot(filepath.Dir(path)) {
			l.fail(at, "%s lies in a workspace's root, where an agent could put code for it to load; move it to a folder such as tools/", printable(word))
		}
		l.guard(path)
		l.guardFolder(filepath.Dir(path))
	}
}

func spellsPath(word string) bool {
	word = filepath.ToSlash(word)
	return filepath.IsAbs(word) || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") || strings.HasPrefix(word, "~/")
}

// guardSearchPath guards where a program is looked for, such as an active .venv.
func (l *loader) guardSearchPath(own string) {
	for _, dir := range filepath.SplitList(own + string(filepath.ListSeparator) + l.env.own("PATH")) {
		if filepath.IsAbs(dir) && inside(dir, l.Dir) {
			l.guardFolder(dir)
		}
	}
}

// guardFolder guards a program's folder, and the environment that it may be part of.
func (l *loader) guardFolder(dir string) {
	l.guard(dir)
	above := filepath.Dir(dir)
	if _, err := os.Stat(filepath.Join(above, "pyvenv.cfg")); err == nil || filepath.Base(above) == "node_modules" {
		l.guard(above)
	}
}

// guard makes changing path always ask, unless a whole workspace is in it.
func (l *loader) guard(path string) bool {
	for _, w := range l.Workspaces {
		if inside(w.Root, path) {
			return false
		}
	}
	l.programs = append(l.programs, path)
	return true
}

func (l *loader) isRoot(dir string) bool {
	for _, w := range l.Workspaces {
		if policy.RealPath(w.Root) == policy.RealPath(dir) {
			return true
		}
	}
	return false
}
