package dispatch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

// keepTime turns due items into messages, and applies the retention period.
func (d *Dispatcher) keepTime(ctx context.Context) {
	var pruned time.Time
	for ctx.Err() == nil {
		now := time.Now()
		due, err := d.cfg.Store.Due(ctx, now)
		for _, it := range due {
			err = errors.Join(err, d.enqueueDue(ctx, it, now))
		}
		if now.Sub(pruned) > time.Hour {
			pruned = now
			err = errors.Join(err, d.prune(ctx, now))
		}
		if err != nil && ctx.Err() == nil {
			d.cfg.Logger.Error("could not check what is due", "error", err)
		}
		sleep(ctx, time.Second)
	}
}

func (d *Dispatcher) prune(ctx context.Context, now time.Time) error {
	var cutoff time.Time
	if keep := d.snapshot.Load().Config.Memory.Retention.Duration; keep > 0 {
		cutoff = now.Add(-keep)
	}
	return d.cfg.Store.Prune(ctx, now, cutoff)
}

// enqueueDue stores a message for the item before it moves the item on. The message
// is named after the due time, so a crash or a second replica cannot double it.
func (d *Dispatcher) enqueueDue(ctx context.Context, it memory.Item, now time.Time) error {
	if !d.serves(it.Key) {
		return nil
	}
	e, next, err := dueMessage(it, now, d.snapshot.Load().Config.Limits.ScheduleInterval.Duration)
	if err != nil {
		return err
	}
	e.Time = now
	if err := d.store(ctx, e.Message, fmt.Sprintf("%s/%s/%d", it.Kind, it.ID, it.Due.Unix()), e); err != nil {
		return err
	}
	return d.cfg.Store.Postpone(ctx, it, next)
}

// schedules returns a request's [handler.Request.Schedules].
func (d *Dispatcher) schedules(r *handler.Request) func(adapters.Message) schedule.Book {
	return func(asked adapters.Message) schedule.Book {
		limits := r.Config.Limits
		return schedule.Book{Store: d.cfg.Store, Job: r.Job, Asked: asked, Admin: r.Policy.IsAdmin(asked.From),
			Rules: schedule.Rules{Refusal: r.Policy.ScheduleRefusal(asked), Interval: limits.ScheduleInterval.Duration,
				PerUser: limits.SchedulesPerUser}}
	}
}

// serves reports whether this process answers in a conversation.
func (d *Dispatcher) serves(k memory.Key) bool {
	if d.cfg.Only != nil {
		return k == record.KeyOf(*d.cfg.Only)
	}
	platform, _, _ := strings.Cut(k.Channel, "/")
	return d.platforms[platform] != nil
}

// dueMessage also returns when the item is next due, which is never for a pause.
func dueMessage(it memory.Item, now time.Time, least time.Duration) (e record.Envelope, next time.Time, err error) {
	if it.Kind == record.PauseKind {
		p, err := record.DecodePause(it)
		if err != nil {
			return e, next, err
		}
		return record.Envelope{Message: p.Asked, Pause: p.ID, Outcome: record.Expired}, next, nil
	}
	e.Schedule = it.ID
	e.Message, e.Origin, next, err = schedule.Fire(it, now, least)
	if err != nil {
		return e, next, fmt.Errorf("read %s %s: %w", it.Kind, it.ID, err)
	}
	return e, next, nil
}
