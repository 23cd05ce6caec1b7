package tools

import (
	"fmt"
	"slices"
	"strings"
)

// maxListed is how many places, symbols or problems one answer lists.
const maxListed = 500

// list returns lines under the limit, then notes, or else what it says of none.
func list(lines []string, none string, notes ...string) string {
	if more := len(lines) - maxListed; more > 0 {
		lines = append(lines[:maxListed:maxListed], fmt.Sprintf("… and %d more.", more))
	}
	if len(lines)+len(notes) == 0 {
		return none
	}
	return strings.Join(slices.Concat(lines, notes), "\n")
}

func withheldNote(n int) []string {
	if n == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d more in files that the rules keep from you.", n)}
}

func texts[T any](prefix string, items []T) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = prefix + fmt.Sprint(item)
	}
	return lines
}
