package model_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/model"
)

func TestStreamShapes(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{
		"keep-alives":     strings.Repeat(": ping\n\n", 1000) + fine.body,
		"tight CRLF":      strings.NewReplacer("\n", "\r\n", "data: ", "data:").Replace(fine.body),
		"no choices":      sse(`{"choices":[],"usage":null,"error":null}`).body + fine.body,
		"content parts":   sse(delta(`"content":[{"type":"thinking","text":"hmm"},{"type":"text","text":"fine"}]`), finish("stop")).body,
		"reasoning field": sse(delta(`"reasoning":"a","reasoning_content":"b","content":null`)).body + fine.body,
		"refusal":         sse(delta(`"refusal":"fine"`), finish("stop")).body,
		"cut after end":   sse(content("fine"), finish("stop")).body + `data: {"usa`,
		"not a stream":    "{\n" + `"choices":[{"message":{"content":"fine"},"finish_reason":"stop"}]` + "\n}",
	} {
		t.Run(name, func(t *testing.T) {
			listen(t.Context(), connect(t, model.Config{BaseURL: serve(t, canned{200, body}).URL}), hello).want(t, "fine")
		})
	}
}

func TestToolCallShapes(t *testing.T) {
	t.Parallel()
	piece := func(keys, function string) string {
		return delta(`"tool_calls":[{` + keys + `"function":{` + function + `}}]`)
	}
	const one, two = `"name":"f","arguments":"{\"n\":1}"`, `"name":"f","arguments":"{\"n\":2}"`
	const head, tail1, tail2 = `"name":"f","arguments":"{\"n\":"`, `"arguments":"1}"`, `"arguments":"2}"`
	for name, pieces := range map[string][]string{
		"interleaved":   {piece(`"index":0,"id":"a",`, head), piece(`"index":1,"id":"b",`, head), piece(`"index":0,`, tail1), piece(`"index":1,`, tail2)},
		"all index 0":   {piece(`"index":0,"id":"a",`, head), piece(`"index":0,`, tail1), piece(`"index":0,"id":"b",`, head), piece(`"index":0,`, tail2)},
		"no index":      {piece(`"id":"a",`, one), piece(`"id":"b",`, two)},
		"no id":         {piece(`"index":0,`, one), piece(`"index":1,`, two)},
		"neither":       {piece(``, one), piece(``, two)},
		"one id":        {piece(`"index":0,"id":"a",`, one), piece(`"index":1,"id":"a",`, two)},
		"repeated head": {piece(`"id":"a",`, head), piece(`"id":"a",`, `"name":"f",`+tail1), piece(`"id":"b",`, two)},
		"object":        {piece(`"id":"a",`, `"name":"f","arguments":{"n":1}`), piece(`"id":"b",`, two)},
	} {
		got := listen(t.Context(), connect(t, model.Config{BaseURL: serve(t, sse(append(pieces, finish("stop"))...)).URL}), hello)
		calls := got.reply.Calls
		if len(calls) != 2 || calls[0].Name+calls[0].Arguments != `f{"n":1}` || calls[1].Name+calls[1].Arguments != `f{"n":2}` ||
			calls[0].ID == "" || calls[0].ID == calls[1].ID {
			t.Errorf("%s: calls = %+v, error %v", name, calls, got.err)
		}
	}
}

// replayer returns a function that has a client read the given stream, once.
func replayer(t testing.TB, api string) func(body string) transcript {
	var next atomic.Value
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, next.Load().(string))
	}))
	t.Cleanup(s.Close)
	c := connect(t, model.Config{BaseURL: s.URL, API: api})
	return func(body string) transcript {
		next.Store(body)
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		return listen(ctx, firstTry{c, cancel}, hello)
	}
}

// firstTry cancels a stream once its first attempt has ended.
type firstTry struct {
	model.Model
	cancel func()
}

func (m firstTry) Stream(ctx context.Context, req model.Request) iter.Seq2[model.Chunk, error] {
	return m.Model.Stream(model.Observe(ctx, func(model.Call) { m.cancel() }), req)
}

// chopped streams text in pieces of random size.
func chopped(text string, seed uint64) string {
	random, events := rand.New(rand.NewPCG(seed, 0)), []string{}
	for rest := []rune(text); len(rest) > 0; {
		n := 1 + random.IntN(min(len(rest), 5))
		events, rest = append(events, content(string(rest[:n]))), rest[n:]
	}
	return sse(append(events, finish("stop"))...).body
}

func TestReasoningIsHiddenWhereverChunksEnd(t *testing.T) {
	t.Parallel()
	replay := replayer(t, "chat")
	for text, want := range map[string]string{
		"<think>secret</think>\n\n답은 42":                   "답은 42",
		"\n<think>a <secret </th</think><think></think>ok": "ok",
		"no opening tag\n</think>\n\nok":                   "ok",
		"Use <think>x</think> tags":                        "Use <think>x</think> tags",
		"An open <think> tag stays":                        "An open <think> tag stays",
		"It ends with `</think>`.":                         "It ends with `</think>`.",
		"<thin":                                            "<thin",
		"a < b </thi":                                      "a < b </thi",
	} {
		for seed := range uint64(30) {
			got := replay(chopped(text, seed))
			got.want(t, want)
			if strings.Contains(got.streamed, "secret") {
				t.Fatalf("%q showed %q", text, got.streamed)
			}
		}
	}
}

func FuzzReasoning(f *testing.F) {
	f.Add("<think>a</think> b", uint64(1))
	f.Add("a</think><think>b</think>c</think>", uint64(2))
	f.Add("◁think▷a◁/think▷[THINK]b[/think]<|channel|>final<|message|> c<|return|>d", uint64(3))
	replay := replayer(f, "chat")
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		text = string([]rune(text))
		whole, pieces := replay(sse(content(text), finish("stop")).body), replay(chopped(text, seed))
		if whole.draft != pieces.draft || pieces.draft != pieces.reply.Text || !strings.Contains(text, pieces.draft) {
			t.Errorf("whole %+v, in pieces %+v", whole, pieces)
		}
	})
}

func FuzzStream(f *testing.F) {
	f.Add(fine.body)
	f.Add(sse(delta(`"tool_calls":[{"index":0,"function":{"name":"f"},"extra_content":{}}]`), finish("stop"), `{"error":[]}`).body)
	f.Add(`{"status":"completed","output":[{"type":"message","content":[{"text":"a"}]},{"type":"reasoning","encrypted_content":"x"}]}`)
	chat, responses := replayer(f, "chat"), replayer(f, "responses")
	f.Fuzz(func(t *testing.T, body string) {
		for _, got := range []transcript{chat(body), responses(body)} {
			empty := got.reply.Text == "" && len(got.reply.Calls) == 0
			if got.err == nil && (empty || got.draft != got.reply.Text) || got.err != nil && !errors.Is(got.err, context.Canceled) {
				t.Errorf("got %+v", got)
			}
		}
	})
}

func BenchmarkChunk(b *testing.B) {
	const chunks = 1000
	const event = `{"id":"chatcmpl-1","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":{"content":"word "},"finish_reason":null}]}`
	c := connect(b, model.Config{BaseURL: serve(b, sse(append(slices.Repeat([]string{event}, chunks), finish("stop"))...)).URL})
	b.ReportAllocs()
	for b.Loop() {
		if _, err := model.Complete(b.Context(), c, hello); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*chunks), "ns/chunk")
}
