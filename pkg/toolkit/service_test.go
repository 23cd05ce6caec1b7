package toolkit_test

import (
	"strings"
	"testing"

	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/toolkit"
)

func TestAMalformedToolIsRefusedAtTheStart(t *testing.T) {
	named := func(name string, kind events.Kind) toolkit.Tool { return toolkit.Func(name, "", kind, toKilometres) }
	for want, tools := range map[string][]toolkit.Tool{
		"a tool has no name":     {named("", events.Effect)},
		"two tools are named a":  {named("a", events.Effect), named("a", events.Effect)},
		"a has no Plan":          {{Name: "a", Kind: events.Effect}},
		`a has the kind "write"`: {named("a", "write")},
	} {
		if err := (toolkit.Service{Name: "units", Tools: tools}).Run(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
