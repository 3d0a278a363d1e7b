package graph_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/switchboard/switchboard/graph"
)

// after delays fn. It is for synctest's clock, under which order is certain.
func after(d time.Duration, fn node) node {
	return func(ctx context.Context, s state) (state, error) {
		select {
		case <-time.After(d):
			return fn(ctx, s)
		case <-ctx.Done():
			return state{}, ctx.Err()
		}
	}
}

func TestInputAndUpdatesPassThroughTheReducer(t *testing.T) {
	r := build(t, "S>a a>b b>c", nodes{"a": returns(state{[]string{"a"}, new(1)}), "b": returns(state{[]string{"b"}, new(2)}), "c": returns(state{})}).ready()
	if c := r.want("[in a b]")(graph.Wait(r.Run(t.Context(), "t", state{[]string{"in"}, new(0)}))); *c.State.X != 2 {
		t.Errorf("x = %d, want 2", *c.State.X)
	}
}

func TestMessages(t *testing.T) {
	type list = []graph.Message[string]
	fresh := graph.NewMessage("c")
	for want, changes := range map[string]list{
		"1:A 2:b ":                    {{ID: "1", Value: "A"}},
		"1:a 2:b 3:d ":                {{ID: "3", Value: "c"}, {ID: "3", Value: "d"}},
		"1:a 2:b " + fresh.ID + ":c ": {fresh},
		"2:b ":                        {{ID: "1", Remove: true}},
		"3:s ":                        {{Remove: true}, {ID: "3", Value: "s"}},
		"error":                       {{ID: "9", Remove: true}},
	} {
		merged, err := graph.MergeMessages(list{{ID: "1", Value: "a"}, {ID: "2", Value: "b"}}, changes)
		got := ""
		for _, m := range merged {
			got += m.ID + ":" + m.Value + " "
		}
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("after %v the list is %q, want %q", changes, got, want)
		}
	}
}

func TestUpdatesMergeInNameOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := build(t, "S>z S>m S>b z>d m>d b>d", nodes{"m": after(1, returns(logs("m"))), "b": after(2, returns(logs("b")))}).ready()
		r.want("[b m z d]")(r.run())
		r.want("[b m z d]")(r.current())
	})
}

func TestSiblingsAreIsolated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := build(t, "S>a S>b", nodes{
			"a": func(_ context.Context, s state) (state, error) { s.Log[0] = "leak"; return state{X: new(1)}, nil },
			"b": after(1, func(_ context.Context, s state) (state, error) { return logs(fmt.Sprint(s.Log[0], ":", s.X)), nil }),
		}).ready()
		r.want("[in in:<nil>]")(r.run("in"))
	})
}

func TestReducerErrorFailsTheStepAndLeavesTheThreadReadable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := build(t, "S>a S>b", nodes{"a": returns(state{X: new(1)}), "b": after(1, returns(state{X: new(1)}))}).ready()
		r.fails(errClash)(r.run("in"))
		r.want("[in] next[b]")(r.current())
	})
}

func TestUnevenBranches(t *testing.T) {
	r := build(t, "S>a S>b b>b2 a>d b2>d", nil).ready()
	r.want("[a b b2 d d]")(r.run())
	r = build(t, "S>a S>b b>b2 d", nil)
	r.Join([]string{"a", "b2"}, "d")
	r.want("[a b b2 d]")(r.ready().run())
}

func TestNewInputClearsHalfAJoin(t *testing.T) {
	r := build(t, "a b d", nil)
	r.Branch(graph.Start, func(s state) []string { return s.Log[len(s.Log)-1:] }, "a", "b")
	r.Join([]string{"a", "b"}, "d")
	r.want("[a a]")(r.ready().run("a"))
	r.want("[a a b b]")(r.run("b"))
}

func TestJoinSurvivesAPause(t *testing.T) {
	r := build(t, "S>a S>b b>q d", nodes{"q": asks("q")})
	r.Join([]string{"a", "q"}, "d")
	c := r.want("[a b] next[q] ?q")(r.ready().run())
	r.want("[a b q:y d]")(r.answer(c.Pauses[0], "y"))
}

func TestBranches(t *testing.T) {
	choosing := func(names ...string) *rig {
		r := build(t, "S>a S>z a>d b c", nil)
		r.Branch("a", func(s state) []string {
			if !slices.Equal(s.Log, []string{"a"}) {
				t.Errorf("the branch sees %v, want only its own node's update", s.Log)
			}
			return names
		}, "b", "c")
		return r.ready()
	}
	for want, names := range map[string][]string{"[a z b c d]": {"c", "b"}, "[a z d]": nil, "[a z b d]": {"b", graph.End}} {
		r := choosing(names...)
		r.want(want)(r.run())
	}
	_, err := choosing("d").run()
	mentions(t, err, `"d"`)
}

func TestFanOut(t *testing.T) {
	for want, items := range map[string][]int{"[z w3 w1 w2 d]": {3, 1, 2}, "[z d]": nil} {
		r := build(t, "S>w S>z w>d", nodes{"w": nil})
		graph.FanOut(r.Builder, "w", func(state) []int { return items }, func(_ context.Context, n int) (state, error) { return logs(fmt.Sprint("w", n)), nil })
		r.want(want)(r.ready().run())
		r.want(want)(r.current())
	}
	r := build(t, "S>w w>d", nodes{"w": nil})
	graph.FanOut(r.Builder, "w", func(state) []state { return nil }, returns(logs("w")))
	r.want("[d]")(r.ready().run())
	r.want("[d]")(r.current())
}

