package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// purge drops a subject's messages in one round trip. The client library would look the stream up first.
func (s *Store) purge(ctx context.Context, stream, subject string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, _ := json.Marshal(jetstream.StreamPurgeRequest{Subject: subject}) // plain data always encodes
	var reply struct{ Error *jetstream.APIError }
	m, err := s.nc.RequestWithContext(ctx, "$JS.API.STREAM.PURGE."+stream, request)
	if err == nil {
		err = json.Unmarshal(m.Data, &reply)
	}
	if err == nil && reply.Error != nil {
		err = reply.Error
	}
	if err != nil {
		return fmt.Errorf("purge %s: %w", stream, err)
	}
	return nil
}
