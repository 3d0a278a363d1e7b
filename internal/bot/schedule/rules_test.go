package schedule_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

func TestTheLeastIntervalHoldsBetweenAnyTwoRuns(t *testing.T) {
	store, err := memory.Open(t.Context(), memory.Config{URL: filepath.Join(t.TempDir(), "memory.db")})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for _, tc := range []struct {
		cron    string
		least   time.Duration
		refused bool
	}{
		{"* * * * *", 0, false},
		{"* * * * *", time.Hour, true},
		{"0 * * * *", time.Hour, false},
		{"0,5 9 1 1 *", time.Hour, true},
		{"0 0,23 * * *", 2 * time.Hour, true},
		{"0 9 * * *", 24 * time.Hour, false}, // though one day of a year has 23 hours
		{"0 9 13 * 1", 48 * time.Hour, true},
		{"0 9 29 2 *", 48 * time.Hour, false},
	} {
		book := schedule.Book{Store: store, Job: &memory.Job{}, Rules: schedule.Rules{Interval: tc.least}}
		err := book.Check(t.Context(), tc.cron, "Europe/Berlin")
		if _, refused := errors.AsType[schedule.Refusal](err); refused != tc.refused || !refused && err != nil {
			t.Errorf("%s, at least %v apart: %v", tc.cron, tc.least, err)
		}
	}
}

func TestAnOlderScheduleKeepsToANewInterval(t *testing.T) {
	due := at("2026-05-03T10:00:00Z")
	_, _, next, err := schedule.Fire(dueAt("* * * * *", "UTC", due), due.Add(time.Second), time.Hour)
	if !next.Equal(due.Add(time.Hour)) || err != nil {
		t.Errorf("next = %v, %v", next, err)
	}
}
