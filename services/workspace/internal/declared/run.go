package declared

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/tendonhq/tendon/internal/sandbox"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/toolkit"
)

const (
	maxOutput      = 4 << 20
	maxDiagnostics = 16 << 10
	// signalled is what the exit status of a program that was killed is above.
	signalled = 128
)

func (p *program) run(ctx context.Context, call *toolkit.Call, root string) (toolkit.Result, error) {
	box, err := sandbox.Unconfined(p.home)
	if err != nil {
		return toolkit.Result{}, err
	}
	defer box.Close()
	env := map[string]string{"TENDON_WORKSPACE": root, "TENDON_RESOURCE": call.Resource, "TENDON_THREAD": call.Thread, "TENDON_CALL": call.ID}
	maps.Copy(env, p.Env)
	stdout, stderr := &bounded{most: maxOutput}, &bounded{most: maxDiagnostics, keepEnd: true}

	timed, cancel := context.WithTimeout(ctx, p.Timeout.Std())
	defer cancel()
	process, err := box.Start(timed, sandbox.Command{
		Argv: p.Command, Env: env, Network: true,
		Stdin: strings.NewReader(string(call.Args) + "\n"), Stdout: stdout, Stderr: stderr,
	})
	if err != nil {
		return toolkit.Result{}, fmt.Errorf("the program did not start: %w", err)
	}
	code, err := process.Wait()
	switch {
	case err != nil:
		err = p.cutShort("the program was lost: " + err.Error())
	case code == 0:
		return p.result(stdout), nil
	case ctx.Err() != nil:
		err = p.cutShort("the program was stopped")
	case timed.Err() != nil:
		err = p.cutShort(fmt.Sprintf("the program was stopped after its timeout of %s", p.Timeout.Std()))
	case code > signalled && code <= signalled+64:
		err = p.cutShort(fmt.Sprintf("the program died of signal %d", code-signalled))
	default:
		err = fmt.Errorf("the program ended with status %d", code)
	}
	if said := strings.TrimSpace(stdout.String() + "\n" + stderr.String()); said != "" {
		return toolkit.Textf("%s", said), err
	}
	return toolkit.Result{}, err
}

// cutShort is the error of a program that did not come to its own end.
func (p *program) cutShort(how string) error {
	if p.Kind == events.Effect {
		return toolkit.Unknown("%s, so it may or may not have taken effect", how)
	}
	return errors.New(how)
}

func (p *program) result(stdout *bounded) toolkit.Result {
	if p.Output == "" {
		return toolkit.Textf("%s", stdout)
	}
	return toolkit.Result{Output: events.Value(strings.TrimSpace(strings.TrimPrefix(stdout.String(), "\uFEFF")))}
}

// bounded keeps the start of what is written to it, or else the end.
type bounded struct {
	most    int
	keepEnd bool
	kept    []byte
	dropped int
}

func (b *bounded) Write(data []byte) (int, error) {
	b.kept = append(b.kept, data...)
	if over := len(b.kept) - b.most; over > 0 {
		if b.dropped += over; b.keepEnd {
			copy(b.kept, b.kept[over:])
		}
		b.kept = b.kept[:b.most]
	}
	return len(data), nil
}

func (b *bounded) String() string {
	if b.dropped == 0 {
		return string(b.kept)
	}
	return fmt.Sprintf("%s\n[%d more bytes were dropped; the limit is %d]", b.kept, b.dropped, b.most)
}
