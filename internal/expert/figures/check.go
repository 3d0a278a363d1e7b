package figures

import (
	"slices"
	"strings"
)

// Each value that code derives is one more that an invented figure may hit by
// chance. So where the answer does not say which rows it means, as when it
// translates their names, only short results are searched.
const (
	maxUnnamedRows  = 12 // for a row's share, or its comparison with a named row
	maxUnnamedPairs = 3  // for a comparison of any two rows
)

// exactDigits is how many digits a float64 is sure to keep.
const exactDigits = 15

// check decides which of an answer's figures the evidence supports.
func (e *evidence) check(a *answer) {
	a.cents = e.cents || saysCents(a.text)
	for _, s := range a.sentences {
		// Cells come first, since quoting one names its row for the operations.
		for _, c := range s.claims {
			c.supported = c.label && !c.rank || e.quotes(c)
		}
		for _, c := range s.claims {
			c.supported = c.supported || e.derives(c)
		}
		s.checkOdds(e)
		s.checkMovements()
	}
}

// quotes reports whether c is a cell of the rows and the column that it is said of.
func (e *evidence) quotes(c *claim) bool {
	if c.label {
		return false
	}
	digits := c.longDigits()
	for _, t := range e.tables {
		for _, col := range t.columns {
			if col.isTime || col.isKey && (c.unit.kind != "" || counts(c.sentence.answer.text, c.end) && c.rows(t) != nil) {
				continue
			}
			rows := named(t, slices.Concat(c.owners, c.likely))
			if rows == nil || col.labels != nil || c.hedge >= atLeast {
				rows = t.all()
			}
			m := c.matcher(col)
			for _, r := range rows {
				if !m.matches(col.values[r]) || !c.fits(col) || !c.agrees(col, col.values[r]) {
					continue
				}
				if digits == "" || digitsOf(col.text(r)) == digits {
					c.cells = append(c.cells, cell{col, r})
				}
			}
		}
	}
	return len(c.cells) > 0
}

// longDigits returns the digits of a whole number that is too long to be compared as a float64.
func (c *claim) longDigits() string {
	digits := digitsOf(c.of(c.sentence.answer.text))
	if len(digits) <= exactDigits || c.readings[0].step != 1 || strings.HasSuffix(digits, "000") {
		return ""
	}
	return digits
}

func digitsOf(numeral string) string {
	return strings.Join(strings.FieldsFunc(numeral, func(r rune) bool { return r < '0' || r > '9' }), "")
}

// rows returns the rows of t that c is said of, or nil if it names none.
func (c *claim) rows(t *table) []int { return named(t, c.owners) }

// agrees reports whether a signed value goes the way that c says.
func (c *claim) agrees(col *column, value float64) bool {
	if !c.isChange || value == 0 {
		return true
	}
	signed := changeColumn.occurs(col.name()) || slices.ContainsFunc(col.values, func(v float64) bool { return v < 0 })
	return !signed || (value > 0) == (signOf(c.way) > 0)
}

// fits reports whether c may be of col, which it may unless it is said of another column.
func (c *claim) fits(col *column) bool {
	var periods []*column
	for _, m := range c.owners {
		if m.column != nil && m.table == col.table && !m.baseline {
			periods = append(periods, m.column)
		}
	}
	if periods != nil && col.period.known() {
		return slices.Contains(periods, col)
	}
	text := c.sentence.answer.text
	if col.labels != nil || col.calledIn(c.clause.of(text)+" "+c.header.of(text), false) {
		return true
	}
	return !slices.ContainsFunc(col.table.measures(), func(other *column) bool {
		// Late orders are orders too, so "40 orders" may be the column "late".
		isPart := isPlural(other.lastWord()) && !isPlural(col.lastWord()) && c.header == span{}
		return other != col && !isPart && c.suits(other) && other.calledIn(c.beside(), true)
	})
}

// beside returns the words that say what c measures.
func (c *claim) beside() string {
	text := c.sentence.answer.text
	if c.header.found() {
		return c.header.of(text)
	}
	after := text[min(c.outer.end, c.clause.end):c.clause.end]
	after = after[:strings.IndexAny(after+"0", "0123456789·•")]
	words := wordsOf(after)
	words = words[:min(len(words), 2)]
	if c.unit.kind == "" && len(words) > 0 && isSpaced(runeAt(words[0], 0)) && !link.is(words[0]) && !mean.is(words[0]) {
		return strings.Join(words, " ")
	}
	before := text[c.statement.start:max(c.statement.start, c.outer.start)]
	words = slices.DeleteFunc(wordsOf(before[strings.LastIndexAny(before, "0123456789")+1:]), link.is)
	return strings.Join(words[max(0, len(words)-2):], " ")
}

