package database

import (
	"slices"
	"strings"
)

// Clipped is the SQL for the first n characters of a column, as text.
func (db *DB) Clipped(c Column, n int) string { return db.shortText(c, n) }

// Annotated returns the schema with its columns described anew. For each column,
// of a table that is named as in [Schema.Names], describe returns the examples
// to show and a note to follow the comment.
func (s *Schema) Annotated(describe func(table string, c Column) (examples []string, note string)) *Schema {
	tables := slices.Clone(s.Tables)
	for i := range tables {
		t := &tables[i]
		t.Columns = slices.Clone(t.Columns)
		for j := range t.Columns {
			c := &t.Columns[j]
			examples, note := describe(t.fullName(), *c)
			c.Examples, c.Comment = examples, strings.TrimSpace(c.Comment+" "+note)
		}
	}
	return newSchema(s.dialect, tables)
}
