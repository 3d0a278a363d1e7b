package graph

import (
	"context"
	"iter"
)

// backlog is how many events the nodes may be ahead of the reader. A few spare
// a switch of goroutines for each token of a streamed answer.
const backlog = 32

// An opening starts or resumes a run, and says whether to announce a checkpoint first.
type opening[S, U any] func(*position[S, U], *run) (announce bool, err error)

// A pipe carries events from a run's goroutines to its reader. Its channels
// stay open, since a goroutine that a node left behind may still emit.
type pipe[S any] struct {
	events chan Event[S] // the zero Event ends the stream
	read   chan struct{} // receives when the reader has dealt with a checkpoint
	left   chan struct{} // closed when the reader has gone
}

func (p *pipe[S]) send(e Event[S]) {
	select {
	case p.events <- e: // much cheaper than the select below
		return
	default:
	}
	select {
	case p.events <- e:
	case <-p.left:
	}
}

// announce waits for the reader, so that one who leaves at a checkpoint leaves the thread there.
func (p *position[S, U]) announce(j *journal, out *pipe[S]) error {
	c, err := p.checkpoint(j)
	if err != nil {
		return err
	}
	out.send(Event[S]{Checkpoint: &c})
	select {
	case <-out.read:
		return nil
	case <-out.left:
		return context.Canceled
	}
}

// stream runs the graph on one goroutine of its own, and yields on the caller's.
func (g *Graph[S, U]) stream(ctx context.Context, thread string, begin opening[S, U]) iter.Seq2[Event[S], error] {
	return func(yield func(Event[S], error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		out := &pipe[S]{make(chan Event[S], backlog), make(chan struct{}, 1), make(chan struct{})}
		done, err := make(chan struct{}), errGoexit
		go func() {
			defer close(done)
			defer out.send(Event[S]{})
			defer rescue(&err)
			err = g.drive(ctx, thread, begin, out)
		}()
		defer func() {
			cancel()
			close(out.left)
			<-done
		}()
		for e := <-out.events; e.Node != "" || e.Checkpoint != nil; e = <-out.events {
			if !yield(e, nil) {
				return
			}
			if e.Checkpoint != nil {
				out.read <- struct{}{}
			}
		}
		if err != nil {
			yield(Event[S]{}, err)
		}
	}
}

func (g *Graph[S, U]) drive(ctx context.Context, thread string, begin opening[S, U], out *pipe[S]) error {
	p, j, err := g.openThread(ctx, thread)
	if err != nil {
		return err
	}
	r := &run{journal: j, ctx: ctx, emit: func(node string, data any) { out.send(Event[S]{Node: node, Data: data}) }}
	announce := func() error { return p.announce(j, out) }
	first, err := begin(p, r)
	if err == nil && first {
		err = announce()
	}
	if err != nil {
		return err
	}
	pauses, err := p.execute(ctx, r, announce)
	if err != nil || pauses == nil {
		return err
	}
	if err := j.pause(ctx, pauses); err != nil {
		return err
	}
	return announce()
}
