package model

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// A format is how far a server is asked to hold a reply to its schema.
type format int

const (
	plainText format = iota
	jsonObject
	jsonSchema
)

// limitKeywords narrow a value without changing its shape. Servers that enforce
// a schema's shape often refuse these.
var limitKeywords = []string{
	"minItems", "maxItems", "uniqueItems", "minLength", "maxLength", "pattern", "format",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minProperties", "maxProperties",
}

// schemaRequest says "JSON", without which servers refuse json_object.
const schemaRequest = "Reply with one JSON object, and nothing else, that matches this JSON Schema:\n"

// fit returns req without the features that the server is assumed to refuse, and
// sets a.format. What the server will not enforce of a schema, the prompt states.
func (a *attempt) fit(req Request) Request {
	switch {
	case req.ToolChoice == "required" && a.assumes(noChoiceRequired):
		req.ToolChoice = ""
	case req.ToolChoice == "none" && a.assumes(noChoiceNone):
		req.ToolChoice, req.Tools = "", nil
	}
	whole := req.Schema
	switch {
	case len(whole) == 0:
		return req
	case a.assumes(noResponseFormat) || a.assumes(refusesSomeSchemas) && a.badSchemas.has(whole):
		a.format, req.Schema = plainText, nil
	case a.assumes(noJSONSchema):
		a.format, req.Schema = jsonObject, nil
	case a.assumes(noSchemaLimits):
		a.format, req.Schema = jsonSchema, json.RawMessage(withoutLimits(gjson.ParseBytes(whole)))
	default:
		a.format = jsonSchema
		return req
	}
	req.System = strings.TrimSpace(req.System + "\n\n" + schemaRequest + string(whole))
	return req
}

// withoutLimits returns schema without limitKeywords. It keeps the order of the
// properties, in which a model writes them.
func withoutLimits(schema gjson.Result) string {
	return rewrite(schema, func(keyword string, value gjson.Result) string {
		switch keyword {
		case "properties", "patternProperties", "$defs", "definitions":
			return rewrite(value, withoutLimitsAt)
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf":
			if value.IsArray() {
				return rewrite(value, withoutLimitsAt)
			}
			return withoutLimits(value)
		}
		if slices.Contains(limitKeywords, keyword) {
			return ""
		}
		return value.Raw
	})
}

func withoutLimitsAt(_ string, schema gjson.Result) string { return withoutLimits(schema) }

// rewrite replaces each member of an object or array with the JSON that change
// gives for it, and drops those for which it gives none.
func rewrite(doc gjson.Result, change func(key string, value gjson.Result) string) string {
	if doc.Type != gjson.JSON {
		return doc.Raw
	}
	var members []string
	for key, value := range doc.ForEach {
		switch changed := change(key.Str, value); {
		case changed == "":
		case doc.IsArray():
			members = append(members, changed)
		default:
			members = append(members, key.Raw+":"+changed)
		}
	}
	if doc.IsArray() {
		return "[" + strings.Join(members, ",") + "]"
	}
	return "{" + strings.Join(members, ",") + "}"
}

// namesLimit reports whether a refusal names one of the limits in schema.
func namesLimit(words string, schema json.RawMessage) bool {
	return slices.ContainsFunc(limitKeywords, func(keyword string) bool {
		sign := strings.ToLower(keyword)
		if keyword == "format" { // which any refusal of response_format says
			sign = "'format'"
		}
		return strings.Contains(words, sign) && strings.Contains(string(schema), `"`+keyword+`"`)
	})
}

// A schemaSet remembers the latest few schemas that were added to it.
type schemaSet struct {
	mu   sync.Mutex
	sums [][sha256.Size]byte
}

func (s *schemaSet) add(schema []byte) {
	const most = 256
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sums = append(s.sums[max(len(s.sums)-most+1, 0):], sha256.Sum256(schema))
}

func (s *schemaSet) has(schema []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.sums, sha256.Sum256(schema))
}
