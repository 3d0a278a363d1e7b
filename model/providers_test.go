package model_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/model"
)

func TestOverflowsAreKnownByKind(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]bool{
		"Input is too long for requested model.":                                          true,
		"The input (9000 tokens) is longer than the model's context length (8192).":       true,
		"input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000":     true,
		"The input token count (1200000) exceeds the maximum number of tokens allowed":    true,
		"This model's maximum prompt length is 131072 but the request contains 537812":    true,
		"Please reduce the length of the messages or completion.":                         true,
		"Your request exceeded model token limit: 262144":                                 true,
		"Range of input length should be [1, 30720]":                                      true,
		"`inputs` tokens + `max_new_tokens` must be <= 4096":                              true,
		"input (600 tokens) is too large to process. increase the physical batch size":    true,
		"context deadline exceeded":                                                       false,
		"Too many tokens, please wait before trying again.":                               false,
		"max_tokens is too large: 50000. This model supports at most 9 completion tokens": false,
		"Invalid 'messages[2].tool_calls[0].id': string too long.":                        false,
		"messages.0.content.1: image exceeds 5 MB maximum":                                false,
	} {
		_, err := model.Complete(t.Context(), connect(t, model.Config{BaseURL: serve(t, refusal(400, message)).URL}), hello)
		if errors.Is(err, model.ErrContextOverflow) != want {
			t.Errorf("%s: error = %v", message, err)
		}
	}
}

func TestTheCauseBehindABrokerIsRead(t *testing.T) {
	t.Parallel()
	wrap := func(raw string) string {
		return `{"code":400,"message":"Provider returned error","metadata":{"raw":` + raw + `}}`
	}
	for _, reply := range []canned{
		{400, `{"error":` + wrap(`"{\"type\":\"error\",\"error\":{\"message\":\"prompt is too long\"}}"`) + `}`},
		{400, `{"error":` + wrap(`{"message":"prompt is too long"}`) + `}`},
		sse(`{"error":` + wrap(`"prompt is too long"`) + `}`),
		sse(content("ha"), `{"choices":[{"finish_reason":"error","error":`+wrap(`"prompt is too long"`)+`}]}`),
	} {
		_, err := model.Complete(t.Context(), connect(t, model.Config{BaseURL: serve(t, reply).URL}), hello)
		if wantError(t, err, "prompt is too long"); !errors.Is(err, model.ErrContextOverflow) {
			t.Errorf("%s: error = %v", reply.body, err)
		}
	}
}

func TestReasoningDetailsGoBackWhole(t *testing.T) {
	t.Parallel()
	piece := func(fields string) string { return delta(`"reasoning_details":[{` + fields + `,"index":0}]`) }
	w := serve(t, sse(
		piece(`"type":"reasoning.text","text":"Let","signature":"","format":"v1"`),
		piece(`"type":"reasoning.text","text":" me see"`),
		piece(`"type":"reasoning.text","text":null,"signature":"c2ln"`),
		piece(`"type":"reasoning.encrypted","data":"a"`), piece(`"type":"reasoning.encrypted","data":"b"`),
		delta(`"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]`), finish("tool_calls")))
	first := listen(t.Context(), connect(t, model.Config{BaseURL: w.URL}), hello)
	first.want(t, "")
	for _, name := range []string{"m", "other"} {
		req := model.Request{Messages: []model.Message{first.reply.Message}}
		listen(t.Context(), connect(t, model.Config{BaseURL: w.URL, Name: name}), req)
	}
	want := gjson.Parse(`[{"type":"reasoning.text","text":"Let me see","signature":"c2ln","format":"v1","index":0},
		{"type":"reasoning.encrypted","data":"a","index":0},{"type":"reasoning.encrypted","data":"b","index":0}]`)
	if got := gjson.Get(w.requests()[1], "messages.0.reasoning_details"); !reflect.DeepEqual(got.Value(), want.Value()) {
		t.Errorf("sent back %s", got.Raw)
	}
	if strings.Contains(w.requests()[2], "c2ln") {
		t.Errorf("another model was sent %s", w.requests()[2])
	}
}

func TestEveryFamilysReasoningIsHidden(t *testing.T) {
	t.Parallel()
	replay := replayer(t, "chat")
	const harmony = "<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>"
	cases := map[string]string{"no opening tag\n</thought>\nok": "ok"}
	for _, text := range []string{
		"<thought>secret</think>secret</thought>ok", "<Thinking>secret</Thinking>\nok", "<reasoning>secret</reasoning> ok",
		"[THINK]secret[/THINK]ok", "◁think▷secret◁/think▷ok", "<seed:think>secret</seed:think>ok",
		"<|channel>thought\nsecret<channel|>ok", harmony + "ok", harmony + "ok<|return|>", "<|channel|>final<|message|>ok",
		"<|START_THINKING|>secret<|END_THINKING|><|START_RESPONSE|>ok<|END_RESPONSE|>",
		"<|begin_of_thought|>secret<|end_of_thought|>\n<|begin_of_solution|>\nok<|end_of_solution|>",
	} {
		cases[text] = "ok"
	}
	for _, text := range []string{
		"```xml\n<thought>x</thought>\n```", "<note>\n<reasoning by=\"me\">x</reasoning>\n</note>", "[1] is [THIN",
		`{"tag":"x</thought>"}`, "<thoughtful>x</thoughtful>",
	} {
		cases[text], cases["<thought>secret</thought>"+text] = text, text
	}
	for text, want := range cases {
		for seed := range uint64(8) {
			got := replay(chopped(text, seed))
			if got.want(t, want); strings.Contains(got.streamed, "secret") {
				t.Fatalf("%q showed %q", text, got.streamed)
			}
		}
	}

	const markup = "<thought>Be kind.</thought>"
	asked := model.Request{Messages: []model.Message{{Role: model.User, Text: "Put a motto in a <thought> element."}}}
	listen(t.Context(), connect(t, model.Config{BaseURL: serve(t, canned{200, chopped(markup, 1)}).URL}), asked).want(t, markup)
}

