package change

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database/metrics"
)

func span(first, last string) metrics.Period {
	a, _ := time.Parse(time.DateOnly, first)
	b, _ := time.Parse(time.DateOnly, last)
	return metrics.Period{First: a, Last: b}
}

func TestPeriodsAreCompletedLikeWithLike(t *testing.T) {
	now := time.Date(2026, 3, 11, 9, 0, 0, 0, time.UTC)
	january, february := span("2026-01-01", "2026-01-31"), span("2026-02-01", "2026-02-28")
	for name, c := range map[string]struct {
		given []metrics.Period
		want  Comparison
	}{
		"none":         {nil, Comparison{Before: january, After: february, Assumed: true}},
		"a month":      {[]metrics.Period{february}, Comparison{Before: january, After: february}},
		"out of order": {[]metrics.Period{february, january}, Comparison{Before: january, After: february}},
		"a quarter": {[]metrics.Period{span("2025-10-01", "2025-12-31")},
			Comparison{Before: span("2025-07-01", "2025-09-30"), After: span("2025-10-01", "2025-12-31")}},
		"a week": {[]metrics.Period{span("2026-03-02", "2026-03-08")},
			Comparison{Before: span("2026-02-23", "2026-03-01"), After: span("2026-03-02", "2026-03-08")}},
		"this month": {[]metrics.Period{span("2026-03-01", "2026-03-31")},
			Comparison{Before: span("2026-02-01", "2026-02-10"), After: span("2026-03-01", "2026-03-10"), Unfinished: true}},
	} {
		if got, err := Compare(c.given, now); err != nil || got != c.want {
			t.Errorf("%s: %+v, %v; want %+v", name, got, err, c.want)
		}
	}
	if _, err := Compare([]metrics.Period{{First: now}}, now); err == nil {
		t.Error("a period with no end was compared")
	}
}

func TestAnAverageHasNoShareAndRanksAfterASum(t *testing.T) {
	part := func(dimension, value string, before, after int64) Part {
		return Part{Dimension: dimension, Value: value, Before: big.NewRat(before, 1), After: big.NewRat(after, 1)}
	}
	ranked := Rank([][]Part{
		{part("loose", "a", 900, 100), part("loose", "b", 5, 5)},
		{part("single", "all", 100, 70)},
		{part("city", "rose", 10, 20), part("city", "fell", 40, 30), part("city", "fell most", 50, 20)},
	}, part("", "", 100, 70))
	var got []string
	for _, p := range ranked {
		got = append(got, fmt.Sprint(p.Value, " ", p.Adds))
	}
	if want := "[fell most true fell true a false]"; fmt.Sprint(got) != want {
		t.Errorf("ranked %v, want %s", got, want)
	}
}

func TestThePartsOfASumAddUpWhicheverRowsAreMissing(t *testing.T) {
	c := Comparison{Before: span("2026-01-01", "2026-01-31"), After: span("2026-02-01", "2026-02-28")}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var rows, totals [][]any
		for _, label := range []string{c.Before.Label(), c.After.Label()} {
			sum := 0
			for _, value := range []any{"a", "b", nil, json.Number("7")} {
				if amount := random.IntN(300) - 100; random.IntN(4) > 0 {
					sum, rows = sum+amount, append(rows, []any{label, value, json.Number(fmt.Sprint(amount))})
				}
			}
			totals = append(totals, []any{label, json.Number(fmt.Sprint(sum))})
		}
		if !AddUp(c.Parts("kind", rows), c.Parts("", totals)[0]) {
			t.Fatalf("%v do not add up to %v", rows, totals)
		}
	}
}
