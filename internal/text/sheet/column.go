package sheet

import (
	"net/netip"
	"slices"
	"strings"
)

// missing are the ways of writing "no value" among numbers or dates.
var missing = []string{"-", "--", "–", "—", ".", "..", "...", "…", "?", "na", "n/a", "n.a.", "nan", "null", "none", `\n`,
	"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}

func isMissing(s string) bool {
	return s == "" || len(s) <= len("#div/0!") && !isDigits(s[:1]) && slices.Contains(missing, strings.ToLower(s))
}

// A trait is something about a value that bears on how its column is read.
type trait uint32

// Of numbers.
const (
	fractional trait = 1 << iota // it has a decimal mark or an exponent
	grouped                      // it has thousands separators
	inexact                      // neither an int64 nor a float64 holds it
	huge                         // it is an integer that a float64 would round
	bare                         // it is not zero, and has no unit
	signed                       // it is negative
	dressed                      // it is written (5) or 5-
	telling                      // its mark cannot be one between the items of a list
	twoPlaces                    // it has two decimal places, or none
	digitsOnly                   // it is written as SQL writes an integer
	serial                       // it could count the days to a recent date
	address                      // it could be an IP address

	// Of dates.
	timed       // it has a time other than midnight
	centuryless // its year has two digits
	eitherEnd   // its first number could be the year
	yearNamed   // its first number is marked as the year
	dotted      // it is written like 1.2.2024
)

func (t trait) when(holds bool) trait {
	if holds {
		return t
	}
	return 0
}

// A reading is the tally of a column's values as read by one convention.
type reading struct {
	good, bad int
	firstBad  Cell
	present   trait    // in some good value
	absent    trait    // from some good value
	units     []string // the first two
}

// fits reports whether there are values, and all are good.
func (r *reading) fits() bool { return r.good > 0 && r.bad == 0 }

// hopeless reports whether it is plain that the values are not of this kind.
func (r *reading) hopeless() bool { return r.bad > r.good+10 }

func (r *reading) some(t trait) bool { return r.present&t != 0 }

func (r *reading) every(t trait) bool { return r.good > 0 && r.absent&t == 0 }

func (r *reading) add(cell Cell, ok bool, traits trait) {
	switch {
	case r.hopeless():
	case ok:
		r.good++
		r.present |= traits
		r.absent |= ^traits
	default:
		r.bad++
		r.firstBad.keep(cell)
	}
}

// keep sets c, if this is the first cell that it is offered.
func (c *Cell) keep(cell Cell) {
	if c.Line == 0 {
		*c = cite(cell.Line, cell.Text)
	}
}

// A column tallies its values by every convention at once, so that one pass can settle its type.
type column struct {
	Column
	index    int
	calendar calendar

	numbers [len(marks)]reading
	dates   [orders]reading
	labels  labels
	// The first cell that says "no value", and the first whose value depends on the convention.
	blank, twoNumbers, twoDates Cell

	// convert gives the value of a cell that is not empty, once the type is settled.
	convert func(s string, typed bool) any
}

func (c *column) see(cell Cell, typed bool) {
	if isMissing(cell.Text) {
		c.blank.keep(cell)
		return
	}
	var d date
	if !c.seeNumber(cell, typed) && (!c.dates[dmy].hopeless() || !c.dates[mdy].hopeless() || !c.dates[ymd].hopeless()) {
		d = c.calendar.parse(cell.Text)
	}
	for order, day := range d.days {
		c.dates[order].add(cell, day != "", d.traits)
	}
	if d.days[dmy] != d.days[mdy] {
		c.twoDates.keep(cell)
	}
}

func (c *column) seeNumber(cell Cell, typed bool) (isNumber bool) {
	if c.numbers[point].hopeless() && c.numbers[comma].hopeless() {
		return false
	}
	numbers, ok := parseNumbers(cell.Text, typed)
	for m, n := range numbers {
		r := &c.numbers[m]
		if n.unit != "" && ok[m] && len(r.units) < 2 && !slices.Contains(r.units, n.unit) {
			r.units = append(r.units, strings.Clone(n.unit))
		}
		n.traits |= serial.when(n.real >= 3000 && n.real < 60_000 && n.unit == "")
		n.traits |= address.when(n.traits&grouped != 0 && isAddress(cell.Text))
		r.add(cell, ok[m] && (n.unit == "" || n.unit == r.units[0]), n.traits)
	}
	if ok[point] && ok[comma] && numbers[point].real != numbers[comma].real {
		c.twoNumbers.keep(cell)
	}
	if ok[point] {
		c.labels.see(cell, numbers[point], typed)
	}
	return ok[point] || ok[comma]
}

func isAddress(s string) bool {
	if strings.Count(s, ".") != 3 {
		return false
	}
	_, err := netip.ParseAddr(s)
	return err == nil
}
