package wire

import (
	"io"
	"strings"

	"github.com/tendonhq/tendon/services/agent/internal/model"
)

// A Body is a request in parts, which go to the network without being joined.
type Body []string

// StartBody opens a request's list of messages, after its other members.
func StartBody(head Object, tools string, messages int) Body {
	b := append(make(Body, 0, 2*messages+16), string(head))
	if tools != "" {
		b = append(b, `,"tools":`, tools)
	}
	return append(b, `,"messages":[`)
}

// FlatBody splices a request in OpenAI's form, which Ollama shares: one list of
// messages, with the instructions first.
func FlatBody(settings Object, instructions, tools string, messages []Piece) Body {
	b, comma := StartBody(settings, tools, len(messages)), ""
	if instructions != "" {
		b, comma = append(b, string(Object{}.Text("role", "system").Text("content", instructions).End())), ","
	}
	var later []string
	for i, m := range messages {
		b, comma = append(b, comma, m.JSON), ","
		if m.Later != "" {
			later = append(later, comma, m.Later)
		}
		if i+1 == len(messages) || messages[i+1].Role != model.Result {
			b, later = append(b, later...), nil
		}
	}
	return append(b, "]}")
}

func (b Body) size() (n int64) {
	for _, part := range b {
		n += int64(len(part))
	}
	return n
}

func (b Body) open() (io.ReadCloser, error) {
	if b.size() < writeBuffer { // net/http writes such a reader together with the headers
		return io.NopCloser(strings.NewReader(strings.Join(b, ""))), nil
	}
	return io.NopCloser(&bodyReader{rest: b}), nil
}

type bodyReader struct {
	part string
	rest Body
}

func (r *bodyReader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if r.part == "" {
			if len(r.rest) == 0 {
				return n, io.EOF
			}
			r.part, r.rest = r.rest[0], r.rest[1:]
		}
		copied := copy(p[n:], r.part)
		r.part, n = r.part[copied:], n+copied
	}
	return n, nil
}
