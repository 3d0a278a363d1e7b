// Package graph runs typed state graphs. Nodes read a state and return
// updates, one reducer merges each step's updates, and every step is saved to
// an append-only log, so that a run can pause, or die, and resume.
//
// States and updates must survive a trip through JSON. A node runs at least
// once: after a pause or a crash it runs again from its first line.
package graph

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Start and End are where a run begins and where a branch of it ends.
const Start, End = "__start__", "__end__"

// A Node computes an update from its own copy of the state.
type Node[S, U any] func(ctx context.Context, s S) (U, error)

// Config sets up a graph. When it runs as a subgraph, its parent's Store is used.
type Config struct {
	// Store keeps the threads. With none, runs cannot pause or resume.
	Store Store
	// MaxSteps bounds the steps of one Run or Resume. Zero means 25.
	MaxSteps int
	// InterruptBefore are nodes before whose step a run pauses. Any answer lets it go on.
	InterruptBefore []string
}

// A Graph is a compiled graph. It is safe for concurrent use.
type Graph[S, U any] struct {
	*shape[S, U]
	cfg Config
}

type shape[S, U any] struct {
	reduce   func(*S, []U) error
	nodes    map[string]*node[S, U]
	edges    []Edge // in the order given, for drawing and checking
	plain    map[string][]string
	branches map[string][]branch[S]
	joins    []join
}

type node[S, U any] struct {
	// inputs gives one input for each task. It is nil for a plain node, whose input is the state.
	inputs func(S) ([]json.RawMessage, error)
	run    func(ctx context.Context, input []byte) (U, error)
	child  interface{ Edges() []Edge }
}

type branch[S any] struct {
	pick    func(S) []string
	targets []string
}

type join struct {
	from []string
	to   string
}

// A Builder collects a graph's parts. Its mistakes are reported by Compile.
type Builder[S, U any] struct {
	shape[S, U]
	mistakes []error
}

// New begins a graph. reduce must be pure. It is given a run's input, and then
// all of each step's updates at once: plain nodes' in the order of their names,
// then those of each fan-out in the order of its items.
func New[S, U any](reduce func(s *S, updates []U) error) *Builder[S, U] {
	return &Builder[S, U]{shape: shape[S, U]{reduce: reduce, nodes: map[string]*node[S, U]{},
		plain: map[string][]string{}, branches: map[string][]branch[S]{}}}
}

func (b *Builder[S, U]) mistake(format string, a ...any) {
	b.mistakes = append(b.mistakes, fmt.Errorf(format, a...))
}

func (b *Builder[S, U]) add(name string, n *node[S, U]) {
	switch {
	case name == "" || name == Start || name == End:
		b.mistake("the node name %q is reserved", name)
	case strings.ContainsAny(name, "/#:"):
		b.mistake("the node name %q holds one of / # :", name)
	case b.nodes[name] != nil:
		b.mistake("there are two nodes called %q", name)
	default:
		b.nodes[name] = n
	}
}

func decoding[T, U any](fn Node[T, U]) func(context.Context, []byte) (U, error) {
	return func(ctx context.Context, input []byte) (u U, err error) {
		var in T
		if err := json.Unmarshal(input, &in); err != nil {
			return u, err
		}
		return fn(ctx, in)
	}
}

// Node adds a node.
func (b *Builder[S, U]) Node(name string, fn Node[S, U]) { b.add(name, &node[S, U]{run: decoding(fn)}) }

// FanOut adds a node that runs as one parallel task for each item. items must
// be pure. With no items, the run goes straight on to the node's successors.
func FanOut[S, U, T any](b *Builder[S, U], name string, items func(S) []T, fn Node[T, U]) {
	b.add(name, &node[S, U]{run: decoding(fn), inputs: func(s S) (inputs []json.RawMessage, err error) {
		for _, item := range items(s) {
			input, err := json.Marshal(item)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, input)
		}
		return inputs, nil
	}})
}

// Subgraph adds a node that runs child by [Call]. in must be pure, and the
// parent sees only what out returns.
func Subgraph[S, U, CS, CU any](b *Builder[S, U], name string, child *Graph[CS, CU], in func(S) CU, out func(CS) U) {
	b.Node(name, func(ctx context.Context, s S) (u U, err error) {
		final, err := Call(ctx, "", child, in(s))
		if err != nil {
			return u, err
		}
		return out(final), nil
	})
	b.Contains(name, child)
}

// Contains says, for drawing, that a node already added runs child.
func (b *Builder[S, U]) Contains(name string, child interface{ Edges() []Edge }) {
	if n := b.nodes[name]; n != nil {
		n.child = child
	} else {
		b.mistake("unknown node %q", name)
	}
}

// Edge runs to in the step after from.
func (b *Builder[S, U]) Edge(from, to string) {
	b.plain[from] = append(b.plain[from], to)
	b.edges = append(b.edges, Edge{From: from, To: to})
}

// Join runs to once every node of from has run, in whichever steps.
func (b *Builder[S, U]) Join(from []string, to string) {
	b.joins = append(b.joins, join{slices.Clone(from), to})
	for _, name := range from {
		b.edges = append(b.edges, Edge{From: name, To: to})
	}
}

// Branch has pick choose, among targets, what follows from. pick must be pure.
// It sees the state with from's own updates, but not its siblings'.
func (b *Builder[S, U]) Branch(from string, pick func(S) []string, targets ...string) {
	b.branches[from] = append(b.branches[from], branch[S]{pick, targets})
	for _, to := range targets {
		b.edges = append(b.edges, Edge{From: from, To: to, Conditional: true})
	}
}

// Compile checks the graph and reports all its mistakes together. The Builder
// must not be changed afterwards.
func (b *Builder[S, U]) Compile(cfg Config) (*Graph[S, U], error) {
	for _, e := range b.edges {
		if e.From != Start && b.nodes[e.From] == nil {
			b.mistake("an edge leaves %q, which is not a node", e.From)
		}
		if e.To != End && b.nodes[e.To] == nil {
			b.mistake("an edge leads to %q, which is not a node", e.To)
		}
	}
	for _, name := range cfg.InterruptBefore {
		if b.nodes[name] == nil {
			b.mistake("InterruptBefore names %q, which is not a node", name)
		}
	}
	reached := map[string]bool{Start: true}
	for size := 0; size < len(reached); {
		size = len(reached)
		for _, e := range b.edges {
			if reached[e.From] {
				reached[e.To] = true
			}
		}
	}
	if len(reached) == 1 {
		b.mistake("no edge leaves Start")
	}
	for _, name := range slices.Sorted(maps.Keys(b.nodes)) {
		if !reached[name] {
			b.mistake("node %q cannot be reached", name)
		}
	}
	if err := errors.Join(b.mistakes...); err != nil {
		return nil, err
	}
	cfg.MaxSteps = cmp.Or(cfg.MaxSteps, 25)
	return &Graph[S, U]{&b.shape, cfg}, nil
}

// WithStore returns the same graph on another store. It costs next to nothing.
func (g *Graph[S, U]) WithStore(s Store) *Graph[S, U] {
	with := *g
	with.cfg.Store = s
	return &with
}
