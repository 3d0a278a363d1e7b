// Package prompt is the catalogue of prompts. Each is a template file beside
// the code that uses it, and an operator's file of the same name overrides it.
package prompt

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"text/template"
)

// A Template renders one prompt from data of type D.
type Template[D any] struct{ name string }

type entry struct {
	text   string
	parsed *template.Template
	zero   any // what an override is tried on
}

// catalogue is written only while packages initialise.
var catalogue = map[string]entry{}

// New adds a prompt to the catalogue. It is for package-level variables.
func New[D any](name, text string) Template[D] {
	var zero D
	catalogue[name] = entry{text, template.Must(template.New(name).Parse(text)), zero}
	return Template[D]{name}
}

// Render fills in the prompt, or the override that ctx carries for it.
func (t Template[D]) Render(ctx context.Context, data D) (string, error) {
	overrides, _ := ctx.Value(overridesKey{}).(Overrides)
	parsed := overrides[t.name]
	if parsed == nil {
		parsed = catalogue[t.name].parsed
	}
	var b strings.Builder
	if err := parsed.Execute(&b, data); err != nil {
		return "", fmt.Errorf("render prompt: %w", err)
	}
	return strings.TrimSpace(b.String()), nil
}

// All returns the built-in text of each prompt, by name.
func All() map[string]string {
	return maps.Collect(func(yield func(string, string) bool) {
		for name, e := range catalogue {
			if !yield(name, e.text) {
				return
			}
		}
	})
}
