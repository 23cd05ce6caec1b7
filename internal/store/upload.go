package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/internal/conditional"
	"github.com/tendonhq/tendon/internal/election"
)

// The layout of a NATS object store: an object is a record that names a subject of chunks.
const (
	objectStream  = "OBJ_" + objectBucket
	objectRecords = "$O." + objectBucket + ".M."
	objectChunks  = "$O." + objectBucket + ".C."
	chunkSize     = 128 << 10
)

func recordSubject(name string) string {
	return objectRecords + base64.URLEncoding.EncodeToString([]byte(name))
}

// put never replaces a sound object: that would pull the chunks from under a reader.
func (s *Store) put(ctx context.Context, name string, data []byte) error {
	objects, err := s.objects(ctx)
	if err != nil {
		return err
	}
	// Runs that start together store the same instructions.
	_, err, _ = s.putting.Do(name, func() (any, error) {
		for {
			record, err := s.FromLeader(ctx, objectStream, Query{Last: recordSubject(name)})
			if err != nil {
				return nil, err
			}
			if sound, err := s.sound(ctx, objects, name, record); sound || err != nil {
				return nil, err
			}
			if err := s.upload(ctx, name, data, record.Seq); !conditional.Lost(err) {
				return nil, err
			}
		}
	})
	return err
}

// sound reports whether a record leads to the data that has its name. The
// chunks are counted first, since a read would wait for one that is missing.
func (s *Store) sound(ctx context.Context, objects jetstream.ObjectStore, name string, record Record) (bool, error) {
	var object jetstream.ObjectInfo
	if json.Unmarshal(record.Body, &object) != nil || object.Deleted {
		return false, nil //nolint:nilerr // there is no record
	}
	stream, err := s.js.Stream(ctx, objectStream)
	if err != nil {
		return false, err
	}
	chunks := objectChunks + object.NUID
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(chunks))
	if err != nil || info.State.Subjects[chunks] != uint64(object.Chunks) {
		return false, err
	}
	switch _, err := fetch(ctx, objects, name); {
	case errors.Is(err, errReplaced):
		return false, nil
	case errors.Is(err, jetstream.ErrObjectNotFound):
		return true, nil // by a replica that is behind the leader
	default:
		return err == nil, err
	}
}

// upload writes an object, if its record is still the one at the given sequence.
//
// The client library's own Put sends the record before it knows that the chunks
// are stored, and purges them when the record's ack is lost. Either leaves a
// record that cannot be read. Here a record that may exist always has its chunks.
func (s *Store) upload(ctx context.Context, name string, data []byte, replaces uint64) error {
	digest := sha256.New()
	object := jetstream.ObjectInfo{
		ObjectMeta: jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: chunkSize}},
		Bucket:     objectBucket, NUID: rand.Text(), Size: uint64(len(data)),
	}
	for chunk := range slices.Chunk(data, chunkSize) {
		if _, err := s.js.Publish(ctx, objectChunks+object.NUID, chunk); err != nil {
			s.discard(ctx, object)
			return err
		}
		digest.Write(chunk)
		object.Chunks++
	}
	object.Digest = jetstream.GetObjectDigestValue(digest)
	record, _ := json.Marshal(object) // plain data always encodes
	_, err := s.js.PublishMsg(ctx,
		&nats.Msg{Subject: recordSubject(name), Data: record, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}},
		jetstream.WithExpectLastSequencePerSubject(replaces))
	if _, refused := errors.AsType[*jetstream.APIError](err); refused && !election.Explains(err) {
		s.discard(ctx, object)
	}
	return err
}

// discard drops chunks that no record names. If it cannot, they only take up room.
func (s *Store) discard(ctx context.Context, object jetstream.ObjectInfo) {
	ctx, cancel := context.WithTimeout(ctx, repeatAfter)
	defer cancel()
	_ = s.purge(ctx, objectStream, objectChunks+object.NUID)
}
