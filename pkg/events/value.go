package events

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A Value is any JSON value: most often text, but a tool or a workflow may
// take or give structured data.
type Value []byte

// Text returns s as a Value.
func Text(s string) Value {
	v, _ := marshal(s) // a string always encodes
	return v
}

// JSON returns x as a Value.
func JSON(x any) (Value, error) { return marshal(x) }

// String returns text as it is, and any other value as JSON.
func (v Value) String() string {
	// This is far quicker, and differs only in what it makes of broken Unicode.
	if bytes.HasPrefix(v, []byte(`"`)) && utf8.Valid(v) && !bytes.Contains(v, []byte(`\u`)) && gjson.ValidBytes(v) {
		return gjson.ParseBytes(v).Str
	}
	var s string
	if json.Unmarshal(v, &s) == nil {
		return s
	}
	return string(v)
}

// Canonical returns the one spelling that equal values share: no spaces, and
// each key once, in order. What is not JSON is returned as it is.
func (v Value) Canonical() Value {
	var x any
	dec := json.NewDecoder(bytes.NewReader(v))
	dec.UseNumber()
	if dec.Decode(&x) != nil || len(bytes.TrimSpace(v[dec.InputOffset():])) > 0 {
		return v
	}
	canonical, _ := marshal(x) // it was JSON a moment ago
	return canonical
}

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v) == 0 {
		return []byte("null"), nil
	}
	return v, nil
}

// UnmarshalJSON implements [json.Unmarshaler]. Null is the empty Value.
func (v *Value) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		data = nil
	}
	*v = bytes.Clone(data)
	return nil
}
