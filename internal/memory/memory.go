// Package memory keeps each resource's working memory: a few facts that follow
// that user across threads and agents, and reach nobody else.
package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tendonhq/tendon/internal/conditional"
	"github.com/tendonhq/tendon/internal/store"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/journal"
)

const (
	bucket = "tendon-memory"
	// MaxBytes bounds a memory, all of which goes into every prompt.
	MaxBytes = 8 << 10
)

// Facts are a working memory.
type Facts map[string]string

// String lists the facts one a line.
func (f Facts) String() string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(f)) {
		lines = append(lines, "- "+key+": "+f[key])
	}
	return strings.Join(lines, "\n")
}

// Get returns a resource's memory.
func Get(ctx context.Context, j *journal.Journal, resource string) (Facts, error) {
	value, err := store.Of(j).Named(ctx, bucket, resource)
	if err != nil {
		return nil, err
	}
	return decode(value)
}

// Subject is where [Set] writes a resource's facts.
func Subject(resource string) string { return "$KV." + bucket + "." + events.Token(resource) }

func decode(value []byte) (Facts, error) {
	facts := Facts{}
	if value == nil {
		return facts, nil
	}
	err := json.Unmarshal(value, &facts)
	return facts, err
}

// Set changes one fact, or forgets it if the value is empty. Changes to other
// facts at the same moment are kept.
func Set(ctx context.Context, j *journal.Journal, resource, key, value string) error {
	key, value = oneLine(key), oneLine(value)
	if err := errors.Join(events.CheckName("resource", resource), events.CheckName("fact", key)); err != nil {
		return err
	}
	kv, err := store.Of(j).Bucket(ctx, bucket)
	if err != nil {
		return err
	}
	return conditional.Update(ctx, kv, events.Token(resource), func(stored []byte) ([]byte, error) {
		facts, err := decode(stored)
		if err != nil {
			return nil, err
		}
		if facts[key] = value; value == "" {
			delete(facts, key)
		}
		if size := len(facts.String()); size > MaxBytes {
			return nil, fmt.Errorf("the memory would have %d bytes, and the limit is %d; shorten this fact or forget another", size, MaxBytes)
		}
		return json.Marshal(facts)
	})
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
