package assembly

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// calls puts tool calls together from their fragments. Neither index nor id can
// be trusted alone: servers omit either, or give all calls the same.
type calls []*call

type call struct {
	index    string // as JSON; empty if there is none
	id, name string
	args     []byte
	extra    field
	// renamed is set when the name comes again after whole arguments. That is
	// an echo, unless more arguments follow.
	renamed bool
}

// add takes a fragment, and returns how many bytes it kept.
func (cs *calls) add(fragment gjson.Result) (kept int) {
	if !fragment.IsObject() {
		return 0
	}
	function := fragment.Get("function")
	next := call{id: fragment.Get("id").Str, name: function.Get("name").Str}
	if index := fragment.Get("index"); index.Type != gjson.Null {
		next.index = index.Raw
	}
	arguments := function.Get("arguments")
	args := arguments.String() // some servers send an object, not a string

	c := cs.continued(next)
	if c != nil && next.name != "" && c.whole() {
		c.renamed = true
	}
	switch {
	case c == nil && next.id == "" && next.name == "" && args == "":
		return 0
	case c == nil:
		c = &next
		*cs = append(*cs, c)
	case c.renamed && strings.TrimSpace(args) != "":
		next.name = c.name
		c = &next
		*cs = append(*cs, c)
	}
	c.id, c.name, c.args = cmp.Or(c.id, next.id), cmp.Or(c.name, next.name), append(c.args, args...)
	for key, value := range fragment.ForEach {
		if !slices.Contains([]string{"index", "id", "type", "function"}, key.Str) {
			kept += c.extra.add(key.Str, value)
		}
	}
	return kept + len(args)
}

// continued returns the call that a fragment adds to, or nil if it starts one.
func (cs calls) continued(next call) *call {
	var latest *call
	for _, c := range slices.Backward(cs) {
		if next.index != "" && c.index != next.index {
			continue
		}
		latest = cmp.Or(latest, c)
		if next.id != "" && c.id == next.id {
			latest = c
			break
		}
	}
	if latest != nil && next.name != "" && (differ(latest.name, next.name) || differ(latest.id, next.id)) {
		return nil
	}
	return latest
}

func (c *call) whole() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.args), []byte("}")) && json.Valid(c.args)
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }
