package graph_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/switchboard/switchboard/graph"
)

func TestInterruptBeforeNeedsAnAnswer(t *testing.T) {
	r := build(t, "S>a a>b a>z b>c", nil).with(graph.Config{InterruptBefore: []string{"b"}})
	r.want("[a] next[b z] ?b")(r.run())
	c := r.want("[a] next[b z] ?b")(r.resume(nil))
	r.runs("z", 0)
	r.want("[a b z c]")(r.answer(c.Pauses[0], nil))
}

func TestInterrupt(t *testing.T) {
	for _, answer := range []any{"yes", false, "", 0} {
		r := build(t, "S>a a>q q>c", nodes{"q": asks("q")}).ready()
		first := r.want("[a] next[q] ?q")(r.run()).Pauses[0]
		if again := r.want("[a] next[q] ?q")(r.resume(nil)).Pauses[0]; again.ID != first.ID || string(again.Question) != `"q?"` {
			t.Errorf("asked again as %s, first as %s", again, first)
		}
		r.want(fmt.Sprintf("[a q:%v c]", answer))(r.answer(first, answer))
		r.runs("a", 1)

		_, err := graph.Wait(r.WithStore(nil).Run(t.Context(), "", state{}))
		mentions(t, err, "store")
	}
}

func TestTwoQuestionsInANode(t *testing.T) {
	finish := failsOnce(func(_ context.Context, s state) (state, error) { return s, nil })
	r := build(t, "S>q", nodes{"q": func(ctx context.Context, s state) (state, error) {
		for _, key := range []string{"one", "two"} {
			answer, err := graph.Interrupt[string](ctx, key, key)
			if err != nil {
				return s, err
			}
			s.Log = append(s.Log, answer)
		}
		return finish(ctx, s)
	}}).ready()
	c := r.want("[] next[q] ?q")(r.run())
	c = r.want("[] next[q] ?q")(r.answer(c.Pauses[0], "x"))
	r.fails(errBroken)(r.answer(c.Pauses[0], "y"))
	r.runs("q", 3)
	r.want("[x y]")(r.resume(nil))
}

func TestParallelPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := build(t, "S>p S>q S>z", nodes{"p": asks("p"), "q": after(1, asks("q")), "z": after(2, returns(logs("z")))}).ready()
		c := r.want("[] next[p q] ?p ?q")(r.run())
		r.fails(graph.ErrNotWaiting)(r.resume(map[string]any{"": "all", c.Pauses[0].ID: "not taken"}))
		r.want("[] next[p] ?p")(r.answer(c.Pauses[1], 2))
		r.fails(graph.ErrNotWaiting)(r.answer(c.Pauses[1], 3))
		r.want("[p:1 q:2 z]")(r.answer(c.Pauses[0], 1))
		r.runs("z", 1)
	})
}

func TestSwallowedPauseStillPauses(t *testing.T) {
	r := build(t, "S>q", nodes{"q": func(ctx context.Context, s state) (state, error) {
		_, _ = asks("q")(ctx, s)
		return logs("carried on"), nil
	}}).ready()
	r.want("[] next[q] ?q")(r.run())
}

func TestPauseAndFailureInASubgraph(t *testing.T) {
	child := build(t, "S>s1 s1>q q>s2", nodes{"q": asks("q"), "s2": failsOnce(returns(logs("s2")))}).ready()
	r := build(t, "S>a a>sub sub>c", nodes{"sub": nil}).nest(build(t, "S>sub", nodes{"sub": nil}).nest(child).ready()).ready()
	c := r.want("[a] next[sub] ?sub/sub/q")(r.run())
	r.fails(errBroken)(r.answer(c.Pauses[0], "y"))
	r.want("[a s1 q:y s2 c]")(r.resume(nil))
	r.runs("a", 1)
	child.runs("s1", 1)
	child.runs("q", 2)

	r.want("[a s1 q:y s2 c a] next[sub] ?sub/sub/q")(r.run())
	child.runs("s1", 2)
}

func TestPauseDoesNotHideASiblingsFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		child := build(t, "S>q S>bad", nodes{"q": asks("q"), "bad": after(1, failsOnce(nil))}).ready()
		r := build(t, "S>sub", nodes{"sub": nil}).nest(child).ready()
		r.fails(errBroken)(r.run())
	})
}

