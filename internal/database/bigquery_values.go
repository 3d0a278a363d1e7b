package database

import (
	"cmp"
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A bigqueryField is a column, or a field of a STRUCT.
type bigqueryField struct {
	name, kind, about string
	repeated          bool
	fields            []bigqueryField
}

func bigqueryFields(parent gjson.Result) []bigqueryField {
	current := map[string]string{"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}
	return mapped(parent.Get("fields").Array(), func(f gjson.Result) bigqueryField {
		kind := f.Get("type").Str
		return bigqueryField{name: f.Get("name").Str, kind: cmp.Or(current[kind], kind), about: f.Get("description").Str,
			repeated: f.Get("mode").Str == "REPEATED", fields: bigqueryFields(f)}
	})
}

// written is the field's type as a statement writes it.
func (f bigqueryField) written() string {
	kind := f.kind
	if kind == "STRUCT" {
		parts := mapped(f.fields, func(part bigqueryField) string { return bigqueryDialect.ident(part.name) + " " + part.written() })
		kind += "<" + strings.Join(parts, ", ") + ">"
	}
	if f.repeated {
		return "ARRAY<" + kind + ">"
	}
	return kind
}

// comment joins the field's description, after path, with those of its parts.
func (f bigqueryField) comment(path string) (text string) {
	if f.repeated && path == "" {
		text = "Repeated: read it with UNNEST. "
	}
	if f.about != "" {
		text += strings.TrimPrefix(path+": ", ": ") + f.about + " "
	}
	for _, part := range f.fields {
		if about := part.comment(strings.TrimPrefix(path+"."+part.name, ".")); about != "" {
			text += about + " "
		}
	}
	return strings.TrimSpace(text)
}

func bigqueryRow(fields []bigqueryField, row gjson.Result, zone *time.Location) []any {
	values := make([]any, len(fields))
	for i, cell := range row.Get("f").Array() {
		values[i] = fields[i].value(cell.Get("v"), zone)
	}
	return values
}

func (f bigqueryField) value(cell gjson.Result, zone *time.Location) any {
	if cell.Type == gjson.Null {
		return nil
	}
	if f.repeated {
		f.repeated = false
		return mapped(cell.Array(), func(item gjson.Result) any { return f.value(item.Get("v"), zone) })
	}
	text := cell.String()
	switch f.kind {
	case "STRUCT":
		parts := object{}
		for i, value := range bigqueryRow(f.fields, cell, zone) {
			parts[f.fields[i].name] = value
		}
		return parts
	case "INT64", "NUMERIC", "BIGNUMERIC":
		return decimalValue(text)
	case "FLOAT64":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return floatValue(number, 64)
		}
	case "BOOL":
		return text == "true"
	case "BYTES":
		if raw, err := base64.StdEncoding.DecodeString(text); err == nil {
			return binaryValue(raw)
		}
	case "DATETIME":
		if at, err := time.Parse(wallClock, strings.Replace(text, "T", " ", 1)); err == nil {
			return at.Format(wallClock)
		}
	case "TIMESTAMP":
		micros, err := strconv.ParseInt(text, 10, 64)
		if err != nil { // seconds, from a server that does not know useInt64Timestamp
			micros = int64(math.Round(cell.Float() * 1e6))
		}
		return time.UnixMicro(micros).In(zone).Format(wallClock + "-07:00")
	}
	return textValue(text)
}
