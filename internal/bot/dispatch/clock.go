package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

// keepTime turns due items into messages, and applies the retention period.
func (d *Dispatcher) keepTime(ctx context.Context) {
	var pruned time.Time
	for ctx.Err() == nil {
		now := time.Now()
		due, err := d.Store.Due(ctx, now)
		for _, it := range due {
			err = errors.Join(err, d.ring(ctx, it, now))
		}
		if now.Sub(pruned) > time.Hour {
			pruned, err = now, errors.Join(err, d.prune(ctx, now))
		}
		if err != nil && ctx.Err() == nil {
			d.Logger.Error("could not check what is due", "error", err)
		}
		sleep(ctx, time.Second)
	}
}

func (d *Dispatcher) prune(ctx context.Context, now time.Time) error {
	var cutoff time.Time
	if keep := d.Settings.Memory.Retention.Duration; keep > 0 {
		cutoff = now.Add(-keep)
	}
	return d.Store.Prune(ctx, now, cutoff)
}

// ring stores a message for the item before it moves the item on. The message
// is named after the due time, so a crash or a second replica cannot double it.
func (d *Dispatcher) ring(ctx context.Context, it memory.Item, now time.Time) (err error) {
	platform, _, _ := strings.Cut(it.Key.Channel, "/")
	if d.adapters[platform] == nil || d.Only != nil && it.Key != keyOf(*d.Only) {
		return nil
	}
	var (
		e    envelope
		next time.Time
	)
	switch it.Kind {
	case pauseItem:
		var p pause
		err = json.Unmarshal(it.Value, &p)
		e = envelope{Message: p.Asked, Pause: p.ID, Outcome: Expired}
	case schedule.Kind:
		e.Schedule = it.ID
		e.Message, e.Origin, next, err = schedule.Fire(it, now)
	}
	if err != nil {
		return fmt.Errorf("read %s %s: %w", it.Kind, it.ID, err)
	}
	e.Time = now
	if err := d.add(ctx, e.Message, fmt.Sprintf("%s/%s/%d", it.Kind, it.ID, it.Due.Unix()), e); err != nil {
		return err
	}
	return d.Store.Postpone(ctx, it, next)
}
