package database

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var errHidden = errors.New("the statement reads a table or column that is not available; use only those in the schema")

// hidden is Config.Hide in lower case. A name may begin with a schema, and a
// table's own name may hold a dot, so names are matched whole and never split.
type hidden []string

func parseHidden(names []string) (hidden, error) {
	var h hidden
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if name == "" || name[0] == '.' || strings.HasSuffix(name, ".*") {
			return nil, fmt.Errorf(`hide: want "table" or "table.column", got %q`, name)
		}
		h = append(h, name)
	}
	return h, nil
}

// has reports whether the table, or with a column that column, is listed.
func (h hidden) has(schema, table string, column ...string) bool {
	if len(h) == 0 {
		return false
	}
	name := strings.ToLower(strings.Join(append([]string{table}, column...), "."))
	return slices.Contains(h, name) || slices.Contains(h, strings.ToLower(schema)+"."+name)
}

func (h hidden) hasColumnOf(t *Table) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return h.has(t.schema, t.Name, c.Name) })
}

// columnsOf returns the listed columns of a table, whether or not t still has them.
func (h hidden) columnsOf(t *Table) (columns []string) {
	for _, name := range h {
		name = strings.TrimPrefix(name, strings.ToLower(t.schema)+".")
		if column, ok := strings.CutPrefix(name, strings.ToLower(t.Name)+"."); ok {
			columns = append(columns, column)
		}
	}
	return columns
}

// touches reports whether a SQLite table or one of its columns is listed.
func (h hidden) touches(table string) bool {
	return slices.ContainsFunc(h, func(name string) bool { return strings.HasPrefix(name+".", strings.ToLower(table)+".") })
}

// unmatched returns the entries that hide nothing.
func (h hidden) unmatched(tables []Table) []string {
	return slices.DeleteFunc(slices.Clone(h), func(name string) bool {
		one := hidden{name}
		return slices.ContainsFunc(tables, func(t Table) bool { return one.has(t.schema, t.Name) || one.hasColumnOf(&t) })
	})
}

// filter returns the tables without what is hidden, or keys that mention it.
func (h hidden) filter(tables []Table) []Table {
	var visible []Table
	for _, t := range tables {
		gone := func(column string) bool { return h.has(t.schema, t.Name, column) }
		t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return gone(c.Name) })
		if h.has(t.schema, t.Name) || len(t.Columns) == 0 {
			continue
		}
		if slices.ContainsFunc(t.PrimaryKey, gone) {
			t.PrimaryKey = nil
		}
		visible = append(visible, t)
	}
	for i, t := range visible {
		visible[i].ForeignKeys = slices.DeleteFunc(slices.Clone(t.ForeignKeys), func(k ForeignKey) bool {
			target := findTable(visible, k.Table)
			return target == nil || !t.hasColumns(k.Columns) || !target.hasColumns(k.To)
		})
	}
	return visible
}

// spread returns h with everything that the catalog shows to be made from it,
// at any remove.
func (h hidden) spread(d *dialect, tables []Table) hidden {
	h = slices.Clone(h)
	for known := 0; known < len(h); {
		known = len(h)
		for i := range tables {
			t := &tables[i]
			if h.has(t.schema, t.Name) {
				continue
			}
			name := strings.ToLower(strings.TrimPrefix(t.schema+"."+t.Name, "."))
			if h.exposedByTable(d, t, tables) {
				h = append(h, name)
				continue
			}
			for _, c := range t.Columns {
				if !h.has(t.schema, t.Name, c.Name) && h.exposedByColumn(d, t, c, tables) {
					h = append(h, name+"."+strings.ToLower(c.Name))
				}
			}
		}
	}
	return h
}

