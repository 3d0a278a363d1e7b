package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A Builder collects nodes and edges, in any order. It remembers mistakes,
// and Compile reports them together.
type Builder[S, U any] struct {
	reduce func(*S, []U) error
	nodes  map[string]node[S, U]
	wiring[S]
	mistakes []error
}

type node[S, U any] struct {
	// items is nil unless the node is a fan-out.
	items func(S) ([][]byte, error)
	// run is given the state, or one item, as JSON.
	run func(ctx context.Context, input []byte) (U, error)
}

type wiring[S any] struct {
	edges    []Edge // all of them, for checks and drawing
	plain    []Edge
	joins    []join
	branches []branch[S]
	children []child
}

type join struct {
	from []string
	to   string
}

type branch[S any] struct {
	from    string
	pick    func(S) []string
	targets []string
}

type child struct {
	node  string
	graph interface{ Edges() []Edge }
}

// New begins a graph. reduce folds a run's input, or all the updates of one
// step, into the state: plain nodes first, by name, then each fan-out's tasks
// in the order of their items. Its error fails the step.
func New[S, U any](reduce func(s *S, updates []U) error) *Builder[S, U] {
	return &Builder[S, U]{reduce: reduce, nodes: map[string]node[S, U]{}}
}

// Node adds a node. Its name is saved in threads, and may not hold "/" or "#".
func (b *Builder[S, U]) Node(name string, fn Node[S, U]) {
	b.add(name, node[S, U]{run: decoding(fn)})
}

// FanOut adds a node that runs fn on each of items(state), side by side. Each
// item is a task, which is saved, paused and rerun on its own. The node's edges
// are followed once, when all have finished, even if there were none.
func FanOut[S, U, T any](b *Builder[S, U], name string, items func(S) []T, fn Node[T, U]) {
	b.add(name, node[S, U]{run: decoding(fn), items: func(s S) (inputs [][]byte, _ error) {
		for _, item := range items(s) {
			input, err := encode(item)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, input)
		}
		return inputs, nil
	}})
}

// Subgraph adds a node that [Call]s child on in(state), and whose update is
// out of the child's final state.
func Subgraph[S, U, CS, CU any](b *Builder[S, U], name string, child *Graph[CS, CU], in func(S) CU, out func(CS) U) {
	b.Contains(name, child)
	b.Node(name, func(ctx context.Context, s S) (u U, _ error) {
		final, err := Call(ctx, "", child, in(s))
		if err != nil {
			return u, err
		}
		return out(final), nil
	})
}

func decoding[T, U any](fn Node[T, U]) func(context.Context, []byte) (U, error) {
	return func(ctx context.Context, input []byte) (u U, _ error) {
		v := new(T) // off the stack, which a waiting node holds
		if err := decodeInto(v, input); err != nil {
			return u, err
		}
		return fn(ctx, *v)
	}
}

func (b *Builder[S, U]) add(name string, n node[S, U]) {
	_, taken := b.nodes[name]
	switch {
	case taken:
		b.mistake("node %q is added twice", name)
	case name == Start || name == End:
		b.mistake("node name %q is reserved", name)
	case name == "" || strings.ContainsAny(name, "/#") || strings.ContainsFunc(name, unicode.IsControl):
		b.mistake(`node name %q must be one line, not empty, without "/" or "#"`, name)
	default:
		b.nodes[name] = n
	}
}

func (b *Builder[S, U]) mistake(format string, args ...any) {
	b.mistakes = append(b.mistakes, fmt.Errorf(format, args...))
}

// Edge runs to in the step after each one in which from ran.
func (b *Builder[S, U]) Edge(from, to string) {
	b.plain = append(b.plain, Edge{From: from, To: to})
	b.edges = append(b.edges, Edge{From: from, To: to})
}

// Join runs to once all of from have run, in whichever steps. New input
// forgets those that had.
func (b *Builder[S, U]) Join(from []string, to string) {
	if len(from) == 0 {
		b.mistake("the join into %q waits for no node", to)
	}
	from = sortedSet(from)
	b.joins = append(b.joins, join{from, to})
	for _, name := range from {
		b.edges = append(b.edges, Edge{From: name, To: to})
	}
}

// Branch runs the nodes that pick names, after from. pick sees from's update
// but not its siblings', and may name any of targets, [End] or nothing.
func (b *Builder[S, U]) Branch(from string, pick func(S) []string, targets ...string) {
	if len(targets) == 0 {
		b.mistake("the branch from %q declares no targets", from)
	}
	b.branches = append(b.branches, branch[S]{from, pick, slices.Clone(targets)})
	for _, to := range targets {
		b.edges = append(b.edges, Edge{From: from, To: to, Conditional: true})
	}
}

// Contains tells [Graph.Edges] that the named node runs the given graph with
// [Call]. It changes nothing but the drawing.
func (b *Builder[S, U]) Contains(name string, graph interface{ Edges() []Edge }) {
	b.children = append(b.children, child{name, graph})
}

// Compile checks the graph. Later changes to b do not reach the result.
func (b *Builder[S, U]) Compile(cfg Config) (*Graph[S, U], error) {
	cfg.MaxSteps, cfg.InterruptBefore = cmp.Or(cfg.MaxSteps, 25), slices.Clone(cfg.InterruptBefore)
	checked := *b
	checked.mistakes = slices.Clone(b.mistakes)
	checked.check(cfg)
	if err := errors.Join(checked.mistakes...); err != nil {
		return nil, err
	}
	return &Graph[S, U]{cfg: cfg, reduce: b.reduce, nodes: maps.Clone(b.nodes), wiring: b.wiring}, nil
}

func (b *Builder[S, U]) check(cfg Config) {
	if b.reduce == nil {
		b.mistake("the reducer is nil")
	}
	if cfg.MaxSteps < 0 {
		b.mistake("MaxSteps is negative")
	}
	want := func(name, where string) {
		if _, ok := b.nodes[name]; !ok {
			b.mistake("%s: %q is not a node", where, name)
		}
	}
	for _, e := range b.edges {
		if e.From != Start {
			want(e.From, fmt.Sprintf("edge to %q", e.To))
		}
		if e.To != End {
			want(e.To, fmt.Sprintf("edge from %q", e.From))
		}
	}
	for _, name := range cfg.InterruptBefore {
		want(name, "InterruptBefore")
	}
	for _, c := range b.children {
		want(c.node, "Contains")
	}
	reached := reachable(b.edges)
	if len(reached) == 1 {
		b.mistake("no edge leaves Start")
	}
	for _, name := range slices.Sorted(maps.Keys(b.nodes)) {
		if !slices.Contains(reached, name) {
			b.mistake("node %q cannot be reached from Start", name)
		}
	}
}

// reachable lists Start and all that edges lead to from it, nearest first.
func reachable(edges []Edge) []string {
	names := []string{Start}
	for i := 0; i < len(names); i++ {
		for _, e := range edges {
			if e.From == names[i] && !slices.Contains(names, e.To) {
				names = append(names, e.To)
			}
		}
	}
	return names
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
