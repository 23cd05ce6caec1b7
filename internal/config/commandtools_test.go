package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/gate"
)

func scriptedProject(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "my project")
	for _, name := range []string{"top.py", "gradlew", "jobs/job", "odd jobs/r.R", "tools/a.py", ".venv/pyvenv.cfg", "Makefile", "pkg/m.py", "pkg/m.go", "scripts/s.py", "bin/t.sh", "test/a.txt", "data/app.db", "book.csv", "docs/logo.png"} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return dir
}

func TestMistakesInCommandTools(t *testing.T) {
	dir := scriptedProject(t)
	for tool, want := range map[string]string{
		`a: {command: "python3 a.py"}`:                                                 "expected a list",
		`a: {command: []}`:                                                             "it is empty",
		`a: {command: [x]}`:                                                            "needs a description",
		`a: {timeout: 1s}`:                                                             "only a tool with a command",
		`grep: {command: [x], description: d}`:                                         "Tendon's own",
		`a*: {command: [x], description: d}`:                                           "a tool's name",
		`a: {command: [python3, top.py], description: d}`:                              "move it to a folder",
		`a: {command: [sh, -c, "cd /; python3 top.py"], description: d}`:               "move it to a folder",
		`a: {command: [uv, run, -q, top.py], description: d}`:                          "move it to a folder",
		`a: {command: [python3, -W, ignore, top.py], description: d}`:                  "move it to a folder",
		`a: {command: [timeout, "10", ./top.py], description: d}`:                      "move it to a folder",
		`a: {command: [sh, -c, "cd $TENDON_WORKSPACE; A=1 ./top.py"], description: d}`: "move it to a folder",
		`a: {command: [sh, -c, "exec $TENDON_WORKSPACE/top.py"], description: d}`:      "move it to a folder",
		`a: {command: [/bin/sh, -e, gradlew], description: d}`:                         "move it to a folder",
		`a: {command: [sh, -c, "true && $TENDON_WORKSPACE/top.py"], description: d}`:   "move it to a folder",
		`a: {command: [sh, $HOME/tools/a.sh], description: d}`:                         "write the variable as ${HOME}",
		`a: {command: [$HOME/bin/tool], description: d}`:                               "write the variable as ${HOME}",
		`a: {command: [sh, -c, "cd ${TENDON_WORKSPACE}"], description: d}`:             "writing $TENDON_WORKSPACE",
		`a: {command: [./missing], description: d}`:                                    "move it to a folder",
		`a: {command: [x], description: d, files: .}`:                                  "whole workspace",
		`a: {command: [x], description: d, input: {name: string}}`:                     "no keyword",
		`a: {command: [x], description: d, input: {type: string}}`:                     "type: object",
		`a: {command: [x], description: d, output: {pattern: "("}}`:                    "not a JSON Schema",
		`a: {command: [x], description: d, output: &o {not: *o}}`:                      "more than",
	} {
		if _, err := config.Parse(dir, []byte("tools: {"+tool+"}"), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.200v, want %q", tool, err, want)
		}
	}
}

func TestARuleOnPathsCannotBeAboutACommandTool(t *testing.T) {
	refused(t, t.TempDir(), "tools: {show: {command: [x], description: d}}\nrules: [{action: deny, tool: show, path: k.txt}]", "tendon.yaml:2", "when")
}

func TestChangingWhatACommandToolRunsAlwaysAsks(t *testing.T) {
	dir := scriptedProject(t)
	cfg, err := config.Parse(dir, []byte(`
mode: bypass
rules: [{action: allow, path: "**"}, {action: ask, tool: mine}]
tools:
  mine: {command: [python3, tools/a.py, later.py, ./], description: d, files: lib}`),
		func(name string) string { return map[string]string{"PATH": filepath.Join(dir, ".venv", "bin")}[name] })
	if err != nil {
		t.Fatal(err)
	}
	if problems := cfg.Unchecked(nil); len(problems) > 0 {
		t.Errorf("the tool's name is not known: %v", problems)
	}
	for name, want := range map[string]gate.Action{
		"tools/a.py": gate.Ask, "tools/json.py": gate.Ask, "lib/b.py": gate.Ask, "later.py": gate.Ask,
		".venv/bin/python3": gate.Ask, ".venv/lib/c.pth": gate.Ask, "top.py": gate.Allow, "src/a.py": gate.Allow,
	} {
		if got := writing(cfg, dir, name); got != want {
			t.Errorf("writing %s: %s, want %s", name, got, want)
		}
	}
	if why := judgeWriting(cfg, dir, "lib/b.py").Rule; !strings.Contains(why, "lib/b.py may decide what tools.mine.files[0] (tendon.yaml:5) runs") {
		t.Errorf("the reason is: %s", why)
	}
}

