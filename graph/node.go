package graph

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"
)

// ErrPaused is returned inside a node whose question has no answer yet. The
// node should return it. The reader of a run never sees it.
var ErrPaused = errors.New("the run is paused")

var errOutside = errors.New("not inside a graph's node")

// A scope is one execution of a task, as its context carries it.
type scope struct {
	journal *journal
	events  chan emitted
	parent  *scope
	// id is the same in every execution of the task, and node is its path for people.
	id, node string
	paused   atomic.Bool
}

type scopeKey struct{}

func scopeOf(ctx context.Context) *scope {
	s, _ := ctx.Value(scopeKey{}).(*scope)
	return s
}

func (s *scope) emit(ctx context.Context, v any) {
	if s == nil || s.events == nil {
		return
	}
	select {
	case s.events <- emitted{s.node, v}:
	case <-ctx.Done():
	}
}

func (s *scope) ask(ctx context.Context, key string, question any) (json.RawMessage, error) {
	answer, err := s.journal.ask(ctx, s.id+key, s.node, question)
	for ; s != nil && errors.Is(err, ErrPaused); s = s.parent {
		s.paused.Store(true)
	}
	return answer, err
}

// Emit puts v on the run's stream. Outside a run it does nothing.
func Emit(ctx context.Context, v any) { scopeOf(ctx).emit(ctx, v) }

// Interrupt returns the answer to a question, or [ErrPaused] until there is
// one. key tells the questions of one task apart.
func Interrupt[A any](ctx context.Context, key string, question any) (answer A, err error) {
	s := scopeOf(ctx)
	if s == nil {
		return answer, errOutside
	}
	data, err := s.ask(ctx, "?"+key, question)
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}

// Mark durably records that this task has reached key, and reports whether an
// earlier execution of it had. With it, a side effect can run at most once.
func Mark(ctx context.Context, key string) (seen bool, err error) {
	s := scopeOf(ctx)
	if s == nil {
		return false, errOutside
	}
	id := s.id + "!" + key
	s.journal.mu.Lock()
	seen = s.journal.marks[id]
	s.journal.mu.Unlock()
	if seen {
		return true, nil
	}
	return false, s.journal.save(ctx, record{Kind: markRecord, ID: id})
}

// Call runs child to its end and returns its state. Inside a node, child is a
// subgraph: its steps are saved in the parent's thread under key, those already
// saved do not run again, and its pauses and events are the parent's. input is
// not saved, so the node must compute the same one each time.
func Call[S, U any](ctx context.Context, key string, child *Graph[S, U], input U) (s S, err error) {
	r := &runner[S, U]{Graph: child, parent: scopeOf(ctx)}
	if r.parent != nil {
		r.journal, r.events, r.path = r.parent.journal, r.parent.events, r.parent.id+"("+key+")/"
	} else {
		r.journal = &journal{}
		r.journal.clearStep()
	}
	data, err := json.Marshal(input)
	if err != nil {
		return s, err
	}
	r.journal.mu.Lock()
	records := slices.Concat([]record{{Kind: inputRecord, Data: data}}, r.journal.nested[r.path])
	r.journal.mu.Unlock()
	p := &position[S, U]{shape: child.shape}
	for _, rec := range records {
		if p, err = p.apply(rec); err != nil {
			return s, err
		}
	}
	if p, err = r.run(ctx, p); err != nil {
		return s, err
	}
	return p.merged()
}

// Retry runs fn again, after the wait that again gives, for as long as again
// allows; attempts count from 1. A pause is never retried. What a failed attempt
// emitted is not taken back.
func Retry[S, U any](fn Node[S, U], again func(attempt int, err error) (time.Duration, bool)) Node[S, U] {
	return func(ctx context.Context, s S) (u U, err error) {
		input, err := json.Marshal(s) // each attempt gets a copy of its own
		if err != nil {
			return u, err
		}
		for attempt := 1; ; attempt++ {
			if u, err = decoding(fn)(ctx, input); err == nil || errors.Is(err, ErrPaused) {
				return u, err
			}
			wait, ok := again(attempt, err)
			if !ok {
				return u, err
			}
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return u, ctx.Err()
			}
		}
	}
}
