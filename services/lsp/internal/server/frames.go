package server

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// Limits on one message of a server's, in bytes.
const (
	maxHeader = 4 << 10
	maxFrame  = 32 << 20
)

var errNoLength = errors.New("no Content-Length")

// frames is the library's framing with limits. The library itself gathers a
// header of any length and a body of 4 GiB, and a project may bring its own server.
type frames struct {
	jsonrpc2.VSCodeObjectCodec
	oversized func(bytes uint64)
}

func (f frames) ReadObject(stream *bufio.Reader, v any) error {
	length, err := readHeader(stream)
	if err != nil {
		return err
	}
	if length > maxFrame {
		f.oversized(length)
		return fmt.Errorf("a message of %d bytes", length)
	}
	body, err := io.ReadAll(io.LimitReader(stream, int64(length)))
	if err != nil {
		return err
	}
	return json.Unmarshal(body, v)
}

// readHeader returns the length of the body that follows.
func readHeader(stream *bufio.Reader) (length uint64, _ error) {
	for read := 0; read < maxHeader; {
		line, err := stream.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		read += len(line)
		switch name, value, _ := strings.Cut(string(line), ":"); {
		case name == "\r\n" && length == 0:
			return 0, errNoLength
		case name == "\r\n":
			return length, nil
		case strings.EqualFold(name, "Content-Length"):
			if length, err = strconv.ParseUint(strings.TrimSpace(value), 10, 64); err != nil {
				return 0, err
			}
		}
	}
	return 0, errNoLength
}
