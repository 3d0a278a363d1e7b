package model_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

var hello = model.Request{Messages: []model.Message{{Role: model.User, Text: "hello"}}}

func connect(t testing.TB, cfg model.Config) *model.Client {
	t.Helper()
	if cfg.Name == "" {
		cfg.Name = "m"
	}
	c, err := model.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// inTurn returns a function that gives each value in turn, and then the last for ever.
func inTurn[T any](values ...T) func() T {
	var mu sync.Mutex
	return func() T {
		mu.Lock()
		defer mu.Unlock()
		v := values[0]
		if len(values) > 1 {
			values = values[1:]
		}
		return v
	}
}

func simulate(t testing.TB, responses ...modelsim.Response) *modelsim.Server {
	next := inTurn(responses...)
	s := modelsim.New(func(modelsim.Request) modelsim.Response { return next() })
	t.Cleanup(s.Close)
	return s
}

// A wire is a server that sends exact bytes, for the shapes of other providers.
type wire struct {
	URL string

	mu     sync.Mutex
	bodies []string
}

type canned struct {
	status int
	body   string
}

func serve(t testing.TB, replies ...canned) *wire {
	w, next := &wire{}, inTurn(replies...)
	s := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		w.bodies = append(w.bodies, string(body))
		w.mu.Unlock()
		reply := next()
		rw.WriteHeader(reply.status)
		_, _ = io.WriteString(rw, reply.body)
	}))
	t.Cleanup(s.Close)
	w.URL = s.URL + "/v1"
	return w
}

func (w *wire) requests() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.bodies)
}

func sse(events ...string) canned {
	return canned{http.StatusOK, "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"}
}

func delta(fields string) string { return `{"choices":[{"index":0,"delta":{` + fields + `}}]}` }

func content(text string) string {
	quoted, _ := json.Marshal(text)
	return delta(`"content":` + string(quoted))
}

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

var fine = sse(content("fine"), finish("stop"), "[DONE]")

// A transcript is all that a caller sees of one stream.
type transcript struct {
	draft    string // the text on show at the end
	streamed string // all text, withdrawn or not
	restarts int
	reply    model.Reply
	calls    []model.Call
	err      error
}

func listen(ctx context.Context, m model.Model, req model.Request) (got transcript) {
	ctx = model.Observe(ctx, func(call model.Call) { got.calls = append(got.calls, call) })
	for chunk, err := range m.Stream(ctx, req) {
		if chunk.Restart {
			got.draft = ""
			got.restarts++
		}
		got.draft += chunk.Text
		got.streamed += chunk.Text
		if got.err = err; chunk.Reply != nil {
			got.reply = *chunk.Reply
		}
	}
	return got
}

func (got transcript) want(t testing.TB, text string) {
	t.Helper()
	if got.err != nil || got.draft != text || got.reply.Text != text {
		t.Fatalf("draft %q, reply %q, error %v; want %q", got.draft, got.reply.Text, got.err, text)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("error = %v, want one with %q", err, part)
	}
}
