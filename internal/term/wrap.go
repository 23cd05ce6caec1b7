package term

import (
	"math"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Paragraph writes prose after a lead, which is the caller's own text. Later lines
// begin below the first, and on a terminal they break between words.
func (s *Stream) Paragraph(style Style, lead, text string) {
	indent, columns := displaywidth.Options{ControlSequences: true}.String(lead), math.MaxInt
	if s.terminal {
		columns = max(s.width()-indent, 20)
	}
	for _, line := range wrap(Text(text), columns) {
		s.Say("%s%s", lead, s.Paint(style, line))
		lead = strings.Repeat(" ", indent)
	}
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