// suits reports whether a column holds c's kind of thing.
func (c *claim) suits(col *column) bool {
	isMoney := col.unit.kind == money || col.unit.kind == "" && moneyColumn.occurs(col.name())
	if c.unit.kind == money || isMoney {
		return c.unit.kind == money && isMoney
	}
	return c.unit.kind == col.unit.kind
}

// calledIn reports whether a text has one of the column's other names, or any or all of the words of its own.
func (col *column) calledIn(text string, all bool) bool {
	if slices.ContainsFunc(col.names, func(name string) bool { return strings.Contains(text, fold(name)) }) {
		return true
	}
	var stems []string
	for _, word := range wordsOf(text) {
		stems = append(stems, stem(word))
	}
	telling, found := 0, 0
	for _, word := range col.words {
		if all && fillerColumn.is(word) {
			continue
		}
		telling++
		if slices.Contains(stems, stem(word)) || isHangul(runeAt(word, 0)) && strings.Contains(text, word) {
			found++
		}
	}
	return found > 0 && (!all || found == telling)
}

// derives reports whether c follows from the rows by an operation that its sentence states, or comes from a text.
func (e *evidence) derives(c *claim) bool {
	if c.rank {
		return c.isRank(e.tables)
	}
	if digits := c.longDigits(); digits != "" {
		return e.long[digits]
	}
	verdict := e.compare(c)
	if verdict == confirmed {
		return true
	}
	// No calculation or earlier answer makes up for the wrong direction. What follows "than" has none.
	isLevel := c.baseline && !c.isChange && !gap.before(c.sentence.answer.text, c.outer.start).found()
	if verdict == refuted && !isLevel {
		return false
	}
	for _, t := range e.tables {
		if c.isTotal(t) || c.isAverage(t) || c.isShare(t) || c.isCount(t) || c.isBound(t) {
			return true
		}
	}
	return verdict == possible || e.states(c) || c.isOfSchema(e.schemas)
}

// checkOdds accepts "1 in 4" and "100건 중 3건" where the share that they come to is supported.
func (s *sentence) checkOdds(e *evidence) {
	text := s.answer.text
	for i := 1; i < len(s.claims); i++ {
		a, b := s.claims[i-1], s.claims[i]
		if a.supported && b.supported || a.whole(text) < 1 || b.whole(text) < 1 {
			continue
		}
		if a.outer.end > b.outer.start || !odds.is(strings.TrimSpace(text[a.outer.end:b.outer.start])) {
			continue
		}
		part, whole := min(a.value(), b.value()), max(a.value(), b.value())
		share := reading{100 * part / whole, 100 / whole}
		switch {
		case text[a.outer.end:b.outer.start] == ":":
			share = reading{100 * a.value() / (part + whole), 100 / (part + whole)}
		case part == 1 && whole != 100:
			share.step = 100/(whole-0.5) - 100/(whole+0.5)
		case whole > 5 && whole != 10 && whole != 100: // counts, as in "37 of 48", must be exact
			continue
		}
		c := *a
		c.readings, c.unit, c.hedge, c.label, c.cells = []reading{share}, percentUnit, exactly, false, nil
		if e.quotes(&c) || e.derives(&c) {
			a.supported, b.supported = true, true
		}
	}
}

// checkMovements withdraws support from the 50 of "fell from 40 to 50", "50, down from 40" and "50 is below May's 40".
func (s *sentence) checkMovements() {
	for i, base := range s.claims {
		if !base.baseline || !base.supported || base.isChange || base.label {
			continue
		}
		level, way := s.movement(i)
		if level == nil || level.isChange || level.label || level.unit.kind != base.unit.kind || level.sign != 0 || base.sign != 0 {
			continue
		}
		if float64(signOf(way))*(level.value()-base.value()) < 0 {
			level.supported = false
		}
	}
}

// movement returns the figure that is compared with the ith, and the word for how.
func (s *sentence) movement(i int) (level *claim, way string) {
	text, base := s.answer.text, s.claims[i]
	if base.origin && i+1 < len(s.claims) && s.claims[i+1].target && s.claims[i+1].statement == base.statement {
		if !isOverTime(base.way) {
			return nil, ""
		}
		return s.claims[i+1], base.way
	}
	if i == 0 {
		return nil, ""
	}
	level = s.claims[i-1]
	if base.origin {
		return level, direction.before(text, from.before(text, base.outer.start).start).value
	}
	sameColumn := len(level.cells) > 0 && len(base.cells) > 0 && level.cells[0].column == base.cells[0].column
	if !sameColumn || level.baseline || !base.nearWay() {
		return nil, ""
	}
	return level, base.way
}
