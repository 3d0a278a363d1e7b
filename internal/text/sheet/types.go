package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

var (
	eastAsian = lazy.Regexp(`[\p{Hangul}\p{Han}\p{Hiragana}\p{Katakana}]`)
	dateName  = lazy.Regexp(`(?i)(^|[^a-z])(date|datum|fecha)($|[^a-z])|날짜|일자|日付|日期`)
)

// A proof says how firmly a column shows its decimal mark.
type proof int

const (
	unproved proof = iota
	weak           // 1,2 may be a list
	strong         // 0,5
	certain        // 1.234,5
)

// conventions are what the options and all of a table's columns say about how it is written.
type conventions struct {
	Options
	marks     [len(marks)]proof
	orders    [orders]bool // some column fits this order and not its rival
	yearFirst bool
}

func (c *column) proves(mark int) proof {
	switch r := &c.numbers[mark]; {
	case !r.fits() || c.numbers[1-mark].fits() || r.every(address):
		return unproved
	case r.some(grouped):
		return certain
	case r.some(telling) || r.every(twoPlaces):
		return strong
	}
	return weak
}

// settle gives each column its type and its conversion.
func (t *table) settle(columns []*column, opts Options) {
	all := conventions{Options: opts, yearFirst: opts.DateOrder == "ymd"}
	for _, c := range columns {
		all.yearFirst = all.yearFirst || opts.DateOrder == "" && eastAsian().MatchString(c.Name)
		for mark := range marks {
			all.marks[mark] = max(all.marks[mark], c.proves(mark))
		}
	}
	for _, c := range columns {
		if order := c.likeliestOrder(all); order != ymd && c.dates[dmy].fits() != c.dates[mdy].fits() {
			all.orders[order] = true
		}
	}
	for _, c := range columns {
		c.Type, c.convert = Text, func(s string, _ bool) any { return s }
		t.settleColumn(c, all)
		t.Columns = append(t.Columns, c.Column)
	}
}

func (t *table) tellOf(c *column, e Entry) {
	e.Column = c.Name
	t.tell(e)
}

// orNull reads the ways of writing "no value" as NULL.
func orNull(convert func(string, bool) any) func(string, bool) any {
	return func(s string, typed bool) any {
		if isMissing(s) {
			return nil
		}
		return convert(s, typed)
	}
}

func (t *table) settleColumn(c *column, all conventions) {
	mark := point
	if !c.numbers[point].fits() && c.numbers[comma].good > c.numbers[point].good {
		mark = comma
	}
	order := c.likeliestOrder(all)
	switch n, d := &c.numbers[mark], &c.dates[order]; {
	case n.fits() && n.some(bare) && slices.Contains(n.units, "%"):
		t.tellOf(c, warning(notice.SheetSomePercent, notice.SheetFixPercent))
	case n.fits():
		if !t.settleLabels(c, n) {
			t.settleNumbers(c, mark, all)
		}
	case d.fits():
		t.settleDates(c, order, all)
	case len(n.units) > 1:
		t.tellOf(c, warning(notice.SheetMixedUnits, notice.SheetFixUnits, n.firstBad))
	case n.good >= n.bad && n.good > 0 && !isDigits(n.firstBad.Text):
		t.tellOf(c, warning(notice.SheetMixedNumbers,
			notice.SheetFixMixed, n.firstBad))
		t.settleMixed(c, mark, all)
	case d.good >= d.bad && d.good > 0:
		t.tellOf(c, warning(notice.SheetMixedDates, notice.SheetFixDates, d.firstBad))
	}
	if c.blank.Line > 0 && c.convert(c.blank.Text, false) == nil {
		t.tellOf(c, note(notice.SheetBlank, c.blank))
	}
}

// chooseMark decides between the marks for a column like 1,234, which fits both.
// A neighbour can show that a mark is for decimals more easily than that it is
// for thousands, which multiplies the value.
func (t *table) chooseMark(c *column, all conventions) (mark int, ok bool) {
	if all.Decimal != "" {
		return strings.Index(marks, all.Decimal), true
	}
	for mark := range marks {
		needed := weak
		if c.numbers[mark].some(grouped) {
			needed++
		}
		if mark == comma && t.delimiter == ',' {
			needed++
		}
		if all.marks[mark] >= needed && all.marks[1-mark] == unproved {
			t.tellOf(c, note(notice.SheetMarkOfOthers, c.twoNumbers))
			return mark, true
		}
	}
	// Where the comma is the decimal mark, spreadsheets separate with semicolons.
	switch {
	case t.delimiter != ',':
		return point, false
	case all.marks[comma] == unproved:
		t.tellOf(c, note(notice.SheetPoints))
	default:
		t.tellOf(c, warning(notice.SheetPointsInDoubt, notice.SheetFixNumbers, c.twoNumbers))
	}
	return point, true
}

