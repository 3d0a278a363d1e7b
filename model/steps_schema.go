package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// stepSchema allows the steps that req does: a call of one of its tools, or the answer.
// It is written as text, since a server generates properties in the schema's order.
func stepSchema(req Request) json.RawMessage {
	var forms, definitions []string
	// A schema that refers to its own parts moves to $defs, where the references can follow it.
	nest := func(schema string) string {
		if !strings.Contains(schema, `"$ref"`) {
			return schema
		}
		name := fmt.Sprint("form", len(forms))
		definitions = append(definitions, quote(name)+":"+references().ReplaceAllString(schema, `"$$ref":"#/$$defs/`+name))
		return `{"$ref":"#/$defs/` + name + `"}`
	}
	if req.ToolChoice != "none" {
		for _, tool := range req.Tools {
			forms = append(forms, fmt.Sprintf(
				`{"type":"object","properties":{"name":{"type":"string","enum":[%s]},"arguments":%s},`+
					`"required":["name","arguments"],"additionalProperties":false}`,
				quote(tool.Name), nest(string(tool.parameters()))))
		}
	}
	if req.ToolChoice != "required" {
		answer := `{"type":"string"}`
		if len(req.Schema) > 0 {
			answer = nest(string(req.Schema))
		}
		forms = append(forms, `{"type":"object","properties":{"answer":`+answer+`},"required":["answer"],"additionalProperties":false}`)
	}
	schema := forms[0]
	if len(forms) > 1 {
		schema = `{"anyOf":[` + strings.Join(forms, ",") + `]}`
	}
	if len(definitions) > 0 {
		schema = strings.TrimSuffix(schema, "}") + `,"$defs":{` + strings.Join(definitions, ",") + `}}`
	}
	return json.RawMessage(schema)
}

var references = lazy.Regexp(`"\$ref"\s*:\s*"#`)

// stepGuide tells the model the forms of a step, since a server does not show it the schema.
// It does not depend on the choice of tools, so that the prompt stays cached from step to step.
func stepGuide(tools []Tool) string {
	var b strings.Builder
	b.WriteString(`Reply in JSON: {"answer": "…"}, or {"name": "…", "arguments": {…}} to use one of these tools:`)
	for _, tool := range tools {
		fmt.Fprintf(&b, "\n%s(%s): %s", tool.Name, signature(gjson.ParseBytes(tool.parameters())), tool.Description)
	}
	return b.String()
}

// signature lists an object's properties in far fewer tokens than its schema takes.
func signature(object gjson.Result) string {
	const mostChoices = 8 // the schema enforces a longer list, and the tool's prompt can explain it
	required := texts(object.Get("required"))
	var parts []string
	for name, property := range object.Get("properties").ForEach {
		part := name.Str
		if !slices.Contains(required, part) {
			part += "?"
		}
		value := property
		if items := property.Get("items"); items.Exists() {
			part, value = part+"[]", items
		}
		if value.Get("properties").Exists() {
			part += " {" + signature(value) + "}"
		}
		if choices := texts(value.Get("enum")); len(choices) > 0 && len(choices) <= mostChoices {
			part += ": " + strings.Join(choices, "|")
		}
		if description := property.Get("description").Str; description != "" {
			part += " (" + description + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func texts(array gjson.Result) (list []string) {
	for _, item := range array.Array() {
		list = append(list, item.String())
	}
	return list
}
