package schedule

import (
	"context"
	"encoding/json"
	"time"

	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

const maxInChannel = 20

// Rules bound what one person may schedule. The zero Rules allow anything.
type Rules struct {
	// Refusal, if set, says why they may schedule nothing.
	Refusal notice.ID
	// Interval is the least time between two due times.
	Interval time.Duration
	// PerUser is how many they may have in all channels together.
	PerUser int
}

// A Refusal says, in words for the person, which rule keeps a schedule from being made.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Check returns a [Refusal] if the rules allow no further schedule at these times.
func (b Book) Check(ctx context.Context, cron, zone string) error {
	t, err := parse(cron, zone)
	if err != nil {
		return err
	}
	if b.Rules.Refusal != "" {
		return Refusal(b.Rules.Refusal.Text(ctx))
	}
	if t.tighterThan(b.Rules.Interval) {
		return Refusal(notice.ScheduleTooOften.Text(ctx, b.Rules.Interval))
	}
	here, err := b.Store.In(ctx, b.key(), Kind)
	if err != nil {
		return err
	}
	if len(here) >= maxInChannel {
		return Refusal(notice.ChannelSchedulesFull.Text(ctx, maxInChannel))
	}
	if b.Rules.PerUser == 0 {
		return nil
	}
	all, err := b.Store.List(ctx, Kind, "")
	if len(b.own(all)) >= b.Rules.PerUser {
		return Refusal(notice.OwnSchedulesFull.Text(ctx, b.Rules.PerUser))
	}
	return err
}

// own returns the ids of those schedules that the writer of Asked made.
func (b Book) own(items []memory.Item) (ids []string) {
	for _, it := range items {
		var s schedule
		if json.Unmarshal(it.Value, &s) == nil && s.Ask.From.ID == b.Asked.From.ID &&
			s.Ask.Conversation.Platform == b.Asked.Conversation.Platform {
			ids = append(ids, it.ID)
		}
	}
	return ids
}

// Ending returns the ids of the writer's schedules in the channel, and the items to delete for them to go.
func (b Book) Ending(ctx context.Context) (ids []string, items []memory.Item, err error) {
	here, err := b.Store.In(ctx, b.key(), Kind)
	ids = b.own(here)
	for _, id := range ids {
		items = append(items, itemsOf(id)...)
	}
	return ids, items, err
}

// tighterThan reports whether any two due times are less than gap apart on the wall clock.
func (t timetable) tighterThan(gap time.Duration) bool {
	if gap <= time.Minute {
		return false
	}
	// Days and weekdays fall together in every way within a few years.
	at := t.times.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))
	for n := 0; n < 3000 && !at.IsZero() && at.Year() < 2029; n++ {
		next := t.times.Next(at)
		if !next.IsZero() && next.Sub(at) < gap {
			return true
		}
		at = next
	}
	return false
}