func TestSubgraphGivesOnlyItsOutput(t *testing.T) {
	r := build(t, "S>a a>sub", nodes{"sub": nil})
	graph.Subgraph(r.Builder, "sub", build(t, "S>s1", nil).ready().compiled, func(s state) state { return s }, func(s state) state { return logs(s.Log[1:]...) })
	r.want("[a s1]")(r.ready().run())
}

func TestCallsAreKeptApartByKey(t *testing.T) {
	child := build(t, "S>s s>q", nodes{"q": asks("q")}).ready()
	r := build(t, "S>both", nodes{"both": func(ctx context.Context, _ state) (state, error) {
		one, _ := graph.Call(ctx, "one", child.compiled, logs("1"))
		two, err := graph.Call(ctx, "two", child.compiled, logs("2"))
		return logs(append(one.Log, two.Log...)...), err
	}}).ready()
	c := r.want("[] next[both] ?both/q ?both/q")(r.run())
	r.want("[1 s q:x 2 s q:y]")(r.resume(map[string]any{c.Pauses[0].ID: "x", c.Pauses[1].ID: "y"}))
	child.runs("s", 2)
}

func TestCallOutsideARun(t *testing.T) {
	r := build(t, "S>a", nodes{"a": func(ctx context.Context, _ state) (state, error) {
		graph.Emit(ctx, "unheard")
		return logs("a"), nil
	}}).ready()
	if s, err := graph.Call(t.Context(), "", r.compiled, logs("in")); err != nil || fmt.Sprint(s.Log) != "[in a]" || len(r.records()) > 0 {
		t.Errorf("Call = %v, %v, with %d records", s, err, len(r.records()))
	}
}

func TestNewInputDropsAPause(t *testing.T) {
	r := build(t, "S>a a>q a>z", nodes{"q": asks("q")}).ready()
	old := r.want("[1 a] next[q] ?q")(r.run("1"))
	c := r.want("[1 a 2 a] next[q] ?q")(r.run("2"))
	r.fails(graph.ErrNotWaiting)(r.answer(old.Pauses[0], "late"))
	r.want("[1 a 2 a q:y z]")(r.answer(c.Pauses[0], "y"))
}

func TestUpdate(t *testing.T) {
	r := build(t, "S>a a>b b>c", nodes{"b": asks("b")}).ready()
	update := func(asNode string) (checkpoint, error) {
		if err := r.Update(t.Context(), "t", logs("u"), asNode); err != nil {
			return checkpoint{}, err
		}
		return r.current()
	}
	r.fails(graph.ErrUnknownThread)(update(""))
	c := r.want("[a] next[b] ?b")(r.run())
	r.want("[a u] next[b] ?b")(update(""))
	r.want("[a u b:y c]")(r.answer(c.Pauses[0], "y"))
	r.want("[a u b:y c u]")(update(""))

	r.want("[a u b:y c u a] next[b] ?b")(r.run())
	r.want("[a u b:y c u a u] next[c]")(update("b"))
	r.want("[a u b:y c u a u c]")(r.resume(nil))
	_, err := update("nobody")
	mentions(t, err, "nobody")
}

func TestAnswerStaysWithItsItemAfterAnUpdate(t *testing.T) {
	r := build(t, "S>w", nodes{"w": nil})
	graph.FanOut(r.Builder, "w", func(s state) []string { return s.Log[len(s.Log)-1:] },
		func(ctx context.Context, item string) (state, error) { return asks(item)(ctx, state{}) })
	c := r.want("[read] next[w] ?w")(r.ready().run("read"))
	if err := r.Update(t.Context(), "t", logs("delete"), ""); err != nil {
		t.Fatal(err)
	}
	r.want("[read delete read:approved]")(r.answer(c.Pauses[0], "approved"))
}

func TestMarkIsRefusedOnceTheRunIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := build(t, "S>a", nodes{"a": func(ctx context.Context, _ state) (state, error) {
		cancel()
		seen, err := graph.Mark(ctx, "effect")
		if !seen && err == nil {
			t.Error("Mark let a cancelled run begin its side effect")
		}
		return state{}, err
	}}).ready()
	r.fails(context.Canceled)(graph.Wait(r.Run(ctx, "t", state{})))
}
