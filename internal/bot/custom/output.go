package custom

import (
	"bytes"
	_ "embed" // for the prompts
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/textfile"
)

type lent struct{ Instructions, Withheld string }

var (
	//go:embed prompts/custom_tools.tmpl
	lentText   string
	lentPrompt = prompt.New[lent]("custom_tools", lentText)

	//go:embed prompts/custom_form.tmpl
	formText   string
	formPrompt = prompt.New[string]("custom_form", formText)

	//go:embed prompts/custom_repair.tmpl
	repairText   string
	repairPrompt = prompt.New[string]("custom_repair", repairText)
)

// templateFuncs are what an output template has beside the standard functions.
var templateFuncs = template.FuncMap{
	// text shows a value literally, on one line.
	"text": func(value any) string { return markdown.Escape(scalar(value)) },
	// number and letter label the item at an index: 0 is 1, or A.
	"number": func(i int) int { return i + 1 },
	"letter": func(i int) string { return string(rune('A' + i%26)) },
}

// An output is the form that an expert's answers must have.
type output struct {
	text     string // the schema, for the prompt
	schema   *jsonschema.Resolved
	template *template.Template // nil for the generic layout
}

func loadOutput(cfg config.Expert) (*output, error) {
	if cfg.OutputSchema == "" {
		if cfg.OutputTemplate != "" {
			return nil, fmt.Errorf("experts.output_template of %s: it needs an output_schema", cfg.Name)
		}
		return nil, nil
	}
	o := &output{}
	if err := o.loadSchema(cfg.OutputSchema); err != nil {
		return nil, fmt.Errorf("experts.output_schema of %s: %w", cfg.Name, err)
	}
	if cfg.OutputTemplate == "" {
		return o, nil
	}
	text, err := textfile.Read(cfg.OutputTemplate)
	if err == nil {
		o.template, err = template.New(filepath.Base(cfg.OutputTemplate)).Funcs(templateFuncs).Parse(text)
	}
	if err == nil {
		err = o.tryTemplate()
	}
	if err != nil {
		return nil, fmt.Errorf("experts.output_template of %s: %w", cfg.Name, err)
	}
	return o, nil
}

func (o *output) loadSchema(path string) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	var compact bytes.Buffer
	var schema jsonschema.Schema
	if err = json.Compact(&compact, []byte(text)); err == nil {
		err = json.Unmarshal(compact.Bytes(), &schema)
	}
	if err == nil {
		o.schema, err = schema.Resolve(nil)
	}
	if err != nil {
		return fmt.Errorf("%s is not a JSON Schema: %w", path, err)
	}
	if schema.Type != "object" {
		return fmt.Errorf(`%s must have "type": "object" at the top`, path)
	}
	// The library refuses a draft that it does not know only when it validates.
	if err := o.schema.Validate(map[string]any{}); err != nil && strings.Contains(err.Error(), "cannot validate version") {
		return fmt.Errorf("%s: %w", path, err)
	}
	o.text = compact.String()
	return nil
}

// tryTemplate finds a field that the template uses and the schema does not have.
func (o *output) tryTemplate() error {
	value, known := sample(o.schema.Schema())
	if !known {
		return nil
	}
	strict, err := o.template.Clone()
	if err != nil {
		return err
	}
	// Other errors, such as an index out of range, may be the sample's fault.
	if err := strict.Option("missingkey=error").Execute(&strings.Builder{}, value); err != nil &&
		strings.Contains(err.Error(), "no entry for key") {
		return fmt.Errorf("it uses a field that output_schema lacks: %w", err)
	}
	return nil
}

// sample makes a value with every field of s, if s spells them out in place.
func sample(s *jsonschema.Schema) (value any, known bool) {
	switch {
	case s.Ref != "" || s.AllOf != nil || s.AnyOf != nil || s.OneOf != nil || s.If != nil || s.PatternProperties != nil:
		return nil, false
	case s.Items != nil:
		item, known := sample(s.Items)
		return []any{item}, known
	case s.Properties == nil:
		return "x", s.Type != "object"
	}
	object := map[string]any{}
	for name, property := range s.Properties {
		if object[name], known = sample(property); !known {
			return nil, false
		}
	}
	return object, true
}

// render validates the model's answer and turns it into Markdown.
func (o *output) render(answer string) (string, error) {
	// A code fence or a remark around the object does no harm.
	var object json.RawMessage
	var value any
	start := strings.IndexByte(answer, '{')
	if start < 0 {
		return "", errors.New("it holds no JSON object")
	}
	if err := json.NewDecoder(strings.NewReader(answer[start:])).Decode(&object); err != nil {
		return "", err
	}
	if err := json.Unmarshal(object, &value); err != nil {
		return "", err
	}
	if err := o.schema.Validate(value); err != nil {
		return "", err
	}
	if o.template != nil {
		var b strings.Builder
		err := o.template.Execute(&b, exact(object))
		if text := strings.TrimSpace(b.String()); err == nil && text != "" {
			return text, nil
		}
		// The answer is sound, so it is shown. The error could quote it.
		slog.Warn("experts.output_template failed on a valid answer, so the generic layout was used", "template", o.template.Name())
	}
	return layout(object), nil
}

// exact decodes valid JSON for a template. Whole numbers are ints, so that it
// can index and compare with them; others keep their digits.
func exact(data json.RawMessage) any {
	switch data[0] {
	case '{':
		object := map[string]any{}
		for _, m := range members(data) {
			object[m.name] = exact(m.value)
		}
		return object
	case '[':
		var list []any
		for _, m := range members(data) {
			list = append(list, exact(m.value))
		}
		return list
	}
	var value any
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	_ = d.Decode(&value)
	if n, ok := value.(json.Number); ok {
		if whole, err := strconv.Atoi(strings.TrimSuffix(n.String(), ".0")); err == nil {
			return whole
		}
	}
	return value
}

// problem words a failure to validate for the model. The cause comes last in it.
func problem(err error) string {
	const most = 600
	text := []rune(err.Error())
	if len(text) <= most {
		return prompt.Quote(string(text))
	}
	return prompt.Quote(clip.Runes(string(text), most/2) + string(text[len(text)-most/2:]))
}