func (t *table) settleNumbers(c *column, mark int, all conventions) {
	commasUnlikely := t.delimiter == ',' || all.Decimal == "." || all.marks[point] > unproved
	switch {
	case c.numbers[point].fits() && c.numbers[comma].fits() && c.twoNumbers.Line > 0:
		var ok bool
		mark, ok = t.chooseMark(c, all)
		if !ok {
			t.tellOf(c, warning(notice.SheetEitherMark, notice.SheetFixNumbers, c.twoNumbers))
			return
		}
	case mark == comma && all.marks[comma] == weak && all.Decimal != "," && commasUnlikely:
		t.tellOf(c, warning(notice.SheetMaybeList, notice.SheetFixNumbers, c.numbers[point].firstBad))
		return
	}
	r := &c.numbers[mark]
	if r.some(inexact) || r.some(huge) && r.some(fractional) {
		t.tellOf(c, note(notice.SheetDigits))
		return
	}
	c.Type = Integer
	if r.some(fractional) {
		c.Type = Real
	}
	c.convert = orNull(func(s string, typed bool) any {
		n, _ := parseNumber(s, markOf(mark, typed))
		if c.Type == Real {
			return n.real
		}
		return n.integer
	})
	t.tellOfNumbers(c, mark)
}

func (t *table) tellOfNumbers(c *column, mark int) {
	r := &c.numbers[mark]
	if r.every(serial) && dateName().MatchString(c.Name) {
		t.tellOf(c, warning(notice.SheetSerials, notice.SheetFixSerials))
	}
	if mark == comma && r.some(fractional) {
		t.tellOf(c, note(notice.SheetCommas))
	}
	if r.some(grouped) {
		t.tellOf(c, note(notice.SheetThousands))
	}
	if r.some(dressed) {
		t.tellOf(c, note(notice.SheetNegatives))
	}
	if slices.Contains(r.units, "%") {
		t.tellOf(c, note(notice.SheetPercent))
	} else if len(r.units) == 1 {
		t.tellOf(c, note(notice.SheetAmounts).with(r.units[0]))
	}
}

// settleMixed writes the amounts in a column of text as SQL reads them, which
// would take "6,718" for 6. It does so only where most values are numbers and
// the decimal mark is beyond doubt.
func (t *table) settleMixed(c *column, mark int, all conventions) {
	tied := c.numbers[point].good == c.numbers[comma].good && c.twoNumbers.Line > 0
	switch {
	case all.Decimal != "":
		mark = strings.Index(marks, all.Decimal)
	case t.delimiter == ',':
		mark = point
	case tied && all.marks[point] >= strong && all.marks[comma] == unproved:
	case tied && all.marks[comma] >= strong && all.marks[point] == unproved:
		mark = comma
	case tied, mark == comma && !c.numbers[comma].some(grouped|telling) && all.marks[comma] < strong:
		return
	}
	r := &c.numbers[mark]
	respelt := r.some(grouped) || len(r.units) > 0 || mark == comma && r.some(fractional)
	if !respelt || r.good <= r.bad || r.some(inexact|huge|address) || len(r.units) > 0 && r.some(bare) {
		return
	}
	c.convert = func(s string, typed bool) any {
		if n, ok := parseNumber(s, markOf(mark, typed)); ok {
			return strconv.FormatFloat(n.real, 'f', -1, 64)
		}
		return s
	}
	t.tellOf(c, warning(notice.SheetRewritten, ""))
}

// likeliestOrder goes by the column alone, except that 24.01.15 has its year first where that is the custom.
func (c *column) likeliestOrder(all conventions) int {
	order := dmy
	if !c.dates[dmy].fits() && c.dates[mdy].good > c.dates[dmy].good {
		order = mdy
	}
	first := &c.dates[ymd]
	expected := all.yearFirst || !c.dates[order].fits() || first.every(yearNamed)
	if expected && first.some(eitherEnd) && first.good >= c.dates[order].good {
		return ymd
	}
	return order
}

// chooseOrder decides between day and month first, for a column that fits both.
func (c *column) chooseOrder(all conventions) (order int, ok bool) {
	switch {
	case all.DateOrder == "mdy", all.DateOrder == "" && all.orders[mdy] && !all.orders[dmy]:
		return mdy, true
	case all.DateOrder == "dmy", all.DateOrder == "" && all.orders[dmy] && !all.orders[mdy]:
		return dmy, true
	}
	return dmy, c.dates[dmy].every(dotted) // no country that puts the month first writes dots
}

func (t *table) settleDates(c *column, order int, all conventions) {
	if order != ymd && c.dates[dmy].fits() && c.dates[mdy].fits() && c.twoDates.Line > 0 {
		var ok bool
		order, ok = c.chooseOrder(all)
		if !ok {
			t.tellOf(c, warning(notice.SheetEitherOrder, notice.SheetFixDates, c.twoDates))
			return
		}
	}
	r := &c.dates[order]
	if order == ymd || c.twoDates.Line > 0 {
		t.tellOf(c, note(orderNames[order]))
	}
	if order != ymd && all.DateOrder == "" && c.dates[ymd].fits() && r.some(eitherEnd) {
		t.tellOf(c, warning(notice.SheetYearLast, notice.SheetFixDates))
	}
	if r.some(centuryless) {
		t.tellOf(c, note(notice.SheetCentury))
	}
	// All get a time, or none do, so that they compare as text.
	c.convert = orNull(func(s string, _ bool) any {
		d := c.calendar.parse(s)
		if r.some(timed) {
			return d.days[order] + cmp.Or(d.time, midnight)
		}
		return d.days[order]
	})
}
