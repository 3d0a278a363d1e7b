package graph

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
)

var (
	// ErrStepLimit ends a run that has used its MaxSteps. It can be resumed.
	ErrStepLimit = errors.New("the step limit was reached")
	// ErrNotWaiting is the error of an answer to a pause that is not open.
	ErrNotWaiting = errors.New("no such pause is open")
	// ErrUnknownThread is the error of resuming or updating a thread that has never run.
	ErrUnknownThread = errors.New("the thread has never run")
)

// A Checkpoint is a thread between two steps.
type Checkpoint[S any] struct {
	// Seq is the last record that it covers.
	Seq   int
	State S
	// Next are the nodes that have yet to finish in the next step. With none, the run has ended.
	Next   []string
	Pauses []Pause
}

// A Pause is an open question.
type Pause struct {
	ID string
	// Node is the path of the node that asks, such as "sql/tools".
	Node     string
	Question json.RawMessage
}

// An Event is a checkpoint of the top graph or, with the path of the Node that
// made it, an update or an emitted value.
type Event[S any] struct {
	Node       string
	Data       any
	Checkpoint *Checkpoint[S]
}

func (p *position[S, U]) checkpoint(j *journal) (*Checkpoint[S], error) {
	s, err := p.merged()
	c := &Checkpoint[S]{Seq: j.seq, State: s, Pauses: slices.Clone(j.pauses)}
	for _, name := range p.next {
		mine := slices.DeleteFunc(slices.Clone(p.tasks), func(t task) bool { return t.node != name })
		if len(mine) == 0 || slices.ContainsFunc(mine, func(t task) bool { return p.writes[t.name] == nil }) {
			c.Next = append(c.Next, name)
		}
	}
	return c, err
}

// Run merges input into a thread's state and runs from Start, dropping any
// unfinished step and its pauses. The run goes on as the events are read, and
// leaving the loop stops it. A run that pauses ends, without an error, on a
// checkpoint that lists its Pauses.
func (g *Graph[S, U]) Run(ctx context.Context, thread string, input U) iter.Seq2[Event[S], error] {
	return g.stream(ctx, thread, func(j *journal, p *position[S, U]) (*position[S, U], error) {
		return enter(ctx, j, p, record{Kind: inputRecord}, input)
	})
}

// Resume continues a thread, first answering the pauses whose IDs are given.
// After a crash, answers is nil. A finished thread yields only its last checkpoint.
func (g *Graph[S, U]) Resume(ctx context.Context, thread string, answers map[string]any) iter.Seq2[Event[S], error] {
	return g.stream(ctx, thread, func(j *journal, p *position[S, U]) (*position[S, U], error) {
		if j.seq == 0 {
			return nil, ErrUnknownThread
		}
		ids := slices.Sorted(maps.Keys(answers))
		if i := slices.IndexFunc(ids, func(id string) bool { return !j.isOpen(id) }); i >= 0 {
			return nil, fmt.Errorf("%w: %q", ErrNotWaiting, ids[i])
		}
		for _, id := range ids {
			data, err := json.Marshal(answers[id])
			if err == nil {
				err = j.save(ctx, record{Kind: answerRecord, ID: id, Data: data})
			}
			if err != nil {
				return nil, err
			}
		}
		return p, nil
	})
}

// Update merges u into a thread's state. With asNode empty, what was to run
// next stays so. Otherwise the thread goes on as if that node had returned u.
func (g *Graph[S, U]) Update(ctx context.Context, thread string, u U, asNode string) error {
	j, p, err := g.open(ctx, thread, nil)
	switch {
	case err != nil:
	case j.seq == 0:
		err = ErrUnknownThread
	case asNode != "" && g.nodes[asNode] == nil:
		err = fmt.Errorf("unknown node %q", asNode)
	default:
		_, err = enter(ctx, j, p, record{Kind: updateRecord, Node: asNode}, u)
	}
	return err
}

// enter applies a record and then saves it, so that an update which the reducer
// refuses never reaches the log.
func enter[S, U any](ctx context.Context, j *journal, p *position[S, U], r record, data any) (q *position[S, U], err error) {
	if data != nil {
		if r.Data, err = json.Marshal(data); err != nil {
			return nil, err
		}
	}
	if q, err = p.apply(r); err != nil {
		return nil, err
	}
	if err = j.save(ctx, r); err == nil && r.Path == "" && q.step != p.step {
		j.clearStep()
	}
	return q, err
}

// History yields a thread's checkpoints, newest first. The first is its current state.
func (g *Graph[S, U]) History(ctx context.Context, thread string) iter.Seq2[Checkpoint[S], error] {
	return func(yield func(Checkpoint[S], error) bool) {
		type moment struct {
			j *journal
			p *position[S, U]
		}
		var moments []moment
		j, p, err := g.open(ctx, thread, func(j *journal, p *position[S, U]) { moments = append(moments, moment{&journal{seq: j.seq}, p}) })
		if err != nil {
			yield(Checkpoint[S]{}, err)
			return
		}
		if len(moments) > 0 {
			moments[len(moments)-1] = moment{j, p}
		}
		for _, m := range slices.Backward(moments) {
			if c, err := m.p.checkpoint(m.j); !yield(*c, err) {
				return
			}
		}
	}
}

// Wait reads a run to its end, and returns its last checkpoint.
func Wait[S any](events iter.Seq2[Event[S], error]) (last Checkpoint[S], err error) {
	for event, err := range events {
		if err != nil {
			return last, err
		}
		if event.Checkpoint != nil {
			last = *event.Checkpoint
		}
	}
	return last, nil
}
