package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

func dueAt(cron, zone string, due time.Time) memory.Item {
	return memory.Item{Value: fmt.Appendf(nil, `{"cron":%q,"zone":%q}`, cron, zone), Due: due}
}

// There are 52 million of them, so stepping through each would take minutes.
func TestACenturyOfMinutesIsCounted(t *testing.T) {
	due, now := at("1926-01-01T00:00:00Z"), at("2026-01-01T00:00:30Z")
	_, from, next, err := schedule.Fire(dueAt("* * * * *", "UTC", due), now, 0)
	if want := int(now.Sub(due) / time.Minute); from.Late != want || !next.Equal(at("2026-01-01T00:01:00Z")) || err != nil {
		t.Errorf("missed %d, want %d; next %v, %v", from.Late, want, next, err)
	}
}

func TestCountingByDaysAgreesWithStepping(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 200 {
		cron := pick("0 * * * *", "30 0,1,2,23 * * *", "0,45 9-11 * * 1-5", "0 0 * * *", "15 */6 1,29 * 0")
		zone := pick("Asia/Seoul", "America/New_York", "Europe/Berlin", "America/Havana", "America/Nuuk", "Australia/Lord_Howe")
		due := at(pick("2026-03-05", "2026-03-26", "2026-04-02", "2026-10-01", "2026-10-22", "2026-10-29") + "T00:00:00Z")
		due = due.Add(time.Duration(random.IntN(48)) * time.Hour)
		now := due.Add(time.Duration(random.IntN(6*24*60)) * time.Minute)

		missed, want := -1, due
		for ; !want.After(now); missed++ {
			want, _ = schedule.Next(cron, zone, want)
		}
		_, from, next, err := schedule.Fire(dueAt(cron, zone, due), now, 0)
		if from.Late != missed || !next.Equal(want) || err != nil {
			t.Fatalf("%s in %s from %v to %v: %d, %v, %v; want %d, %v", cron, zone, due, now, from.Late, next, err, missed, want)
		}
	}
}

func BenchmarkAYearOverdue(b *testing.B) {
	it, now := dueAt("* * * * *", "Europe/Berlin", at("2025-01-01T00:00:00Z")), at("2026-01-01T00:00:00Z")
	for b.Loop() {
		if _, _, _, err := schedule.Fire(it, now, 0); err != nil {
			b.Fatal(err)
		}
	}
}
