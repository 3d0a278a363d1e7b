package figures

import "slices"

// A pair is two values, in no order.
type pair [2]term

// pairs returns the values that the sentence may be comparing.
func (e *evidence) pairs(c *claim) (found []pair) {
	var lone []term // the values of results with one row, and totals
	for _, t := range e.tables {
		measures := t.measures()
		for i, col := range measures {
			if c.fits(col) {
				found = append(found, c.pairsOfRows(col)...)
			}
			for _, rows := range c.scopes(t) {
				for _, other := range measures[i+1:] {
					found = append(found, pair{c.columnTerm(col, rows), c.columnTerm(other, rows)})
				}
			}
			if len(t.Rows) == 1 || !t.top && len(e.tables) > 1 {
				lone = append(lone, c.columnTerm(col, t.all()))
			}
		}
	}
	// Across results, and with what was said before.
	quoted := c.quotedTerms()
	outside := e.recalled(c)
	if len(lone) <= maxUnnamedRows {
		outside = append(outside, lone...)
	}
	all := slices.Concat(quoted, outside)
	for i, a := range all {
		for _, b := range all[i+1:] {
			if a.column.table != b.column.table || a.column.table == e.texts {
				found = append(found, pair{a, b})
			}
		}
	}
	return found
}

// pairsOfRows returns the pairs within one column.
func (c *claim) pairsOfRows(col *column) (found []pair) {
	t := col.table
	terms := c.rowTerms(col)
	for i, a := range terms {
		for _, b := range terms[i+1:] {
			if !slices.Equal(a.rows, b.rows) && c.concerns(a, b, terms) {
				found = append(found, pair{a, b})
			}
		}
	}
	hasBaseline := slices.ContainsFunc(terms, func(a term) bool { return a.standing == baseline })
	for _, a := range terms {
		if a.standing == inSentence && c.rows(t) != nil {
			continue
		}
		if c.says(mean) && !t.top {
			average := term{value: col.sum(t.all()) / float64(len(t.Rows)), column: col, standing: baseline}
			found = append(found, pair{a, average})
		}
		if hasBaseline && len(terms) > 1 {
			continue
		}
		for _, r := range t.neighbours(a.rows, len(terms) == 1) {
			found = append(found, pair{a, col.term([]int{r}, unnamed)})
		}
	}
	if len(terms) > 0 || len(t.Rows) < 2 {
		return found
	}
	// With no row named: any two of a few, or the ends of many.
	last := len(t.Rows) - 1
	ends := [][2]int{{0, 1}, {0, last}, {last - 1, last}}
	for i := 1; i < last-1 && len(t.Rows) <= maxUnnamedRows/2; i++ {
		ends = append(ends, [2]int{i, i + 1}, [2]int{0, i + 1})
	}
	if rows := c.inView(t); len(t.Rows) > maxUnnamedRows && len(rows) == 2 {
		ends = append(ends, [2]int(rows))
	}
	for _, end := range ends {
		found = append(found, pair{col.term(end[:1], unnamed), col.term(end[1:], unnamed)})
	}
	return found
}

// concerns reports whether a pair has the row that c is said of, and one that it is compared with, where there are such.
func (c *claim) concerns(a, b term, terms []term) bool {
	for _, s := range []standing{owner, baseline} {
		if a.standing != s && b.standing != s && slices.ContainsFunc(terms, func(t term) bool { return t.standing == s }) {
			return false
		}
	}
	return true
}

