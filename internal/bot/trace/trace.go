// Package trace records, step by step, how one message was answered.
package trace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
	"github.com/switchboard/switchboard/router"
)

// A Trace is stored as JSON, so later releases must be able to read it. Its
// times are milliseconds from when work on the message began.
type Trace struct {
	Question  string `json:"question,omitempty"`
	Route     string `json:"route,omitempty"`
	By        string `json:"by,omitempty"`
	Attempt   int    `json:"attempt,omitempty"`
	FirstWord int64  `json:"first_word_ms,omitempty"`
	Total     int64  `json:"total_ms"`
	Steps     []Step `json:"steps,omitempty"`
	Error     string `json:"error,omitempty"`
	// Reply is the start of what was said in place of an answer.
	Reply    string           `json:"reply,omitempty"`
	Warnings []agents.Warning `json:"warnings,omitempty"`
	// Bare reports an answer with no row, source or file behind it.
	Bare bool `json:"bare,omitempty"`
}

// A Step is a model call or, with no Model, a tool call.
type Step struct {
	Name   string `json:"name"`
	Model  string `json:"model,omitempty"`
	At     int64  `json:"at"`
	Took   int64  `json:"ms"`
	Input  int    `json:"in,omitempty"`
	Output int    `json:"out,omitempty"`
	Cached int    `json:"cached,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Usage is what the model calls of a trace cost.
type Usage struct {
	ModelCalls   int `json:"model_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Tokens is the input and the output together.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// Usage sums the model calls, failed and cancelled ones included.
func (t Trace) Usage() (u Usage) {
	for _, s := range t.Steps {
		if s.Model != "" {
			u = Usage{u.ModelCalls + 1, u.InputTokens + s.Input, u.OutputTokens + s.Output}
		}
	}
	return u
}

// Decode reads a stored trace.
func Decode(data []byte) (t Trace, err error) {
	err = json.Unmarshal(data, &t)
	return t, err
}

// A Recorder builds a Trace. It is safe for concurrent use.
type Recorder struct {
	start time.Time
	mu    sync.Mutex
	trace Trace
}

// Begin returns a context whose model calls are recorded.
func Begin(ctx context.Context) (context.Context, *Recorder) {
	r := &Recorder{start: time.Now()}
	return model.Observe(ctx, func(c model.Call) { r.Note(c) }), r
}

// Note records an event of a run.
func (r *Recorder) Note(event any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e := event.(type) {
	case router.Decision:
		r.trace.Route, r.trace.By = e.Route, e.By
	case agents.Progress:
		if e.Text != "" && r.trace.FirstWord == 0 {
			r.trace.FirstWord = max(time.Since(r.start).Milliseconds(), 1)
		}
	case agents.ToolRun:
		r.add(Step{Name: e.Name}, e.Start, e.Duration, e.Err)
	case model.Call:
		r.add(Step{Name: e.Purpose, Model: e.Model, Input: e.InputTokens, Output: e.OutputTokens, Cached: e.CachedTokens},
			e.Start, e.Duration, e.Err)
	}
}

func (r *Recorder) add(s Step, start time.Time, took time.Duration, err error) {
	s.At, s.Took = start.Sub(r.start).Milliseconds(), took.Milliseconds()
	if errors.Is(err, context.Canceled) {
		s.Error = "cancelled"
	} else if err != nil {
		s.Error = clip.Line(err.Error(), 200)
	}
	r.trace.Steps = append(r.trace.Steps, s)
}

// Trace returns what has been recorded so far.
func (r *Recorder) Trace() Trace {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.trace
	t.Total = time.Since(r.start).Milliseconds()
	t.Steps = slices.SortedStableFunc(slices.Values(t.Steps), func(a, b Step) int { return cmp.Compare(a.At, b.At) })
	return t
}
