package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNodes stops anchors that multiply each other, or that contain themselves.
// A long text counts once for every 100 bytes.
const maxNodes = 100_000

// Strings is a list that may be written as a single value.
type Strings []string

// An entry is a key of a mapping, with its value.
type entry struct{ name, value *yaml.Node }

// decode stores n in v, strictly, and remembers the line of every key.
func (l *loader) decode(n *yaml.Node, v reflect.Value, k key, tag reflect.StructTag) {
	if n = l.follow(n, k); l.err != nil {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *JSON:
		*target = l.decodeJSON(n, k)
		return
	case *Web:
		l.decodeSwitch(n, v, &target.On, k)
		return
	case *LSP:
		l.decodeSwitch(n, v, &target.On, k)
		return
	case *LanguageServers:
		l.decodeServers(n, target, k)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		l.decode(n, v.Elem(), k, tag)
	case reflect.Interface:
		l.spelt[k] = n.Value
		if value := l.plain(n, k); value != nil {
			v.Set(reflect.ValueOf(value))
		}
	case reflect.Struct:
		l.decodeStruct(n, v, k)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, e := range l.entries(n, k) {
			item, at := reflect.New(v.Type().Elem()).Elem(), k.sub(e.name.Value)
			l.lines[at] = e.name.Line
			l.decode(e.value, item, at, tag)
			v.SetMapIndex(reflect.ValueOf(e.name.Value), item)
		}
	case reflect.Slice:
		l.decodeList(n, v, k, tag)
	default:
		l.decodeScalar(n, v, k, tag)
	}
}

// follow returns the node that an alias stands for.
func (l *loader) follow(n *yaml.Node, k key) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if l.nodes += 1 + len(n.Value)/100; l.nodes > maxNodes {
		l.fail(k, "with its anchors expanded, the file has more than %d values", maxNodes)
	}
	// YAML takes a leading ! for a tag, and drops a lone one without a trace:
	// `when: ! args.force` would mean its opposite.
	if n.Style&yaml.TaggedStyle != 0 || l.bangs[position{n.Line, n.Column}] {
		l.fail(k, "a value that starts with ! needs quotes")
	}
	if n.Kind == yaml.MappingNode && len(n.Content) == 2 && n.Content[0].Kind == yaml.MappingNode {
		l.failAt(n.Line, k, "a value that starts with {{ needs quotes")
	}
	return n
}

// glued matches a key that has run into its value, which may be a secret and so is not quoted.
var glued = regexp.MustCompile(`^(\w+) *[:=]`)

func (l *loader) decodeStruct(n *yaml.Node, v reflect.Value, k key) {
	// A workflow is stored with each run, and may hold scripts that have variables of their own.
	if v.Type() == reflect.TypeFor[Workflow]() {
		l.literal = true
		defer func() { l.literal = false }()
	}
	fields := fieldsOf(v.Type())
	for _, e := range l.entries(n, k) {
		name := e.name.Value
		field, known := fields[name]
		switch {
		case known:
			l.lines[k.sub(name)] = e.name.Line
			l.decode(e.value, v.FieldByIndex(field.Index), k.sub(name), field.Tag)
		case k == "" && strings.HasPrefix(name, "x-"): // a place to keep anchors
		case glued.MatchString(name):
			l.failAt(e.name.Line, k, "write a colon and a space after %q", glued.FindStringSubmatch(name)[1])
		default:
			l.failAt(e.name.Line, k, "unknown key %q; %s", name, suggest(name, namesOf(fields)))
		}
	}
	for name, field := range sorted(fields) {
		if field.Tag.Get("required") != "" && !l.has(k.sub(name)) {
			l.fail(k, "the key %q is missing", name)
		}
	}
}

// decodeSwitch reads a section that is true, false, or its settings, which switch it on.
func (l *loader) decodeSwitch(n *yaml.Node, settings reflect.Value, on *bool, k key) {
	if *on = true; n.Kind == yaml.ScalarNode {
		l.decodeScalar(n, reflect.ValueOf(on).Elem(), k, "")
	} else {
		l.decodeStruct(n, settings, k)
	}
}

func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		if name := field.Tag.Get("yaml"); name != "" {
			fields[name] = field
		}
	}
	return fields
}

func (l *loader) decodeList(n *yaml.Node, v reflect.Value, k key, tag reflect.StructTag) {
	items := n.Content
	switch {
	case n.Kind == yaml.SequenceNode, isNull(n):
	case n.Kind == yaml.ScalarNode && v.Type() == reflect.TypeFor[Strings]():
		if items = []*yaml.Node{n}; strings.Contains(n.Value, ", ") {
			l.fail(k, `write several values as ["a", "b"], and one that has a comma as ["a, b"]`)
		}
	default:
		l.fail(k, "expected a list, with a - before each item or [ ] around them")
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		l.lines[k.item(i)] = item.Line
		l.decode(item, v.Index(i), k.item(i), tag)
	}
}

// entries returns a mapping's own keys, then those that << merges into it.
func (l *loader) entries(n *yaml.Node, k key) []entry {
	if n = l.follow(n, k); l.err != nil || isNull(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		l.failAt(n.Line, k, "expected keys with values, each written as `key: value`")
		return nil
	}
	var all []entry
	var merged []*yaml.Node
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		name, value := l.follow(pair[0], k), pair[1]
		switch {
		case name.Kind != yaml.ScalarNode || name.Value == "":
			l.failAt(name.Line, k, "a key must be a plain name")
		case seen[name.Value] > 0:
			l.failAt(name.Line, k, "duplicate key %q; it is already on line %d", name.Value, seen[name.Value])
		case name.Tag != "!!merge":
			all = append(all, entry{name, value})
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = pair[1:]
		}
		seen[name.Value] = name.Line
	}
	for _, source := range merged {
		for _, e := range l.entries(source, k) {
			if seen[e.name.Value] == 0 {
				seen[e.name.Value] = e.name.Line
				all = append(all, e)
			}
		}
	}
	return all
}
