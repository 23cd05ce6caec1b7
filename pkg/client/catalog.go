package client

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/internal/store"
	"github.com/tendonhq/tendon/pkg/events"
)

// Catalogs lists the executors and their tools, as each last said them.
func (c *Client) Catalogs(ctx context.Context) ([]events.Catalog, error) {
	catalogs, err := values[events.Catalog](ctx, c, events.CatalogBucket)
	slices.SortFunc(catalogs, func(a, b events.Catalog) int { return strings.Compare(a.Executor, b.Executor) })
	return catalogs, err
}

// values returns what a bucket holds, passing over anything that is not a T.
func values[T any](ctx context.Context, c *Client, bucket string) ([]T, error) {
	kv, err := store.Of(c.journal).Bucket(ctx, bucket)
	if err != nil {
		return nil, err
	}
	watcher, err := kv.WatchAll(ctx, jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	defer func() { _ = watcher.Stop() }()
	var all []T
	for entry := range watcher.Updates() {
		if entry == nil {
			return all, nil
		}
		var value T
		if json.Unmarshal(entry.Value(), &value) == nil {
			all = append(all, value)
		}
	}
	return nil, &clientError{ErrUnavailable, "the list of " + bucket + " was cut short"}
}
