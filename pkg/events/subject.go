package events

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The roots of Tendon's subjects.
const (
	InboxRoot = "tendon.in"
	LogRoot   = "tendon.log"
	LiveRoot  = "tendon.live"
)

// MaxName is the most bytes in the name of a thread, a resource or a run.
const MaxName = 256

// CheckName returns an error unless name can name a thread, a resource or a run. Its
// error calls the thing what, such as "thread".
func CheckName(what, name string) error {
	switch {
	case name == "":
		return fmt.Errorf("the %s has no name", what)
	case len(name) > MaxName:
		return fmt.Errorf("the %s's name has %d bytes; the limit is %d", what, len(name), MaxName)
	case !utf8.ValidString(name):
		return fmt.Errorf("the %s's name %q is not UTF-8", what, name)
	}
	return nil
}

// Token spells any text as one token of a subject or a key: letters, digits,
// "-" and "_" stay, and any other byte is "=" and two upper-case hex digits.
func Token(name string) string {
	var b strings.Builder
	b.Grow(len(name))
	for i := range len(name) {
		if c := name[i]; plain(c) {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "=%02X", c)
		}
	}
	return b.String()
}

// ParseToken is the inverse of [Token]. It refuses any other spelling, apart
// from the case of hex digits, so that a permission on a subject has no alias.
func ParseToken(token string) (string, error) {
	name := make([]byte, 0, len(token))
	for i := 0; i < len(token); i++ {
		c := token[i]
		if c == '=' && i+2 < len(token) {
			if n, err := strconv.ParseUint(token[i+1:i+3], 16, 8); err == nil && !plain(byte(n)) {
				name = append(name, byte(n))
				i += 2
				continue
			}
		}
		if !plain(c) {
			return "", fmt.Errorf("subject token %q: write %q as %s", token, c, Token(token[i:i+1]))
		}
		name = append(name, c)
	}
	return string(name), nil
}

func plain(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_'
}

// Subject is where the event belongs under root, which is [LogRoot] or [LiveRoot].
func (e Event) Subject(root string) string {
	s := root + "." + Token(e.Thread) + "." + action(e.Data)
	if routed(e.Data) {
		s += "." + Token(e.Executor)
	}
	return s
}

// InboxSubject is where resource asks for a run, a cancel or a deletion.
func (e Event) InboxSubject(resource string) string {
	return InboxRoot + "." + Token(resource) + "." + Token(e.Thread) + "." + action(e.Data)
}

// Filter matches the events of data's type in every thread under root. For a
// type that belongs to an executor, an empty executor matches them all.
func Filter(root string, data Data, executor string) string {
	s := root + ".*." + action(data)
	switch {
	case !routed(data):
		return s
	case executor == "":
		return s + ".*"
	}
	return s + "." + Token(executor)
}

// ThreadFilter matches every event of one thread under root.
func ThreadFilter(root, thread string) string { return root + "." + Token(thread) + ".>" }

func action(d Data) string { return strings.TrimPrefix(d.Type(), typePrefix) }

// routed reports whether the subject of such a payload ends in an executor.
func routed(d Data) bool {
	_, decision := d.(*ApprovalDecided)
	return decision || strings.HasPrefix(action(d), "tool.")
}

// An address is what a subject says of its event.
type address struct {
	resource, thread, typ, executor string
}

func parseSubject(subject string) (a address, err error) {
	tokens := strings.Split(subject, ".")
	n := len(tokens)
	name := func(what, token string) string {
		text, bad := ParseToken(token)
		if bad == nil {
			bad = CheckName(what, text)
		}
		if bad != nil {
			err = bad
		}
		return text
	}
	switch root := strings.Join(tokens[:min(n, 2)], "."); {
	case root == InboxRoot && n == 6:
		a.resource, a.thread = name("resource", tokens[2]), name("thread", tokens[3])
		a.typ = typePrefix + tokens[4] + "." + tokens[5]
	case (root == LogRoot || root == LiveRoot) && (n == 5 || n == 6):
		a.thread, a.typ = name("thread", tokens[2]), typePrefix+tokens[3]+"."+tokens[4]
		if n == 6 {
			a.executor = name("executor", tokens[5])
		}
		if err == nil && Token(a.thread) != tokens[2] {
			err = fmt.Errorf("subject token %q: the log spells hex digits in upper case", tokens[2])
		}
	default:
		err = fmt.Errorf("%s is not the subject of an event", subject)
	}
	return a, err
}
