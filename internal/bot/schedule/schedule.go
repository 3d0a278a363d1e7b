// Package schedule keeps the questions that are asked again at set times, and
// the pinned statements and alerts that are run at them.
package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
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
	// Asker is the creator's id. It is empty in a schedule of the first release.
	Asker string `json:"asker,omitempty"`
	// Pin, unless nil, is run in place of the question, whose text is then its title.
	Pin *Pin `json:"pin,omitempty"`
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
	t, err := parse(expression, zone)
	if err != nil {
		return time.Time{}, err
	}
	return t.next(after)
}

// A timetable is a cron expression in a zone.
type timetable struct {
	times *cron.SpecSchedule
	place *time.Location
}

var errFields = errors.New("want five cron fields: minute, hour, day of month, month, day of week")

func parse(expression, zone string) (timetable, error) {
	place, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		return timetable{}, fmt.Errorf("%q is not a time zone such as Asia/Seoul", zone)
	}
	if len(strings.Fields(expression)) != 5 || strings.Contains(expression, "=") {
		return timetable{}, errFields
	}
	parsed, err := cron.ParseStandard(expression)
	if err != nil {
		return timetable{}, err
	}
	times, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return timetable{}, errFields
	}
	return timetable{times, place}, nil
}

func (t timetable) next(after time.Time) (time.Time, error) {
	// The search runs on the wall clock, written as UTC, where no hour is missing or doubled.
	for wall := relabel(after.In(t.place), time.UTC); ; {
		if wall = t.times.Next(wall); wall.IsZero() {
			return wall, errors.New("that date never comes")
		}
		next := relabel(wall, t.place)
		next = next.Add(max(0, wall.Sub(relabel(next, time.UTC))))
		if next.After(after) {
			return next, nil
		}
	}
}

// passed counts the due times after one and up to now, and returns the first
// that is still to come. A whole day counts at once, unless its clocks change.
func (t timetable) passed(due, now time.Time) (n int, next time.Time, err error) {
	const minutes, hours = 1<<60 - 1, 1<<24 - 1 // above them is a flag for "*"
	perDay := bits.OnesCount64(t.times.Minute&minutes) * bits.OnesCount64(t.times.Hour&hours)
	for {
		next, err = t.next(due)
		if err != nil || next.After(now) {
			return n, next, err
		}
		hour, minute, _ := next.Clock()
		start := next.Add(-time.Duration(hour)*time.Hour - time.Duration(minute)*time.Minute)
		end := start.Add(24*time.Hour - time.Second)
		_, offsetBefore := start.Add(-time.Second).Zone()
		_, offsetAfter := end.Zone()
		if due.Before(start) && end.Before(now) && offsetBefore == offsetAfter {
			n, due = n+perDay, end
		} else {
			n, due = n+1, next
		}
	}
}

func relabel(t time.Time, place *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, place)
}

// Fire returns the question of a due schedule, and the next due time to come.
// One that was made before there was a least interval skips the times that come too soon.
func Fire(it memory.Item, now time.Time, least time.Duration) (ask adapters.Message, from Origin, next time.Time, err error) {
	var s schedule
	if err := json.Unmarshal(it.Value, &s); err != nil {
		return ask, from, next, err
	}
	t, err := parse(s.Cron, s.Zone)
	if err != nil {
		return ask, from, next, err
	}
	s.Late, next, err = t.passed(it.Due, now)
	if err == nil && t.tighterThan(least) {
		next, err = t.next(now.Truncate(time.Minute).Add(least - time.Second))
	}
	return s.Ask, s.Origin, next, err
}
