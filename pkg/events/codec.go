package events

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
)

// ContentType is the Content-Type header of an event in structured mode.
const ContentType = cloudevents.ApplicationCloudEventsJSON

// ErrUnknownType is the error for a valid CloudEvent whose type this release does not have.
var ErrUnknownType = errors.New("unknown event type")

// An envelope is an event as it is written. Reading is left to the SDK, which
// knows what else a CloudEvent may look like, but takes several times as long to write one.
type envelope struct {
	Version     string    `json:"specversion"`
	ID          string    `json:"id"`
	Source      string    `json:"source"`
	Type        string    `json:"type"`
	ContentType string    `json:"datacontenttype"`
	Time        time.Time `json:"time,omitzero"`
	Data        Data      `json:"data,omitempty"`
	Thread      string    `json:"threadid,omitempty"`
	Run         string    `json:"runid,omitempty"`
	Executor    string    `json:"executor,omitempty"`
	Traceparent string    `json:"traceparent,omitempty"`
	Ref         string    `json:"dataref,omitempty"`
}

// MarshalJSON returns the event as a structured CloudEvent. One with a Ref
// carries that in place of its data.
func (e Event) MarshalJSON() ([]byte, error) {
	source, err := url.Parse(e.Source)
	switch {
	case e.Data == nil:
		return nil, errors.New("the event has no data")
	case strings.TrimSpace(e.ID) == "":
		return nil, errors.New("the event has no id")
	case err != nil || source.String() == "":
		return nil, fmt.Errorf("the event's source %q is not a URI reference", e.Source)
	}
	written := envelope{
		Version: cloudevents.CloudEventsVersionV1, ID: e.ID, Source: source.String(), Type: e.Data.Type(),
		ContentType: cloudevents.ApplicationJSON, Time: e.Time.UTC(),
		Thread: e.Thread, Run: e.Run, Executor: e.Executor, Traceparent: e.Traceparent, Ref: e.Ref,
	}
	if e.Ref == "" {
		written.Data = e.Data
	}
	return marshal(&written)
}

// UnmarshalJSON reads a structured CloudEvent that has no subject beside it,
// such as a line of "tendon trace --json".
func (e *Event) UnmarshalJSON(body []byte) error {
	var ce cloudevents.Event
	if err := ce.UnmarshalJSON(body); err != nil {
		return fmt.Errorf("not a CloudEvent: %w", err)
	}
	return e.from(ce)
}

func (e *Event) from(ce cloudevents.Event) error {
	if err := ce.Validate(); err != nil {
		return fmt.Errorf("not a valid CloudEvent: %s", strings.TrimSpace(err.Error()))
	}
	payload, ok := payloads[ce.Type()]
	if !ok {
		return fmt.Errorf("%w %q", ErrUnknownType, ce.Type())
	}
	extensions := ce.Extensions() // each call copies them
	text := func(name string) string {
		s, _ := extensions[name].(string)
		return s
	}
	*e = Event{
		ID: ce.ID(), Source: ce.Source(), Time: ce.Time(),
		Thread: text("threadid"), Run: text("runid"), Executor: text("executor"), Traceparent: text("traceparent"), Ref: text("dataref"),
	}
	e.Data, _ = reflect.New(payload).Interface().(Data)
	if e.Ref != "" || len(ce.Data()) == 0 {
		return nil
	}
	return e.Fill(ce.Data())
}

// Fill sets the event's data from the stored object that its Ref names.
func (e *Event) Fill(payload []byte) error {
	if err := json.Unmarshal(payload, e.Data); err != nil {
		return fmt.Errorf("the data of %s: %w", e.Data.Type(), err)
	}
	e.Ref = ""
	return nil
}

// Decode reads a NATS message in structured or binary mode. An event that
// disagrees with its subject is an error, since permissions apply to subjects.
// For an inbox subject it also returns the resource that speaks.
func Decode(subject string, header map[string][]string, body []byte) (e Event, resource string, err error) {
	at, err := parseSubject(subject)
	if err != nil {
		return e, "", err
	}
	if binary := binaryMode(header); binary != nil {
		binary.DataEncoded = body
		err = e.from(*binary)
	} else {
		err = e.UnmarshalJSON(body)
	}
	switch {
	case err != nil:
		return e, "", err
	case e.Data.Type() != at.typ, routed(e.Data) != (at.executor != ""):
		return e, "", fmt.Errorf("an event of type %s does not belong on %s", e.Data.Type(), subject)
	case e.Thread != "" && e.Thread != at.thread:
		return e, "", fmt.Errorf("an event of thread %q does not belong on %s", e.Thread, subject)
	}
	e.Thread, e.Executor = at.thread, at.executor
	return e, at.resource, nil
}

// binaryMode returns the attributes in the ce- headers, or nil if there are none.
func binaryMode(header map[string][]string) *cloudevents.Event {
	attributes := map[string]string{}
	for key, values := range header {
		if len(key) > 3 && strings.EqualFold(key[:3], "ce-") && len(values) > 0 {
			value, err := url.PathUnescape(values[0])
			if err != nil {
				value = values[0]
			}
			attributes[strings.ToLower(key[3:])] = value
		}
	}
	if attributes["specversion"] == "" {
		return nil
	}
	// The SDK's reader knows each attribute's type; what it rejects fails validation later.
	var ce cloudevents.Event
	structured, _ := json.Marshal(attributes)
	_ = ce.UnmarshalJSON(structured)
	return &ce
}

// marshal is json.Marshal that leaves <, > and & readable.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}
