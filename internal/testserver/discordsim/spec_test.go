package discordsim_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

// A spec is what the check needs of Discord's OpenAPI description.
type spec struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct{ Schemas map[string]*jsonschema.Schema }
	resolved   map[string]*jsonschema.Resolved
}

type operation struct {
	Parameters []struct {
		Name   string
		Schema *jsonschema.Schema
	}
	RequestBody struct {
		Content map[string]struct{ Schema *jsonschema.Schema }
	}
}

// route returns the most specific of the spec's paths that matches.
func (s *spec) route(called string) (best string) {
	variable := regexp.MustCompile(`\{\w+\}`)
	for template := range s.Paths {
		matches, _ := path.Match(variable.ReplaceAllString(template, "*"), called)
		if matches && (best == "" || strings.Count(template, "{") < strings.Count(best, "{")) {
			best = template
		}
	}
	return best
}

func (s *spec) validate(name string, schema *jsonschema.Schema, value any) (err error) {
	if schema == nil {
		return fmt.Errorf("the spec has no %s", name)
	}
	if s.resolved[name] == nil {
		root := &jsonschema.Schema{Defs: s.Components.Schemas, AllOf: []*jsonschema.Schema{schema}}
		root.UnevaluatedProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // Discord would ignore a misspelt key
		if s.resolved[name], err = root.Resolve(nil); err != nil {
			return err
		}
	}
	return s.resolved[name].Validate(value)
}

func (s *spec) check(route string, call discordsim.Recorded) error {
	var op operation
	if err := json.Unmarshal(s.Paths[route][strings.ToLower(call.Method)], &op); err != nil {
		return fmt.Errorf("the spec has no such operation: %w", err)
	}
	parameters := map[string]*jsonschema.Schema{}
	for _, p := range op.Parameters {
		parameters[p.Name] = p.Schema
	}
	query, err := url.ParseQuery(call.Query)
	for name := range query {
		var value any = query.Get(name)
		if p := parameters[name]; p != nil && p.Type == "integer" {
			err = errors.Join(err, json.Unmarshal([]byte(query.Get(name)), &value))
		}
		err = errors.Join(err, s.validate(call.Method+" "+route+"?"+name, parameters[name], value))
	}
	if err != nil || call.Body == "" {
		return err
	}
	var body any
	if err := json.Unmarshal([]byte(call.Body), &body); err != nil {
		return err
	}
	return s.validate(call.Method+" "+route+" body", op.RequestBody.Content["application/json"].Schema, body)
}

// TestRecordedCallsMeetTheSpec is run as CONTRIBUTING.md says.
func TestRecordedCallsMeetTheSpec(t *testing.T) {
	if os.Getenv("DISCORD_API_SPEC") == "" {
		t.Skip("DISCORD_API_SPEC does not name a copy of Discord's openapi.json")
	}
	text, err := os.ReadFile(os.Getenv("DISCORD_API_SPEC"))
	calls, err2 := os.ReadFile(os.Getenv(discordsim.RecordTo))
	s := &spec{resolved: map[string]*jsonschema.Resolved{}}
	text = bytes.ReplaceAll(text, []byte("#/components/schemas/"), []byte("#/$defs/"))
	if err := errors.Join(err, err2, json.Unmarshal(text, s)); err != nil {
		t.Fatal(err)
	}
	for _, wrong := range []string{`{"content": 1}`, `{"contents": "a"}`, `{"components": [{"type": 1, "components": []}]}`} {
		if s.check(s.route("/channels/1/messages"), discordsim.Recorded{Method: "POST", Body: wrong}) == nil {
			t.Fatalf("the check accepts %s", wrong)
		}
	}
	counts, bodies := map[string]int{}, 0
	for line := range bytes.Lines(calls) {
		var call discordsim.Recorded
		if err := json.Unmarshal(line, &call); err != nil {
			t.Fatal(err)
		}
		route := s.route(call.Path)
		if err := s.check(route, call); err != nil {
			t.Errorf("%.300s: %.600v", call, err)
		}
		counts[call.Method+" "+route]++
		if call.Body != "" {
			bodies++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[name], name)
	}
	t.Logf("%d calls of %d operations, %d with a body", bytes.Count(calls, []byte("\n")), len(counts), bodies)
}
