package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/memory"
)

// A message under which the process has died suspectAt times in a row, with no
// step saved, runs with no other suspect beside it. So a bystander gets its
// answer, and only the cause reaches giveUpAt.
const (
	suspectAt = 4
	giveUpAt  = 9
)

// drain deals with a lane's messages, in order, for as long as the lease lasts.
func (d *Dispatcher) drain(lease context.Context, lane string) {
	ctx, cancel := context.WithCancel(d.alive)
	defer cancel()
	defer context.AfterFunc(lease, cancel)()
	wait := 100 * time.Millisecond
	for d.closing.Err() == nil && ctx.Err() == nil {
		job, err := d.cfg.Store.Next(ctx, lane)
		if job != nil {
			err = d.take(ctx, job)
		}
		switch {
		case err == nil && job == nil:
			return
		case err == nil:
		case errors.Is(err, errNoPlatform): // another replica may have it, or a later start
			sleep(d.closing, time.Second)
			return
		case errors.Is(err, memory.ErrOvertaken), errors.Is(err, present.ErrNotHeld), ctx.Err() != nil:
			return
		default:
			d.cfg.Logger.Error("a conversation is held up; trying again", "conversation", lane, "error", err)
			sleep(d.closing, wait)
			wait = min(2*wait, 10*time.Second)
		}
	}
}

// take finishes a claimed job, or releases it and returns why it must be tried again.
func (d *Dispatcher) take(ctx context.Context, job *memory.Job) error {
	defer d.holders.join().Done()
	err := d.attempt(trace.WithID(ctx, job.Number), job)
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_ = job.Release(ctx) // at worst this attempt counts as a stall
	}
	return err
}

// isolate waits, if the job is a suspect, until no other suspect runs. The wait does not count against the job.
func (d *Dispatcher) isolate(ctx context.Context, job *memory.Job) (leave func(), err error) {
	if job.Stalls < suspectAt || job.Stalls >= giveUpAt {
		return func() {}, nil
	}
	if err := job.Release(ctx); err != nil {
		return nil, err
	}
	select {
	case d.suspectSlot <- struct{}{}:
	case <-d.closing.Done():
		return nil, errShutdown
	}
	leave = func() { <-d.suspectSlot }
	if err := job.Resume(ctx); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}
