package schedule_test

import (
	"slices"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

func at(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func TestEachDueTimeComesOnceAcrossClockChanges(t *testing.T) {
	for _, c := range []struct {
		cron, zone, from string
		want             []string
	}{
		{"0 9 * * 1", "Asia/Seoul", "2026-12-25T00:00:00Z", []string{"Dec 28 09:00", "Jan 4 09:00"}},
		{"30 2 * * *", "America/New_York", "2026-03-07T12:00:00Z", []string{"Mar 8 03:30", "Mar 9 02:30"}},
		{"30 1 * * *", "America/New_York", "2026-10-31T12:00:00Z", []string{"Nov 1 01:30", "Nov 2 01:30"}},
		{"30 2 * * *", "Europe/Berlin", "2026-03-28T12:00:00Z", []string{"Mar 29 03:30", "Mar 30 02:30"}},
		{"30 2 * * *", "Europe/Berlin", "2026-10-24T12:00:00Z", []string{"Oct 25 02:30", "Oct 26 02:30"}},
	} {
		var got []string
		for next := at(c.from); len(got) < len(c.want); got = append(got, next.Format("Jan 2 15:04")) {
			var err error
			if next, err = schedule.Next(c.cron, c.zone, next); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s in %s: %q, want %q", c.cron, c.zone, got, c.want)
		}
	}
}

func TestBadSchedulesAreRefused(t *testing.T) {
	for cron, zone := range map[string]string{
		"0 9 30 2 *": "UTC", "CRON_TZ=Asia/Seoul": "UTC", "@every 1s": "UTC", "0 25 * * *": "UTC", "0 9 * * *": "Mars/Olympus",
	} {
		if next, err := schedule.Next(cron, zone, time.Now()); err == nil {
			t.Errorf("%q in %s gave %v", cron, zone, next)
		}
	}
}

func TestMissedTimesAreCounted(t *testing.T) {
	it := memory.Item{Value: []byte(`{"cron":"0 9 * * *","zone":"UTC"}`), Due: at("2026-05-01T09:00:00Z")}
	_, from, next, err := schedule.Fire(it, at("2026-05-03T10:00:00Z"), 0)
	if from.Late != 2 || !next.Equal(at("2026-05-04T09:00:00Z")) || err != nil {
		t.Errorf("missed %d, next %v, %v", from.Late, next, err)
	}
}
