package policy

import "github.com/tendonhq/tendon/pkg/gate"

// Guards returns a test of whether the rules may keep a path from being read by
// a tool, for whoever keeps an index of such paths. If surely is set they do,
// and all below it too; if only maybe is, [Policy.Filter] decides for each call.
//
// A rule that covers the root is left out, since it stops the call or asks.
func (p *Policy) Guards(tool string, root gate.Path) func(gate.Path) (surely, maybe bool) {
	top := targetOf(root, tool)
	var rules []*rule
	for i := range p.rules {
		r := &p.rules[i]
		if r.Action == gate.Allow || len(r.commands) > 0 || !r.concerns(gate.Read) {
			continue
		}
		// A condition about read_file may look at the path itself.
		if asIf := r.names("read_file"); asIf && r.When != nil || (asIf || r.names(tool)) && !r.reaches(gate.Read, &top) {
			rules = append(rules, r)
		}
	}
	return func(path gate.Path) (surely, maybe bool) {
		t := targetOf(path, tool)
		for _, r := range rules {
			if r.reaches(gate.Read, &t) {
				surely, maybe = surely || r.When == nil, true
			}
		}
		surely = surely || p.stateDirs.reach(&t)
		return surely, surely || maybe || p.secret(&t)
	}
}

// Governs reports whether changing a path always needs a person.
func (p *Policy) Governs(path gate.Path) bool {
	t := targetOf(path, "")
	_, is := p.governing(&t)
	return is
}

// governing also returns the setting that makes it so, if it is one that names a [Program].
func (p *Policy) governing(t *target) (source string, is bool) {
	if p.configFiles.reach(t) || governs(t.abs) {
		return "", true
	}
	for _, named := range p.programs {
		if named.reach(t) {
			return named.source, true
		}
	}
	return "", false
}
