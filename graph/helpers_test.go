package graph_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/switchboard/switchboard/graph"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// state serves as its own update: Log appends, and X takes one value in a step.
type state struct {
	Log []string `json:"log,omitempty"`
	X   *int     `json:"x,omitempty"`
}

type (
	node       = graph.Node[state, state]
	nodes      = map[string]node
	compiled   = graph.Graph[state, state]
	checkpoint = graph.Checkpoint[state]
)

var errClash, errBroken = errors.New("two values for x"), errors.New("broken")

func reduce(s *state, updates []state) error {
	set := false
	for _, u := range updates {
		s.Log = append(s.Log, u.Log...)
		if u.X != nil {
			if set {
				return errClash
			}
			s.X, set = u.X, true
		}
	}
	return nil
}

func logs(entries ...string) state { return state{Log: entries} }

func returns(u state) node { return func(context.Context, state) (state, error) { return u, nil } }

func asks(name string) node {
	return func(ctx context.Context, _ state) (state, error) {
		answer, err := graph.Interrupt[any](ctx, "key", name+"?")
		return logs(fmt.Sprint(name, ":", answer)), err
	}
}

// failsOnce fails on its first call and then behaves as fn.
func failsOnce(fn node) node {
	failed := false
	return func(ctx context.Context, s state) (state, error) {
		if !failed {
			failed = true
			return state{}, errBroken
		}
		return fn(ctx, s)
	}
}

// A rig is a graph under test, with a count of each node's runs.
type rig struct {
	*graph.Builder[state, state]
	*compiled
	t     *testing.T
	store graph.MemoryStore
	mu    sync.Mutex
	ran   map[string]int
}

// build reads edges such as "S>a a>b", and lone names. A node logs its own name
// unless special has it; a nil entry is left for the test to add.
func build(t *testing.T, edges string, special nodes) *rig {
	r := &rig{Builder: graph.New(reduce), t: t, ran: map[string]int{}}
	added := map[string]bool{graph.Start: true}
	for edge := range strings.FieldsSeq(strings.ReplaceAll(edges, "S>", graph.Start+">")) {
		ends := strings.Split(edge, ">")
		for _, name := range ends {
			fn, ok := special[name]
			if !ok {
				fn = returns(logs(name))
			}
			if !added[name] && fn != nil {
				r.Node(name, r.counted(name, fn))
			}
			added[name] = true
		}
		if len(ends) == 2 {
			r.Edge(ends[0], ends[1])
		}
	}
	return r
}

func (r *rig) counted(name string, fn node) node {
	return func(ctx context.Context, s state) (state, error) {
		r.mu.Lock()
		r.ran[name]++
		r.mu.Unlock()
		return fn(ctx, s)
	}
}

func (r *rig) with(cfg graph.Config) *rig {
	r.t.Helper()
	g, err := r.Compile(cfg)
	if err != nil {
		r.t.Fatal(err)
	}
	r.compiled = g.WithStore(&r.store)
	return r
}

func (r *rig) ready() *rig { return r.with(graph.Config{}) }

func (r *rig) run(input ...string) (checkpoint, error) {
	return graph.Wait(r.Run(r.t.Context(), "t", logs(input...)))
}

func (r *rig) resume(answers map[string]any) (checkpoint, error) {
	return graph.Wait(r.Resume(r.t.Context(), "t", answers))
}

func (r *rig) answer(p graph.Pause, answer any) (checkpoint, error) {
	return r.resume(map[string]any{p.ID: answer})
}

func (r *rig) current() (checkpoint, error) {
	for c, err := range r.History(r.t.Context(), "t") {
		return c, err
	}
	return checkpoint{}, errors.New("no history")
}

func describe(c checkpoint) string {
	text := fmt.Sprint(c.State.Log)
	if len(c.Next) > 0 {
		text += fmt.Sprint(" next", c.Next)
	}
	for _, p := range c.Pauses {
		text += " ?" + p.Node
	}
	return text
}

// want checks a result against a description such as "[a] next[q] ?q".
func (r *rig) want(description string) func(checkpoint, error) checkpoint {
	return func(c checkpoint, err error) checkpoint {
		r.t.Helper()
		if got := describe(c); err != nil || got != description {
			r.t.Fatalf("got %s, %v; want %s", got, err, description)
		}
		return c
	}
}

func (r *rig) fails(want error) func(checkpoint, error) {
	return func(_ checkpoint, err error) {
		r.t.Helper()
		if !errors.Is(err, want) {
			r.t.Fatalf("got error %v, want %v", err, want)
		}
	}
}

func (r *rig) runs(name string, want int) {
	r.t.Helper()
	if r.ran[name] != want {
		r.t.Errorf("%s ran %d times, want %d", name, r.ran[name], want)
	}
}

func (r *rig) records() []graph.Record {
	records, _ := r.store.Load(r.t.Context(), "t")
	return records
}

// nest adds child as the node "sub", which hands back the child's whole log.
func (r *rig) nest(child *rig) *rig {
	graph.Subgraph(r.Builder, "sub", child.compiled, func(state) state { return state{} }, func(s state) state { return s })
	return r
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got error %v, want one that mentions %s", err, word)
		}
	}
}
