// Package change sets two periods of a metric side by side, and ranks what contributed to the difference.
package change

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/database/metrics"
)

// A Comparison is two periods.
type Comparison struct {
	Before, After metrics.Period
	// Assumed says that no period was named, and Unfinished that both were cut to the days that After has had.
	Assumed, Unfinished bool
}

// Compare completes up to two periods. One alone is compared with the one
// before it, and none means the last whole month. now is in the reporting zone.
func Compare(periods []metrics.Period, now time.Time) (c Comparison, err error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if c.Assumed = len(periods) == 0; c.Assumed {
		first := today.AddDate(0, 0, 1-today.Day())
		periods = []metrics.Period{{First: first.AddDate(0, -1, 0), Last: first.AddDate(0, 0, -1)}}
	}
	if len(periods) > 2 || slices.ContainsFunc(periods, func(p metrics.Period) bool { return !closed(p) }) {
		return c, errors.New("name one or two periods, each with a first and a last day")
	}
	periods = slices.SortedFunc(slices.Values(periods), func(a, b metrics.Period) int { return a.First.Compare(b.First) })
	c.Before, c.After = periods[0], periods[len(periods)-1]
	if len(periods) == 1 {
		c.Before = shift(c.After, -1)
	}
	// A part of a month is always less than a whole one. Today alone has no earlier day to stop at.
	// Nor are the first days of some long period, far back, any match for it.
	matched := !Unequal(c.Before, c.After) || days(metrics.Period{First: c.Before.Last, Last: c.After.First}) == 2
	if c.Unfinished = matched && !c.After.Last.Before(today) && c.After.First.Before(today); c.Unfinished {
		c.After.Last = today.AddDate(0, 0, -1)
		if last := c.Before.First.AddDate(0, 0, days(c.After)-1); last.Before(c.Before.Last) {
			c.Before.Last = last
		}
	}
	return c, nil
}

func days(p metrics.Period) int {
	return int(p.Last.Sub(p.First).Round(24*time.Hour)/(24*time.Hour)) + 1
}

// Unequal reports whether one of two periods is more than a quarter longer than the other, which no two months are.
func Unequal(a, b metrics.Period) bool {
	return closed(a) && closed(b) && 4*max(days(a), days(b)) > 5*min(days(a), days(b))
}

func closed(p metrics.Period) bool { return !p.First.IsZero() && !p.Last.IsZero() }

// Present returns what a past period is compared with when nothing else is named: its days in the latest
// later year in which they have begun, or else the period of its length that holds today.
func Present(past metrics.Period, now time.Time) (_ metrics.Period, ok bool) {
	if !closed(past) {
		return past, false
	}
	for years := now.Year() - past.First.Year(); years > 0; years-- {
		p := metrics.Period{First: past.First.AddDate(years, 0, 0), Last: past.Last.AddDate(0, 0, 1).AddDate(years, 0, -1)}
		if p.First.Before(now) && p.First.After(past.Last) {
			return p, true
		}
	}
	p := past
	for !now.Before(p.Last.AddDate(0, 0, 1)) {
		p, ok = shift(p, 1), true
	}
	return p, ok
}

// shift moves p by n times as many whole months, or else days, as it has.
func shift(p metrics.Period, n int) metrics.Period {
	if next := p.Last.AddDate(0, 0, 1); p.First.Day() == 1 && next.Day() == 1 {
		months := n * (12*(next.Year()-p.First.Year()) + int(next.Month()-p.First.Month()))
		return metrics.Period{First: p.First.AddDate(0, months, 0), Last: next.AddDate(0, months, -1)}
	}
	return metrics.Period{First: p.First.AddDate(0, 0, n*days(p)), Last: p.Last.AddDate(0, 0, n*days(p))}
}

// A Part is the metric for one value of a dimension, or for everything. A period with no rows is nil.
type Part struct {
	Dimension     string
	Value         any
	Before, After *big.Rat
	// Adds says that the dimension's parts add up to the whole, in both periods.
	Adds bool
}

// Parts reads the rows of a request for c's periods: a period's label, the value of the dimension unless that is "", and the metric.
func (c Comparison) Parts(dimension string, rows [][]any) (parts []Part) {
	places := map[any]int{}
	for _, row := range rows {
		var value any
		if dimension != "" {
			value = row[1]
		}
		if _, seen := places[value]; !seen {
			places[value], parts = len(parts), append(parts, Part{Dimension: dimension, Value: value})
		}
		number, _ := row[len(row)-1].(json.Number)
		amount, _ := new(big.Rat).SetString(number.String())
		if p := &parts[places[value]]; row[0] == c.After.Label() {
			p.After = amount
		} else {
			p.Before = amount
		}
	}
	return parts
}

func orZero(r *big.Rat) *big.Rat { return cmp.Or(r, new(big.Rat)) }

// Change is After less Before.
func (p Part) Change() *big.Rat { return new(big.Rat).Sub(orZero(p.After), orZero(p.Before)) }

// Percent returns part as a percentage of whole, to one place, or nil if whole is nothing.
func Percent(part, whole *big.Rat) any {
	if orZero(whole).Sign() == 0 {
		return nil
	}
	return Number(new(big.Rat).Quo(new(big.Rat).Mul(part, big.NewRat(100, 1)), whole), 1)
}

// Number returns r as a cell with at most the given decimals.
func Number(r *big.Rat, decimals int) any {
	if r == nil {
		return nil
	}
	text := strings.TrimSuffix(strings.TrimRight(r.FloatString(decimals), "0"), ".")
	if text == "-0" {
		text = "0"
	}
	return json.Number(text)
}

// AddUp reports whether the parts come to the whole, as those of a sum do and those of an average do not.
func AddUp(parts []Part, whole Part) bool {
	before, after := new(big.Rat), new(big.Rat)
	for _, p := range parts {
		before.Add(before, orZero(p.Before))
		after.Add(after, orZero(p.After))
	}
	near := func(sum, total *big.Rat) bool { // floating-point sums differ in their last digits
		gap := new(big.Rat).Sub(sum, total)
		return gap.Abs(gap).Cmp(new(big.Rat).Mul(new(big.Rat).Abs(total), big.NewRat(1, 1e6))) <= 0
	}
	return near(before, orZero(whole.Before)) && near(after, orZero(whole.After))
}

// The most rows of a ranking, and of one dimension in it.
const (
	mostRanked      = 10
	mostOfDimension = 3
)

// Rank returns the parts that moved most in the way that the whole did, or either
// way if it stood still. A dimension with one value only repeats the whole, and is left out.
func Rank(splits [][]Part, whole Part) (ranked []Part) {
	way := whole.Change().Sign()
	order := func(a, b Part) int {
		if a.Adds != b.Adds { // only a part of a sum is known to have contributed
			return map[bool]int{true: -1, false: 1}[a.Adds]
		}
		return new(big.Rat).Abs(b.Change()).Cmp(new(big.Rat).Abs(a.Change()))
	}
	for _, parts := range splits {
		if len(parts) < 2 {
			continue
		}
		adds := AddUp(parts, whole)
		var moved []Part
		for _, p := range parts {
			p.Adds = adds
			// With no rows a sum is zero, but an average is unknown.
			if sign := p.Change().Sign(); sign != 0 && sign != -way && (adds || p.Before != nil && p.After != nil) {
				moved = append(moved, p)
			}
		}
		slices.SortStableFunc(moved, order)
		ranked = append(ranked, moved[:min(len(moved), mostOfDimension)]...)
	}
	slices.SortStableFunc(ranked, order)
	return ranked[:min(len(ranked), mostRanked)]
}
