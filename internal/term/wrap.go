package term

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// pageWidth is the longest line of prose, however wide the screen.
const pageWidth = 80

// Paragraph writes prose after a lead, which is the caller's own text. Its lines
// break between words, and the later ones begin below the first.
func (s *Stream) Paragraph(style Style, lead, text string) {
	indent := displaywidth.Options{ControlSequences: true}.String(lead)
	for _, line := range wrap(Text(text), max(min(s.width(), pageWidth)-indent, 20)) {
		s.Say("%s%s", lead, s.Paint(style, line))
		lead = strings.Repeat(" ", indent)
	}
}

// wrap never splits a word, so that a path or a URL can still be copied.
func wrap(text string, columns int) (lines []string) {
	for given := range strings.SplitSeq(text, "\n") {
		words := strings.Split(given, " ")
		line := words[0]
		for _, word := range words[1:] {
			if displaywidth.String(line)+1+displaywidth.String(word) > columns {
				lines, line = append(lines, line), word
			} else {
				line += " " + word
			}
		}
		lines = append(lines, line)
	}
	return lines
}
