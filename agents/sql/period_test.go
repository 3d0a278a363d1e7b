package sql

import (
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/period"
)

var ridesSchema = &database.Schema{Tables: []database.Table{{Name: "rides", Columns: []database.Column{
	{Name: "Began", Type: "TIMESTAMP"}, {Name: "fare", Type: "INTEGER"}}}}}

func TestWhichEndOfAPeriodIsLost(t *testing.T) {
	now := time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct{ question, condition, want string }{
		{"Rides in May?", "at < '2026-06-01'", "2026-05-01"},
		{"5월 대여 건수", "at >= '2026-05-01'", "2026-05-31"},
		{"Rides in 2025?", "at >= '2025-01-01' AND at < '2025-04-01'", "2025-12-31"},
		{"Rides in March and in May?", "at >= '2026-03-01' AND at < '2026-04-01'", "2026-05-31"},
		{"The dearest ride in May?", "fare = (SELECT max(fare) FROM rides WHERE at >= '2026-05-01')", "2026-05-31"},
		{"Dear rides in May?", "fare > 2000 AND at < '2026-06-01'", "2026-05-01"},

		{"Rides in May?", "at >= '2026-05-01' AND at <= (SELECT max(began) FROM rides)", ""},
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
		if _, day, lost := lostEnd(period.Find(c.question, now), ridesSchema, now, "SELECT count(*) FROM rides WHERE "+c.condition); lost {
			got = day.Format(time.DateOnly)
		}
		if got != c.want {
			t.Errorf("%s with %s: lost %q, want %q", c.question, c.condition, got, c.want)
		}
	}
}

func TestWhichQueriesIgnoreThePeriod(t *testing.T) {
	now := time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		question, sql string
		ignored       bool
	}{
		{"Rides in 2025?", "SELECT count(*) FROM rides", true},
		{"2025년 대여 건수", "SELECT count(*) FROM rides", true},
		{"Rides since 2024", "SELECT count(*) FROM rides", true},
		{"Rides by month in 2025", "SELECT strftime('%m', began), count(*) FROM rides GROUP BY 1", true},
		{"The dearest ride last month", "SELECT max(fare) FROM rides", true},
		{"The dearest ride last month", "SELECT * FROM rides WHERE fare = (SELECT MAX(fare) FROM rides)", true},
		{"Rides over 1,000 last month", "SELECT * FROM rides WHERE fare > 1000 LIMIT 20000", true},
		{"Rides on unknown bikes last month", "SELECT * FROM rides WHERE bike = 'unknown'", true},
		{"Dear rides last month", "SELECT * FROM rides WHERE fare > 2000", true},
		{"Rides last year?", "SELECT count(*) FROM rides WHERE season = 2023", true},

		{"Rides in 2025?", "SELECT count(*) FROM rides WHERE strftime('%Y', began) = '2025'", false},
		{"Rides in 2025?", "SELECT count(*) FROM rides_2025", false},
		{"Rides in 2025?", "SELECT count(*) FROM rides WHERE day_key BETWEEN 20250101 AND 20251231", false},
		{"Rides in 2025?", "SELECT count(*) FROM rides WHERE unix >= 1735689600 AND unix < 1767225600", false},
		{"Rides in 2026?", "SELECT count(*) FROM rides WHERE began >= date('now', 'start of year')", false},
		{"Rides in May?", "SELECT count(*) FROM rides WHERE strftime('%m', began) = '05'", false},
		{"Rides last week?", `SELECT count(*) FROM rides WHERE began > (SELECT date(MAX(r."began"), '-7 day') FROM rides r)`, false},
		{"Rides last week?", "SELECT count(*) FROM rides WHERE unix > (SELECT max(unix) - 7 * 86400 FROM rides)", false},
		{"Rides in the last 30 days?", "SELECT count(*) FROM rides WHERE unix > unixepoch() - 2592000", false},
		{"Rides last year?", "SELECT count(*) FROM rides WHERE season = 2025", false},
		{"Rides since 2020", "SELECT count(*) FROM rides WHERE season>2019", false},
		{"Rides before 2020", "SELECT count(*) FROM rides WHERE season < 2020", false},
		{"How many rides?", "SELECT count(*) FROM rides", false},
	} {
		if _, ignored := ignoredPeriod(period.Find(c.question, now), ridesSchema, c.sql); ignored != c.ignored {
			t.Errorf("%s %s: ignored = %v", c.question, c.sql, ignored)
		}
	}
	if _, ignored := ignoredPeriod(period.Find("Rides in 2025?", now), &database.Schema{}, "SELECT count(*) FROM rides"); ignored {
		t.Error("a database without dates has no period to ignore")
	}
}
