package figures

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A table is a query's result, read for checking.
type table struct {
	agents.Query
	columns []*column
	periods []period // of each row; nil unless time tells the rows apart
	bounds  []float64
	divisor float64 // a power of ten that the statement divides by, or zero
	// top reports that the statement chose the first rows of more, so that they are not the whole of anything.
	top bool
}

// A column holds measures, which may be added and compared, or labels, which name rows.
type column struct {
	table  *table
	index  int
	words  []string // of its name, in lower case
	names  []string
	period period // that its name holds, as in "q3"

	values  []float64 // NaN where a cell is no number
	labels  []string  // nil for measures
	isKey   bool      // its labels are numbers
	isTime  bool
	isWhole bool // no value has a fraction

	unit  unit
	scale float64 // zero if unknown
}

var (
	// bound matches what a statement compares with: "over 500" may repeat it.
	bound   = lazy.Regexp(`(?:[<>]=?|\bbetween\s+[\d.]+\s+and|\bbetween|\binterval)\s*'?-?[\d.]+|'[-+]\d+ \w+'`)
	limit   = lazy.Regexp(`\b(?:limit|top|fetch first)\s+(\d+)`)
	divisor = lazy.Regexp(`/\s*(100+|1e\d)`)
)

func newTable(q agents.Query) *table {
	t := &table{Query: q}
	width := len(q.Columns)
	if len(q.Rows) > 0 {
		width = len(q.Rows[0])
	}
	for i := range width {
		t.columns = append(t.columns, t.readColumn(i))
	}
	t.readPeriods()

	sql := strings.ToLower(q.SQL)
	for _, n := range numbers(strings.Join(slices.Concat(bound().FindAllString(sql, -1), q.Columns), "; ")) {
		t.bounds = append(t.bounds, n.value())
	}
	if m := divisor().FindStringSubmatch(sql); m != nil {
		t.divisor, _ = strconv.ParseFloat(m[1], 64)
	}
	m := limit().FindStringSubmatch(sql)
	t.top = q.Truncated || m != nil && m[1] == strconv.Itoa(len(q.Rows)) && len(q.Rows) > 1
	return t
}

func (t *table) readColumn(i int) *column {
	c := &column{table: t, index: i, isWhole: true}
	if i < len(t.Columns) {
		c.words = nameWords(t.Columns[i])
		c.period, _ = periodIn(strings.Join(c.words, " "))
	}
	var meaning agents.Meaning
	if i < len(t.Meanings) {
		meaning = t.Meanings[i]
	}
	c.names = meaning.Names
	c.readUnit(meaning)

	labels, isText := make([]string, len(t.Rows)), false
	for r, row := range t.Rows {
		var value float64
		labels[r], value = readCell(row[i])
		c.values = append(c.values, value)
		isText = isText || labels[r] != "" && math.IsNaN(value)
		c.isWhole = c.isWhole && (math.IsNaN(value) || value == math.Trunc(value))
	}
	c.isKey = !isText && c.isWhole && c.unit.kind != money && c.holdsKeys(i)
	if isText || c.isKey {
		c.labels = labels
	}
	return c
}

// readCell returns a cell's text, and its value if it is a number.
func readCell(cell any) (text string, value float64) {
	switch cell := cell.(type) {
	case json.Number:
		text = cell.String()
	case string:
		text = strings.TrimSpace(cell)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) {
		return text, math.NaN()
	}
	return text, value
}

// nameWords splits a name such as "avgOrder_total".
func nameWords(name string) []string {
	var b strings.Builder
	for at, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(runeBefore(name, at)) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '%' })
}

// text returns a cell as the database gave it.
func (c *column) text(row int) string {
	text, _ := readCell(c.table.Rows[row][c.index])
	return text
}

func (c *column) name() string { return strings.Join(c.words, " ") }

func (c *column) lastWord() string {
	if len(c.words) == 0 {
		return ""
	}
	return c.words[len(c.words)-1]
}

