package dispatch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
)

var errTimeout = errors.New("the run reached limits.run_timeout")

// watch runs a step and those that follow it, until the last ends, is stopped
// or has taken too long. It returns the last one's Result, uncommitted.
func (a *attempt) watch(ctx context.Context, step handler.Step, unseen bool) (*handler.Result, error) {
	job := a.request.Job
	if job.Stopped != "" {
		return nil, job.Stopped
	}
	live := a.courier.Watch(ctx, a.target, a.d.cfg.Pace)
	defer live.Close()
	observe := func(event any) {
		a.recorder.Note(event)
		if progress, ok := event.(agents.Progress); ok && !unseen {
			live.Show(progress)
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	a.d.running.Store(job.Number, stop)
	defer a.d.running.Delete(job.Number)
	ctx, cancel := context.WithTimeoutCause(ctx, a.request.Config.Limits.RunTimeout.Duration, errTimeout)
	defer cancel()

	for {
		result, err := step(ctx, observe)
		if err == nil && result.Next == nil {
			return result, nil
		}
		if err == nil {
			err = a.commit(ctx, result)
		}
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		step = result.Next
	}
}

// stop marks the running answers in the store, where any replica will see it,
// and returns the reply. People can stop their own questions, and admins anyone's.
func (d *Dispatcher) stop(ctx context.Context, policy access.Policy, m adapters.Message) (string, error) {
	asker := record.AskerOf(m)
	if policy.IsAdmin(m.From) {
		asker = ""
	}
	n, err := d.cfg.Store.Cancel(ctx, record.KeyOf(m.Conversation), m.Kind == adapters.Slash, asker, m.Time)
	d.checkStops()
	if n == 0 {
		return notice.NothingToStop.Text(ctx), err
	}
	return notice.Stopping.Text(ctx), err
}

// checkStops has watchStops look now, and not at its next tick.
func (d *Dispatcher) checkStops() {
	select {
	case d.stopWanted <- struct{}{}:
	default:
	}
}

// watchStops cancels this process's runs that have been told to stop.
func (d *Dispatcher) watchStops(ctx context.Context) {
	ticks := time.Tick(time.Second)
	for {
		select {
		case <-ticks:
		case <-d.stopWanted:
		case <-ctx.Done():
			return
		}
		stopped, _ := d.cfg.Store.Stopped(ctx) // the run's next write fails anyway
		for number, why := range stopped {
			if stop, ok := d.running.Load(number); ok {
				stop.(context.CancelCauseFunc)(why)
			}
		}
	}
}
