package model_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func refusal(status int, message string) canned {
	quoted, _ := json.Marshal(message)
	return canned{status, `{"error":{"type":"invalid_request_error","message":` + string(quoted) + `}}`}
}

// A rule refuses the requests whose path or body holds a text.
type rule struct {
	holds string
	reply canned
}

// picky serves ok to the requests that break no rule.
func picky(t *testing.T, ok canned, rules ...rule) *wire {
	w := &wire{}
	s := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		w.bodies = append(w.bodies, string(body))
		w.mu.Unlock()
		reply := ok
		for _, rule := range rules {
			if strings.Contains(r.URL.Path+string(body), rule.holds) {
				reply = rule.reply
				break
			}
		}
		rw.WriteHeader(reply.status)
		_, _ = io.WriteString(rw, reply.body)
	}))
	t.Cleanup(s.Close)
	w.URL = s.URL + "/v1"
	return w
}

func logged(t *testing.T, cfg model.Config) (*model.Client, *bytes.Buffer) {
	log := new(bytes.Buffer)
	cfg.Logger = slog.New(slog.NewTextHandler(log, nil))
	return connect(t, cfg), log
}

func choosing(choice string) model.Request {
	return model.Request{Messages: hello.Messages, Tools: []model.Tool{{Name: "f"}}, ToolChoice: choice}
}

const (
	bounded = `{"type":"object","properties":{"pattern":{"type":"array","maxItems":1,"items":{"anyOf":[` +
		`{"type":"string","pattern":"^a"},{"const":{"maximum":1}}]}},"a":{"type":"integer","minimum":0}}}`
	unbounded = `{"type":"object","properties":{"pattern":{"type":"array","items":{"anyOf":[` +
		`{"type":"string"},{"const":{"maximum":1}}]}},"a":{"type":"integer"}}}`
)

var shaped = model.Request{Messages: hello.Messages, Schema: json.RawMessage(bounded)}

func TestARefusedFeatureIsLearntOnce(t *testing.T) {
	t.Parallel()
	const choice, schema, anyFormat, maxItems = `"tool_choice"`, `"json_schema"`, `"response_format"`, `"maxItems"`
	var (
		noChoice = map[string]string{"tool_choice": "", "tools.0.function.name": `"f"`}
		noTools  = map[string]string{"tool_choice": "", "tools": ""}
		noLimits = map[string]string{"response_format.json_schema.schema": unbounded}
		object   = map[string]string{"response_format": `{"type":"json_object"}`}
		plain    = map[string]string{"response_format": ""}
		noArrays = rule{maxItems, refusal(400, "format.schema: For 'array' type, property 'maxItems' is not supported")}
		noSchema = rule{schema, refusal(400, "This response_format type is unavailable now")}
	)
	for name, tc := range map[string]struct {
		req   model.Request
		rules []rule // each is one thing to learn
		want  map[string]string
	}{
		"required, DeepSeek": {choosing("required"),
			[]rule{{choice, refusal(400, "Thinking mode does not support this tool_choice")}}, noChoice},
		"required, Claude": {choosing("required"),
			[]rule{{choice, refusal(400, "Thinking may not be enabled when tool_choice forces tool use.")}}, noChoice},
		"required, OpenRouter": {choosing("required"),
			[]rule{{choice, refusal(404, "No endpoints found that support the provided 'tool_choice' value.")}}, noChoice},
		"required, behind a broker": {choosing("required"), []rule{{choice, canned{400,
			`{"error":{"message":"Provider returned error",` +
				`"metadata":{"raw":"{\"error\":{\"message\":\"bad tool_choice\"}}"}}}`}}}, noChoice},
		"required, in a stream": {choosing("required"),
			[]rule{{choice, sse(`{"error":{"message":"tool_choice is not supported"}}`)}}, noChoice},
		"required, no reason": {choosing("required"), []rule{{choice, refusal(400, "参数有误")}}, noChoice},
		"none":                {choosing("none"), []rule{{choice, refusal(400, "m does not support this tool_choice")}}, noTools},
		"limits":              {shaped, []rule{noArrays}, noLimits},
		"json_schema":         {shaped, []rule{noSchema}, object},
		"json_schema, in a validator's words": {shaped,
			[]rule{{schema, canned{422, `{"detail":[{"loc":["body","response_format","type"],"msg":"Unexpected"}]}`}}}, object},
		"every format": {shaped, []rule{noArrays, noSchema, {anyFormat, refusal(400, "json_object is not supported")}}, plain},
		"no reason":    {shaped, []rule{{anyFormat, refusal(400, "Invalid argument")}}, plain},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := picky(t, fine, tc.rules...)
			c, log := logged(t, model.Config{BaseURL: w.URL})
			var first sync.WaitGroup
			for range 8 {
				first.Go(func() {
					if got := listen(t.Context(), c, tc.req); got.reply.Text != "fine" {
						t.Errorf("a first call failed: %v", got.err)
					}
				})
			}
			first.Wait()
			later := listen(t.Context(), c, tc.req)
			if len(later.calls) != 1 || strings.Count(log.String(), "\n") != len(tc.rules) {
				t.Errorf("a later call took %d requests; the log:\n%s", len(later.calls), log)
			}
			sent := w.requests()[len(w.requests())-1]
			for path, want := range tc.want {
				if got := gjson.Get(sent, path).Raw; got != want {
					t.Errorf("%s = %s, want %s", path, got, want)
				}
			}
			if !strings.Contains(gjson.Get(sent, "messages.0.content").Str, string(tc.req.Schema)) {
				t.Errorf("the prompt lacks the schema: %s", sent)
			}
		})
	}
}

