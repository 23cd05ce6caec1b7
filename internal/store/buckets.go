package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Bucket returns one of Tendon's key-value buckets, creating it if need be.
func (s *Store) Bucket(ctx context.Context, name string) (jetstream.KeyValue, error) {
	return provision(ctx, s, "KV_"+name,
		func(jetstream.Stream) (jetstream.KeyValue, error) { return s.js.KeyValue(ctx, name) },
		func() (jetstream.KeyValue, error) {
			return s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{
				Bucket: name, Replicas: s.replicas, Metadata: metadata(),
				LimitMarkerTTL: time.Second, // lets a removed key leave no marker behind
			})
		})
}

// Lookup returns the current value of a key in one of Tendon's buckets, or nil
// if it has none. The key may have wildcards; the last one written then counts.
// Unlike a bucket's own Get, it sees every write that was acknowledged.
func (s *Store) Lookup(ctx context.Context, bucket, key string) ([]byte, error) {
	r, err := s.FromLeader(ctx, "KV_"+bucket, Query{Last: "$KV." + bucket + "." + key})
	if errors.Is(err, jetstream.ErrStreamNotFound) || len(r.Body) == 0 && err == nil {
		return nil, nil
	}
	if err == nil {
		_, err = s.Bucket(ctx, bucket) // which refuses a newer format
	}
	if err != nil {
		return nil, err
	}
	return r.Body, nil
}

// Remove drops a key from one of Tendon's buckets. Watchers are told, and
// nothing is left of it a second later.
func (s *Store) Remove(ctx context.Context, bucket, key string) error {
	kv, err := s.Bucket(ctx, bucket)
	if err != nil {
		return err
	}
	// The server does not record that a marker has displaced a value. Once the
	// marker had expired, a crash would bring the value back. A purge is recorded.
	if err := s.purge(ctx, "KV_"+bucket, "$KV."+bucket+"."+key); err != nil {
		return err
	}
	return kv.Purge(ctx, key, jetstream.PurgeTTL(time.Second))
}
