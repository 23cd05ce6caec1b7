package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A query selects stored messages, in the words of the JetStream API.
type query struct {
	Seq   uint64 `json:"seq,omitempty"`
	Last  string `json:"last_by_subj,omitempty"`
	Next  string `json:"next_by_subj,omitempty"`
	Batch int    `json:"batch,omitempty"`
	Bytes int    `json:"max_bytes,omitempty"`
}

func (q query) json() []byte {
	body, _ := json.Marshal(q) // numbers and strings always encode
	return body
}

// fromLeader returns the message that q selects, or one with no sequence if
// there is none. Unlike a direct get, its answer never lags.
func (j *Journal) fromLeader(ctx context.Context, stream string, q query) (record, error) {
	m, err := j.insist(ctx, "$JS.API.STREAM.MSG.GET."+stream, q.json())
	if err != nil {
		return record{}, fmt.Errorf("read %s: %w", stream, err)
	}
	var reply struct {
		Error   *jetstream.APIError
		Message struct {
			Subject    string
			Seq        uint64
			Hdrs, Data []byte
		}
	}
	switch err := json.Unmarshal(m.Data, &reply); {
	case err != nil:
		return record{}, fmt.Errorf("read %s: %w", stream, err)
	case reply.Error != nil && reply.Error.ErrorCode == jetstream.JSErrCodeMessageNotFound:
		return record{}, nil
	case reply.Error != nil:
		return record{}, fmt.Errorf("read %s: %w", stream, reply.Error)
	}
	header, _ := nats.DecodeHeadersMsg(reply.Message.Hdrs) // a message may have none
	return record{subject: reply.Message.Subject, header: header, body: reply.Message.Data, seq: reply.Message.Seq}, nil
}

// insist makes a request that is harmless to repeat. One that went to a dead
// leader gets no answer at all, so it is sent again until the next leader gives
// one. A slow answer to any of the repeats will do.
func (j *Journal) insist(ctx context.Context, subject string, body []byte) (*nats.Msg, error) {
	first, cancel := context.WithTimeout(ctx, repeatAfter)
	defer cancel()
	m, err := j.nc.RequestWithContext(first, subject, body)
	if err == nil || first.Err() == nil || ctx.Err() != nil {
		return m, err
	}
	answers, err := j.nc.SubscribeSync(j.nc.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	for range requestTimeout/repeatAfter - 1 {
		if err := j.nc.PublishRequest(subject, answers.Subject, body); err != nil {
			return nil, err
		}
		next, cancel := context.WithTimeout(ctx, repeatAfter)
		m, err = answers.NextMsgWithContext(next)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			break
		}
	}
	return m, err
}

// direct returns the messages of the log that q selects, from any replica. One
// that lags gives too few, and so does one that fails, but never a wrong one.
func (j *Journal) direct(ctx context.Context, q query) []record {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout/5)
	defer cancel()
	subject := "$JS.API.DIRECT.GET." + logStream.Name
	if q.Batch == 0 {
		m, err := j.nc.RequestWithContext(ctx, subject, q.json())
		if err != nil || m.Header.Get("Status") != "" {
			return nil
		}
		return []record{relayed(m)}
	}
	sub, err := j.nc.SubscribeSync(j.nc.NewInbox())
	if err != nil {
		return nil
	}
	defer func() { _ = sub.Unsubscribe() }()
	if j.nc.PublishRequest(subject, sub.Subject, q.json()) != nil {
		return nil
	}
	var batch []record
	var last uint64
	for {
		m, err := sub.NextMsgWithContext(ctx)
		// Each message names the one before it, which shows if one was dropped.
		if err != nil || m.Header.Get("Status") != "" || m.Header.Get(jetstream.LastSequenceHeader) != fmt.Sprint(last) {
			return batch
		}
		batch = append(batch, relayed(m))
		last = batch[len(batch)-1].seq
	}
}

// Lookup returns the current value of a key in one of Tendon's buckets, or nil
// if it has none. The key may have wildcards; the last one written then counts.
// Unlike a bucket's own Get, it sees every write that was acknowledged.
func (j *Journal) Lookup(ctx context.Context, bucket, key string) ([]byte, error) {
	r, err := j.fromLeader(ctx, "KV_"+bucket, query{Last: "$KV." + bucket + "." + key})
	if errors.Is(err, jetstream.ErrStreamNotFound) || len(r.body) == 0 && err == nil {
		return nil, nil
	}
	if err == nil {
		_, err = j.Bucket(ctx, bucket) // which refuses a newer format
	}
	if err != nil {
		return nil, err
	}
	return r.body, nil
}
