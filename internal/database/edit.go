package database

import (
	"cmp"
	"slices"
	"strings"
)

// An edit replaces sql[from:to] of a statement before it runs.
type edit struct {
	from, to int
	text     string
}

func (s statement) replace(from, to int, text string) edit {
	return edit{s.tokens[from].start, s.tokens[to-1].end, text}
}

// A reading is a use of a table that is to run as a subquery of these columns.
type reading struct {
	use   tableUse
	table *Table
}

// subquery returns the edit that makes the reading so. The server then knows
// no other column of the table, whether it is asked by name, by * or as a row.
func (r reading) subquery(s statement, column func(Column) string) edit {
	use, from, to := r.use, r.use.first, r.use.end
	source := s.written(use.first, use.last+1)
	alias := s.written(use.end-1, use.end)         // which without an alias is the table's name
	if s.dialect.googleQuotes && use.alias == "" { // its name may be `dataset.table`
		alias = s.dialect.quote(r.table.Name)
	}
	if s.at(from - 1).is("only") {
		from, source = from-1, "ONLY "+source
	}
	if s.at(to).is("final") {
		to, source = to+1, source+" FINAL"
	}
	text := "(SELECT " + strings.Join(mapped(r.table.Columns, column), ", ") + " FROM " + source + ") AS " + alias
	if s.at(from - 1).is("table") {
		from, text = from-1, "SELECT * FROM "+text
	}
	return s.replace(from, to, text)
}

// An edited statement can tell what any part of it was written as.
type edited struct {
	original, sql string
	edits         []edit // in order
}

// apply makes the edits. One that overlaps an earlier one starts where that ends.
func (s statement) apply(edits []edit) edited {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var b strings.Builder
	at := 0
	for i := range edits {
		e := &edits[i]
		e.from, e.to = max(at, e.from), max(at, e.to)
		b.WriteString(s.sql[at:e.from] + e.text)
		at = e.to
	}
	return edited{s.sql, b.String() + s.sql[at:], edits}
}

// columnName undoes the edits in the name of a result's column. SQLite and
// MySQL name one without an alias by its expression, or by the start of that.
func (e edited) columnName(name string) string {
	start := strings.Index(e.sql, name)
	if start < 0 || !strings.Contains(name, "(") || strings.Contains(e.original, name) {
		return name
	}
	return e.original[e.unedited(start, false):e.unedited(start+len(name), true)]
}

// unedited returns the offset in the original of one in the edited statement.
// Inside an edit, that is where the edit starts or ends.
func (e edited) unedited(offset int, end bool) int {
	for _, change := range e.edits {
		switch {
		case offset <= change.from:
			return offset
		case offset < change.from+len(change.text) && end:
			return change.to
		case offset < change.from+len(change.text):
			return change.from
		}
		offset -= len(change.text) - (change.to - change.from)
	}
	return offset
}
