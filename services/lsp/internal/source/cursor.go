package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tendonhq/tendon/services/lsp/internal/protocol"
)

const marker = "<<<"

// A Match is some text of a line, with a cursor in it.
type Match struct {
	text   string
	cursor int
}

// ParseMatch reads text that has the marker at its cursor.
func ParseMatch(marked string) (Match, error) {
	switch n := strings.Count(marked, marker); {
	case n == 0:
		return Match{}, errors.New("match has no <<< marker: put one just before the symbol, as in `const foo = <<<bar()`")
	case n > 1:
		return Match{}, fmt.Errorf("match has %d <<< markers and must have exactly one: keep the one at the cursor, and quote less of the line if it holds a <<< of its own", n)
	}
	marked = strings.TrimSpace(marked)
	at := strings.LastIndex(marked, marker) // the last, so that List<<<<T> is at T
	before, after := marked[:at], marked[at+len(marker):]
	if before == "" {
		after = strings.TrimSpace(after)
	} else if after == "" {
		before = strings.TrimSpace(before)
	}
	switch text := before + after; {
	case text == "":
		return Match{}, errors.New("match holds only the marker: give some text of the line around it")
	case strings.ContainsAny(text, "\r\n"):
		return Match{}, errors.New("match has several lines: give only the one that holds the cursor")
	default:
		return Match{text, len(before)}, nil
	}
}

// Find returns the cursor of a match that is said to be on a line, counted from 1.
func (f *File) Find(line int, m Match) (protocol.Position, error) {
	text := f.Line(line - 1)
	switch found := m.in(text); len(found) {
	case 0:
		return protocol.Position{}, f.misplaced(line, m)
	case 1:
		return protocol.Position{Line: line - 1, Character: len(utf16.Encode([]rune(text[:found[0]+m.cursor])))}, nil
	default:
		return protocol.Position{}, fmt.Errorf("%q is on line %d of %s %d times: give more of the line", m.text, line, f.Path, len(found))
	}
}

// in returns where the match starts in a line: as whole words, if it ever does.
func (m Match) in(line string) []int {
	var anywhere, whole []int
	for at := 0; ; at++ {
		i := strings.Index(line[at:], m.text)
		if i < 0 {
			break
		}
		at += i
		if anywhere = append(anywhere, at); !inWord(line, at) && !inWord(line, at+len(m.text)) {
			whole = append(whole, at)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return anywhere
}

func inWord(line string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(line[:at])
	after, _ := utf8.DecodeRuneInString(line[at:])
	return isWord(before) && isWord(after)
}

func isWord(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Word returns the name that a position touches, or "".
func (f *File) Word(p protocol.Position) string {
	line, at := f.Line(p.Line), len(f.before(p))
	start, rest := strings.TrimRightFunc(line[:at], isWord), strings.TrimLeftFunc(line[at:], isWord)
	return line[len(start) : len(line)-len(rest)]
}

// Cuts reports whether a position lies within a name other than the given one.
func (f *File) Cuts(p protocol.Position, name string) bool {
	return inWord(f.Text, f.Offset(p)) && f.Word(p) != name
}

// Mentions reports whether the file has a name as a whole word.
func (f *File) Mentions(name string) bool {
	return slices.ContainsFunc(Match{text: name}.in(f.Text), func(at int) bool { return !inWord(f.Text, at) && !inWord(f.Text, at+len(name)) })
}

func (f *File) misplaced(line int, m Match) error {
	var lines []int
	for n := range f.starts {
		if strings.Contains(f.Line(n), m.text) {
			lines = append(lines, n+1)
		}
	}
	if len(lines) > 0 {
		slices.SortStableFunc(lines, func(a, b int) int { return cmp.Compare(max(a-line, line-a), max(b-line, line-b)) })
		nearest := strings.ReplaceAll(strings.Trim(fmt.Sprint(lines[:min(len(lines), 5)]), "[]"), " ", ", or ")
		return fmt.Errorf("%q is not on line %d of %s but on line %s: call again with the right line", m.text, line, f.Path, nearest)
	}
	there := fmt.Sprintf("Line %d is %q", line, f.Preview(protocol.Position{Line: line - 1}))
	if line < 1 || line > len(f.starts) {
		there = fmt.Sprintf("It has no line %d either", line)
	}
	return fmt.Errorf("%q is nowhere in %s. %s: read the file again", m.text, f.Path, there)
}
