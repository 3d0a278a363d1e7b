package figures

import (
	"slices"
)

// groups returns the sets of rows that c may be the total, average or share of. A nil set is never among them.
func (c *claim) groups(t *table) (groups [][]int) {
	s := c.sentence
	add := func(rows []int) {
		if len(rows) > 0 {
			groups = append(groups, rows)
		}
	}
	own, inSentence := c.rows(t), s.subjects(t)
	add(own)
	if len(own) > 1 || own == nil {
		for _, m := range s.mentions {
			if m.table == t && (own == nil || slices.Contains(c.owners, m)) {
				add(m.rows)
			}
		}
	}
	if own == nil || c.says(total) {
		add(inSentence)
		add(s.listedAbove(t))
		// "The top three together".
		for _, n := range s.smallNumbers() {
			if n < len(t.Rows) && extreme.occurs(s.of(s.answer.text)) {
				add(t.all()[:n])
				for _, col := range t.measures() {
					if sorted := col.sorted(t.all()); n < len(sorted) {
						add(sorted[:n])
						add(sorted[len(sorted)-n:])
					}
				}
			}
		}
	}
	if !t.top && (c.says(rest) || own == nil && rest.occurs(s.of(s.answer.text))) {
		for _, rows := range [][]int{own, inSentence, s.listedAbove(t)} {
			if rows != nil {
				add(t.rowsWhere(func(r int) bool { return !slices.Contains(rows, r) }))
			}
		}
	}
	return groups
}

// subjects returns the rows that the sentence names or quotes a cell of.
func (s *sentence) subjects(t *table) []int {
	rows := named(t, s.mentions)
	for _, c := range s.claims {
		for _, quoted := range c.cells {
			if quoted.column.table == t && quoted.column.labels == nil {
				rows = append(rows, quoted.row)
			}
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// listedAbove returns the subjects of the sentences just before s, as far back as each has one.
func (s *sentence) listedAbove(t *table) (rows []int) {
	for i, p := 0, s.previous; p != nil && i < 30; i, p = i+1, p.previous {
		found := p.subjects(t)
		if found == nil {
			break
		}
		rows = append(rows, found...)
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// smallNumbers returns the counts that the sentence gives in words or as labels.
func (s *sentence) smallNumbers() (found []int) {
	for _, h := range numberWord.in(s.answer.text, s.span) {
		found = append(found, h.number())
	}
	for _, c := range s.claims {
		if n := c.whole(s.answer.text); c.label && n > 0 {
			found = append(found, n)
		}
	}
	return found
}

// meansWhole reports whether c may be of all the rows.
func (c *claim) meansWhole(t *table) bool {
	if t.Truncated {
		return false
	}
	return c.rows(t) == nil || c.baseline || c.says(total) || partOf.before(c.sentence.answer.text, c.outer.start).found()
}

func (c *claim) isTotal(t *table) bool {
	if c.isChange && c.sign == 0 {
		return false
	}
	groups := c.groups(t)
	if c.meansWhole(t) && len(t.Rows) > 0 {
		groups = append(groups, t.all())
	}
	for _, rows := range groups {
		across := 0.0
		for _, col := range t.measures() {
			m := c.matcher(col)
			// A single row's cell has been tried, but for the empty sum of no rows.
			if (len(rows) > 1 || c.value() == 0 || c.says(rest)) && m.matches(col.sum(rows)) && c.fits(col) {
				return true
			}
			if m.factors != nil {
				across += col.sum(rows)
			}
			if c.says(total) && across != col.sum(rows) && m.matches(across) {
				return true
			}
		}
	}
	return false
}

// isAverage reports whether c is a column's mean or median, or one column per another.
func (c *claim) isAverage(t *table) bool {
	if !c.says(mean) && !c.says(median) {
		return false
	}
	groups := c.groups(t)
	if !t.Truncated {
		groups = append(groups, t.all())
	}
	for _, col := range t.measures() {
		m := c.matcher(col)
		for _, rows := range groups {
			sorted := col.sorted(rows)
			n := len(sorted)
			if n > 1 && c.says(median) && m.matches((col.values[sorted[(n-1)/2]]+col.values[sorted[n/2]])/2) {
				return true
			}
			if n > 1 && c.says(mean) && m.matches(col.sum(rows)/float64(n)) {
				return true
			}
		}
		for _, rows := range c.scopes(t) {
			for _, per := range t.measures() {
				if per != col && m.matches(col.sum(rows)/(per.sum(rows)*per.inBase())) {
					return true
				}
			}
		}
	}
	return false
}

// scopes returns the sets of rows that an operation for c may be on: those it is said of, or else those in view.
func (c *claim) scopes(t *table) [][]int {
	scopes := c.groups(t)
	if c.meansWhole(t) {
		scopes = append(scopes, t.all())
	}
	single := named(t, slices.Concat(c.owners, c.likely))
	if single == nil {
		single = c.inView(t)
	}
	if len(single) <= maxUnnamedRows {
		for _, r := range single {
			scopes = append(scopes, []int{r})
		}
	}
	return scopes
}

// inView returns the rows that a figure with no name of its own may be about.
func (c *claim) inView(t *table) []int {
	if len(t.Rows) <= maxUnnamedRows {
		return t.all()
	}
	rows := slices.Concat(c.sentence.subjects(t), c.sentence.extremes(t))
	if len(rows) == 0 && c.sentence.previous != nil {
		rows = c.sentence.previous.subjects(t)
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// extremes returns the greatest and least rows if the sentence speaks of such.
func (s *sentence) extremes(t *table) (rows []int) {
	if !extreme.occurs(s.of(s.answer.text)) {
		return nil
	}
	for _, col := range t.measures() {
		if sorted := col.sorted(t.all()); len(sorted) > 0 {
			rows = append(rows, sorted[0], sorted[len(sorted)-1])
		}
	}
	return rows
}

// isShare reports whether c is rows' part of their column or of their group, or one column's part of another.
func (c *claim) isShare(t *table) bool {
	if c.unit.kind != percent || c.isChange {
		return false
	}
	remainder := c.says(rest) || slices.ContainsFunc(c.sentence.claims, func(other *claim) bool {
		return other.cells != nil && other.unit.kind == percent && c.covers(100-other.value())
	})
	matches := func(part, whole float64) bool {
		share := 100 * part / whole / c.unit.sizes[0]
		return c.covers(share) || remainder && c.covers(100-share)
	}
	measures := t.measures()
	for _, rows := range c.scopes(t) {
		across := 0.0
		for _, col := range measures {
			across += col.sum(rows) * col.inBase()
		}
		for _, col := range measures {
			part := col.sum(rows)
			if len(t.Rows) > 1 && !t.top && matches(part, col.sum(t.all())) {
				return true
			}
			if slices.ContainsFunc(t.siblings(rows), func(group []int) bool { return matches(part, col.sum(group)) }) {
				return true
			}
			if len(rows) == 1 && col.isRate() && remainder && (matches(part, 1) || matches(part, 100)) {
				return true
			}
			for _, whole := range measures {
				if whole != col && (matches(part*col.inBase(), whole.sum(rows)*whole.inBase()) || matches(part*col.inBase(), across)) {
					return true
				}
			}
		}
	}
	return false
}

// siblings returns, for a single row of a table that is split two ways, the rows that share each of its labels.
func (t *table) siblings(rows []int) (groups [][]int) {
	if len(rows) != 1 || t.top {
		return nil
	}
	for _, by := range t.columns {
		if by.labels == nil {
			continue
		}
		if group := t.rowsWhere(func(r int) bool { return by.labels[r] == by.labels[rows[0]] }); len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}
