package term

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
)

func TestWarningsAreSentencesAndDoNotFlood(t *testing.T) {
	var shown strings.Builder
	screen := NewScreen(nil, nil, &shown, func(string) string { return "" })
	log := slog.New(screen.Warnings()).With("thread", "t")
	log.Info("started")
	for _, seq := range []int{1, 1, 2, 3, 4, 5} {
		log.Warn("passed over a message", "seq", seq, "reason", "not\x1b JSON")
	}
	want := `Warning: passed over a message (seq 1, thread t): not\x1b JSON
Warning: passed over a message (seq 2, thread t): not\x1b JSON
Warning: passed over a message (seq 3, thread t): not\x1b JSON
Warning: there are more like that; TENDON_LOG_LEVEL=warn shows all
`
	if shown.String() != want {
		t.Errorf("got\n%swant\n%s", &shown, want)
	}
}

func TestWrapKeepsWordsWhole(t *testing.T) {
	got := wrap("a bb ccc /a/very/long/path d\n日本語 e f", 8)
	if want := []string{"a bb ccc", "/a/very/long/path", "d", "日本語 e", "f"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
