// Package schedule keeps the questions that are asked again at set times.
package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/memory"
)

// Kind is a schedule's kind of item in the store.
const Kind = "schedule"

// A schedule is stored as JSON, so later releases must be able to read it.
type schedule struct {
	Cron string `json:"cron"`
	Zone string `json:"zone"`
	// Ask is the question as its creator's message to the channel.
	Ask adapters.Message `json:"ask"`
	Origin
}

// An Origin says where a scheduled question comes from. A model wrote its text,
// so that text must not count as a person's own words.
type Origin struct {
	// Original is what the creator wrote.
	Original string `json:"original,omitempty"`
	// Private reports that the model had seen rows or documents of the team's.
	Private bool `json:"private,omitempty"`
	// Late is how many further due times had passed when it fired.
	Late int `json:"late,omitempty"`
}

// Next returns the first time after the given one that a five-field cron
// expression names in a zone. When clocks go back, a time that comes twice
// counts once; when they go forward, one that is skipped moves with them.
func Next(expression, zone string, after time.Time) (time.Time, error) {
	place, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		return time.Time{}, fmt.Errorf("%q is not a time zone such as Asia/Seoul", zone)
	}
	if len(strings.Fields(expression)) != 5 || strings.Contains(expression, "=") {
		return time.Time{}, errors.New("want five cron fields: minute, hour, day of month, month, day of week")
	}
	times, err := cron.ParseStandard(expression)
	if err != nil {
		return time.Time{}, err
	}
	// The search runs on the wall clock, written as UTC, where no hour is missing or doubled.
	for wall := relabel(after.In(place), time.UTC); ; {
		if wall = times.Next(wall); wall.IsZero() {
			return wall, errors.New("that date never comes")
		}
		next := relabel(wall, place)
		next = next.Add(max(0, wall.Sub(relabel(next, time.UTC))))
		if next.After(after) {
			return next, nil
		}
	}
}

func relabel(t time.Time, place *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, place)
}

// Fire returns the question of a due schedule, and the next due time to come.
func Fire(it memory.Item, now time.Time) (ask adapters.Message, from Origin, next time.Time, err error) {
	var s schedule
	if err := json.Unmarshal(it.Value, &s); err != nil {
		return ask, from, next, err
	}
	for next = it.Due; ; s.Late++ {
		if next, err = Next(s.Cron, s.Zone, next); err != nil || next.After(now) {
			return s.Ask, s.Origin, next, err
		}
	}
}