func TestAnEndlessReplyIsCutOnce(t *testing.T) {
	t.Parallel()
	words := strings.Repeat("말 word ", 30)
	for name, tc := range map[string]struct{ api, first, event, want string }{
		"text":             {"chat", content(""), content(words), string([]rune(strings.Repeat(words, 40))[:8000])},
		"inline reasoning": {"chat", content("<think>"), content(words), ""},
		"reasoning":        {"chat", content(""), delta(`"reasoning":"` + words + `"`), ""},
		"spaces":           {"chat", content(""), content(strings.Repeat(" ", 200)), ""},
		"arguments": {"chat", content(""),
			delta(`"tool_calls":[{"id":"a","function":{"name":"f","arguments":"` + words + `"}}]`), ""},
		"calls": {"chat", content("Wait."),
			delta(`"tool_calls":[{"function":{"name":"f","arguments":"{}"}}]`), "Wait."},
		"responses": {"responses", "{}", `{"type":"response.function_call_arguments.delta","delta":"` + words + `"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var sent atomic.Int64
			s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				for n, err := io.WriteString(w, sse(tc.first).body); err == nil; n, err = io.WriteString(w, sse(tc.event).body) {
					sent.Add(int64(n))
				}
			}))
			defer s.Close()
			got := listen(t.Context(), connect(t, model.Config{BaseURL: s.URL, API: tc.api}), hello)
			told := got.reply.CutOff || errors.Is(got.err, model.ErrOutputLimit)
			if !told || got.streamed != tc.want || got.reply.Text != tc.want || got.reply.Calls != nil || len(got.calls) != 1 {
				t.Errorf("%d bytes shown, %d requests, error %v", len(got.streamed), len(got.calls), got.err)
			}
			if sent.Load() > 32<<20 { // of which most is in the sockets' buffers
				t.Errorf("the server sent %d bytes", sent.Load())
			}
		})
	}
}

func TestALongReplyThatEndsIsWhole(t *testing.T) {
	t.Parallel()
	for chars, maxTokens := range map[int]int{45_000: 0, 90_000: 32_000} {
		half := strings.Repeat("말", chars/2)
		w := serve(t, sse(content("a"), content(half), content(half), finish("stop")))
		got := listen(t.Context(), connect(t, model.Config{BaseURL: w.URL, MaxOutputTokens: maxTokens}), hello)
		if got.draft != "a"+half+half || got.reply.Text != got.draft || got.reply.CutOff {
			t.Errorf("of %d characters, %d bytes came; error %v", chars, len(got.draft), got.err)
		}
	}
}

func TestHeadersStayWithTheirServer(t *testing.T) {
	t.Parallel()
	const secret = "t0ps3cret"
	headers := map[string]string{"x-gateway": "Bearer " + secret}
	away := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Gateway")+r.Header.Get("Authorization") != "" {
			t.Errorf("another server was sent %v", r.Header)
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer away.Close()
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		switch {
		case r.Header.Get("X-Gateway") != "Bearer "+secret:
			w.WriteHeader(http.StatusUnauthorized)
		case body.Model == "m":
			http.Error(w, `{"error":"`+secret+` may not use it"}`, http.StatusForbidden)
		case body.Model == "moved":
			http.Redirect(w, r, away.URL, http.StatusTemporaryRedirect)
		case body.Model == "embed":
			_, _ = io.WriteString(w, `{"data":[{"embedding":[1]}]}`)
		default:
			_, _ = io.WriteString(w, fine.body)
		}
	}))
	defer home.Close()

	c, log := logged(t, model.Config{BaseURL: home.URL, APIKey: "k-123", Headers: headers, Fallbacks: []model.Config{
		{Name: "away", BaseURL: away.URL}, {Name: "moved"}, {Name: "home"},
	}})
	listen(t.Context(), c, hello).want(t, "fine")
	if strings.Contains(log.String(), secret) || !strings.Contains(log.String(), "[header] may not use it") {
		t.Errorf("the log:\n%s", log)
	}
	embedder := model.NewEmbedder(model.EmbedderConfig{BaseURL: home.URL, Name: "embed", Headers: &headers})
	if _, err := embedder.Query(t.Context(), "a"); err != nil {
		t.Error(err)
	}
	for _, bad := range []map[string]string{{"X-Key: " + secret: ""}, {"X-Key": secret + "\nX: y"}, {"A": secret, "a": secret}} {
		_, err := model.New(model.Config{BaseURL: home.URL, Name: "m", Headers: bad})
		if wantError(t, err, "headers"); strings.Contains(err.Error(), secret) {
			t.Errorf("error = %v", err)
		}
	}
}
