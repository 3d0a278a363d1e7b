// Package graph runs typed state graphs whose every step is saved, so that a
// run can pause for a person, or be killed, and carry on where it stopped.
//
// A graph has a state type S, an update type U and one reducer that folds
// updates into the state. A run goes in steps: the nodes that are due run side
// by side, each on its own copy of the state; their updates are reduced
// together; the edges then choose the nodes of the next step. States, updates,
// fan-out items, questions and answers must all survive a trip through JSON.
//
// A thread is an append-only log of updates in a [Store], subgraphs included,
// so it grows in step with the work done. A node runs at least once: after a
// pause, a failure or a crash it starts again from its first line, unless its
// update was saved. Give each side effect a task of its own with [FanOut], and
// guard one that must not be repeated with [Mark].
//
// The reducer and the functions given to [Builder.Branch], [FanOut] and
// [Subgraph] to pick, list or convert must be pure, as they are called again
// when a thread is read back.
package graph

import (
	"context"
	"encoding/json"
	"errors"
)

// Start and End are the two ends of every graph, for use in edges.
const (
	Start = "__start__"
	End   = "__end__"
)

var (
	// ErrStepLimit ends a run that has taken Config.MaxSteps steps and has more
	// to do. The thread can be resumed, on a fresh allowance.
	ErrStepLimit = errors.New("step limit reached")
	// ErrConflict ends a run when something else has written to its thread.
	ErrConflict = errors.New("the thread was changed by another run")
	// ErrNotWaiting refuses an answer to a pause that is not open.
	ErrNotWaiting = errors.New("the thread is not waiting for this answer")
	// ErrUnknownThread reports a thread that has no records.
	ErrUnknownThread = errors.New("unknown thread")
	// ErrPaused is seen only inside nodes, which should return it. To the
	// caller of a run, a pause is a [Checkpoint] with Pauses.
	ErrPaused = errors.New("paused for an answer")

	errNoStore  = errors.New("the graph has no store")
	errNodeGone = errors.New("the thread stopped at this node, which the graph does not have")
)

// A Node reads its own copy of the state and returns an update to it. It
// should return soon after ctx is done. A panic becomes the run's error.
type Node[S, U any] func(ctx context.Context, s S) (U, error)

// Config holds the settings of a graph. The zero Config works.
type Config struct {
	// Store keeps the threads. With none, nothing is saved and a run cannot
	// pause. A subgraph uses its parent's Store, whatever is set here.
	Store Store
	// MaxSteps bounds the steps of one Run, Resume or Call; a subgraph counts
	// its own. Zero means 25.
	MaxSteps int
	// InterruptBefore names nodes whose step waits for an answer, of any
	// value, to a [Pause] that has no Question.
	InterruptBefore []string
}

// A Graph is a compiled graph. It is safe for concurrent use.
type Graph[S, U any] struct {
	cfg    Config
	reduce func(*S, []U) error
	nodes  map[string]node[S, U]
	wiring[S]
}

// WithStore returns a graph like g whose threads are kept in s. It is cheap.
func (g *Graph[S, U]) WithStore(s Store) *Graph[S, U] {
	other := *g
	other.cfg.Store = s
	return &other
}

// An Event is a node's saved update, a value given to [Emit], or a checkpoint
// of the outermost graph.
type Event[S any] struct {
	// Node is the path of the node that Data came from, such as "sql/tools".
	Node string
	Data any
	// Checkpoint is set, alone, after the input, after each step and at a pause.
	Checkpoint *Checkpoint[S]
}

// A Checkpoint is a thread as it stands between steps.
type Checkpoint[S any] struct {
	// Seq is that of the last record behind it. To fork a thread, copy its
	// records up to this one to a new thread.
	Seq int
	// State holds whole steps only. It is the caller's own copy.
	State S
	// Next names the nodes that have yet to run in the coming step. It is
	// empty when the run has finished.
	Next   []string
	Pauses []Pause
}

// A Pause is an open question, which [Graph.Resume] can answer.
type Pause struct {
	// ID is unique within its thread, and depends only on where in the thread
	// the question is asked: another thread may have the same one.
	ID string `json:"id"`
	// Node is the path of the node that waits.
	Node     string          `json:"node"`
	Question json.RawMessage `json:"question,omitempty"`
}
