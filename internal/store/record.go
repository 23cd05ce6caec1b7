package store

import (
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A Record is a stored message, which may or may not be an event.
type Record struct {
	Subject string
	Header  nats.Header
	Body    []byte
	Seq     uint64
	Time    time.Time // when it was stored; only [Store.FromLeader] says
	Late    bool      // delivered long after it was stored, so more may have followed
}

// Relayed reads a message that the server sent on from a stream, in answer to
// a direct get or as a republication. The server's headers come after any of
// the same name that the writer set, and are taken off again.
func Relayed(m *nats.Msg) Record {
	take := func(name string) (last string) {
		switch values := m.Header[name]; len(values) {
		case 0:
		case 1:
			last = values[0]
			delete(m.Header, name)
		default:
			last, m.Header[name] = values[len(values)-1], values[:len(values)-1]
		}
		return last
	}
	take(jetstream.StreamHeader)
	seq, _ := strconv.ParseUint(take(jetstream.SequenceHeader), 10, 64)
	return Record{Subject: take(jetstream.SubjectHeader), Header: m.Header, Body: m.Data, Seq: seq}
}
