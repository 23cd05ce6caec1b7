package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/bench/internal/stats"
)

func init() { sections["grep"] = grep }

// goSource returns Go's own source tree, which every machine that runs this has.
func goSource(ctx context.Context) (string, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	return filepath.Join(strings.TrimSpace(string(root)), "src"), err
}

func ripgrep(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "rg", append([]string{"--hidden", "--no-require-git"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		err = nil // no match
	}
	return string(out), err
}

// grep compares whole calls of the grep and glob tools, through the gate and the log, with ripgrep.
func grep(ctx context.Context) error {
	tree, err := goSource(ctx)
	if err != nil {
		return err
	}
	// The tree's tests hold private keys, which by default are withheld.
	r, err := newRig(ctx, tree, "durability: process\nmode: bypass")
	if err != nil {
		return err
	}
	defer r.close(ctx)
	places := regexp.MustCompile(`(?m)^([^\s:]+:\d+):`)
	compare := func(what, tool string, args map[string]string, found *regexp.Regexp, rgArgs ...string) error {
		var ours, theirs string
		tendon, err := stats.Sample(10, func() (err error) { ours, err = r.call(ctx, tool, args); return err })
		if err != nil {
			return err
		}
		rg, err := stats.Sample(10, func() (err error) { theirs, err = ripgrep(ctx, tree, rgArgs...); return err })
		if err != nil {
			return err
		}
		got, want := slices.Sorted(slices.Values(found.FindAllString(ours, -1))), slices.Sorted(slices.Values(found.FindAllString(theirs, -1)))
		if !slices.Equal(got, want) {
			return fmt.Errorf("%s: Tendon found %d and ripgrep %d, or not the same ones", what, len(got), len(want))
		}
		report(what, "%s, %s ripgrep's %s; the same %d matches", ms(stats.Median(tendon)), times(stats.Median(tendon), stats.Median(rg)), ms(stats.Median(rg)), len(want))
		return nil
	}
	for _, pattern := range []string{`ErrShortWrite`, `func \w+Context\(`, `zzzNoSuchThing`, `TEXT ·Syscall6`, `(?i)thundering|stampede`, `[A-Z]{12}\d{3}\s\w`} {
		if err := compare("grep "+pattern, "grep", map[string]string{"pattern": pattern}, places, "-n", pattern); err != nil {
			return err
		}
	}
	return compare("glob **/*_plan9.go", "glob", map[string]string{"pattern": "**/*_plan9.go"},
		regexp.MustCompile(`(?m)^\S+_plan9\.go`), "--files", "-g", "*_plan9.go")
}
