package figures

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/agents"
)

// evidence is a [Support], read for checking.
type evidence struct {
	tables  []*table
	stated  []statement     // the numbers of the texts, and the results of calculations
	recent  []statement     // those that a figure may be compared with
	long    map[string]bool // the stated whole numbers that have more than exactDigits
	cents   bool
	schemas [][]int
	texts   *table // stands for a table where a term comes from a text
}

// A statement is a number that is vouched for.
type statement struct {
	value float64
	unit  unit
	// scale, unless zero, must be applied to the value before it is money.
	scale      float64
	calculated bool
}

func gather(s Support) *evidence {
	e := &evidence{long: map[string]bool{}, texts: &table{}, schemas: s.Schemas}
	for _, text := range s.Texts {
		e.stated = append(e.stated, e.read(text)...)
	}
	for _, text := range s.recent {
		e.recent = append(e.recent, e.read(text)...)
	}
	var typed []agents.Query
	for _, q := range s.Queries {
		if slices.ContainsFunc(q.Meanings, isTyped) {
			typed = append(typed, q)
			q = withoutTyped(q)
		}
		e.addQuery(q)
	}
	// A statement that reads what the model typed is a calculation.
	for _, q := range typed {
		if operands := operandsOf(q.SQL); !slices.ContainsFunc(operands, e.isInvented) && hasData(operands) {
			e.addQuery(q)
		}
	}
	for _, c := range s.Calculations {
		e.addCalculation(c)
	}
	return e
}

// read returns the numbers of a text, but for those that are marked as unsupported.
func (e *evidence) read(original string) (found []statement) {
	text := fold(original)
	e.cents = e.cents || saysCents(text)
	for _, h := range numberWord.in(text, span{0, min(len(text), maxSentenceBytes)}) {
		if h.number() > 1 {
			found = append(found, statement{value: float64(h.number())})
		}
	}
	if !strings.ContainsAny(text, "0123456789") {
		return found
	}
	quantities, dates := scan(original, text)
	for _, q := range quantities {
		if strings.HasPrefix(text[q.end:], mark) {
			continue
		}
		if digits := digitsOf(q.of(text)); len(digits) > exactDigits {
			e.long[digits] = true
		}
		for _, r := range q.readings {
			found = append(found, statement{value: r.value, unit: q.unit})
		}
	}
	for _, d := range dates {
		if year, err := strconv.Atoi(d.of(text)); err == nil { // it may have been a count
			found = append(found, statement{value: float64(year)})
		}
	}
	return found
}

func saysCents(text string) bool {
	if !strings.Contains(text, "cent") && !strings.Contains(text, "센트") {
		return false
	}
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return unitWord.at(word, 0).value == "money 0.01" })
}

func (e *evidence) addQuery(q agents.Query) {
	t := newTable(q)
	e.tables = append(e.tables, t)
	e.cents = e.cents || saysCents(fold(q.SQL))
	for _, col := range t.columns {
		if col.isTime {
			continue
		}
		for r, label := range col.labels {
			if math.IsNaN(col.values[r]) && strings.ContainsAny(label, "0123456789") {
				e.stated = append(e.stated, e.read(label)...)
			}
		}
	}
}

func isTyped(m agents.Meaning) bool { return m.Typed }

// withoutTyped returns q less the numbers that the model typed. Its words may still name rows.
func withoutTyped(q agents.Query) agents.Query {
	rows := make(agents.Rows, len(q.Rows))
	for r, row := range q.Rows {
		rows[r] = slices.Clone(row)
		for i := range min(len(row), len(q.Meanings)) {
			text, value := readCell(row[i])
			_, isDate := periodIn(text)
			if q.Meanings[i].Typed && !isDate && (!math.IsNaN(value) || !strings.ContainsFunc(text, isSpaced) && digitsOf(text) != "") {
				rows[r][i] = nil
			}
		}
	}
	q.Rows = rows
	return q
}

// states reports whether a text or a calculation gives c.
func (e *evidence) states(c *claim) bool {
	return slices.ContainsFunc(e.stated, func(s statement) bool {
		value := math.Abs(s.value)
		isPercent := c.unit.kind == percent || c.unit.kind == pointGap
		switch {
		case s.calculated && isPercent:
			return c.covers(value) || c.covers(100*value)
		case s.scale != 0 && (c.unit.kind == money || c.unit.kind == ""):
			return c.covers(value * s.scale / append(c.unit.sizes, 1)[0])
		case isPercent && s.unit.kind == "":
			return value != math.Trunc(value) && (c.covers(value) || c.covers(100*value))
		case s.unit.kind == "" || c.unit.kind == "":
			return c.covers(value)
		case s.unit.kind != c.unit.kind:
			return isPercent && (s.unit.kind == percent || s.unit.kind == pointGap) && c.covers(value)
		}
		return sameCurrency(s.unit, c.unit) && c.covers(value*s.unit.sizes[0]/c.unit.sizes[0])
	})
}

// recalled returns the numbers from outside the rows that c may be a comparison with:
// those that its sentence repeats, and a few from the question and the answer before.
func (e *evidence) recalled(c *claim) (terms []term) {
	add := func(value float64, u unit, how standing) {
		col := &column{table: e.texts, unit: u, values: []float64{value}, isWhole: true}
		if u.kind != "" {
			col.scale = 1
		}
		terms = append(terms, term{value: value, column: col, standing: how})
	}
	for _, other := range c.sentence.claims {
		if other != c && other.cells == nil && !other.label && !other.isChange && e.states(other) {
			add(other.value(), other.unit, c.standingOf(other))
		}
	}
	if len(e.recent) > 2*maxUnnamedRows {
		return terms
	}
	for _, s := range e.recent {
		if !slices.ContainsFunc(terms, func(a term) bool { return a.value == s.value }) && (s.value > 12 || s.unit.kind != "") {
			add(s.value, s.unit, unnamed)
		}
	}
	return terms
}
