package device

import (
	"regexp"
	"strings"
)

// A Format is the text around a value in a command. The zero one is the value alone.
type Format struct{ before, after string }

var command = regexp.MustCompile(`(?s)^(.*?)\{\{\s*(?:value|position|tilt_position)\s*\}\}(.*)$`)

// ParseFormat reads a Home Assistant command template that has the value once, as it is.
// One that computes would send something other than what a person approved.
func ParseFormat(source string) (Format, error) {
	if source == "" {
		return Format{}, nil
	}
	m := command.FindStringSubmatch(strings.TrimSpace(source))
	if m == nil || strings.Contains(m[1]+m[2], "{{") || strings.Contains(source, "{%") || strings.Contains(source, "{#") {
		return Format{}, errTemplate
	}
	return Format{m[1], m[2]}, nil
}

// Render returns the payload for a value.
func (f Format) Render(v any) string { return f.before + Text(v) + f.after }

// inside undoes Render.
func (f Format) inside(payload string) string {
	return strings.TrimSuffix(strings.TrimPrefix(payload, f.before), f.after)
}
