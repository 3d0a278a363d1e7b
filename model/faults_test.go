package model_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestRetryReplacesTheDraft(t *testing.T) {
	t.Parallel()
	half := sse(content("ha")).body
	for name, bad := range map[string]string{
		"clean end":            half,
		"done without finish":  half + "data: [DONE]\n\n",
		"mid-line":             half + `data: {"choices":[{"del`,
		"error after a ping":   half + ": ping\n\nevent: error\n" + sse(`{"error":"overloaded"}`, finish("stop")).body,
		"error not first":      half + sse(`{"id":"1","error":{"message":"overloaded"}}`, finish("stop")).body,
		"finished by an error": half + sse(finish("error")).body,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := listen(t.Context(), connect(t, model.Config{BaseURL: serve(t, canned{200, bad}, fine).URL}), hello)
			got.want(t, "fine")
			if got.restarts != 1 || len(got.calls) != 2 || got.calls[0].Err == nil || got.calls[0].OutputTokens == 0 || got.calls[1].Err != nil {
				t.Errorf("%d restarts, calls %+v", got.restarts, got.calls)
			}
		})
	}
}

func TestErrorsNameTheKeyAndAreNotRetried(t *testing.T) {
	t.Parallel()
	const key = "sk-very-secret"
	for _, tc := range []struct {
		reply canned
		is    error
		part  string
	}{
		{canned{401, `{"error":{"message":"Incorrect API key provided: sk-very***"}}`}, model.ErrUnavailable, "api_key:"},
		{canned{400, `[{"error":{"code":400,"message":"API key not valid."}}]`}, model.ErrUnavailable, "api_key:"},
		{canned{403, `{"detail":"` + key + ` is blocked"}`}, model.ErrUnavailable, "api_key: not allowed (403 [key] is blocked)"},
		{canned{429, `{"error":{"code":"insufficient_quota"}}`}, model.ErrUnavailable, "out of credit"},
		{canned{404, `{"error":"model 'm' not found"}`}, model.ErrUnavailable, "name:"},
		{canned{404, `<html>Not Found</html>`}, model.ErrUnavailable, "base_url:"},
		{canned{404, `{"error":{"code":"DeploymentNotFound","message":"No such resource."}}`},
			model.ErrUnavailable, "name: the server has no deployment"},
		{canned{400, `{"error":{"message":"Bad schema"}}`}, model.ErrUnavailable, "Bad schema"},
		{canned{400, `{"error":{"code":"context_length_exceeded"}}`}, model.ErrContextOverflow, "context_tokens:"},
		{canned{400, `{"error":{"message":"prompt is too long: 9 tokens"}}`}, model.ErrContextOverflow, "context_tokens:"},
		{canned{200, `{"error":{"message":"This model's maximum context length is 8"}}`}, model.ErrContextOverflow, "context_tokens:"},
		{sse(`{"error":{"code":400,"type":"exceed_context_size_error"}}`), model.ErrContextOverflow, "context_tokens:"},
		{sse(delta(`"reasoning":"hmm"`), finish("length")), model.ErrUnavailable, "max_output_tokens:"},
		{sse(delta(`"tool_calls":[{"function":{"name":"f","arguments":"{"}}]`), finish("length")), model.ErrUnavailable, "max_output_tokens:"},
		{sse(finish("content_filter")), model.ErrUnavailable, "content filter"},
	} {
		w := serve(t, tc.reply)
		_, err := model.Complete(t.Context(), connect(t, model.Config{BaseURL: w.URL, APIKey: key}), hello)
		wantError(t, err, tc.part)
		if !errors.Is(err, tc.is) || strings.Contains(err.Error(), "sk-very") || len(w.requests()) != 1 {
			t.Errorf("%s: %v, after %d requests", tc.reply.body, err, len(w.requests()))
		}
	}
}

