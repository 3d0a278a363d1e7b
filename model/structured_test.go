package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

type step struct {
	Text string `json:"text,omitempty"`
}

type plan struct {
	Route string `json:"route" jsonschema:"who answers"`
	Steps []step `json:"steps,omitempty"`
}

func TestSchemaOf(t *testing.T) {
	t.Parallel()
	got, err := model.SchemaOf[plan]()
	want := `{"type":"object","properties":{"route":{"type":"string","description":"who answers"},"steps":{"type":"array","items":` +
		`{"type":"object","properties":{"text":{"type":"string"}},"additionalProperties":false}}},"required":["route"],"additionalProperties":false}`
	if err != nil || string(got) != want {
		t.Errorf("schema = %s, %v\nwant %s", got, err, want)
	}
	if got, err := model.SchemaOf[struct{}](); err != nil || !strings.Contains(string(got), `"properties":{}`) {
		t.Errorf("schema of an empty struct = %s, %v", got, err)
	}
	if _, err := model.SchemaOf[string](); err == nil {
		t.Error("a string has a schema")
	}
}

func TestStructured(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]*plan{
		`{"route":"sql","steps":[{"text":"a"}]}`:             {"sql", []step{{"a"}}},
		"```json\n{\"route\":\"sql\",\"steps\":null}\n```":   {Route: "sql"},
		`<think>{"route":"no"}</think>Here: {"route":"}"} .`: {Route: "}"},
		`secret`:                     nil,
		`{"route":"secret"`:          nil,
		`{"steps":[]}`:               nil,
		`{"route":["secret"]}`:       nil,
		`{"route":"sql","secret":1}`: nil,
	} {
		for _, api := range []string{"chat", "responses"} {
			c := connect(t, model.Config{BaseURL: simulate(t, modelsim.Response{Text: text}).URL, API: api})
			got, err := model.Structured[plan](t.Context(), c, hello)
			if want == nil && (!errors.Is(err, model.ErrMalformed) || strings.Contains(err.Error(), "secret")) ||
				want != nil && (err != nil || !reflect.DeepEqual(got, *want)) {
				t.Errorf("%s: got %+v, %v", text, got, err)
			}
		}
	}
}

func TestStructuredObeysAGivenSchema(t *testing.T) {
	t.Parallel()
	sim := simulate(t, modelsim.Response{Text: `{"route":"search"}`})
	req := hello
	req.Schema = json.RawMessage(`{"type":"object","properties":{"route":{"enum":["sql"]}},"required":["route"],"additionalProperties":false}`)
	_, err := model.Structured[plan](t.Context(), connect(t, model.Config{BaseURL: sim.URL}), req)
	if routes := sim.Requests()[0].Routes; !errors.Is(err, model.ErrMalformed) || len(routes) != 1 {
		t.Errorf("error %v, routes %q", err, routes)
	}
}

func TestEmbedder(t *testing.T) {
	t.Parallel()
	e := model.NewEmbedder(model.EmbedderConfig{BaseURL: simulate(t).URL})
	texts := []string{""}
	for i := range 70 {
		texts = append(texts, fmt.Sprint("page page ", i))
	}
	vectors, err := e.Documents(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("%d vectors, %v", len(vectors), err)
	}
	query, err := e.Query(t.Context(), texts[70])
	var cosine float64
	for i := range query {
		cosine += float64(query[i] * vectors[70][i])
	}
	if err != nil || math.Abs(cosine-1) > 1e-5 {
		t.Errorf("a text's cosine with itself = %v, %v", cosine, err)
	}
}

func TestEmbedderRetriesAndOrders(t *testing.T) {
	t.Parallel()
	w := serve(t, canned{500, ""}, canned{200, `{"data":[{"index":1,"embedding":[0,2]},{"index":0,"embedding":[3,4]}]}`})
	e := model.NewEmbedder(model.EmbedderConfig{BaseURL: w.URL, QueryPrefix: "query: ", DocumentPrefix: "passage: "})
	got, err := e.Documents(t.Context(), []string{"a", "b"})
	if err != nil || !reflect.DeepEqual(got, [][]float32{{0.6, 0.8}, {0, 1}}) {
		t.Errorf("vectors = %v, %v", got, err)
	}
	_, err = e.Query(t.Context(), "c")
	wantError(t, err, "2 vectors for 1 texts")
	if sent := w.requests(); !strings.Contains(sent[1], "passage: b") || !strings.Contains(sent[2], "query: c") {
		t.Errorf("sent %q", sent)
	}
}

func TestRequestTokensCountEveryPart(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("word ", 100)
	for _, req := range []model.Request{
		{System: text},
		{Schema: []byte(text)},
		{Tools: []model.Tool{{Parameters: []byte(text)}}},
		{Messages: []model.Message{{Text: text}}},
		{Messages: []model.Message{{Images: [][]byte{{1}}}}},
		{Messages: []model.Message{{Calls: []model.ToolCall{{Arguments: text}}}}},
	} {
		if got := req.Tokens(); got < 100 {
			t.Errorf("%+v has %d tokens", req, got)
		}
	}
}
