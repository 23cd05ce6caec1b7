package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Open returns either the one JSON object of a server that does not stream, or
// the body made fit for a decoder of server-sent events.
func Open(res *http.Response) (whole []byte, stream io.ReadCloser, err error) {
	var body io.Reader = res.Body
	if strings.HasPrefix(res.Header.Get("Content-Type"), "application/json") {
		if whole, err = io.ReadAll(body); err != nil || bytes.HasPrefix(bytes.TrimSpace(whole), []byte("{")) {
			return whole, nil, err
		}
		body = bytes.NewReader(whole)
	}
	body = io.MultiReader(body, strings.NewReader("\n\n")) // some leave the last event unended
	return nil, io.NopCloser(&errorLines{lines: bufio.NewReader(body)}), nil
}

// errorLines makes an event of type error from a line that begins with "error:".
// Older llama.cpp reports failures so, and a decoder would pass over them.
type errorLines struct {
	lines   *bufio.Reader
	rest    []byte
	midLine bool
	err     error
}

func (r *errorLines) Read(p []byte) (int, error) {
	if len(r.rest) == 0 && r.err == nil {
		r.rest, r.err = r.lines.ReadSlice('\n')
		if text, ok := bytes.CutPrefix(r.rest, []byte("error:")); ok && !r.midLine {
			r.rest = slices.Concat([]byte("event: error\ndata:"), text)
		}
		if r.midLine = errors.Is(r.err, bufio.ErrBufferFull); r.midLine {
			r.err = nil
		}
	}
	if len(r.rest) == 0 {
		return 0, r.err
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
