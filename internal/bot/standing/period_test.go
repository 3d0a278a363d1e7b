package standing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/text/period"
)

func moved(t *testing.T, sql string, b binding, now time.Time) string {
	t.Helper()
	got, _, err := statement(&schedule.Pin{SQL: sql, Slots: b.slots, Periods: b.periods}, now)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestDatesMoveWithTheirPeriod(t *testing.T) {
	later := time.Date(2027, 3, 3, 9, 0, 0, 0, time.UTC)
	for _, tc := range []struct {
		question, earlier, sql, want string
		fixed                        []string
	}{
		{"revenue yesterday", "", "date(at) = '2026-11-17' AND id > 2026", "date(at) = '2027-03-02' AND id > 2026", nil},
		{"지난달 매출", "", "at BETWEEN '2026-10-01' AND '2026-10-31 23:59:59'", "at BETWEEN '2027-02-01' AND '2027-02-28 23:59:59'", nil},
		{"last month", "", "strftime('%Y-%m', at) = '2026-10'", "strftime('%Y-%m', at) = '2027-02'", nil},
		{"this year", "", "EXTRACT(YEAR FROM at) = 2026", "EXTRACT(YEAR FROM at) = 2027", nil},
		{"this month", "", "at >= '2026-11-01' AND at <= '2026-11-18'", "at >= '2027-03-01' AND at <= '2027-03-03'", nil},
		{"tickets yesterday", "", "at >= 1794873600000 AND at < 1794960000000", "at >= 1803945600000 AND at < 1804032000000", nil},
		{"yesterday", "", "day = 20261117", "day = 20270302", nil},
		{"since May", "", "at >= '2026-05-01' AND at < '2026-11-19'", "at >= '2026-05-01' AND at < '2027-03-04'", nil},
		{"and by channel?", "revenue last week", "at >= '2026-11-09' AND at < '2026-11-16'", "at >= '2027-02-22' AND at < '2027-03-01'", nil},
		{"and the month before?", "last month", "at >= '2026-09-01' AND at < '2026-10-01'", "at >= '2027-01-01' AND at < '2027-02-01'", nil},
		{"Umsatz letzte Woche", "", "at >= '2026-11-09' AND at < '2026-11-16'", "at >= '2027-02-22' AND at < '2027-03-01'", nil},
		{"Umsatz gestern", "", "date(at) = '2026-11-17'", "date(at) = '2027-03-02'", nil},
		{"revenue in October", "last month", "at >= '2026-10-01' AND at < '2026-11-01'", "", []string{"2026-10-01", "2026-11-01"}},
		{"and by channel?", "revenue in Q3", "at >= '2026-07-01' AND at < '2026-10-01'", "", []string{"2026-07-01", "2026-10-01"}},
		{"old customers' orders yesterday", "", "date(at) = '2026-11-17' AND joined < '2020-02-02'",
			"date(at) = '2027-03-02' AND joined < '2020-02-02'", []string{"2020-02-02"}},
	} {
		b, lost := bind(tc.sql, tc.question, []string{tc.earlier}, wednesday)
		if tc.want == "" {
			tc.want = tc.sql
		}
		if got := moved(t, tc.sql, b, later); got != tc.want || lost != "" || !slices.Equal(b.fixed, tc.fixed) {
			t.Errorf("%s: %s\n got %s, fixed %q, lost %q\nwant %s, fixed %q", tc.question, tc.sql, got, b.fixed, lost, tc.want, tc.fixed)
		}
	}
}

func TestPeriodsThatShareADateKeepTheirOwn(t *testing.T) {
	january, march := time.Date(2027, 1, 12, 9, 0, 0, 0, time.UTC), time.Date(2027, 3, 3, 9, 0, 0, 0, time.UTC)
	const ranges = "sum(iif(at >= '%s' AND at < '%s', n, 0)), sum(iif(at >= '2026-10-01' AND at < '2027-01-01', n, 0))"
	sql := fmt.Sprintf(ranges, "2026-12-01", "2027-01-01")
	b, lost := bind(sql, "sales last month and last quarter", nil, january)
	if got, want := moved(t, sql, b, march), fmt.Sprintf(ranges, "2027-02-01", "2027-03-01"); got != want || lost != "" {
		t.Errorf("got %s, lost %q\nwant %s", got, lost, want)
	}
	sql = "sum(iif(at >= '2026-12-01', n, 0)), sum(iif(at >= '2026-10-01', n, 0)) FROM t WHERE n > 0 OR at >= '2020-01-01' AND at < '2027-01-01'"
	if _, lost := bind(sql, "sales last month and last quarter", nil, january); lost == "" {
		t.Error("an end that may be either period's was given to one")
	}
}

func TestAPeriodThatCannotMoveIsReported(t *testing.T) {
	for sql, want := range map[string]string{
		"strftime('%Y', at) = '2026' AND strftime('%m', at) = '10'": "last month",
		"status = 2": "last month",
		"at >= date('now', 'start of month', '-1 month')": "",
	} {
		if _, lost := bind(sql, "revenue last month", nil, wednesday); lost != want {
			t.Errorf("%s: lost %q, want %q", sql, lost, want)
		}
	}
}

// A statement that is pinned on one day and run on another is the one that would have been written then.
func TestAPinIsWhatWouldBeWrittenLater(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zone, _ := time.LoadLocation("America/New_York")
	for _, words := range []string{"yesterday", "today", "last week", "this week", "last month", "month to date", "last 7 days", "지난 분기"} {
		written := func(now time.Time) string {
			p := period.Find(words, now)[0]
			day := func(d time.Time, n int) string { return d.AddDate(0, 0, n).Format(time.DateOnly) }
			return fmt.Sprintf("at >= '%s' AND local(at) >= '%s' AND at < '%s' AND local(at) < '%s' OR d BETWEEN '%[2]s' AND '%[5]s' "+
				"OR s >= %d AND s < %d", day(p.First, -1), day(p.First, 0), day(p.Last, 2), day(p.Last, 1), day(p.Last, 0),
				p.First.Unix(), p.Last.AddDate(0, 0, 1).Unix())
		}
		for range 40 {
			pinned := time.Date(2026, 1, 1+random.IntN(365), random.IntN(24), 0, 0, 0, zone)
			if random.IntN(3) == 0 {
				pinned = pinned.AddDate(0, 0, 1-pinned.Day())
			}
			run := pinned.AddDate(0, 0, random.IntN(500))
			b, _ := bind(written(pinned), words, nil, pinned)
			if got := moved(t, written(pinned), b, run); got != written(run) {
				t.Fatalf("%s, pinned on %v and run on %v:\n got %s\nwant %s", words, pinned, run, got, written(run))
			}
		}
	}
}
