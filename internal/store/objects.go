package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// MaxObject is the most bytes that an object may have.
const MaxObject = 128 << 20

// remembered is how many names Put keeps, to spare itself a look at the store.
const remembered = 1024

// Put stores what many threads share, such as instructions, and returns its
// name, which is its hash.
func (s *Store) Put(ctx context.Context, data []byte) (string, error) {
	name := hash(data)
	if _, ok := s.stored.Load(name); ok {
		return name, nil
	}
	if err := s.put(ctx, name, data); err != nil {
		return "", err
	}
	if s.puts.Add(1)%remembered == 0 {
		s.stored.Clear()
	}
	s.stored.Store(name, true)
	return name, nil
}

// errReplaced counts as a missing object: what was stored under the name is gone.
var errReplaced = fmt.Errorf("%w: what is there does not have the hash that names it", jetstream.ErrObjectNotFound)

// Get returns a stored object, if it has the hash that names it. Every service
// may write to the store, so the store's own digest proves nothing.
func (s *Store) Get(ctx context.Context, name string) ([]byte, error) {
	objects, err := s.objects(ctx)
	if err != nil {
		return nil, err
	}
	// A replica may not have heard of the object yet.
	for delay := 5 * time.Millisecond; ; delay *= 2 {
		data, err := fetch(ctx, objects, name)
		if !errors.Is(err, jetstream.ErrObjectNotFound) {
			return data, err
		}
		if delay > time.Second {
			s.stored.Delete(name) // so that the next Put mends it
			return nil, err
		}
		if err := Pause(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func fetch(ctx context.Context, objects jetstream.ObjectStore, name string) ([]byte, error) {
	object, err := objects.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }()
	data, err := io.ReadAll(io.LimitReader(object, MaxObject+1))
	if err != nil {
		return nil, err
	}
	if hash(data) != path.Base(name) {
		return nil, errReplaced
	}
	return data, nil
}

func hash(data []byte) string { return fmt.Sprintf("sha256-%x", sha256.Sum256(data)) }
