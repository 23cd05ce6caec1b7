package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// PutUnder stores data in a folder, so that it can go when the folder's owner does, and returns its name.
func (s *Store) PutUnder(ctx context.Context, folder string, data []byte) (string, error) {
	name := folder + "/" + hash(data)
	return name, s.put(ctx, name, data)
}

// ObjectsUnder lists a folder from the subjects of the store, which reads no object.
// It gives each name with its subjects of chunks, those of unfinished uploads too.
func (s *Store) ObjectsUnder(ctx context.Context, folder string) (map[string][]string, error) {
	if _, err := s.objects(ctx); err != nil {
		return nil, err
	}
	stream, err := s.js.Stream(ctx, objectStream)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(ObjectRoot+">"))
	if err != nil {
		return nil, err
	}
	if c := info.Cluster; c != nil && len(c.Replicas) > 0 && c.Leader == "" {
		return nil, fmt.Errorf("list %s: only a replica answered: %w", objectStream, jetstream.ErrNoStreamResponse)
	}
	found := map[string][]string{}
	for subject := range info.State.Subjects {
		if name := nameIn(subject); strings.HasPrefix(name, folder+"/") {
			chunks := found[name]
			if strings.HasPrefix(subject, objectChunks) {
				chunks = append(chunks, subject)
			}
			found[name] = chunks
		}
	}
	return found, nil
}

// RemoveObject deletes an object and the chunks that were listed with it, unless
// it was stored again at or after the given time.
func (s *Store) RemoveObject(ctx context.Context, name string, chunks []string, before time.Time) error {
	o, err := s.object(ctx, name)
	if err != nil || !o.Deleted && !o.stored.Before(before) {
		return err
	}
	// The record goes first. An upload that is under way then finds that it has
	// moved, and sends its chunks anew. A deletion that is half done still finds its own.
	o.Deleted, o.Size, o.Chunks, o.Digest = true, 0, 0, ""
	if err := s.writeRecord(ctx, o); err != nil {
		return err
	}
	if own := objectChunks + o.NUID; !slices.Contains(chunks, own) {
		chunks = append(chunks, own) // not every writer puts the name in the subject
	}
	for _, subject := range chunks {
		if err := s.purge(ctx, objectStream, subject); err != nil {
			return err
		}
	}
	return nil
}