func TestStepLimit(t *testing.T) {
	r := build(t, "S>a a>a", nodes{"a": returns(state{})}).ready()
	r.fails(graph.ErrStepLimit)(r.run())
	r.runs("a", 25)
	r.want("[] next[a]")(r.current())
	r.fails(graph.ErrStepLimit)(r.resume(nil))
	r.runs("a", 50)

	r = build(t, "S>a a>b b>c", nil).with(graph.Config{MaxSteps: 3})
	r.want("[a b c]")(r.run())
}

func TestBuildErrorsComeTogether(t *testing.T) {
	r := build(t, "S>a twice alone b>c c>b", nil)
	for _, name := range []string{"twice", graph.Start, "x/y"} {
		r.Node(name, returns(state{}))
	}
	r.Edge(graph.End, "a")
	r.Edge("a", "edge_target")
	r.Branch("a", func(state) []string { return nil }, "branch_target")
	_, err := r.Compile(graph.Config{InterruptBefore: []string{"gate"}})
	mentions(t, err, "twice", graph.Start, "x/y", graph.End, "edge_target", "branch_target", "gate", "alone", `"b"`, `"c"`)
	_, err = graph.New(reduce).Compile(graph.Config{})
	mentions(t, err, "Start")
}

func TestOneStreamHoldsEverything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		heard := make(chan struct{})
		child := build(t, "S>c", nodes{"c": func(ctx context.Context, _ state) (state, error) {
			graph.Emit(ctx, "token")
			<-heard
			return logs("c"), nil
		}}).ready()
		r := build(t, "S>a S>b a>sub b>sub", nodes{"a": after(1, returns(logs("a"))), "sub": nil}).nest(child).ready()
		var got []string
		for e, err := range r.Run(t.Context(), "t", logs("in")) {
			switch {
			case err != nil:
				t.Fatal(err)
			case e.Checkpoint != nil:
				got = append(got, fmt.Sprint(e.Checkpoint.State.Log))
			case e.Data == "token":
				close(heard)
				got = append(got, e.Node+" token")
			default:
				got = append(got, e.Node)
			}
		}
		if want := []string{"[in]", "b", "a", "[in a b]", "sub/c token", "sub/c", "sub", "[in a b c]"}; !slices.Equal(got, want) {
			t.Errorf("events = %q, want %q", got, want)
		}
	})
}

func TestLeavingTheStreamStopsTheRun(t *testing.T) {
	r := build(t, "S>a a>b", nodes{"b": func(ctx context.Context, _ state) (state, error) {
		for ctx.Err() == nil {
			graph.Emit(ctx, "token")
		}
		return logs("half"), nil
	}}).ready()
	for e := range r.Run(t.Context(), "t", state{}) {
		if e.Checkpoint != nil && len(e.Checkpoint.State.Log) == 1 {
			break
		}
	}
	r.runs("b", 0)
	for e := range r.Resume(t.Context(), "t", nil) {
		if e.Data == "token" {
			break
		}
	}
	r.want("[a] next[b]")(r.current())
}

func TestFailedSibling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := build(t, "S>ok S>bad S>slow ok>d", nodes{"bad": after(1, failsOnce(returns(logs("bad")))), "slow": after(2, returns(logs("slow")))}).ready()
		r.fails(errBroken)(r.run())
		r.want("[] next[bad slow]")(r.current())
		r.want("[bad ok slow d]")(r.resume(nil))
		r.runs("ok", 1)
		r.runs("bad", 2)
		r.runs("slow", 2)
	})
}

func TestPanicIsTheRunsError(t *testing.T) {
	boom := nodes{"boom": func(context.Context, state) (state, error) { panic("bang") }, "sub": nil}
	branching := build(t, "S>a", nil)
	branching.Branch("a", func(state) []string { panic("bang") }, graph.End)
	for _, r := range []*rig{build(t, "S>boom", boom), build(t, "S>boom S>a", boom), build(t, "S>sub", boom).nest(build(t, "S>boom S>a", boom).ready()), branching} {
		_, err := r.ready().run()
		mentions(t, err, "bang", "steps_test.go")
	}
}

func TestRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		again := func(attempt int, err error) (time.Duration, bool) {
			return 500 * time.Millisecond << (attempt - 1), attempt < 3 && !errors.Is(err, errClash)
		}
		start := time.Now()
		var times []time.Duration
		r := build(t, "S>a", nodes{"a": graph.Retry(func(_ context.Context, s state) (state, error) {
			times = append(times, time.Since(start))
			s.Log[0] += "!"
			return state{}, fmt.Errorf("attempt %d on %s", len(times), s.Log[0])
		}, again)}).ready()
		_, err := r.run("in")
		if mentions(t, err, "attempt 3 on in!"); fmt.Sprint(times) != "[0s 500ms 1.5s]" {
			t.Errorf("attempts at %v", times)
		}

		for _, fn := range []node{asks("q"), func(context.Context, state) (state, error) { return state{}, errClash }} {
			r = build(t, "S>q", nodes{"q": nil})
			r.Node("q", graph.Retry(r.counted("q", fn), again))
			_, _ = r.ready().run()
			r.runs("q", 1)
		}
	})
}
