package graph_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/graph"
)

func TestThreads(t *testing.T) {
	r := build(t, "S>a", nil).ready()
	r.fails(graph.ErrUnknownThread)(r.resume(nil))
	r.want("[1 a]")(r.run("1"))
	r.want("[1 a 2 a]")(r.run("2"))
	r.want("[1 a 2 a]")(r.resume(nil))
	r.runs("a", 2)
	r.want("[a]")(graph.Wait(r.Run(t.Context(), "other", state{})))
	_, err := graph.Wait(r.Run(t.Context(), "", state{}))
	mentions(t, err, "thread")
}

func TestHistoryAndFork(t *testing.T) {
	r := build(t, "S>a a>b", nil).ready()
	r.want("[in a b]")(r.run("in"))
	var history []string
	var seqs []int
	for c, err := range r.History(t.Context(), "t") {
		if err != nil {
			t.Fatal(err)
		}
		history, seqs = append(history, describe(c)), append(seqs, c.Seq)
	}
	if want := []string{"[in a b]", "[in a] next[b]", "[in] next[a]"}; !slices.Equal(history, want) {
		t.Fatalf("history = %q, want %q", history, want)
	}
	for _, record := range r.records()[:seqs[1]] {
		if err := r.store.Append(t.Context(), "fork", record); err != nil {
			t.Fatal(err)
		}
	}
	r.want("[in a b]")(graph.Wait(r.Resume(t.Context(), "fork", nil)))
	r.runs("a", 1)
	r.runs("b", 2)
}

func TestOvertakenRunFails(t *testing.T) {
	r := build(t, "S>a", nil).ready()
	var last error
	for e, err := range r.Run(t.Context(), "t", logs("1")) {
		if last = err; e.Checkpoint != nil {
			r.want("[1 2 a]")(r.run("2"))
		}
	}
	r.fails(graph.ErrConflict)(checkpoint{}, last)
	r.want("[1 2 a]")(r.current())
}

func TestGrowthIsLinear(t *testing.T) {
	const turns, size = 60, 1000
	r := build(t, "S>sub", nodes{"sub": nil})
	child := build(t, "S>s", nil).ready()
	graph.Subgraph(r.Builder, "sub", child.compiled, func(s state) state { return logs(s.Log[max(0, len(s.Log)-10):]...) }, func(state) state { return logs("ok") })
	r.ready()
	for range turns {
		if _, err := r.run(strings.Repeat("x", size)); err != nil {
			t.Fatal(err)
		}
	}
	stored := 0
	for _, record := range r.records() {
		stored += len(record.Data)
	}
	// A turn is its input, the child's step and the parent's.
	if n := len(r.records()); n != 3*turns || stored > turns*(size+250) {
		t.Errorf("%d turns of %d bytes took %d records and %d bytes", turns, size, n, stored)
	}
}

// A dyingStore fails from its nth append on, which may or may not have landed.
type dyingStore struct {
	graph.Store
	n     int
	lands bool
}

func (d *dyingStore) Append(ctx context.Context, thread string, r graph.Record) error {
	if r.Seq < d.n {
		return d.Store.Append(ctx, thread, r)
	}
	if r.Seq == d.n && d.lands {
		_ = d.Store.Append(ctx, thread, r)
	}
	return errBroken
}

func TestCrashAtEveryRecord(t *testing.T) {
	for crashed, n := true, 4; crashed; n++ {
		var effects [3]atomic.Int32
		child := build(t, "S>s s>w S>z", nodes{"w": nil})
		graph.FanOut(child.Builder, "w", func(state) []int { return []int{0, 1, 2} }, func(ctx context.Context, i int) (state, error) {
			if _, err := graph.Interrupt[bool](ctx, "approve", i); err != nil {
				return state{}, err
			}
			seen, err := graph.Mark(ctx, "effect")
			if !seen && err == nil {
				effects[i].Add(1)
			}
			return logs(fmt.Sprint("w", i)), err
		})
		r := build(t, "S>a a>sub sub>c", nodes{"sub": nil}).nest(child.ready()).ready()
		approveAll := func(g *compiled) func(checkpoint, error) (checkpoint, error) {
			return func(c checkpoint, err error) (checkpoint, error) {
				for err == nil && len(c.Pauses) > 0 {
					c, err = graph.Wait(g.Resume(t.Context(), "t", map[string]any{c.Pauses[0].ID: true}))
				}
				return c, err
			}
		}
		dying := r.WithStore(&dyingStore{&r.store, n / 2, n%2 == 1})
		_, err := approveAll(dying)(graph.Wait(dying.Run(t.Context(), "t", logs("in"))))
		crashed = errors.Is(err, errBroken)
		r.want("[in a s z w0 w1 w2 c]")(approveAll(r.compiled)(r.resume(nil)))
		for i := range effects {
			if got := effects[i].Load(); got > 1 || got == 0 && !crashed {
				t.Errorf("with a crash at record %d, effect %d happened %d times", n/2, i, got)
			}
		}
	}
}

func TestResumeKeepsToTheSavedRoute(t *testing.T) {
	release := func(route string) *rig {
		r := build(t, "S>a old new", nodes{"old": asks("old")})
		r.Branch("a", func(state) []string { return []string{route} }, "old", "new")
		return r.ready()
	}
	first, second := release("old"), release("new")
	c := first.want("[a] next[old] ?old")(first.run())
	second.compiled = second.WithStore(&first.store)
	second.want("[a old:y]")(second.answer(c.Pauses[0], "y"))
}

func BenchmarkRun(b *testing.B) {
	must := func(g *compiled, err error) *compiled {
		if err != nil {
			b.Fatal(err)
		}
		return g
	}
	text := logs(strings.Repeat("word ", 200))
	inner, outer := graph.New(reduce), graph.New(reduce)
	inner.Node("model", func(ctx context.Context, _ state) (state, error) {
		for range 200 {
			graph.Emit(ctx, "token")
		}
		return text, nil
	})
	inner.Edge(graph.Start, "model")
	outer.Node("router", returns(logs("expert")))
	graph.Subgraph(outer, "expert", must(inner.Compile(graph.Config{})), func(s state) state { return s }, func(state) state { return text })
	outer.Edge(graph.Start, "router")
	outer.Edge("router", "expert")
	g := must(outer.Compile(graph.Config{}))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := graph.Wait(g.WithStore(new(graph.MemoryStore)).Run(b.Context(), "t", text)); err != nil {
			b.Fatal(err)
		}
	}
}
