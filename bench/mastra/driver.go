package mastra

import (
	"context"
	"errors"
	"io"
	"os/exec"

	"github.com/sourcegraph/jsonrpc2"
)

func (b *bench) mastraCommand(ctx context.Context, mode side, p project, args ...string) *exec.Cmd {
	cmd := p.command(ctx, b.node, append([]string{b.driver, string(mode), b.model.URL}, args...)...)
	cmd.Env = append(cmd.Env, "MASTRA_TELEMETRY_DISABLED=1", "NODE_ENV=production")
	return cmd
}

// A driver is driver.mjs, serving.
type driver struct {
	*child
	conn *jsonrpc2.Conn
}

func (b *bench) startMastra(ctx context.Context, mode side, p project) (*driver, error) {
	cmd := b.mastraCommand(ctx, mode, p)
	var pipes struct {
		io.Reader
		io.WriteCloser
	}
	var err error
	if pipes.WriteCloser, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if pipes.Reader, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	node, err := startChild(cmd)
	if err != nil {
		return nil, err
	}
	// The driver asks nothing, so there is no handler.
	return &driver{node, jsonrpc2.NewConn(ctx, jsonrpc2.NewPlainObjectStream(pipes), nil)}, nil
}

func (d *driver) pid() int { return d.cmd.Process.Pid }

func (d *driver) stop() {
	_ = d.conn.Close() // it may be closed
	d.child.stop()
}

func (d *driver) run(ctx context.Context, prompt string) (outcome, error) {
	return call[outcome](ctx, d, "run", map[string]string{"prompt": prompt})
}

func (d *driver) approve(ctx context.Context, a approval) (outcome, error) {
	return call[outcome](ctx, d, "approve", a)
}

func (d *driver) list(ctx context.Context) (listing, error) {
	return call[listing](ctx, d, "list", nil)
}

func call[T any](ctx context.Context, d *driver, method string, params any) (result T, err error) {
	if err = d.conn.Call(ctx, method, params, &result); errors.Is(err, jsonrpc2.ErrClosed) {
		err = d.explain(err)
	}
	return result, err
}
