package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// ErrMalformed marks a reply that does not match the schema it was asked for.
var ErrMalformed = errors.New("the model's reply is malformed")

// SchemaOf returns the JSON Schema of the struct T, with the properties in the
// order of its fields and no others allowed. A field's jsonschema tag is its
// description, and a field marked omitempty is optional.
func SchemaOf[T any]() (json.RawMessage, error) {
	schema, err := schemaFor[T]()
	if err != nil {
		return nil, err
	}
	return json.Marshal(schema)
}

// Structured asks m for a T. The schema is req.Schema if set, or else that of T.
// A reply that does not match it gives an error that wraps [ErrMalformed].
//
// Not every server shows the schema to the model, so the prompt should describe
// the reply too.
func Structured[T any](ctx context.Context, m Model, req Request) (T, error) {
	var zero, value T
	sent, accepted, err := replySchema[T](req.Schema)
	if err != nil {
		return zero, fmt.Errorf("schema of the reply: %w", err)
	}
	req.Schema = sent
	reply, err := Complete(ctx, m, req)
	if err != nil {
		return zero, err
	}
	// The libraries' errors would quote the reply, which must stay out of logs.
	var generic any
	switch object := firstObject(reply.Text); {
	case json.Unmarshal(object, &generic) != nil:
		return zero, fmt.Errorf("%w: it holds no whole JSON object", ErrMalformed)
	case accepted.Validate(generic) != nil || json.Unmarshal(object, &value) != nil:
		return zero, fmt.Errorf("%w: it does not match the schema", ErrMalformed)
	}
	return value, nil
}

// firstObject returns the JSON that starts at the first brace of text, so that a
// code fence or a remark around it does no harm.
func firstObject(text string) (object json.RawMessage) {
	i := strings.IndexByte(text, '{')
	if i < 0 || json.NewDecoder(strings.NewReader(text[i:])).Decode(&object) != nil {
		return nil
	}
	return object
}

// replySchema returns the schema to send and the one to check replies against.
func replySchema[T any](given json.RawMessage) (json.RawMessage, *jsonschema.Resolved, error) {
	if len(given) > 0 {
		var schema jsonschema.Schema
		if err := json.Unmarshal(given, &schema); err != nil {
			return nil, nil, err
		}
		accepted, err := schema.Resolve(nil)
		return given, accepted, err
	}
	schema, err := schemaFor[T]()
	if err != nil {
		return nil, nil, err
	}
	// Strict mode has no optional properties, only ones that may be null. A server
	// that does not enforce it may still leave them out.
	walk(schema, allowNullIfOptional)
	strict := schema.CloneSchemas()
	walk(strict, func(s *jsonschema.Schema) { s.Required = s.PropertyOrder })
	sent, err := json.Marshal(strict)
	if err != nil {
		return nil, nil, err
	}
	accepted, err := schema.Resolve(nil)
	return sent, accepted, err
}

func schemaFor[T any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return nil, err
	}
	if schema.Type != "object" {
		return nil, fmt.Errorf("want a struct, not %T", *new(T))
	}
	walk(schema, func(s *jsonschema.Schema) {
		if slices.Contains(s.Types, "array") { // several servers refuse a list of types in a tool
			s.Type, s.Types = "array", nil
		}
		if s.Type == "object" && s.Properties == nil {
			s.Properties = map[string]*jsonschema.Schema{}
		}
	})
	return schema, nil
}

func allowNullIfOptional(s *jsonschema.Schema) {
	for name, property := range s.Properties {
		if property.Type != "" && !slices.Contains(s.Required, name) {
			property.Type, property.Types = "", []string{property.Type, "null"}
		}
	}
}

func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if s == nil {
		return
	}
	visit(s)
	walk(s.Items, visit)
	for _, property := range s.Properties {
		walk(property, visit)
	}
}
