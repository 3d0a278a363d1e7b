package sheet

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

var (
	// missing are the ways of writing "no value" among numbers or dates.
	missing = []string{"", "-", "--", "–", "—", ".", "..", "...", "…", "?", "na", "n/a", "n.a.", "nan", "null", "none", `\n`,
		"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)

func isMissing(s string) bool {
	return s == "" || len(s) <= len("#div/0!") && !isDigits(s[:1]) && slices.Contains(missing, strings.ToLower(s))
}

// A column is a column of cells on its way to a type.
type column struct {
	name        string
	index       int
	rows        []row
	yearInDoubt bool // its dates could also be read with the year first
}

// cells yields the row index and text of each cell that has a value.
func (c *column) cells() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, r := range c.rows {
			if s := r.at(c.index); !isMissing(s) && !yield(i, s) {
				return
			}
		}
	}
}

// cite points at one cell, for a warning.
func (c *column) cite(i int) Cell { return cite(c.rows[i].line, c.rows[i].at(c.index)) }

// A reading is a column parsed by one convention.
type reading struct {
	convention string   // a decimal mark or a date order
	values     []any    // nil unless every cell parsed
	partial    []any    // of the cells that did
	good, bad  int      // how many cells parsed, and did not, before giving up
	firstBad   int      // a row index
	units      []string // the first two found
	bare       bool     // some number other than zero has no unit
	grouped    bool
	inexact    bool
}

// read parses the cells until it is plain that they are not of this kind.
func (c *column) read(r *reading, parse func(i int, s string) (any, bool)) *reading {
	var values []any
	for i, s := range c.cells() {
		v, ok := parse(i, s)
		if !ok {
			if r.bad++; r.bad == 1 {
				r.firstBad = i
			}
			if r.bad > r.good+10 {
				break
			}
			continue
		}
		if r.good++; values == nil {
			values = make([]any, len(c.rows))
		}
		values[i] = v
	}
	if r.partial = values; r.bad == 0 {
		r.values = values
	}
	return r
}

func (c *column) numbers(decimal string) *reading {
	r := &reading{convention: decimal}
	return c.read(r, func(i int, s string) (any, bool) {
		mark := decimal[0]
		if c.rows[i].isTyped(c.index) {
			mark = '.'
		}
		n, ok := parseNumber(s, mark)
		if !ok {
			return nil, false
		}
		r.grouped = r.grouped || n.grouped
		r.bare = r.bare || n.unit == "" && strings.Trim(s, "0.,") != ""
		r.inexact = r.inexact || n.value == nil
		if n.unit != "" && len(r.units) < 2 && !slices.Contains(r.units, n.unit) {
			r.units = append(r.units, n.unit)
		}
		return n.value, len(r.units) < 2
	})
}

func (c *column) dates(order string) *reading {
	return c.read(&reading{convention: order}, func(_ int, s string) (any, bool) { return parseDate(s, order) })
}

// dateChoice reads the dates day first and month first. Both readings put the year
// first, as in 24.01.15, if that fits and either is expected or alone fits.
func (c *column) dateChoice(yearFirst bool) choice {
	ch := choice{c.dates("dmy"), c.dates("mdy")}
	if !slices.ContainsFunc(c.rows, func(r row) bool { return shortYear.MatchString(r.at(c.index)) }) {
		return ch
	}
	ymd := c.dates("ymd")
	if ymd.good >= ch.best().good && (yearFirst || ch.best().values == nil || c.all(yearSign.MatchString)) {
		return choice{ymd, ymd}
	}
	c.yearInDoubt = ymd.values != nil
	return ch
}

// all reports whether the column has values, all of which match.
func (c *column) all(match func(string) bool) (found bool) {
	for _, s := range c.cells() {
		if !match(s) {
			return false
		}
		found = true
	}
	return found
}

// A choice is a column parsed by both of two rival conventions.
type choice [2]*reading

// differ returns a row whose value depends on the convention, or -1.
func (ch choice) differ() int {
	if ch[0].values != nil && ch[1].values != nil {
		for i, v := range ch[0].values {
			if v != ch[1].values[i] {
				return i
			}
		}
	}
	return -1
}

// proves returns the convention if it is the only one that fits.
func (ch choice) proves() string {
	if (ch[0].values == nil) == (ch[1].values == nil) {
		return ""
	}
	return ch.best().convention
}

func (ch choice) best() *reading {
	if ch[0].values == nil && ch[1].good > ch[0].good {
		return ch[1]
	}
	return ch[0]
}

func (ch choice) by(convention string) *reading {
	if ch[1].convention == convention {
		return ch[1]
	}
	return ch[0]
}

// agreed returns the convention that some columns prove and none contradicts.
func agreed(choices []choice) (convention string) {
	for _, ch := range choices {
		if p := ch.proves(); p != "" {
			if convention != "" && p != convention {
				return ""
			}
			convention = p
		}
	}
	return convention
}

// A typer gives types to the columns of a table and keeps what must be reported.
type typer struct {
	decimal, order string // empty if neither the options nor the file say
	orderGiven     bool   // by the options
	delimiter      rune
	report         Report
}

func (ty *typer) add(c *column, e Entry) {
	e.Column = c.name
	ty.report = append(ty.report, e)
}

// fill sets the table's columns and rows.
func (t *Table) fill(columns []*column, delimiter rune, opts Options) {
	numbers, dates := make([]choice, len(columns)), make([]choice, len(columns))
	months := make([][]any, len(columns))
	yearFirst := opts.DateOrder == "ymd" || opts.DateOrder == "" && slices.ContainsFunc(columns, func(c *column) bool { return eastAsian.MatchString(c.name) })
	for i, c := range columns {
		numbers[i], dates[i] = choice{{}, {}}, choice{{}, {}}
		if months[i] = c.months(); months[i] != nil {
			continue
		}
		if numbers[i] = (choice{c.numbers("."), c.numbers(",")}); numbers[i].best().values == nil {
			dates[i] = c.dateChoice(yearFirst)
		}
	}
	ty := typer{decimal: cmp.Or(opts.Decimal, agreed(numbers)), order: cmp.Or(opts.DateOrder, agreed(dates)), delimiter: delimiter}
	ty.orderGiven = opts.DateOrder != ""
	height, width := len(columns[0].rows), len(columns)
	cells := make([]any, height*width)
	t.Rows = slices.Collect(slices.Chunk(cells, width))
	for i, c := range columns {
		values, kind := ty.settle(c, numbers[i], dates[i])
		if months[i] != nil {
			values = months[i]
			ty.add(c, note("kept as text, being year.month"))
		}
		t.Columns = append(t.Columns, Column{Name: c.name, Type: kind})
		for j, r := range c.rows {
			if s := r.at(c.index); values != nil {
				t.Rows[j][i] = values[j]
			} else if s != "" {
				t.Rows[j][i] = s
			}
		}
	}
	t.report = append(t.report, ty.report...)
}
