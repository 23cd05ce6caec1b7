package events

import (
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Types lists the types of a thread's events, sorted.
func Types() []string { return slices.Sorted(maps.Keys(payloads)) }

// DeviceTypes lists the types of a [DeviceEvent], sorted.
func DeviceTypes() (types []string) {
	for _, verb := range []DeviceVerb{DeviceChanged, DeviceDiscovered, DeviceOffline, DeviceOnline, DeviceRemoved} {
		types = append(types, DeviceRoot+"."+string(verb))
	}
	return types
}

// Schema returns the JSON Schema of the data of one of those types.
func Schema(typ string) (Value, error) {
	payload := payloads[typ]
	if slices.Contains(DeviceTypes(), typ) {
		payload = reflect.TypeFor[DeviceNews]()
	}
	enum := func(values ...any) *jsonschema.Schema { return &jsonschema.Schema{Type: "string", Enum: values} }
	schema, err := jsonschema.ForType(payload, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Value]():    {},
		reflect.TypeFor[[]byte]():   {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[Status]():   enum(OK, Error, Denied, Declined, Expired, Cancelled, Unknown),
		reflect.TypeFor[Verdict]():  enum(Approve, Decline, Answer, Expire),
		reflect.TypeFor[Kind]():     enum(ReadOnly, Idempotent, Effect),
		reflect.TypeFor[FileType](): enum(Regular, Folder, Link),
	}})
	if err != nil {
		return nil, err
	}
	open(schema)
	schema.Title = typ
	return JSON(schema)
}

// open lets every object have more fields, as later releases may add some.
func open(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, property := range s.Properties {
		open(property)
	}
	open(s.Items)
}