func TestNothingIsNeverSuccess(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", " \n", "<think>only this</think>", "<think>never closed"} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			got := listen(t.Context(), connect(t, model.Config{BaseURL: serve(t, sse(content(text), finish("stop"))).URL}), hello)
			if !errors.Is(got.err, model.ErrUnavailable) || got.streamed != "" || len(got.calls) != 2 {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestFallbackAndRecovery(t *testing.T) {
	t.Parallel()
	down := func(modelsim.Request) modelsim.Response { return modelsim.Response{Status: 503} }
	first, second := simulate(t, modelsim.Response{Status: 503}), simulate(t, modelsim.Response{Text: "second"})
	c := connect(t, model.Config{BaseURL: first.URL, Fallbacks: []model.Config{{BaseURL: second.URL, Name: "spare"}}})

	listen(t.Context(), c, hello).want(t, "second")
	listen(t.Context(), c, hello).want(t, "second")
	if n, name := len(first.Requests()), second.Requests()[0].Model; n != 3 || name != "spare" {
		t.Errorf("the first server had %d requests, want 3; the second was asked for %q", n, name)
	}

	second.SetScript(down)
	if got := listen(t.Context(), c, hello); !errors.Is(got.err, model.ErrUnavailable) || len(got.calls) != 7 {
		t.Fatalf("in an outage: %v after %d calls", got.err, len(got.calls))
	}
	first.SetScript(func(modelsim.Request) modelsim.Response { return modelsim.Response{Text: "first"} })
	listen(t.Context(), c, hello).want(t, "first")
}

func TestKeyIsNotLentToAnotherServer(t *testing.T) {
	t.Parallel()
	script := func(r modelsim.Request) modelsim.Response {
		if r.Model == "m" {
			return modelsim.Response{Status: 400}
		}
		return modelsim.Response{Text: r.Model}
	}
	home, away := modelsim.New(script, modelsim.Key("k1")), modelsim.New(script, modelsim.Key("k1"))
	defer home.Close()
	defer away.Close()
	c := connect(t, model.Config{BaseURL: home.URL, APIKey: "k1", Fallbacks: []model.Config{{Name: "away", BaseURL: away.URL}, {Name: "home"}}})
	listen(t.Context(), c, hello).want(t, "home")
}

func TestRetryAfterHoldsBackEveryCall(t *testing.T) {
	t.Parallel()
	first := simulate(t, modelsim.Response{RetryAfter: 5 * time.Minute}, modelsim.Response{Text: "too soon"})
	c := connect(t, model.Config{BaseURL: first.URL, Fallbacks: []model.Config{{BaseURL: simulate(t, modelsim.Response{Text: "spare"}).URL, Name: "s"}}})
	for range 3 {
		listen(t.Context(), c, hello).want(t, "spare")
	}

	alone := connect(t, model.Config{BaseURL: simulate(t, modelsim.Response{RetryAfter: 5 * time.Minute}).URL})
	wantError(t, listen(t.Context(), alone, hello).err, "rate-limited")
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	t.Parallel()
	const wait = 600 * time.Millisecond
	sim := simulate(t, modelsim.Response{RetryAfter: wait}, modelsim.Response{Text: "now"})
	got := listen(t.Context(), connect(t, model.Config{BaseURL: sim.URL}), hello)
	got.want(t, "now")
	if gap := got.calls[1].Start.Sub(got.calls[0].Start); gap < wait || got.calls[0].InputTokens != 0 {
		t.Errorf("tried again after %s, with %d tokens counted", gap, got.calls[0].InputTokens)
	}
}

func TestSilence(t *testing.T) {
	t.Parallel()
	pinging := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, ": ping\n\n")
			_ = http.NewResponseController(w).Flush()
			time.Sleep(5 * time.Millisecond)
		}
	}))
	defer pinging.Close()
	for _, url := range []string{
		simulate(t, modelsim.Response{Hang: true}).URL,
		simulate(t, modelsim.Response{Text: "one two", Hold: make(chan struct{})}).URL,
		pinging.URL,
	} {
		got := listen(t.Context(), connect(t, model.Config{BaseURL: url, Timeout: 50 * time.Millisecond}), hello)
		wantError(t, got.err, "timeout:")
		if len(got.calls) != 2 {
			t.Errorf("%d calls, want 2", len(got.calls))
		}
	}
}

func TestLeavingEndsTheCallAndBlamesNoOne(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"break", "cancel"} {
		first := simulate(t, modelsim.Response{Text: "one two", Hold: make(chan struct{})}, modelsim.Response{Text: "first"})
		c := connect(t, model.Config{BaseURL: first.URL, Fallbacks: []model.Config{{BaseURL: simulate(t, modelsim.Response{Text: "spare"}).URL, Name: "s"}}})
		var calls []model.Call
		ctx, cancel := context.WithCancel(model.Observe(t.Context(), func(call model.Call) { calls = append(calls, call) }))
		var last error
		for _, last = range c.Stream(ctx, hello) {
			if how == "break" {
				break
			}
			cancel()
		}
		if how == "cancel" && !errors.Is(last, context.Canceled) {
			t.Errorf("error = %v, want the context's", last)
		}
		if len(calls) != 1 || !errors.Is(calls[0].Err, context.Canceled) || calls[0].InputTokens == 0 || calls[0].OutputTokens == 0 {
			t.Errorf("%s: calls = %+v", how, calls)
		}
		<-first.Requests()[0].Ctx.Done()
		cancel()
		listen(t.Context(), c, hello).want(t, "first")
	}
}