// holdsKeys reports whether the whole numbers of the ith column are ids, years or the like.
func (c *column) holdsKeys(i int) bool {
	if keyColumn.is(c.lastWord()) {
		return true
	}
	if i > 0 && len(c.words) != 1 || len(c.table.Rows) < 2 || len(c.table.Rows[0]) < 2 {
		return false
	}
	return !slices.ContainsFunc(c.values, func(v float64) bool { return v != 0 && !c.numberedPeriod(v).known() })
}

// numberedPeriod reads a number as the period that the column's name says, or else as a year.
func (c *column) numberedPeriod(v float64) period {
	return cmp.Or(periodOf(c.lastWord(), int(v)), periodOf("year", int(v)))
}

// readUnit takes the unit from what is known of the column, and failing that from its name.
func (c *column) readUnit(m agents.Meaning) {
	c.unit, c.scale = namedUnit(fold(m.Unit)), m.Scale
	if c.unit.kind == "" && len(m.Unit) == 3 && strings.ToUpper(m.Unit) == m.Unit {
		c.unit = moneyUnit(m.Unit)
	}
	if m.Unit != "" || m.Scale != 0 {
		return
	}
	for i, word := range c.words {
		u := namedUnit(word)
		isRate := i > 0 && c.words[i-1] == "per"
		isDuration := isPlural(word) && word != "s" // "month" is a date, and "min" the least
		if u.kind == "" || isRate || u.kind == ratio || u.kind == "time" && !isDuration || len(word) == 1 && word != "%" {
			continue
		}
		c.unit = u
		if u.codes == nil || c.scale != 0 { // "usd" alone does not say that the cells are whole dollars
			c.scale = 1
			return
		}
	}
}

func namedUnit(word string) unit {
	if currency.is(word) {
		return moneyUnit(strings.Fields(currency.at(word, 0).value)...)
	}
	if unitWord.is(word) {
		return unitOf(unitWord.at(word, 0).value)
	}
	return unit{}
}

// readPeriods dates the rows, unless a name already tells them apart: then a date is only a fact about a row.
func (t *table) readPeriods() {
	periods, dated, named := make([]period, len(t.Rows)), false, false
	for _, c := range t.columns {
		own := c.readPeriods()
		c.isTime = own != nil
		for r, p := range own {
			periods[r], _ = periods[r].with(p)
		}
		named = named || !dated && !c.isTime && c.labels != nil && distinct(c.labels) == len(t.Rows)
		dated = dated || c.isTime
	}
	if dated && !named {
		t.periods = periods
	}
}

func (c *column) readPeriods() (periods []period) {
	for r, label := range c.labels {
		p, whole := c.numberedPeriod(c.values[r]), !keyColumn.is(c.lastWord())
		if math.IsNaN(c.values[r]) {
			p, whole = periodIn(label)
		}
		if label != "" && c.values[r] != 0 && (!whole || !p.known()) {
			return nil
		}
		periods = append(periods, p)
	}
	return periods
}

func distinct(labels []string) int { return len(slices.Compact(slices.Sorted(slices.Values(labels)))) }

// measures returns the columns that hold measures.
func (t *table) measures() (found []*column) {
	for _, c := range t.columns {
		if c.labels == nil {
			found = append(found, c)
		}
	}
	return found
}

// all returns the number of each row.
func (t *table) all() []int { return t.rowsWhere(func(int) bool { return true }) }

func (t *table) rowsWhere(keep func(row int) bool) (rows []int) {
	for r := range t.Rows {
		if keep(r) {
			rows = append(rows, r)
		}
	}
	return rows
}

// sum adds up the rows. As in SQL, an empty cell is passed over.
func (c *column) sum(rows []int) (sum float64) {
	for _, r := range rows {
		if !math.IsNaN(c.values[r]) {
			sum += c.values[r]
		}
	}
	return sum
}

// sorted returns the rows that have a value, greatest first.
func (c *column) sorted(rows []int) []int {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r int) bool { return math.IsNaN(c.values[r]) })
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(c.values[b], c.values[a]) })
	return rows
}
