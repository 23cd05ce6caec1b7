package events_test

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tendonhq/tendon/pkg/events"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestSubjectsAreSpeltAsPromised(t *testing.T) {
	tool := events.Event{Thread: "v1..2", Executor: "a b", Data: &events.ToolRequested{}}
	for _, c := range [][2]string{
		{events.Token("team:red"), "team=3Ared"},
		{events.Token("客"), "=E5=AE=A2"},
		{events.Token("A-z_9*>="), "A-z_9=2A=3E=3D"},
		{tool.Subject(events.LogRoot), "tendon.log.v1=2E=2E2.tool.requested.a=20b"},
		{tool.Reply(&events.RunStarted{}).Subject(events.LogRoot), "tendon.log.v1=2E=2E2.run.started"},
		{tool.Reply(&events.CancelRequested{}).InboxSubject("u@1"), "tendon.in.u=401.v1=2E=2E2.cancel.requested"},
		{events.Filter(events.LogRoot, &events.ApprovalDecided{}, ""), "tendon.log.*.approval.decided.*"},
		{events.Filter(events.LogRoot, &events.ToolCancel{}, "files"), "tendon.log.*.tool.cancel.files"},
		{events.Filter(events.LogRoot, &events.Approval{}, "files"), "tendon.log.*.approval.requested"},
		{events.ThreadFilter(events.LiveRoot, "x*"), "tendon.live.x=2A.>"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestAnyTextIsOneToken(t *testing.T) {
	safe := regexp.MustCompile(`^[A-Za-z0-9_=-]*$`)
	rapid.Check(t, func(t *rapid.T) {
		name := string(rapid.SliceOf(rapid.Byte()).Draw(t, "name"))
		token := events.Token(name)
		if back, err := events.ParseToken(token); err != nil || back != name || !safe.MatchString(token) {
			t.Fatalf("%q is spelt %q and comes back as %q, %v", name, token, back, err)
		}
	})
}

// A second spelling of a name would slip past a permission on the first.
func TestANameHasNoAlias(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "F", "4", "_", "=", "=61", "=2E", "=2e", "=3D", "=+1", "=4", ":"})
	rapid.Check(t, func(t *rapid.T) {
		token := strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), "")
		if name, err := events.ParseToken(token); err == nil && !strings.EqualFold(events.Token(name), token) {
			t.Fatalf("%q is taken for %q, whose token is %q", token, name, events.Token(name))
		}
	})
}
