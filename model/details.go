package model

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// A detail is one block of OpenRouter's reasoning_details. It is streamed in
// pieces, with its signature last, and is accepted back only whole.
type detail struct {
	fields map[string]json.RawMessage
	prose  strings.Builder
}

// proseField names the field that grows, for each type of block that has one.
var proseField = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// readDetails takes in a delta's pieces, and returns the size of what they add.
func (a *attempt) readDetails(pieces gjson.Result) (size int) {
	for _, piece := range pieces.Array() {
		if !piece.IsObject() {
			continue
		}
		if len(a.details) == 0 || !a.details[len(a.details)-1].continuedBy(piece) {
			a.details = append(a.details, &detail{fields: map[string]json.RawMessage{}})
		}
		block, grows := a.details[len(a.details)-1], proseField[piece.Get("type").Str]
		for key, value := range piece.ForEach {
			if key.Str == grows {
				block.prose.WriteString(value.Str)
				size += len(value.Str)
			}
			if value.String() != "" || block.fields[key.Str] == nil {
				block.fields[key.Str] = json.RawMessage(value.Raw)
			}
		}
	}
	return size
}

func (d *detail) field(name string) string { return gjson.ParseBytes(d.fields[name]).String() }

func (d *detail) continuedBy(piece gjson.Result) bool {
	kind := piece.Get("type").Str
	return proseField[kind] != "" && kind == d.field("type") && piece.Get("index").String() == d.field("index") &&
		d.field("signature") == ""
}

func (d *detail) whole() map[string]json.RawMessage {
	if d.prose.Len() > 0 {
		d.fields[proseField[d.field("type")]], _ = json.Marshal(d.prose.String()) // a string
	}
	return d.fields
}
