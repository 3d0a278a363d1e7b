package prompt

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/switchboard/switchboard/internal/text/textfile"
)

// Ext ends the name of a prompt file.
const Ext = ".tmpl"

// Overrides are an operator's prompts, by name.
type Overrides map[string]*template.Template

type overridesKey struct{}

// Load reads and tries each prompt file in dir.
func Load(dir string) (Overrides, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	overrides := Overrides{}
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), Ext)
		if !ok {
			continue
		}
		if overrides[name], err = load(name, filepath.Join(dir, file.Name())); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return overrides, nil
}

func load(name, path string) (*template.Template, error) {
	builtIn, ok := catalogue[name]
	if !ok {
		return nil, fmt.Errorf("no prompt is called %q; `bot prompts` lists them", name)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("the file is empty; delete it to use the built-in %s prompt", name)
	}
	parsed, err := template.New(name).Parse(text)
	if err != nil {
		return nil, err
	}
	return parsed, parsed.Execute(io.Discard, builtIn.zero)
}

// With returns a context under which templates render with the overrides.
func With(ctx context.Context, o Overrides) context.Context {
	return context.WithValue(ctx, overridesKey{}, o)
}
