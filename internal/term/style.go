package term

// A Style is a look from the terminal's own palette, so it suits any theme.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint returns text in a style, if the stream shows colour.
func (s *Stream) Paint(style Style, text string) string {
	if !s.colourful || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// mark returns the sign for how a run, a call or a wait stands.
func (s *Stream) mark(status string) string {
	switch status {
	case "ok", "completed", "approve", "answer":
		return s.Paint(Green, "✓")
	case "queued", "running", "waiting":
		return s.Paint(Yellow, "…")
	case "unknown":
		return s.Paint(Yellow, "?")
	}
	return s.Paint(Red, "✗")
}
