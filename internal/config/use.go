package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	scriptName  = regexp.MustCompile(`\w\.(py|sh|bash|[cm]?[jt]sx?|rb|pl|php|lua|tcl|ps1|R|jl)$`)
	dataName    = regexp.MustCompile(`(?i)\.([ct]sv|db|sqlite3?|parquet|xlsx?|docx?|jsonl?|ya?ml|toml|ini|conf|cfg|xml|html?|css|duckdb|txt|md|log|pdf|png|jpe?g|gif|svg)$`)
	interpreter = regexp.MustCompile(`^(` + pythonNames + `|node(js)?|deno|bun|(ba|da|z)?sh|source|ruby|perl|php|lua|pwsh|powershell|Rscript|julia|java)(\.exe)?$`)
	reader      = regexp.MustCompile(`^(echo|printf|cat|head|tail|wc|ls|stat|cp|diff|grep|rg|sed|jq|git|ruff|black|isort|flake8|mypy|pylint|pyright|prettier|shellcheck)(\.exe)?$`)
)

// IsData reports whether a file's name says that it is not code.
func IsData(name string) bool { return dataName.MatchString(name) }

// A use is what a command does with a file that it names.
type use int

const (
	mayLoad use = iota
	reads
	runs
)

// useOf guesses the use of a command's last word. The first script is taken to
// be run, whatever options and wrappers come before it, unless one of them only reads.
func useOf(words []string) use {
	word, before := words[len(words)-1], words[:len(words)-1]
	named := slices.DeleteFunc(slices.Clone(before), func(w string) bool { return strings.HasPrefix(w, "-") })
	switch {
	case len(before) == 0, len(named) > 0 && interpreter.MatchString(filepath.Base(named[len(named)-1])):
		return runs
	case slices.ContainsFunc(named, func(w string) bool { return reader.MatchString(filepath.Base(w)) }):
		return reads
	case scriptName.MatchString(word) && !slices.ContainsFunc(named, scriptName.MatchString):
		return runs
	}
	return mayLoad
}