func TestOneBadRequestTeachesNothingOfOthers(t *testing.T) {
	t.Parallel()
	w := picky(t, fine,
		rule{"rude", refusal(400, "Content Exists Risk")},
		rule{`"anyOf"`, refusal(400, "Invalid schema for response_format 'reply': 'required' is required to be supplied")})
	c := connect(t, model.Config{BaseURL: w.URL})
	rude := choosing("required")
	rude.System = "rude"
	wantError(t, listen(t.Context(), c, rude).err, "Content Exists Risk")
	listen(t.Context(), c, shaped).want(t, "fine")

	before := len(w.requests())
	listen(t.Context(), c, choosing("required")).want(t, "fine")
	listen(t.Context(), c, model.Request{Messages: hello.Messages, Schema: json.RawMessage(`{"type":"object"}`)}).want(t, "fine")
	if sent := w.requests()[before:]; !strings.Contains(sent[0], `"tool_choice"`) || !strings.Contains(sent[1], `"json_schema"`) {
		t.Errorf("features were given up: %q", sent)
	}
}

func TestLimitsHoldWhereTheServerWillNotEnforceThem(t *testing.T) {
	t.Parallel()
	w := picky(t, sse(content(`{"pattern":["a","a"]}`), finish("stop")),
		rule{`"maxItems"`, refusal(400, "maxItems is not permitted")})
	_, err := model.Structured[map[string]any](t.Context(), connect(t, model.Config{BaseURL: w.URL}), shaped)
	if !errors.Is(err, model.ErrMalformed) {
		t.Errorf("error = %v, want ErrMalformed", err)
	}
}

func TestToolsMoveToTheResponsesAPI(t *testing.T) {
	t.Parallel()
	const why = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions."
	onChat := func(r modelsim.Request) bool { return gjson.Get(r.Body, "messages").Exists() }
	for _, name := range []string{"m", "gpt-6-astra"} { // go-openai itself refuses the second
		sim := modelsim.New(func(r modelsim.Request) modelsim.Response {
			if onChat(r) && r.Tools != nil {
				return modelsim.Response{Status: 400, Text: why}
			}
			return modelsim.Response{Text: fmt.Sprint("chat ", onChat(r))}
		})
		defer sim.Close()
		c, log := logged(t, model.Config{BaseURL: sim.URL, Name: name})
		listen(t.Context(), c, choosing("")).want(t, "chat false")
		listen(t.Context(), c, hello).want(t, "chat true")
		if later := listen(t.Context(), c, choosing("")); len(later.calls) != 1 || strings.Count(log.String(), "\n") != 1 {
			t.Errorf("%s: a later call took %d requests; the log:\n%s", name, len(later.calls), log)
		}
	}

	gateway := picky(t, refusal(400, why), rule{"/v1/responses", canned{404, "Not Found"}})
	got := listen(t.Context(), connect(t, model.Config{BaseURL: gateway.URL}), choosing(""))
	wantError(t, got.err, "reasoning_effort: m wants")
}

func TestAServerWithoutToolsIsNoticed(t *testing.T) {
	t.Parallel()
	for reply, want := range map[canned]bool{
		refusal(400, "registry.ollama.ai/library/gemma:2b does not support tools"):                             true,
		refusal(400, `"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`): true,
		refusal(500, "tools param requires --jinja flag"):                                                      true,
		refusal(404, "No endpoints found that support tool use."):                                              true,
		refusal(500, "Failed to parse tool call arguments as JSON"):                                            false,
		refusal(400, "tools[0].function.parameters: 'oneOf' is not supported"):                                 false,
	} {
		c, log := logged(t, model.Config{BaseURL: serve(t, reply, fine).URL})
		listen(t.Context(), c, choosing(""))
		if strings.Contains(log.String(), "refuses tools") != want {
			t.Errorf("%s: the log is %s", reply.body, log)
		}
	}
}

func TestDoneIsAFinishOnceARetryEndsTheSameWay(t *testing.T) {
	t.Parallel()
	unfinished := sse(`{"choices":[{"delta":{"content":"all"},"finish_reason":null}]}`, "[DONE]")
	cut := sse(content("ha"))
	w := serve(t, unfinished, unfinished, unfinished, cut, unfinished, fine, unfinished, fine)
	c, log := logged(t, model.Config{BaseURL: w.URL})
	for i, want := range []struct {
		text     string
		requests int
	}{
		{"all", 2}, {"all", 1},
		{"all", 2}, // a stream without [DONE] is still cut
		{"fine", 1},
		{"fine", 2}, // and so is this one, from a server that can say "stop"
	} {
		got := listen(t.Context(), c, hello)
		if got.want(t, want.text); len(got.calls) != want.requests {
			t.Errorf("call %d took %d requests, want %d", i, len(got.calls), want.requests)
		}
		if i == 1 && strings.Count(log.String(), "\n") != 1 {
			t.Errorf("the log:\n%s", log)
		}
	}
}
