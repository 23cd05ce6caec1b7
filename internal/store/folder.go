package store

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// PutUnder stores data in a folder, so that it can go when the folder's owner does, and returns its name.
func (s *Store) PutUnder(ctx context.Context, folder string, data []byte) (string, error) {
	name := folder + "/" + hash(data)
	return name, s.put(ctx, name, data)
}

// ObjectsUnder lists a folder's objects from the subjects of their records, which reads none of them.
func (s *Store) ObjectsUnder(ctx context.Context, folder string) (names []string, err error) {
	if _, err := s.objects(ctx); err != nil {
		return nil, err
	}
	stream, err := s.js.Stream(ctx, objectStream)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(objectRecords+">"))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		name, err := base64.URLEncoding.DecodeString(strings.TrimPrefix(subject, objectRecords))
		if err == nil && strings.HasPrefix(string(name), folder+"/") {
			names = append(names, string(name))
		}
	}
	return names, nil
}

// RemoveObject deletes an object, unless it was stored again at or after the given time.
func (s *Store) RemoveObject(ctx context.Context, name string, before time.Time) error {
	objects, err := s.objects(ctx)
	if err != nil {
		return err
	}
	// One that is half deleted is still found, and finished.
	info, err := objects.GetInfo(ctx, name, jetstream.GetObjectInfoShowDeleted())
	if err == nil && (info.Deleted || info.ModTime.Before(before)) {
		err = objects.Delete(ctx, name)
	}
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	}
	return err
}
