package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
)

// A run is what the graphs of one Run or Resume share, at every depth.
type run struct {
	*journal
	// ctx is for appends, which a failing sibling must not cut short.
	ctx  context.Context
	emit func(node string, data any)
}

// An outcome is how a task ended: with an update, with pauses or with an error.
type outcome[U any] struct {
	job
	update U
	pauses []Pause
	err    error
}

// execute takes steps until the graph ends, pauses or fails. stepped, unless
// nil, is called after each.
func (p *position[S, U]) execute(ctx context.Context, r *run, stepped func() error) ([]Pause, error) {
	for taken := 0; len(p.next) > 0; taken++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if taken == p.cfg.MaxSteps {
			return nil, fmt.Errorf("%w after %d steps", ErrStepLimit, taken)
		}
		pauses, err := p.takeStep(ctx, r)
		if err == nil && pauses == nil && stepped != nil {
			err = stepped()
		}
		if err != nil || pauses != nil {
			return pauses, err
		}
	}
	return nil, nil
}

func (p *position[S, U]) takeStep(ctx context.Context, r *run) ([]Pause, error) {
	if pauses, err := p.gates(r); err != nil || pauses != nil {
		return pauses, err
	}
	jobs, err := p.pending()
	switch {
	case err != nil:
		return nil, err
	case len(jobs) == 0:
		return nil, p.commit(r, entry{Op: opStep, In: p.in})
	case len(jobs) > 1:
		return p.inParallel(ctx, r, jobs)
	}
	o := p.perform(ctx, p.task(r, jobs[0]), jobs[0])
	if o.err != nil || o.pauses != nil {
		return o.pauses, o.err
	}
	return nil, p.save(r, o, true)
}

// gates lists the unanswered pauses that InterruptBefore puts before the open step.
func (p *position[S, U]) gates(r *run) (pauses []Pause, _ error) {
	for _, name := range p.next {
		if !slices.Contains(p.cfg.InterruptBefore, name) {
			continue
		}
		if r.store == nil {
			return nil, fmt.Errorf("pause before %s: %w", name, errNoStore)
		}
		if id := identify(p.address(name)+"#before", ""); r.answer(id) == nil {
			pauses = append(pauses, Pause{ID: id, Node: p.path + name})
		}
	}
	return pauses, nil
}

// inParallel saves each update as it arrives. The first failure cancels the
// tasks that are still running; a pause does not.
func (p *position[S, U]) inParallel(ctx context.Context, r *run, jobs []job) (_ []Pause, failure error) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := make(chan outcome[U], len(jobs))
	for _, j := range jobs {
		t := p.task(r, j)
		tasks.Go(func() {
			o := outcome[U]{err: errGoexit}
			defer func() { outcomes <- o }()
			o = p.perform(ctx, t, j)
		})
	}
	var paused []outcome[U]
	for left := len(jobs); left > 0; left-- {
		o := <-outcomes
		if o.pauses != nil {
			paused = append(paused, o)
		} else if o.err == nil {
			o.err = p.save(r, o, left == 1 && failure == nil && paused == nil)
		}
		if o.err != nil && failure == nil {
			failure = o.err
			cancel()
		}
	}
	if failure != nil {
		return nil, failure
	}
	slices.SortFunc(paused, func(a, b outcome[U]) int { return cmp.Or(cmp.Compare(a.node, b.node), a.item-b.item) })
	var pauses []Pause
	for _, o := range paused {
		pauses = append(pauses, o.pauses...)
	}
	return pauses, nil
}

func (p *position[S, U]) address(node string) string {
	return p.in + strconv.Itoa(p.step) + "." + node
}

func (p *position[S, U]) task(r *run, j job) *task {
	t := &task{run: r, address: p.address(j.node), path: p.path + j.node}
	if j.item > 0 {
		t.address += "#" + strconv.Itoa(j.item)
	}
	return t
}

func (g *Graph[S, U]) perform(ctx context.Context, t *task, j job) (o outcome[U]) {
	o.job = j
	defer func() {
		if o.err != nil {
			o.err = fmt.Errorf("%s: %w", j.node, o.err)
		}
	}()
	defer rescue(&o.err)
	o.update, o.err = g.nodes[j.node].run(context.WithValue(ctx, taskKey{}, t), j.input)
	switch o.pauses = t.waiting(); {
	case o.pauses != nil:
		o.err = nil
	case errors.Is(o.err, ErrPaused):
		o.err = errors.New("returned ErrPaused, but asked nothing under its own context")
	case o.err == nil:
		// A cancelled node may pass off half its work as the whole.
		o.err = ctx.Err()
	}
	return o
}

// save logs a task's update, and with the last one the end of the step.
func (p *position[S, U]) save(r *run, o outcome[U], last bool) error {
	update, err := encode(&o.update)
	if err != nil {
		return fmt.Errorf("%s: %w", o.node, err)
	}
	e := entry{Op: opWrite, In: p.in, Node: o.node, Item: o.item, Update: update}
	if last {
		e.Op = opStep
		err = p.commit(r, e)
	} else {
		p.writes = append(p.writes, e)
		err = r.append(r.ctx, e)
	}
	if err == nil {
		r.emit(p.path+o.node, o.update)
	}
	return err
}

// commit reduces before it saves, so a thread never holds what the reducer refuses.
func (p *position[S, U]) commit(r *run, e entry) error {
	if err := p.advance(&e); err != nil {
		return err
	}
	return r.append(r.ctx, e)
}

var errGoexit = errors.New("a node ended its goroutine without returning")

// rescue, when deferred, turns a panic into *err.
func rescue(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
	}
}
