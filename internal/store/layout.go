package store

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ObjectRoot begins every subject of the store of objects.
const ObjectRoot = "$O." + objectBucket + "."

// The layout of a NATS object store: an object is a record that names a subject of chunks.
const (
	objectStream  = "OBJ_" + objectBucket
	objectRecords = ObjectRoot + "M."
	objectChunks  = ObjectRoot + "C."
	// Tendon ends a subject of chunks with this and the object's name, so that
	// they can be found even if their record was never written.
	beforeName = "~"
)

func encodeName(name string) string { return base64.URLEncoding.EncodeToString([]byte(name)) }

// nameIn returns the name of the object that a subject belongs to, if it shows one.
func nameIn(subject string) string {
	encoded, isRecord := strings.CutPrefix(subject, objectRecords)
	if !isRecord {
		_, encoded, _ = strings.Cut(subject, beforeName)
	}
	name, err := base64.URLEncoding.DecodeString(encoded)
	if err != nil {
		return ""
	}
	return string(name)
}

// An object is a record, and where the stream had it when it was read.
type object struct {
	jetstream.ObjectInfo
	seq    uint64
	stored time.Time
}

// object asks the leader for a record, since a replica may not have heard of it
// yet. One that is missing, or is no record, comes back as deleted.
func (s *Store) object(ctx context.Context, name string) (object, error) {
	if _, err := s.objects(ctx); err != nil {
		return object{}, err
	}
	r, err := s.FromLeader(ctx, objectStream, Query{Last: objectRecords + encodeName(name)})
	o := object{seq: r.Seq, stored: r.Time}
	// A wildcard would lead to the chunks of others.
	if json.Unmarshal(r.Body, &o.ObjectInfo) != nil || o.NUID == "" || strings.ContainsAny(o.NUID, ".*> ") {
		o.ObjectInfo = jetstream.ObjectInfo{Bucket: objectBucket, NUID: "none", Deleted: true}
	}
	o.Name = name
	return o, err
}

// writeRecord stores a record, on condition that the stream's is still the one at o.seq.
func (s *Store) writeRecord(ctx context.Context, o object) error {
	record, _ := json.Marshal(o.ObjectInfo) // plain data always encodes
	return s.publish(ctx, &nats.Msg{Subject: objectRecords + encodeName(o.Name), Data: record, Header: rollUp()},
		jetstream.WithExpectLastSequencePerSubject(o.seq))
}

// rollUp has a message displace all others of its subject.
func rollUp() nats.Header { return nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}} }

// publish bounds its wait, so that a lost answer does not use up a caller's long deadline.
func (s *Store) publish(ctx context.Context, msg *nats.Msg, opts ...jetstream.PublishOpt) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := s.js.PublishMsg(ctx, msg, opts...)
	return err
}
