package journal

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/pkg/events"
)

const (
	maxInline = 256 << 10
	// MaxPayload is the most bytes of data that one event may have.
	MaxPayload = 128 << 20
)

// ErrTooLarge is returned for an event whose data is over [MaxPayload].
var ErrTooLarge = fmt.Errorf("the event is over the limit of %d MiB", MaxPayload>>20)

// Put stores what many threads share, such as instructions, and returns its
// name, which is its hash.
func (j *Journal) Put(ctx context.Context, data []byte) (string, error) {
	name := hash(data)
	if _, ok := j.stored.Load(name); ok {
		return name, nil
	}
	if err := j.put(ctx, name, data); err != nil {
		return "", err
	}
	j.stored.Store(name, true)
	return name, nil
}

// errReplaced counts as a missing object: what was stored under the name is gone.
var errReplaced = fmt.Errorf("%w: what is there does not have the hash that names it", jetstream.ErrObjectNotFound)

// Get returns a stored object, if it has the hash that names it. Every service
// may write to the store, so the store's own digest proves nothing.
func (j *Journal) Get(ctx context.Context, name string) ([]byte, error) {
	store, err := j.objects(ctx)
	if err != nil {
		return nil, err
	}
	// A replica may not have heard of the object yet.
	for delay := 5 * time.Millisecond; ; delay *= 2 {
		data, err := fetch(ctx, store, name)
		if !errors.Is(err, jetstream.ErrObjectNotFound) {
			return data, err
		}
		if delay > time.Second {
			j.stored.Delete(name) // so that the next Put mends it
			return nil, err
		}
		if err := pause(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func fetch(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }()
	data, err := io.ReadAll(io.LimitReader(object, MaxPayload+1))
	if err != nil {
		return nil, err
	}
	if hash(data) != path.Base(name) {
		return nil, errReplaced
	}
	return data, nil
}

// put never replaces a sound object: that would pull the chunks from under a reader.
func (j *Journal) put(ctx context.Context, name string, data []byte) error {
	store, err := j.objects(ctx)
	if err != nil {
		return err
	}
	if _, err = fetch(ctx, store, name); errors.Is(err, jetstream.ErrObjectNotFound) {
		_, err = store.PutBytes(ctx, name, data)
	}
	return err
}

func hash(data []byte) string { return fmt.Sprintf("sha256-%x", sha256.Sum256(data)) }

// message encodes e, and returns how large its payload is. A large payload is
// stored under its thread's name, so that it can go when the thread does.
func (j *Journal) message(ctx context.Context, subject string, e events.Event) (*nats.Msg, int, error) {
	payload, err := e.Payload()
	if err != nil {
		return nil, 0, err
	}
	if len(payload) > MaxPayload {
		return nil, 0, ErrTooLarge
	}
	if len(payload) > maxInline {
		e.Ref = events.Token(e.Thread) + "/" + hash(payload)
		if err := j.put(ctx, e.Ref, payload); err != nil {
			return nil, 0, fmt.Errorf("store a large payload: %w", err)
		}
	}
	body, err := e.Envelope(payload)
	if err != nil {
		return nil, 0, err
	}
	return &nats.Msg{Subject: subject, Data: body, Header: nats.Header{"Content-Type": {events.ContentType}}}, len(payload), nil
}
