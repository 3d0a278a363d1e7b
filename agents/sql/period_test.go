package sql

import (
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/text/period"
)

func TestWhichEndOfAPeriodIsLost(t *testing.T) {
	now := time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct{ question, condition, want string }{
		{"Rides in May?", "at < '2026-06-01'", "2026-05-01"},
		{"5월 대여 건수", "at >= '2026-05-01'", "2026-05-31"},
		{"Rides in 2025?", "at >= '2025-01-01' AND at < '2025-04-01'", "2025-12-31"},
		{"Rides in March and in May?", "at >= '2026-03-01' AND at < '2026-04-01'", "2026-05-31"},

		{"Rides in May?", "at BETWEEN '2026-05-01' AND '2026-05-31 23:59:59'", ""},
		{"Rides in May?", "at >= '2026-04-30T15:00:00Z' AND at < '2026-05-31T15:00:00Z'", ""},
		{"Rides in May?", "at >= '2026-05-01' AND at < date('2026-05-01', '+1 month')", ""},
		{"Rides in May?", "at >= '2026-05-01' AND at < DATE '2026-05-01' + INTERVAL '1' MONTH", ""},
		{"Rides in May?", "date_trunc('month', at) = '2026-05-01'", ""},
		{"Rides in May?", "toStartOfMonth(at) = '2026-05-01'", ""},
		{"Rides in May?", "at LIKE '2026-05%' AND joined > '2024-01-01'", ""},
		{"Rides in April and in May?", "at >= '2026-04-01' AND at < '2026-06-01'", ""},
		{"Rides on 3 May 2026?", "date(at) = '2026-05-03'", ""},
		{"Rides before May?", "at < '2026-05-01'", ""},
		{"Rides this year?", "at >= '2026-01-01'", ""},
		{"Rides since March?", "at >= '2026-03-01'", ""},
		{"Rides?", "at >= '2026-03-01'", ""},
	} {
		got := ""
		if _, day, lost := lostEnd(period.Find(c.question, now), now, "SELECT count(*) FROM rides WHERE "+c.condition); lost {
			got = day.Format(time.DateOnly)
		}
		if got != c.want {
			t.Errorf("%s with %s: lost %q, want %q", c.question, c.condition, got, c.want)
		}
	}
}
