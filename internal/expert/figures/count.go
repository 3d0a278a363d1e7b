package figures

import "slices"

// isCount reports whether c counts rows or their different labels.
func (c *claim) isCount(t *table) bool {
	text := c.sentence.answer.text
	if c.unit.kind != "" && c.unit.kind != "time" || c.isChange && !c.says(rest) && c.way != more {
		return false
	}
	var counts []int
	isAggregate := len(t.Rows) == 1 && len(t.measures()) == len(t.columns) // it is not "1" of anything
	if !isAggregate && (!t.Truncated || c.hedge == atLeast || listed.before(text, c.outer.start).found()) {
		counts = append(counts, len(t.Rows))
		for _, col := range t.columns {
			if col.labels != nil {
				counts = append(counts, distinct(col.labels))
			}
		}
	}
	for _, rows := range c.groups(t) {
		if len(rows) > 1 {
			counts = append(counts, len(rows))
		}
	}
	counts = append(counts, c.sentence.countsBeyondBounds(t)...)
	// The rows that the answer leaves out cannot be told from those that it translates.
	isRest := rest.before(text, c.outer.start).found() || rest.after(text, c.end).found() ||
		c.way == more && c.isChange && c.rows(t) == nil
	if isRest && c.readings[0].step == 1 && c.value() < float64(len(t.Rows)) {
		return true
	}
	return slices.ContainsFunc(counts, func(n int) bool { return c.covers(float64(n)) })
}

// isOfSchema reports whether c counts a database's tables, or a table's columns.
func (c *claim) isOfSchema(schemas [][]int) bool {
	n := c.whole(c.sentence.answer.text)
	return slices.ContainsFunc(schemas, func(widths []int) bool {
		return n == len(widths) && c.says(tableWord) || slices.Contains(widths, n) && c.says(columnWord)
	})
}

// countsBeyondBounds counts the rows for "4 stores sold over 100".
func (s *sentence) countsBeyondBounds(t *table) (counts []int) {
	for _, b := range s.claims {
		for _, col := range t.measures() {
			if rows := b.beyond(col); rows != nil && !t.Truncated {
				counts = append(counts, len(rows))
			}
		}
	}
	return counts
}

// beyond returns the rows whose values are as c, a bound, says.
func (c *claim) beyond(col *column) []int {
	factors := col.factors(c)
	if c.hedge < atLeast || factors == nil {
		return nil
	}
	return col.table.rowsWhere(func(r int) bool {
		value := col.values[r] * factors[0]
		return c.hedge == atLeast && value >= c.value() || c.hedge == atMost && value <= c.value()
	})
}

// isBound reports whether c repeats a filter of the statement, or is a bound that the sentence counts the rows beyond.
func (c *claim) isBound(t *table) bool {
	if c.hedge < atLeast {
		return false
	}
	for _, value := range t.bounds {
		isFraction := c.unit.kind == percent && c.value()/100 == value
		isCents := c.unit.kind == money && c.value()*100 == value
		if c.value() == value || isFraction || isCents {
			return true
		}
	}
	if c.unit.kind == "" && c.value() <= 2 && c.hedge == atLeast { // "at least 1" is "any"
		return true
	}
	counts := c.sentence.smallNumbers()
	for _, other := range c.sentence.claims {
		counts = append(counts, other.whole(c.sentence.answer.text))
	}
	return slices.ContainsFunc(t.measures(), func(col *column) bool {
		rows := c.beyond(col)
		return rows != nil && (slices.Contains(counts, len(rows)) || len(rows) > 1 && len(rows) == len(t.Rows) && c.says(total))
	})
}

// isRank reports whether c is the place of the row that it is said of, by any measure and from either end.
func (c *claim) isRank(tables []*table) bool {
	place, said := int(c.value()), false
	for _, t := range tables {
		rows := c.rows(t)
		if rows == nil || place > len(t.Rows) || len(t.Rows) == 1 || len(t.columns)-len(t.measures()) > 1 {
			continue
		}
		said = true
		if slices.Contains(rows, place-1) {
			return true
		}
		for _, col := range t.measures() {
			sorted := col.sorted(t.all())
			isAt := func(i int) bool {
				ties := func(r int) bool { return col.values[r] == col.values[sorted[i]] }
				return 0 <= i && i < len(sorted) && slices.ContainsFunc(rows, ties)
			}
			if isAt(place-1) || c.says(extreme) && isAt(len(sorted)-place) {
				return true
			}
		}
	}
	return !said
}
