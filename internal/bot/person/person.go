// Package person finds all that the memory holds of one person, to export or to erase it.
package person

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

// A Person says whose data is meant.
type Person struct {
	// User is an id, alone or as platform/id.
	User record.UserID
	// Names are speakers whose turns count as the person's where no id was kept.
	Names []string
}

// Data is what is stored of a person.
type Data struct {
	// Unattributed counts what may be anybody's, by kind.
	Unattributed map[string]int
	// Namesakes counts the unattributed turns under each name that the person is known to have had.
	Namesakes map[string]int

	person    Person
	messages  []memory.Trace
	turns     []memory.Turn
	questions []string // of the turns
	summaries []memory.Turn
	items     []memory.Item
	erasure   memory.Erasure
}

// Find reads the whole memory for what is a person's, or drew on it.
func Find(ctx context.Context, store *memory.Store, p Person) (*Data, error) {
	d := &Data{person: p, Unattributed: map[string]int{}}
	err := store.Messages(ctx, time.Time{}, func(m memory.Trace) {
		if p.User.Is(m.Asker) {
			d.messages = append(d.messages, m)
			if !slices.Contains(d.erasure.Askers, m.Asker) {
				d.erasure.Askers = append(d.erasure.Askers, m.Asker)
			}
		}
	})
	if err == nil {
		err = d.findTurns(ctx, store)
	}
	if err == nil {
		err = d.findItems(ctx, store)
	}
	if len(d.Counts()) > 0 { // a click on Slack is known by its time and its user
		d.erasure.Signature = "-" + path.Base(string(p.User))
	}
	return d, err
}

func (d *Data) findTurns(ctx context.Context, store *memory.Store) (err error) {
	// A summary outlives the turns that it drew on, when the retention period takes those.
	firstAnswered := map[memory.Key]time.Time{}
	for _, m := range slices.Backward(d.messages) {
		if m.Outcome == string(record.Answered) {
			firstAnswered[m.Key] = m.Sent
		}
	}
	names, strangers := map[string]bool{}, map[string]int{}
	var touched memory.Key // the conversation whose summaries may draw on the person from here on
	readErr := store.Export(ctx, "", func(stored memory.Turn) {
		var t history.Turn
		if failure := json.Unmarshal(stored.Data, &t); failure != nil && stored.Asker == "" {
			err = cmp.Or(err, fmt.Errorf("read turn %d: %w", stored.ID, failure))
		}
		own := d.person.User.Is(stored.Asker)
		if stored.Asker == "" { // the speaker is a name, or the id of someone whose name was not to be had
			own = slices.Contains(d.person.Names, t.Speaker) || d.person.User.Is(qualified(t.Speaker, stored.Key))
		}
		if own {
			d.turns, d.erasure.Turns = append(d.turns, stored), append(d.erasure.Turns, stored.ID)
			d.questions, names[t.Speaker] = append(d.questions, t.Question), true
		} else if stored.Asker == "" {
			d.Unattributed["turn"]++
			strangers[t.Speaker]++
		}
		since, answered := firstAnswered[stored.Key]
		if touched != stored.Key && (own || answered && !stored.Sent.Before(since)) {
			touched, d.erasure.Unfold = stored.Key, append(d.erasure.Unfold, stored)
		}
		if touched == stored.Key && stored.Summary != nil {
			d.summaries = append(d.summaries, stored)
		}
	})
	maps.DeleteFunc(strangers, func(name string, _ int) bool { return !names[name] })
	d.Namesakes = strangers
	return errors.Join(readErr, err)
}

// qualified puts a platform before an id that was stored without one: that of its conversation, or any.
func qualified(id string, in memory.Key) string {
	platform, _, _ := strings.Cut(in.Channel, "/")
	return platform + "/" + id
}

// Counts says how much there is, by kind.
func (d *Data) Counts() map[string]int {
	counts := map[string]int{"message": len(d.messages), "turn": len(d.turns), "summary": len(d.summaries)}
	for _, it := range d.items {
		counts[it.Kind]++
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return counts
}

// Forget erases a person's data, and returns what there was.
func Forget(ctx context.Context, store *memory.Store, p Person) (*Data, error) {
	found, err := Find(ctx, store, p)
	if err != nil {
		return nil, err
	}
	if err := store.Forget(ctx, found.erasure); err != nil {
		return nil, err
	}
	// An answer may have been finished between the reading and the erasing. No more can be, since its message is gone.
	late, err := Find(ctx, store, p)
	if err != nil {
		return nil, err
	}
	return found, store.Forget(ctx, late.erasure)
}
