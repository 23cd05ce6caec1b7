package server

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// pipes are a server's standard streams. As a stream of their own they are our ends of them.
type pipes struct {
	input  outbox
	output *io.PipeWriter
	*io.PipeReader
	errors excerpt
}

// newPipes calls overfull if the server leaves too much unread.
func newPipes(life context.Context, overfull func()) *pipes {
	p := &pipes{input: outbox{life: life, overfull: overfull, filled: make(chan struct{}, 1)}}
	p.PipeReader, p.output = io.Pipe()
	return p
}

// Write never blocks, so a server that has stopped reading holds nobody up.
func (p *pipes) Write(data []byte) (int, error) { return p.input.put(data) }

// maxUnread is how many bytes may wait for a server to read them.
const maxUnread = 128 << 20

// An outbox is what a server has yet to read.
type outbox struct {
	life     context.Context
	overfull func()
	filled   chan struct{}

	mu     sync.Mutex
	unread []byte
}

func (o *outbox) put(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.unread)+len(data) > maxUnread {
		o.overfull()
		return 0, jsonrpc2.ErrClosed
	}
	o.unread = append(o.unread, data...)
	select {
	case o.filled <- struct{}{}:
	default:
	}
	return len(data), nil
}

func (o *outbox) Read(p []byte) (int, error) {
	for {
		if n := o.take(p); n > 0 || len(p) == 0 {
			return n, nil
		}
		select {
		case <-o.filled:
		case <-o.life.Done():
			return 0, io.EOF
		}
	}
}

func (o *outbox) take(p []byte) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := copy(p, o.unread)
	if o.unread = o.unread[n:]; len(o.unread) == 0 {
		o.unread = nil // or the largest burst would stay in memory
	}
	return n
}

// An excerpt keeps the end of a server's standard error.
type excerpt struct {
	mu   sync.Mutex
	tail []byte
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tail = append(e.tail, p...)
	e.tail = e.tail[max(0, len(e.tail)-2000):]
	return len(p), nil
}

// String goes on from a sentence, or is empty.
func (e *excerpt) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	text, _, _ := strings.Cut(strings.ToValidUTF8(string(e.tail), ""), "Stack backtrace:")
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return ", and said: " + text
}
