package term

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Paragraph writes prose after a lead, which is the caller's own text. Later lines
// begin below the first, and on a terminal they break between words.
func (s *Stream) Paragraph(style Style, lead, text string) {
	indent := displaywidth.Options{ControlSequences: true}.String(lead)
	for _, line := range s.fit(Text(text), indent) {
		s.Say("%s%s", lead, s.Paint(style, line))
		lead = strings.Repeat(" ", indent)
	}
}

// Error writes why a command failed.
func (s *Stream) Error(err error) {
	const program = "tendon:"
	lines := s.fit(program+" "+Text(strings.TrimSpace(err.Error())), 0)
	s.Say("%s%s", s.Paint(Red, program), strings.Join(lines, "\n")[len(program):])
}

// fit leaves lines whole away from a terminal, where grep may read them.
func (s *Stream) fit(text string, indent int) []string {
	if !s.terminal {
		return strings.Split(text, "\n")
	}
	return wrap(text, max(s.width()-indent, 20))
}

// wrap never splits a word, so that a path or a URL can still be copied.
func wrap(text string, columns int) (lines []string) {
	for given := range strings.SplitSeq(text, "\n") {
		words := strings.Split(given, " ")
		first, used := 0, -1
		for i, word := range words {
			width := displaywidth.String(word)
			if used += 1 + width; used > columns && i > first {
				lines = append(lines, strings.Join(words[first:i], " "))
				first, used = i, width
			}
		}
		lines = append(lines, strings.Join(words[first:], " "))
	}
	return lines
}
