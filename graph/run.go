package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"strconv"
)

type emitted struct {
	node string
	data any
}

// A runner takes one graph through its steps, as the top graph or as a subgraph.
type runner[S, U any] struct {
	*Graph[S, U]
	journal *journal
	events  chan emitted // nil if nobody listens
	// A subgraph has its parent task, and a path in the log that no other call shares.
	parent *scope
	path   string
	// The top graph runs on the reader's goroutine, and passes it each event.
	yield func(Event[S])
}

func (g *Graph[S, U]) stream(ctx context.Context, thread string, begin func(*journal, *position[S, U]) (*position[S, U], error)) iter.Seq2[Event[S], error] {
	return func(yield func(Event[S], error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		left := false
		j, p, err := g.open(ctx, thread, nil)
		if err == nil {
			p, err = begin(j, p)
		}
		if err == nil {
			r := &runner[S, U]{Graph: g, journal: j, events: make(chan emitted, 16), yield: func(e Event[S]) {
				if left = left || !yield(e, nil); left {
					cancel()
				}
			}}
			if p, err = r.run(ctx, p); errors.Is(err, ErrPaused) {
				err = r.announce(p)
			}
		}
		if err != nil && !left {
			yield(Event[S]{}, err)
		}
	}
}

func (r *runner[S, U]) announce(p *position[S, U]) error {
	if r.yield == nil {
		return nil
	}
	c, err := p.checkpoint(r.journal)
	if err == nil {
		r.yield(Event[S]{Checkpoint: c})
	}
	return err
}

func (r *runner[S, U]) run(ctx context.Context, p *position[S, U]) (_ *position[S, U], err error) {
	for steps := 0; err == nil; steps++ {
		if err = r.announce(p); err != nil || len(p.next) == 0 {
			break
		}
		if steps == r.cfg.MaxSteps {
			return p, ErrStepLimit
		}
		if err = cmp.Or(ctx.Err(), r.waitBefore(ctx, p)); err == nil {
			p, err = r.step(ctx, p)
		}
	}
	return p, err
}

func (r *runner[S, U]) waitBefore(ctx context.Context, p *position[S, U]) (paused error) {
	for _, name := range p.next {
		if slices.Contains(r.cfg.InterruptBefore, name) {
			_, err := r.scope(p, task{name: name, node: name}).ask(ctx, "/before", nil)
			paused = cmp.Or(paused, err)
		}
	}
	return paused
}

func (r *runner[S, U]) scope(p *position[S, U], t task) *scope {
	s := &scope{journal: r.journal, events: r.events, parent: r.parent, id: r.path + strconv.Itoa(p.step) + ":" + t.name, node: t.node}
	if r.parent != nil {
		s.node = r.parent.node + "/" + t.node
	}
	return s
}

type result[U any] struct {
	task   task
	scope  *scope
	update U
	err    error
}

// step runs the tasks that have not written yet. A failure cancels the others,
// and a pause lets them finish. It returns the position that was reached.
func (r *runner[S, U]) step(ctx context.Context, p *position[S, U]) (*position[S, U], error) {
	todo := slices.DeleteFunc(slices.Clone(p.tasks), func(t task) bool { return p.writes[t.name] != nil })
	if len(todo) == 0 {
		q, err := enter(ctx, r.journal, p, record{Kind: skipRecord, Path: r.path}, nil)
		return cmp.Or(q, p), err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan result[U], len(todo))
	for _, t := range todo {
		if s := r.scope(p, t); len(todo) == 1 && r.yield == nil {
			results <- r.execute(ctx, s, t)
		} else {
			go func() { results <- r.execute(ctx, s, t) }()
		}
	}
	var failed, paused error
	for range todo {
		res := r.await(results)
		if res.err == nil {
			var q *position[S, U]
			if q, res.err = enter(ctx, r.journal, p, record{Kind: writeRecord, Path: r.path, Task: res.task.name}, &res.update); res.err == nil {
				p = q
				r.report(ctx, res)
			}
		}
		if errors.Is(res.err, ErrPaused) {
			paused = ErrPaused
		} else if res.err != nil && failed == nil {
			failed = fmt.Errorf("%s: %w", res.task.node, res.err)
			cancel()
		}
	}
	return p, cmp.Or(failed, paused)
}

func (r *runner[S, U]) execute(ctx context.Context, s *scope, t task) (res result[U]) {
	res.task, res.scope = t, s
	defer func() {
		if v := recover(); v != nil {
			res.err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		} else if s.paused.Load() { // even if the node swallowed the error
			res.err = ErrPaused
		}
	}()
	res.update, res.err = r.nodes[t.node].run(context.WithValue(ctx, scopeKey{}, s), t.input)
	return res
}

// await passes events to the reader until a task has ended and its own are all passed.
func (r *runner[S, U]) await(results <-chan result[U]) result[U] {
	if r.yield == nil {
		return <-results
	}
	for {
		select {
		case e := <-r.events:
			r.yield(Event[S]{Node: e.node, Data: e.data})
		case res := <-results:
			for range len(r.events) {
				e := <-r.events
				r.yield(Event[S]{Node: e.node, Data: e.data})
			}
			return res
		}
	}
}

func (r *runner[S, U]) report(ctx context.Context, res result[U]) {
	if r.yield != nil {
		r.yield(Event[S]{Node: res.scope.node, Data: res.update})
	} else {
		res.scope.emit(ctx, res.update)
	}
}
