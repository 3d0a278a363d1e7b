package graph

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"
)

// A task is one execution of a node, or of one item of a fan-out. It travels in the context.
type task struct {
	*run
	address string // unique in the thread, and the same when the task runs again
	path    string

	asking sync.Mutex
	asked  []Pause
}

type taskKey struct{}

func taskOf(ctx context.Context) *task {
	t, _ := ctx.Value(taskKey{}).(*task)
	return t
}

func (t *task) wait(pauses ...Pause) {
	t.asking.Lock()
	defer t.asking.Unlock()
	for _, p := range pauses {
		if !slices.ContainsFunc(t.asked, func(q Pause) bool { return q.ID == p.ID }) {
			t.asked = append(t.asked, p)
		}
	}
}

func (t *task) waiting() []Pause {
	t.asking.Lock()
	defer t.asking.Unlock()
	return slices.Clone(t.asked)
}

func identify(address, key string) string {
	sum := sha256.Sum256([]byte(address + "\x00" + key))
	return hex.EncodeToString(sum[:8])
}

// Emit puts v on the run's stream, without saving it. Any goroutine that has a
// node's context may call it. It waits if the reader is far behind, and does
// nothing outside a run.
func Emit(ctx context.Context, v any) {
	if t := taskOf(ctx); t != nil {
		t.emit(t.path, v)
	}
}

// Interrupt returns the answer to the question that this task asks under key.
// Until there is one it returns [ErrPaused], and the run pauses whatever the
// node does next. Once answered, the node runs again from its first line.
func Interrupt[A any](ctx context.Context, key string, question any) (answer A, _ error) {
	t := taskOf(ctx)
	if t == nil || t.store == nil {
		return answer, fmt.Errorf("pause for %q: %w", key, errNoStore)
	}
	id := identify(t.address, key)
	if saved := t.answer(id); saved != nil {
		return decode[A](saved)
	}
	encoded, err := encode(question)
	if err != nil {
		return answer, err
	}
	t.wait(Pause{ID: id, Node: t.path, Question: encoded})
	return answer, ErrPaused
}

// Mark durably records that this task has reached key, and reports whether it
// had done so before. An action taken only when Mark returns false and no error
// happens at most once, whenever the process dies. Outside a run, where nothing
// is run again, it returns false.
func Mark(ctx context.Context, key string) (seen bool, err error) {
	t := taskOf(ctx)
	if err := ctx.Err(); err != nil || t == nil {
		return false, err
	}
	return t.mark(t.ctx, identify(t.address, key))
}

// Call runs child on input, from an empty state, and returns its final state.
//
// Inside a node, child is a subgraph: its steps are saved in the parent's
// thread under this task and key, and are not repeated when the task runs
// again; its events join the parent's stream; and if it pauses, Call returns
// [ErrPaused] and the parent pauses. The input is not saved, so the node must
// give the same one each time. Calls with different keys may run at once.
//
// Outside a run, child runs with no store and its events are dropped.
func Call[S, U any](ctx context.Context, key string, child *Graph[S, U], input U) (final S, err error) {
	defer rescue(&err)
	t := taskOf(ctx)
	if t == nil {
		t = &task{run: &run{journal: &journal{}, ctx: ctx, emit: func(string, any) {}}}
	}
	p := &position[S, U]{Graph: child, in: t.address + "/" + url.PathEscape(key) + "/", path: t.path + "/"}
	saved, ok := t.enter(p.in)
	if !ok {
		return final, fmt.Errorf("two calls at once have the key %q", key)
	}
	defer t.leave(p.in)

	begin := entry{Op: opInput}
	if begin.Update, err = encode(&input); err != nil {
		return final, err
	}
	if err := p.advance(&begin); err != nil {
		return final, err
	}
	for _, e := range saved {
		if err := p.replay(e); err != nil {
			return final, err
		}
	}
	pauses, err := p.execute(ctx, t.run, nil)
	switch {
	case err != nil:
		return final, err
	case pauses != nil:
		t.wait(pauses...)
		return final, ErrPaused
	}
	return p.state, nil
}

// Retry returns a node that calls fn, each time on a fresh copy of the state,
// until it succeeds or again refuses. again is told how many attempts have
// failed and says how long to wait. A pause or a cancelled run is never
// retried. What a failed attempt emitted is not taken back.
func Retry[S, U any](fn Node[S, U], again func(attempt int, err error) (time.Duration, bool)) Node[S, U] {
	try := decoding(fn)
	return func(ctx context.Context, s S) (u U, _ error) {
		state, err := encode(&s)
		if err != nil {
			return u, err
		}
		for attempt := 1; ; attempt++ {
			if u, err = try(ctx, state); err == nil || errors.Is(err, ErrPaused) || ctx.Err() != nil {
				return u, err
			}
			delay, ok := again(attempt, err)
			if !ok {
				return u, err
			}
			select {
			case <-time.After(delay):
			case <-ctx.Done():
				return u, ctx.Err()
			}
		}
	}
}
