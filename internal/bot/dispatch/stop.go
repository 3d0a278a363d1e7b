package dispatch

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/adapters"
)

// stop marks the running answer in the store, where any replica will see it.
// People can stop their own questions, and admins anyone's.
func (d *Dispatcher) stop(ctx context.Context, m adapters.Message) (notice string, err error) {
	asker := askerOf(m)
	if d.policy.IsAdmin(m.From) {
		asker = ""
	}
	n, err := d.Store.Cancel(ctx, keyOf(m.Conversation), m.Kind == adapters.Slash, asker, m.Time)
	d.checkStops()
	if n == 0 {
		return "I am not working on a question of yours here.", err
	}
	return "Stopping.", err
}

func (d *Dispatcher) checkStops() {
	select {
	case d.nudge <- struct{}{}:
	default:
	}
}

// watchStops cancels this process's runs that have been told to stop.
func (d *Dispatcher) watchStops(ctx context.Context) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ticks:
		case <-d.nudge:
		case <-ctx.Done():
			return
		}
		stopped, _ := d.Store.Stopped(ctx) // the run's next write fails anyway
		for number, why := range stopped {
			if stop, ok := d.running.Load(number); ok {
				stop.(context.CancelCauseFunc)(why)
			}
		}
	}
}