func writing(cfg *config.Config, dir, name string) gate.Action {
	return judgeWriting(cfg, dir, name).Action
}

func judgeWriting(cfg *config.Config, dir, name string) gate.Verdict {
	path := gate.Path{Op: gate.Write, Name: name, Abs: filepath.Join(dir, name)}
	return cfg.Gate("main").Judge(gate.Request{Tool: "write_file", Effect: true, Paths: []gate.Path{path}})
}

func TestWhatAToolMentionsIsGuarded(t *testing.T) {
	dir := scriptedProject(t)
	line := func(text string) string { return "command: [sh, -c, '" + text + "']" }
	const enter = `cd "$TENDON_WORKSPACE" && `
	for _, c := range []struct{ tool, guarded, free string }{
		{`command: [make, "--file=DIR/Makefile"]`, "Makefile", "top.py"},
		{`command: [perl, "-IDIR/pkg"]`, "pkg/m.py", "top.py"},
		{`command: [python3, tools/a.py, book.csv]`, "book.csv", "top.py"},
		{`command: [python3, tools/a.py, --to, ./new.db]`, "new.db", "top.py"},
		{`command: [wc, -l, data/app.db]`, "data/app.db", "data/b.csv"},
		{line(enter + `python3 -P -m flake8 top.py`), "top.py", "Makefile"},
		{`command: [psql, -f, ./pkg/a.sql]`, "pkg/b.sql", "top.py"},
		{`command: [go, run, pkg/m.go]`, "pkg/go.mod", "top.py"},
		{`command: [python3, tools/a.py, top.py]`, "top.py", "Makefile"},
		{line(`wc -l $TENDON_WORKSPACE/pkg/m.go`), "pkg/m.go", "pkg/n.go"},
		{`command: [ruff, check, ./top.py]`, "top.py", "Makefile"},
		{`command: [x], env: {ENTRY: top.py, GREETING: "see test ."}`, "top.py", "test/a.txt"},
		{`command: [x], env: {LOGO: docs/logo.png}`, "docs/logo.png", "docs/a.md"},
		{line(`jq . >top.py; echo a test`), "top.py", "test/a.txt"},
		{line(enter + `python3 --version; ruff check top.py`), "top.py", "Makefile"},
		{`command: [ruff, --exclude=top.py]`, "top.py", "Makefile"},
		{`command: [x], env: {PYTHONPATH: "/usr/lib:DIR/pkg"}`, "pkg/new.py", "top.py"},
		{`command: [x], env: {PERL5LIB: "DIR/later", OUT: "DIR/out.csv"}`, "later/a.pm", "out.csv"},
		{`command: [x], env: {NODE_OPTIONS: "--require DIR/tools/a.py"}`, "tools/json.py", "top.py"},
		{`command: [x], env: {BASH_ENV: "DIR/odd jobs/r.R", NODE_ENV: test}`, "odd jobs/b", "test/a.txt"},
		{line(`sh $ROOT/bin/t.sh`) + `, env: {ROOT: "DIR"}`, "bin/t.sh", "top.py"},
		{line(`$TENDON_WORKSPACE/bin/t.sh`), "bin/u.sh", "top.py"},
		{line(`sh "$TENDON_WORKSPACE"/bin/t.sh`), "bin/t.sh", "top.py"},
		{line(`sh "$${TENDON_WORKSPACE:?}/bin/t.sh"`), "bin/t.sh", "top.py"},
		{line(`Rscript "$TENDON_WORKSPACE/odd jobs/r.R"`), "odd jobs/s.R", "top.py"},
		{line(`python3 $TENDON_WORKSPACE/jobs/job`), "jobs/json.py", "top.py"},
		{line(`echo a test of $TENDON_WORKSPACE/data/app.db`), "data/app.db", "data/b.csv"},
		{line(`echo a test; sh next.sh`), "next.sh", "test/a.txt"},
		{line(enter + `python3 scripts/s.py`), "scripts/json.py", "top.py"},
		{line(enter + `cd bin && sh t.sh`), "bin/t.sh", "top.py"},
		{line(enter + `make -f Makefile`), "Makefile", "top.py"},
		{line(enter + `./gradlew build`), "gradlew", "top.py"},
		{line(enter + `PYTHONPATH=pkg python3 -Pm m`), "pkg/m.py", "top.py"},
	} {
		cfg, err := config.Parse(dir, []byte("mode: bypass\ntools: {a: {description: d, "+strings.ReplaceAll(c.tool, "DIR", dir)+"}}"), nil)
		if err != nil {
			t.Errorf("%s: %v", c.tool, err)
		} else if guarded, free := writing(cfg, dir, c.guarded), writing(cfg, dir, c.free); guarded != gate.Ask || free != gate.Allow {
			t.Errorf("%s: writing %s is %s, and %s is %s", c.tool, c.guarded, guarded, c.free, free)
		}
	}
}

