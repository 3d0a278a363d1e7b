package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	dottedDate = regexp.MustCompile(`^\d\d?\.\d\d?\.\d`)
	shortYear  = regexp.MustCompile(`^\d\d[-./년年] ?\d\d?[-./월月] ?\d\d?(\D|$)`)
	yearSign   = regexp.MustCompile(`^\d+[년年]`)
	eastAsian  = regexp.MustCompile(`[\p{Hangul}\p{Han}\p{Hiragana}\p{Katakana}]`)
	orderNames = map[string]string{"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}
	dateName   = regexp.MustCompile(`(?i)(^|[^a-z])(date|datum|fecha)($|[^a-z])|날짜|일자|日付|日期`)
	serialDate = regexp.MustCompile(`^([3-9]|[1-5]\d)\d{3}([.,]\d+)?$`)
	yearMonth  = regexp.MustCompile(`^(19|20)\d\d\.(0[1-9]|1[0-2]?)$`)
)

// months returns the values of a column like 2005.09, 2005.10, or else nil. An
// October that a spreadsheet shortened to 2005.1 gets its zero back.
func (c *column) months() []any {
	const short = len("2005.1")
	if !c.all(yearMonth.MatchString) || c.all(func(s string) bool { return len(s) == short }) {
		return nil
	}
	values := make([]any, len(c.rows))
	for i, s := range c.cells() {
		values[i] = (s + "0")[:short+1]
	}
	return values
}

// settle returns a column's values and type; no values means its text as written.
func (ty *typer) settle(c *column, numbers, dates choice) (values []any, kind string) {
	kind = Text
	switch n, d := numbers.best(), dates.best(); {
	case n.values != nil && n.bare && slices.Contains(n.units, "%"):
		ty.add(c, warning("kept as text, because only some values have a percent sign, so 0.5 could be 0.5% or 50%", "Write them all one way."))
	case n.values != nil:
		values, kind = ty.settleNumbers(c, numbers)
	case d.values != nil:
		values = ty.settleDates(c, dates)
	case len(n.units) > 1 && n.good > 0:
		ty.add(c, warning("kept as text, because units are mixed", "Put the unit in a column of its own.", c.cite(n.firstBad)))
	case n.good >= n.bad && n.good > 0 && !isDigits(c.rows[n.firstBad].at(c.index)):
		ty.add(c, warning("kept as text, because not every value is a number of one form", "Correct or empty such cells before summing or sorting.", c.cite(n.firstBad)))
		values = ty.plainNumbers(c, numbers)
	case d.good >= d.bad && d.good > 0:
		ty.add(c, warning("kept as text, because not every value is a date of one form", "Write dates as YYYY-MM-DD.", c.cite(d.firstBad)))
	}
	for i, v := range values {
		if s := c.rows[i].at(c.index); v == nil && s != "" {
			ty.add(c, note("read as empty", c.cite(i)))
			break
		}
	}
	return values, kind
}

// plainNumbers returns a text column with its numbers written as SQL reads them,
// which would take "6,718" for 6. It returns nil if the decimal mark is in doubt.
func (ty *typer) plainNumbers(c *column, ch choice) []any {
	r := ch.best()
	switch {
	case ty.decimal != "":
		r = ch.by(ty.decimal)
	case ty.delimiter == ',':
		r = ch.by(".")
	case ch[0].good == ch[1].good && !slices.Equal(ch[0].partial, ch[1].partial):
		return nil
	}
	if r.partial == nil {
		return nil
	}
	values, rewritten := make([]any, len(c.rows)), false
	for i, s := range c.cells() {
		values[i] = s
		v := float(r.partial[i])
		if asWritten, _ := strconv.ParseFloat(s, 64); r.partial[i] != nil && asWritten != v && math.Abs(v) < 1<<53 {
			values[i] = strconv.FormatFloat(v, 'f', -1, 64)
			rewritten = true
		}
	}
	if rewritten {
		ty.add(c, note("numbers among text rewritten without separators or units"))
	}
	return values
}

func (ty *typer) settleNumbers(c *column, ch choice) ([]any, string) {
	r := ch.best()
	if i := ch.differ(); i >= 0 {
		switch {
		case ty.decimal != "":
			r = ch.by(ty.decimal)
		case ty.delimiter == ',':
			// Where the comma is the decimal mark, spreadsheets separate with semicolons.
			ty.add(c, note("1,234 read as thousands and 1.234 as a decimal"))
		default:
			ty.add(c, warning("kept as text, because the mark could be for decimals or thousands", "Save the file as .xlsx, with those cells as numbers.", c.cite(i)))
			return nil, Text
		}
	}
	kind := widen(r.values)
	if r.inexact || kind == Text {
		ty.add(c, note("kept as text, having too many digits for a number"))
		return nil, Text
	}
	if dateName.MatchString(c.name) && c.all(serialDate.MatchString) {
		ty.add(c, warning("read as numbers, though they may be dates counted in days from 1899-12-30", "Format the cells as dates and save again."))
	}
	if r.convention == "," {
		ty.add(c, note("decimal commas"))
	}
	if r.grouped {
		ty.add(c, note("thousands separators removed"))
	}
	if len(r.units) == 1 && r.units[0] == "%" {
		ty.add(c, note("percentages (5% is stored as 5)"))
	} else if len(r.units) == 1 {
		ty.add(c, note("amounts in "+r.units[0]))
	}
	return r.values, kind
}

// widen makes every number a float64 if one is, and returns the column's type:
// Text if that would round an integer.
func widen(values []any) string {
	kind := Integer
	for _, v := range values {
		if _, ok := v.(float64); ok {
			kind = Real
		}
	}
	for i, v := range values {
		if n, ok := v.(int64); ok && kind == Real {
			if math.Abs(float64(n)) >= 1<<53 {
				return Text
			}
			values[i] = float64(n)
		}
	}
	return kind
}

func (ty *typer) settleDates(c *column, ch choice) []any {
	order := ch.proves()
	if ch[0] == ch[1] {
		order = ch[0].convention
	} else if i := ch.differ(); i >= 0 {
		if ty.order != "ymd" {
			order = ty.order
		}
		if order == "" && c.all(dottedDate.MatchString) {
			order = "dmy" // no country that puts the month first writes dots
		}
		if order == "" {
			ty.add(c, warning("kept as text, because day and month could be either way round", "Write dates as YYYY-MM-DD, or save the file as .xlsx.", c.cite(i)))
			return nil
		}
	}
	if order != "" {
		ty.add(c, note("dates read as "+orderNames[order]))
	}
	if c.yearInDoubt && !ty.orderGiven {
		ty.add(c, warning("read with the year last, though it could be first", "Write dates as YYYY-MM-DD, or save the file as .xlsx."))
	}
	values := ch.by(order).values
	alignTimes(values)
	for i, s := range c.cells() {
		if iso, _ := values[i].(string); !strings.Contains(s, iso[:4]) {
			ty.add(c, note("two-digit years read as 1969 to 2068"))
			break
		}
	}
	return values
}
