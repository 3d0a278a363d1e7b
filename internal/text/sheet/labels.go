package sheet

import (
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

var (
	yearMonth = lazy.Regexp(`^(19|20)\d\d\.(0[1-9]|1[0-2]?)$`)
	// labelName matches the names of columns whose values are no amounts, however they look.
	labelName = lazy.Regexp(`(?i)(^|[^a-z])(versions?|ver|release|phone|tel|telephone|mobile|fax)\.?$|버전$|전화(번호)?$`)
)

// labels gathers the signs that a column of decimals holds versions, section
// numbers or months, in which 1.10 is not 1.1.
type labels struct {
	amounts  bool // a value is written as no label is
	oneDigit bool // a value is like 1.2
	tenth    Cell // a value like 1.10
	twin     Cell // a value like 1.20, where there is also 1.2
	lengths  map[float64]int

	notMonths          bool
	padded, longMonths bool // a value is like 2005.09, or has two digits after the point
	october            Cell // a value like 2005.1
}

func (l *labels) see(cell Cell, n number, typed bool) {
	if !l.notMonths {
		l.seeMonth(cell, n)
	}
	if l.amounts || n.fraction == "" || n.fraction == "0" {
		return
	}
	l.amounts = typed || n.unit != "" || n.traits&(grouped|signed) != 0 || n.fraction[0] == '0'
	l.oneDigit = l.oneDigit || len(n.fraction) == 1
	if n.fraction == "10" {
		l.tenth.keep(cell)
	}
	if length, seen := l.lengths[n.real]; seen && length != len(n.fraction) {
		l.twin.keep(cell)
	}
	if l.lengths == nil {
		l.lengths = map[float64]int{}
	}
	if len(l.lengths) < 200 { // a column of labels has few values
		l.lengths[n.real] = len(n.fraction)
	}
}

func (l *labels) seeMonth(cell Cell, n number) {
	l.notMonths = !yearMonth().MatchString(cell.Text)
	l.padded = l.padded || strings.HasPrefix(n.fraction, "0")
	l.longMonths = l.longMonths || len(n.fraction) == 2
	if n.fraction == "1" {
		l.october.keep(cell)
	}
}

// sign returns a value that a number would misstate, if the column has one.
func (l *labels) sign() (Cell, bool) {
	switch {
	case l.amounts || !l.oneDigit:
		return Cell{}, false
	case l.twin.Line > 0:
		return l.twin, true
	}
	return l.tenth, l.tenth.Line > 0
}

// settleLabels reports whether the column, though all numbers, is text.
func (t *table) settleLabels(c *column, r *reading) bool {
	l := &c.labels
	sign, found := l.sign()
	numbering := r.every(dressed) && !r.some(fractional|grouped|telling) // (1), (2)
	switch points := c.numbers[point].fits(); {
	case points && !l.notMonths && l.longMonths:
		t.tellOf(c, note(notice.SheetMonths))
		// Where January is .01, a .1 is an October that a spreadsheet has shortened.
		if l.padded && l.october.Line > 0 {
			t.tellOf(c, warning(notice.SheetOctober, "", l.october))
			c.convert = orNull(func(s string, _ bool) any { return (s + "0")[:len("2005.10")] })
		}
	case points && found:
		t.tellOf(c, warning(notice.SheetVersions, notice.SheetFixVersions, sign))
	case labelName().MatchString(c.Name) && !r.every(digitsOnly), r.every(address), numbering:
		t.tellOf(c, note(notice.SheetLabels))
	default:
		return false
	}
	return true
}