func TestPythonMayNotImportFromARoot(t *testing.T) {
	for line, refused := range map[string]bool{
		`cd "$TENDON_WORKSPACE" && python3 -m flake8`:              true,
		`cd $TENDON_WORKSPACE/; /usr/bin/python -u -c pass`:        true,
		`cd "$TENDON_WORKSPACE" && python3 -I -m flake8`:           false,
		`cd -- "$TENDON_WORKSPACE"; python3 -X utf8 -mjson.tool`:   true,
		`cd "$TENDON_WORKSPACE"; timeout 9 python3 - < /tmp/a`:     true,
		`cd "$TENDON_WORKSPACE"; rg -t py -c TODO`:                 false,
		`cd "$TENDON_WORKSPACE"; python3 -W ignore /opt/a.py -m x`: false,
		`cd "$TENDON_WORKSPACE"; PYTHONSAFEPATH=1 python3 -m a`:    false,
		`cd "$TENDON_WORKSPACE"; cd /tmp; python3 -m a`:            false,
		`python3 -m flake8 "$TENDON_WORKSPACE"`:                    false,
	} {
		_, err := config.Parse(t.TempDir(), []byte("tools: {a: {description: d, command: [sh, -c, '"+line+"']}}"), nil)
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "add -P") {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestWhatAnOutsideToolMustDeclare(t *testing.T) {
	rules := func(yaml string) *config.Config {
		cfg, err := config.Parse(t.TempDir(), []byte(yaml), nil)
		if err != nil {
			t.Fatal(err)
		}
		return cfg
	}
	loaded := func(yaml string) string { return rules(yaml).Gate("").Enforces("page")[0] }
	const deny, byWorkspace = "rules: [{action: deny, tool: page, when: 'args.n > 1'}]", `rules: [{action: deny, when: 'workspace == "main"'}]`
	for _, c := range []struct {
		yaml     string
		kind     events.Kind
		declares string
		refusal  string
	}{
		{"", events.ReadOnly, "", ""},
		{"", events.Effect, "", `mode default, which asks before this effect. If it does, add "always-asks"`},
		{"", "", "", "mode default"},
		{"", events.Effect, "always-asks", ""},
		{"mode: bypass", events.Effect, "", ""},
		{"tools: {page: {approval: false}}", events.Effect, "", ""},
		{"rules: [{action: allow, tool: page, when: 'args.n > 1'}]", events.Effect, "", "mode default"},
		{"tools: {page: {approval: true}}", events.ReadOnly, "", "`ask page`"},
		{"tools: {page: {enabled: false}}", events.ReadOnly, "", "switched off"},
		{"mode: read-only", events.Effect, "always-asks", "mode read-only"},
		{"mode: read-only\ntools: {page: {approval: true}}", events.Effect, "always-asks", ""},
		{"mode: unattended", events.Effect, "always-asks", "mode unattended"},
		{"rules: [{action: ask, tool: page, expires: 1h}]", events.Effect, "always-asks", "toolkit.Main"},
		{"rules: [{action: deny, path: secrets}]", events.Effect, "always-asks", `"no-files"`},
		{"rules: [{action: deny, tool: read_file, path: secrets}]", events.ReadOnly, "", `"no-files"`},
		{"rules: [{action: deny, path: secrets}]", events.ReadOnly, "no-files", ""},
		{"rules: [{action: deny, tool: other}]", events.Effect, loaded(""), ""},
		{deny, events.Effect, "always-asks no-files", "`deny page when args.n > 1`"},
		{deny, events.Effect, loaded("\n\n" + deny), ""},
		{deny, events.Effect, loaded(""), "restart it"},
		{"", events.Effect, loaded("tools: {page: {approval: false}}"), "restart it"},
		{byWorkspace, events.ReadOnly, loaded(byWorkspace), "another workspace"},
	} {
		got := rules(c.yaml).Gate("main").Unenforced(events.ToolInfo{Name: "page", Kind: c.kind, Enforces: strings.Fields(c.declares)})
		if (got == "") != (c.refusal == "") || !strings.Contains(got, c.refusal) {
			t.Errorf("%q, a %q tool that declares %q: got %q, want %q", c.yaml, c.kind, c.declares, got, c.refusal)
		}
	}
}
