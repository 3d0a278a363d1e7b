package agents

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// conform returns a call's arguments in the types that the tool's schema wants,
// where the model came near: "5" for 5, one name for a list of names, null for
// an argument that it meant to leave out. Anything else stays as it was written,
// for the tool to refuse.
func conform(arguments string, parameters json.RawMessage) json.RawMessage {
	value, ok := decode(arguments)
	if !ok {
		return json.RawMessage(arguments)
	}
	value, changed := convert(value, gjson.ParseBytes(parameters))
	if !changed {
		return json.RawMessage(arguments)
	}
	conformed, _ := json.Marshal(value) // it came from JSON
	return conformed
}

// decode keeps every digit of a number.
func decode(text string) (value any, ok bool) {
	if !json.Valid([]byte(text)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return value, err == nil
}

func convert(value any, schema gjson.Result) (_ any, changed bool) {
	if want := schema.Get("type").Str; want != "" && value != nil && typeOf(value) != jsonType(want) {
		value, changed = cast(value, jsonType(want))
	}
	switch v := value.(type) {
	case []any:
		for i := range v {
			item, itemChanged := convert(v[i], schema.Get("items"))
			v[i], changed = item, changed || itemChanged
		}
	case map[string]any:
		for name, property := range schema.Get("properties").ForEach {
			member, given := v[name.Str]
			if given && member == nil && property.Get("type").Str != "" {
				delete(v, name.Str)
				changed = true
			} else if given {
				member, memberChanged := convert(member, property)
				v[name.Str], changed = member, changed || memberChanged
			}
		}
	}
	return value, changed
}

// cast turns value into the wanted type, if that loses nothing.
func cast(value any, want string) (_ any, ok bool) {
	if text, isText := value.(string); isText {
		if inner, ok := decode(strings.TrimSpace(text)); ok && typeOf(inner) == want {
			return inner, true
		}
	}
	list, isList := value.([]any)
	switch {
	case want == "array":
		return []any{value}, true
	case isList && len(list) == 1 && typeOf(list[0]) == want:
		return list[0], true
	case want == "string" && slices.Contains([]string{"number", "boolean"}, typeOf(value)):
		return fmt.Sprint(value), true
	}
	return value, false
}

// jsonType is the kind of JSON value that a schema's type asks for.
func jsonType(name string) string {
	if name == "integer" {
		return "number"
	}
	return name
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}
