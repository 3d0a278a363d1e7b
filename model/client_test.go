package model_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestConversationOnBothAPIs(t *testing.T) {
	t.Parallel()
	png := []byte("\x89PNG\r\n\x1a\n")
	for _, api := range []string{"chat", "responses"} {
		t.Run(api, func(t *testing.T) {
			sim := simulate(t,
				modelsim.Response{Calls: []model.ToolCall{modelsim.Call("add", `{"a":"하나"}`), modelsim.Call("now", ""), modelsim.Call("add", `{"a":`)}},
				modelsim.Response{Text: "It is 셋, I think", CutOff: true})
			c := connect(t, model.Config{BaseURL: sim.URL, API: api, Vision: true})
			req := model.Request{
				Purpose: "sql", System: "Be brief.", ToolChoice: "required", Tools: []model.Tool{{Name: "add"}, {Name: "now"}},
				Messages: []model.Message{{Role: model.User, Text: "sum?", Images: [][]byte{png}}},
			}
			first := listen(t.Context(), c, req)
			calls := first.reply.Calls
			if first.err != nil || len(calls) != 3 || calls[0].Arguments != `{"a":"하나"}` || calls[1].Arguments != "{}" || calls[2].Arguments != `{"a":` {
				t.Fatalf("calls = %+v, error %v", calls, first.err)
			}
			req.Messages = append(req.Messages, first.reply.Message)
			for _, call := range calls {
				req.Messages = append(req.Messages, model.Message{Role: model.ToolResult, CallID: call.ID})
			}
			second := listen(t.Context(), c, req)
			second.want(t, "It is 셋, I think")

			sent := sim.Requests()[1]
			if sent.System != "Be brief." || sent.ToolChoice != "required" || !reflect.DeepEqual(sent.Tools, []string{"add", "now"}) ||
				!reflect.DeepEqual(sent.Messages[0].Images, [][]byte{png}) || sent.Messages[1].Calls[2].Arguments != "{}" {
				t.Errorf("sent %s", sent.Body)
			}
			if call := second.calls[0]; !second.reply.CutOff || call.Purpose != "sql" || call.InputTokens != sent.Tokens || call.OutputTokens != 5 {
				t.Errorf("reply %+v, reported as %+v", second.reply, call)
			}
		})
	}
}

func TestRequestFields(t *testing.T) {
	t.Parallel()
	picture := model.Request{Messages: []model.Message{{Role: model.User, Images: [][]byte{{1}}}}}
	for name, tc := range map[string]struct {
		cfg  model.Config
		req  model.Request
		want map[string]string // raw JSON by path; empty means absent
	}{
		"defaults": {model.Config{}, model.Request{ToolChoice: "none"},
			map[string]string{"temperature": "", "max_tokens": "", "tool_choice": "", "prompt_cache_key": "", "stream_options.include_usage": "true"}},
		"zero temperature": {model.Config{Temperature: new(0.0), MaxOutputTokens: 9}, hello,
			map[string]string{"temperature": "0", "max_tokens": "9", "max_completion_tokens": ""}},
		"varied": {model.Config{Temperature: new(0.0)}, model.Request{Varied: true}, map[string]string{"temperature": "0.8"}},
		"reasoning model": {model.Config{Name: "gpt-5.4", Temperature: new(0.0), MaxOutputTokens: 9, ReasoningEffort: "low"}, hello,
			map[string]string{"temperature": "", "max_tokens": "", "max_completion_tokens": "9", "reasoning_effort": `"low"`}},
		"no vision": {model.Config{}, picture, map[string]string{"messages.0.content": `"\n[An image was attached, which you cannot see.]"`}},
	} {
		w := serve(t, fine)
		tc.cfg.BaseURL = w.URL + "/"
		listen(t.Context(), connect(t, tc.cfg), tc.req).want(t, "fine")
		for path, want := range tc.want {
			if got := gjson.Get(w.requests()[0], path).Raw; got != want {
				t.Errorf("%s: %s = %s, want %s", name, path, got, want)
			}
		}
	}
}

func TestLearnsFromARefusal(t *testing.T) {
	t.Parallel()
	req := model.Request{Messages: []model.Message{
		{Role: model.Assistant, Calls: []model.ToolCall{{ID: "1", Name: "f"}}}, {Role: model.ToolResult, CallID: "1"},
	}}
	for _, tc := range []struct{ refusal, path, want string }{
		{"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_completion_tokens", "9"},
		{"Unsupported value: 'temperature' does not support 0 with this model.", "temperature", ""},
		{"Unrecognized request argument supplied: stream_options", "stream_options", ""},
		{"The reasoning_content in the thinking mode must be passed back.", "messages.0.reasoning_content", `""`},
		{"Function call is missing a thought_signature.", "messages.0.tool_calls.0.extra_content.google.thought_signature", `"skip_thought_signature_validator"`},
	} {
		w := serve(t, canned{400, `{"error":{"message":"` + tc.refusal + `"}}`}, fine)
		c := connect(t, model.Config{BaseURL: w.URL, Temperature: new(0.0), MaxOutputTokens: 9})
		listen(t.Context(), c, req).want(t, "fine")
		listen(t.Context(), c, req).want(t, "fine")
		for i, body := range w.requests() {
			if adapted := gjson.Get(body, tc.path).Raw == tc.want; adapted != (i > 0) {
				t.Errorf("%s: request %d is %s", tc.refusal, i, body)
			}
		}
	}
}

