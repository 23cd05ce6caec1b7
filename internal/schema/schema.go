// Package schema checks JSON against JSON Schemas, with errors that a person
// or a model can act on.
package schema

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tendonhq/tendon/internal/clip"
)

// Compile reads a schema. An empty one accepts everything.
func Compile(text []byte) (*jsonschema.Resolved, error) {
	var s jsonschema.Schema
	if len(text) > 0 {
		if err := json.Unmarshal(text, &s); err != nil {
			return nil, err
		}
	}
	return s.Resolve(nil)
}

var step = regexp.MustCompile(`validating (\S+): `)

// Validate checks a JSON value. The error names the field at fault.
func Validate(s *jsonschema.Resolved, text []byte) error {
	var value any
	if len(text) > 0 {
		if err := json.Unmarshal(text, &value); err != nil {
			return err
		}
	}
	err := s.Validate(value)
	if err == nil {
		return nil
	}
	// The library spells out each step down to the fault; the last is enough.
	message := step.ReplaceAllString(err.Error(), "")
	if steps := step.FindAllStringSubmatch(err.Error(), -1); len(steps) > 1 {
		field := strings.ReplaceAll(steps[len(steps)-1][1], "/properties/", ".")
		message = strings.TrimPrefix(field, ".") + ": " + message
	}
	const most = 500 // it quotes the value, which may be a whole file
	if len(message) > most {
		message = clip.Head(message, most/2) + " … " + clip.Tail(message, most/2)
	}
	return errors.New(message)
}

// Check is Compile and then Validate.
func Check(schema, text []byte) error {
	s, err := Compile(schema)
	if err != nil {
		return err
	}
	return Validate(s, text)
}
