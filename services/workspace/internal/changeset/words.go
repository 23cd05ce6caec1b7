package changeset

import (
	"fmt"
	"strings"
)

// Count returns a number with its noun, as in "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size returns a number of bytes for a reader, as in "1.5 MiB".
func Size(bytes int64) string {
	if bytes < 1<<10 {
		return Count(int(bytes), "byte")
	}
	n, unit := float64(bytes)/(1<<10), 0
	for ; n >= 1<<10; unit++ {
		n /= 1 << 10
	}
	return fmt.Sprintf("%s %ciB", strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0"), "KMGTPE"[unit])
}