// exposedByColumn reports whether c is computed from a hidden column, refers
// to one, or continues one lower down a sheet.
func (h hidden) exposedByColumn(d *dialect, t *Table, c Column, tables []Table) bool {
	if t.partOf != "" && h.has("", t.partOf, c.Name) {
		return true
	}
	formula, err := lex(d, c.formula)
	if err != nil { // MySQL's catalog escapes the quotes in a formula
		return h.hasColumnOf(t)
	}
	if slices.ContainsFunc(formula, func(word token) bool { return word.isName() && h.has(t.schema, t.Name, word.text) }) {
		return true
	}
	return slices.ContainsFunc(t.ForeignKeys, func(k ForeignKey) bool {
		i := slices.IndexFunc(k.Columns, func(name string) bool { return strings.EqualFold(name, c.Name) })
		if i < 0 {
			return false
		}
		target := findTable(tables, k.Table)
		return target != nil && h.has(target.schema, target.Name, k.To[i])
	})
}

// exposedByTable reports whether t is part of a hidden sheet, or a view or
// mirror that reads something hidden. A view whose text the server withholds may.
func (h hidden) exposedByTable(d *dialect, t *Table, tables []Table) bool {
	switch {
	case t.partOf != "":
		return h.has("", t.partOf)
	case t.definition == "":
		return t.View
	}
	tokens, err := lex(d, t.definition)
	if err != nil {
		return true
	}
	if !t.View {
		return h.mirroredBy(tokens, tables)
	}
	view := statement{dialect: d, tokens: tokens}
	return slices.ContainsFunc(view.tableUses(), func(use tableUse) bool {
		return slices.ContainsFunc(use.among(tables), func(read *Table) bool {
			return h.has(read.schema, read.Name) || h.hasColumnOf(read) && h.readBy(view, use, read)
		})
	})
}

// mirroredBy reports whether a table's definition, such as that of a full-text
// index, names a table of which anything is hidden, be it the table itself.
func (h hidden) mirroredBy(definition []token, tables []Table) bool {
	for i := range tables {
		other := &tables[i]
		if !h.has(other.schema, other.Name) && !h.hasColumnOf(other) {
			continue
		}
		if slices.ContainsFunc(definition, func(word token) bool { return word.text == strings.ToLower(other.Name) }) {
			return true
		}
	}
	return false
}

// readBy reports whether a view may read a hidden column of a table that it uses.
func (h hidden) readBy(view statement, use tableUse, t *Table) bool {
	for i, word := range view.tokens {
		owner := view.at(i - 2).text
		if view.at(i-1).is(".") && owner != use.table && owner != use.alias {
			continue
		}
		named := word.isName() && !view.at(i-1).is("as") && h.has(t.schema, t.Name, word.text)
		if named || view.isStar(i) || word.is("natural") || word.is("columns") && view.at(i+1).is("(") {
			return true
		}
	}
	return false
}

// hiddenNames lists, in lower case, the names that only hidden things have.
func hiddenNames(h hidden, all, visible []Table) (names []string) {
	if len(h) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, t := range visible {
		seen[strings.ToLower(t.Name)] = true
		for _, c := range t.Columns {
			seen[strings.ToLower(c.Name)] = true
		}
	}
	add := func(name string) {
		if name = strings.ToLower(name); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	for _, t := range all {
		if h.has(t.schema, t.Name) {
			add(t.Name)
		}
		for _, c := range t.Columns {
			if h.has(t.schema, t.Name, c.Name) {
				add(c.Name)
			}
		}
	}
	return names
}

// mentions reports whether text holds name, which is in lower case, other than
// inside a longer ASCII word. A Korean particle may follow it.
func mentions(text, name string) bool {
	text = " " + strings.ToLower(text) + " "
	joins := func(c byte) bool { return c < 0x80 && isWordByte(c) }
	for from := 1; from < len(text)-1; from++ {
		i := strings.Index(text[from:len(text)-1], name)
		if i < 0 {
			break
		}
		from += i
		if !joins(text[from-1]) && !joins(text[from+len(name)]) {
			return true
		}
	}
	return false
}
