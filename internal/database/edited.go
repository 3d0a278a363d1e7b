package database

import "slices"

// Edited returns a copy of the schema after edit has changed each of its tables,
// which it is given with its name in [Schema.Names]. Foreign keys to a table
// that is not kept go with it.
func (s *Schema) Edited(edit func(name string, t *Table) (keep bool)) *Schema {
	var tables []Table
	for _, t := range s.Tables {
		t.Columns, t.ForeignKeys = slices.Clone(t.Columns), slices.Clone(t.ForeignKeys)
		if edit(t.fullName(), &t) {
			tables = append(tables, t)
		}
	}
	lookUp := finder(tables)
	for i, t := range tables {
		tables[i].ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(k ForeignKey) bool { return lookUp(k.Table) == nil })
	}
	edited := newSchema(s.dialect, tables)
	edited.pending = s.pending
	return edited
}