func TestProviderFieldsGoBackToTheirOwnModel(t *testing.T) {
	t.Parallel()
	const signature, item = `{"google":{"thought_signature":"c2ln"}}`, `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"c2ln"}`
	for api, tc := range map[string]struct {
		stream canned
		want   map[string]string
	}{
		"chat": {sse(
			delta(`"reasoning_content":"hmm"`),
			delta(`"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]`),
			delta(`"tool_calls":[{"extra_content":`+signature+`}]`), finish("stop"),
		), map[string]string{"messages.0.tool_calls.0.extra_content": signature, "messages.0.reasoning_content": `"hmm"`}},
		"responses": {sse(
			`{"type":"response.output_item.done","item":`+item+`}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}}`,
			`{"type":"response.completed","response":{"status":"completed","error":null}}`,
		), map[string]string{"input.0": item, "store": "false"}},
	} {
		w := serve(t, tc.stream)
		first := listen(t.Context(), connect(t, model.Config{BaseURL: w.URL, API: api}), hello)
		first.want(t, "")

		var stored model.Message // as after a restart
		data, _ := json.Marshal(first.reply.Message)
		if err := json.Unmarshal(data, &stored); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"m", "other"} {
			listen(t.Context(), connect(t, model.Config{BaseURL: w.URL, API: api, Name: name}), model.Request{Messages: []model.Message{stored}})
		}
		for path, want := range tc.want {
			if got := gjson.Get(w.requests()[1], path).Raw; got != want {
				t.Errorf("%s: %s = %s, want %s", api, path, got, want)
			}
		}
		if other := w.requests()[2]; strings.Contains(other, "c2ln") || strings.Contains(other, "hmm") {
			t.Errorf("%s: another model was sent %s", api, other)
		}
	}
}

func TestWarnsOnceOfACutPrompt(t *testing.T) {
	t.Parallel()
	for read, want := range map[string]int{"4096": 1, "10000": 0} {
		var log bytes.Buffer
		w := serve(t, sse(content("ok"), finish("stop"), `{"choices":[],"usage":{"prompt_tokens":`+read+`}}`))
		c := connect(t, model.Config{BaseURL: w.URL, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		for range 2 {
			listen(t.Context(), c, model.Request{System: strings.Repeat("word ", 10_000)}).want(t, "ok")
		}
		if got := strings.Count(log.String(), "context_tokens"); got != want {
			t.Errorf("%s tokens read: %d warnings, want %d", read, got, want)
		}
	}
}

func TestNewNamesTheKey(t *testing.T) {
	t.Parallel()
	if c, err := model.New(model.Config{}); err != nil || c.Info().Name == "" || c.Info().ContextTokens == 0 {
		t.Errorf("the zero Config gives %v", err)
	}
	for key, cfg := range map[string]model.Config{
		"base_url:":              {BaseURL: "user:secret@localhost:8080"},
		"name:":                  {BaseURL: "http://127.0.0.1/v1"},
		"api:":                   {API: "completions"},
		"context_tokens:":        {ContextTokens: -1},
		"timeout:":               {Timeout: -1},
		"temperature:":           {Temperature: new(3.0)},
		"max_output_tokens:":     {ContextTokens: 100, MaxOutputTokens: 100},
		"fallbacks[1].api:":      {Fallbacks: []model.Config{{}, {API: "x"}}},
		"fallbacks[0].fallbacks": {Fallbacks: []model.Config{{Fallbacks: []model.Config{{}}}}},
	} {
		if _, err := model.New(cfg); err == nil || !strings.HasPrefix(err.Error(), key) || strings.Contains(err.Error(), "secret") {
			t.Errorf("error = %v, want it to begin with %s", err, key)
		}
	}
}

func TestCheck(t *testing.T) {
	t.Parallel()
	ok, call := modelsim.Response{Text: `{"ok":true}`}, modelsim.Response{Calls: []model.ToolCall{modelsim.Call("get_gate", "{}")}}
	if err := connect(t, model.Config{BaseURL: simulate(t, ok, call, modelsim.Response{Text: "Z47"}).URL}).Check(t.Context()); err != nil {
		t.Error(err)
	}
	err := connect(t, model.Config{BaseURL: simulate(t, ok).URL, Fallbacks: []model.Config{
		{Name: "a", BaseURL: simulate(t, modelsim.Response{Status: 401}).URL},
		{Name: "b", BaseURL: simulate(t, modelsim.Response{Status: 404, Text: "The model b does not exist"}).URL},
		{Name: "c", BaseURL: simulate(t, modelsim.Response{Text: "Sure!"}).URL},
		{Name: "d", BaseURL: simulate(t, ok).URL + "/wrong"},
	}}).Check(t.Context())
	for _, part := range []string{
		"name: m did not call the tool", "fallbacks[0].api_key:", `fallbacks[1].name: the server has no model "b"`, "such as " + modelsim.Name,
		"fallbacks[2].name: c ignored the reply's schema", "fallbacks[3].base_url:",
	} {
		wantError(t, err, part)
	}
}
