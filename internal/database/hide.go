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

// names reports whether an entry may be of the table or of one of its columns, which need not be known.
func (h hidden) names(t *Table) bool {
	return len(h) > 0 && (h.touches(t.Name) || h.touches(t.schema+"."+t.Name))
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
		if t.layout != "" && slices.ContainsFunc(h.columnsOf(&t), func(c string) bool { return mentions(t.layout, c) }) {
			t.Comment, t.layout = strings.TrimSpace(strings.TrimPrefix(t.Comment+" ", t.layout)), ""
		}
		visible = append(visible, t)
	}
	lookUp := finder(visible)
	for i, t := range visible {
		visible[i].ForeignKeys = slices.DeleteFunc(slices.Clone(t.ForeignKeys), func(k ForeignKey) bool {
			target := lookUp(k.Table)
			return target == nil || !t.hasColumns(k.Columns) || !target.hasColumns(k.To)
		})
	}
	return visible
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
