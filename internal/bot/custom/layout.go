package custom

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

const nothing = "—"

// A member is a field of an object, or an item of an array, which has no name.
type member struct {
	name  string
	value json.RawMessage
}

// members lists what a valid JSON value holds, in the order in which it was written.
func members(data json.RawMessage) (list []member) {
	d := json.NewDecoder(bytes.NewReader(data))
	opening, _ := d.Token()
	if _, ok := opening.(json.Delim); !ok {
		return nil
	}
	for d.More() {
		var m member
		if opening == json.Delim('{') {
			key, _ := d.Token()
			m.name, _ = key.(string)
		}
		if d.Decode(&m.value) != nil {
			break
		}
		list = append(list, m)
	}
	return list
}

// layout renders any object: its fields as paragraphs, and what they hold as nested lists.
func layout(object json.RawMessage) string {
	var paragraphs []string
	for _, m := range members(object) {
		paragraphs = append(paragraphs, field(m))
	}
	return cmp.Or(strings.Join(paragraphs, "\n\n"), nothing)
}

func field(m member) string {
	label := "**" + markdown.Escape(strings.ReplaceAll(m.name, "_", " ")) + ":**"
	if len(members(m.value)) == 0 {
		return label + " " + block(m.value)
	}
	return label + "\n" + block(m.value)
}

func block(value json.RawMessage) string {
	if value[0] != '{' && value[0] != '[' {
		return cmp.Or(markdown.Escape(scalar(exact(value))), nothing)
	}
	var items []string
	for i, m := range members(value) {
		marker, text := "- ", ""
		switch {
		case value[0] == '{':
			text = field(m)
		case m.value[0] == '{':
			marker, text = fmt.Sprintf("%d. ", i+1), strings.ReplaceAll(layout(m.value), "\n\n", "\n")
		default:
			text = block(m.value)
		}
		items = append(items, marker+strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(marker))))
	}
	return cmp.Or(strings.Join(items, "\n"), nothing)
}

func scalar(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