// rowTerms returns the rows and groups of rows that the sentence names or quotes.
func (c *claim) rowTerms(col *column) (terms []term) {
	s, t := c.sentence, col.table
	add := func(rows []int, how standing) {
		i := slices.IndexFunc(terms, func(a term) bool { return slices.Equal(a.rows, rows) })
		switch {
		case rows == nil:
		case i < 0:
			terms = append(terms, col.term(rows, how))
		case terms[i].standing == inSentence:
			terms[i].standing = how
		}
	}
	for _, m := range s.mentions {
		if m.table != t || m.column != nil || m.isRange {
			continue
		}
		how := inSentence
		switch {
		case m.baseline && c.statement.holds(m.span):
			how = baseline
		case slices.Contains(c.owners, m):
			how = owner
		}
		// In a table that is split two ways, "Seoul rose from May to June" is about two rows of Seoul.
		others := slices.DeleteFunc(slices.Clone(s.mentions), func(o *mention) bool {
			return o.table != t || o.by == m.by || o.isRange || !c.statement.holds(o.span)
		})
		if len(others) == 0 {
			add(m.rows, how)
		}
		for _, o := range others {
			if o.baseline {
				add(named(t, []*mention{m, o}), baseline)
			} else if !m.baseline {
				add(named(t, []*mention{m, o}), how)
			}
		}
		if len(others) == 0 && len(m.rows) <= maxUnnamedPairs && t.periods != nil && m.by != nil {
			for _, r := range m.rows {
				add([]int{r}, how)
			}
		}
	}
	for _, other := range s.claims {
		for _, quoted := range other.cells {
			if quoted.column == col && len(other.cells) <= maxUnnamedPairs {
				add([]int{quoted.row}, c.standingOf(other))
			}
		}
	}
	if len(terms) == 1 && len(t.Rows) > maxUnnamedRows {
		for _, r := range s.extremes(t) {
			add([]int{r}, unnamed)
		}
	}
	return terms
}

func (c *claim) standingOf(other *claim) standing {
	if other.baseline && other.statement == c.statement {
		return baseline
	}
	return inSentence
}

func (col *column) term(rows []int, how standing) term {
	a := term{value: col.sum(rows), column: col, rows: rows, standing: how}
	if periods := col.table.periods; periods != nil && len(rows) > 0 {
		a.period = periods[rows[0]]
	}
	return a
}

// neighbours returns the rows that one row may be compared with unnamed: the
// periods before it, and if the sentence names no other row, any of a few.
func (t *table) neighbours(rows []int, alone bool) []int {
	if len(rows) != 1 {
		return nil
	}
	row := rows[0]
	if alone && len(t.Rows) <= maxUnnamedRows && t.periods == nil {
		return t.rowsWhere(func(r int) bool { return r != row })
	}
	if t.periods == nil {
		return t.rowsWhere(func(r int) bool { return alone && (r == row-1 || r == row+1) })
	}
	yearBefore := t.periods[row]
	yearBefore.year--
	peers := t.rowsWhere(func(r int) bool {
		differs := func(by *column) bool { return by.labels != nil && !by.isTime && by.labels[r] != by.labels[row] }
		return !slices.ContainsFunc(t.columns, differs)
	})
	at := slices.Index(peers, row)
	var found []int
	for i, r := range peers {
		if i != at && (i == at-1 || i == at+1 || alone && i == 0 || t.periods[r] == yearBefore) {
			found = append(found, r)
		}
	}
	return found
}

// columnTerm is for comparing rows' value in col with that in another column.
func (c *claim) columnTerm(col *column, rows []int) term {
	a := term{value: col.sum(rows), column: col, rows: rows, period: col.period}
	for _, other := range c.sentence.claims {
		quotesIt := slices.ContainsFunc(other.cells, func(quoted cell) bool { return quoted.column == col })
		if quotesIt && c.standingOf(other) == baseline {
			a.standing = baseline
		}
	}
	for _, m := range c.sentence.mentions {
		if m.column == col && m.baseline {
			a.standing = baseline
		} else if m.column == col && slices.Contains(c.owners, m) {
			a.standing = owner
		}
	}
	isPrevious := !col.period.known() && previous.occurs(col.name())
	if isPrevious && isOverTime(c.way) {
		a.standing = baseline
	}
	for _, clause := range c.sentence.clauses {
		words := clause.of(c.sentence.answer.text)
		if clause.baseline && c.statement.holds(clause.span) && (col.calledIn(words, true) || isPrevious && previous.occurs(words)) {
			a.standing = baseline
		}
	}
	return a
}

// quotedTerms returns the cells that the sentence quotes.
func (c *claim) quotedTerms() (terms []term) {
	for _, other := range c.sentence.claims {
		if len(other.cells) > 0 {
			terms = append(terms, other.cells[0].column.term([]int{other.cells[0].row}, c.standingOf(other)))
		}
	}
	return terms
}
