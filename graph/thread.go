package graph

import (
	"context"
	"fmt"
	"iter"
	"slices"
)

// Run reduces input into the thread's state and runs the graph from [Start].
// An unfinished step of an earlier run is dropped, with its pauses.
//
// Nothing happens until the result is ranged over. The stream ends with a
// checkpoint, whose Pauses are set if the run has paused, or with one error.
// Leaving the loop cancels the run and waits for its nodes to return.
func (g *Graph[S, U]) Run(ctx context.Context, thread string, input U) iter.Seq2[Event[S], error] {
	return g.stream(ctx, thread, func(p *position[S, U], r *run) (announce bool, _ error) {
		update, err := encode(&input)
		if err != nil {
			return false, err
		}
		return true, p.commit(r, entry{Op: opInput, Update: update})
	})
}

// Resume carries on from the thread's last saved record, with a stream like
// that of [Graph.Run]. answers are keyed by [Pause.ID], and are nil after a
// crash or a failure; a question left unanswered is asked again. If any is for
// a pause that is not open, none is taken and the error is [ErrNotWaiting].
// A finished thread runs nothing and yields its final checkpoint.
func (g *Graph[S, U]) Resume(ctx context.Context, thread string, answers map[string]any) iter.Seq2[Event[S], error] {
	return g.stream(ctx, thread, func(p *position[S, U], r *run) (announce bool, _ error) {
		if p.step == 0 {
			return false, ErrUnknownThread
		}
		return len(p.next) == 0, r.accept(r.ctx, answers)
	})
}

// Update reduces u into the thread's state. With an empty asNode, what was due
// stays due and open questions stay open. Otherwise u counts as that node's
// update: its edges are followed, and if it was due, its siblings begin afresh
// beside its successors; anything else that was due is dropped.
func (g *Graph[S, U]) Update(ctx context.Context, thread string, u U, asNode string) error {
	if _, ok := g.nodes[asNode]; !ok && asNode != "" {
		return fmt.Errorf("update as %q, which is not a node", asNode)
	}
	p, j, err := g.openThread(ctx, thread)
	if err != nil {
		return err
	}
	if p.step == 0 {
		return ErrUnknownThread
	}
	e := entry{Op: opEdit, Node: asNode}
	if e.Update, err = encode(&u); err != nil {
		return err
	}
	if asNode == "" {
		err = p.replay(e)
	} else {
		e.Op = opSkip
		err = p.advance(&e)
	}
	if err != nil {
		return err
	}
	return j.append(ctx, e)
}

// History yields the thread's checkpoints, newest first: the thread as it
// stands, then as it stood after each earlier input, step and update. An
// unknown thread has none. Each costs one replay of the log up to it.
func (g *Graph[S, U]) History(ctx context.Context, thread string) iter.Seq2[Checkpoint[S], error] {
	return func(yield func(Checkpoint[S], error) bool) {
		entries, err := load(ctx, g.cfg.Store, thread)
		if err != nil {
			yield(Checkpoint[S]{}, err)
			return
		}
		newest := true
		for i, e := range slices.Backward(entries) {
			if e.In != "" || !e.opensStep() && e.Op != opEdit {
				continue
			}
			if newest {
				i, newest = len(entries)-1, false
			}
			var c Checkpoint[S]
			p, j, err := g.restore(thread, entries[:i+1])
			if err == nil {
				c, err = p.checkpoint(j)
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
}

// Wait reads a stream to its end and returns the last checkpoint in it, with
// the run's error if it failed.
func Wait[S any](events iter.Seq2[Event[S], error]) (last Checkpoint[S], _ error) {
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

func (g *Graph[S, U]) openThread(ctx context.Context, thread string) (*position[S, U], *journal, error) {
	entries, err := load(ctx, g.cfg.Store, thread)
	if err != nil {
		return nil, nil, err
	}
	return g.restore(thread, entries)
}

func (g *Graph[S, U]) restore(thread string, entries []entry) (*position[S, U], *journal, error) {
	p, j := &position[S, U]{Graph: g}, &journal{store: g.cfg.Store, thread: thread}
	for _, e := range entries {
		if j.note(e); e.In != "" {
			continue
		}
		if err := p.replay(e); err != nil {
			return nil, nil, fmt.Errorf("replay record %d: %w", j.seq, err)
		}
	}
	return p, j, nil
}
