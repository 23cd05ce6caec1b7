package journal_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/internal/broker/brokertest"
	"github.com/tendonhq/tendon/internal/store"
	"github.com/tendonhq/tendon/pkg/journal"
)

// replace changes a word in the store's only object, as any service could.
func replace(t *testing.T, j *journal.Journal, from, to string) {
	store, err := jetStream(t, j).ObjectStore(t.Context(), "tendon-objects")
	check(t, err)
	all, err := store.List(t.Context())
	check(t, err)
	text, err := store.GetString(t.Context(), all[0].Name)
	check(t, err)
	_, err = store.PutString(t.Context(), all[0].Name, strings.Replace(text, from, to, 1))
	check(t, err)
}

func TestAReplacedPayloadDoesNotCount(t *testing.T) {
	t.Parallel()
	j := brokertest.Start(t).Open(t)
	write(t, newFolder(j).Thread("t"), strings.Repeat("apples ", 50_000), "next")
	replace(t, j, "apples", "pears")
	same(t, read(t, j, "t", 0), "next")
}

func TestAReplacedObjectIsMendedByTheNextPut(t *testing.T) {
	t.Parallel()
	j := brokertest.Start(t).Open(t)
	name, err := store.Of(j).Put(t.Context(), []byte("Ask first."))
	check(t, err)
	replace(t, j, "Ask", "Act")
	if data, err := j.Get(t.Context(), name); !errors.Is(err, jetstream.ErrObjectNotFound) {
		t.Fatalf("got %q and %v", data, err)
	}
	_, err = store.Of(j).Put(t.Context(), []byte("Ask first."))
	check(t, err)
	data, err := j.Get(t.Context(), name)
	check(t, err)
	same(t, []string{string(data)}, "Ask first.")
}
