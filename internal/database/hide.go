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
	name := strings.ToLower(strings.Join(append([]string{table}, column...), "."))
	return slices.Contains(h, name) || slices.Contains(h, strings.ToLower(schema)+"."+name)
}

// touches reports whether the table or one of its columns is listed.
func (h hidden) touches(table string) bool {
	return slices.ContainsFunc(h, func(name string) bool { return strings.HasPrefix(name+".", strings.ToLower(table)+".") })
}

// filter returns the tables without what is hidden, or keys that mention it.
func (h hidden) filter(tables []Table) []Table {
	var visible []Table
	for _, t := range tables {
		gone := func(column string) bool { return h.has(t.schema, t.Name, column) }
		t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return gone(c.Name) })
		if t.unreadable || h.has(t.schema, t.Name) || len(t.Columns) == 0 {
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

// check refuses the entries that hide nothing: a misspelt one leaves its column exposed.
func (h hidden) check(tables []Table) error {
	unknown := slices.DeleteFunc(slices.Clone(h), func(name string) bool {
		one := hidden{name}
		return slices.ContainsFunc(tables, func(t Table) bool {
			return one.has(t.schema, t.Name) || slices.ContainsFunc(t.Columns, func(c Column) bool { return one.has(t.schema, t.Name, c.Name) })
		})
	})
	if len(unknown) > 0 {
		return fmt.Errorf("hide: no readable table or column is named %s; correct or remove the entry", strings.Join(unknown, ", "))
	}
	return nil
}

// screen refuses a statement that plainly names something hidden.
func (h hidden) screen(d *dialect, s statement) error {
	if len(h) == 0 {
		return nil
	}
	if d == sqliteDialect {
		return h.screenSQLite(s)
	}
	if s.verb().is("show", "describe", "desc") {
		return errHidden
	}
	uses := s.tableUses()
	for _, use := range uses {
		if h.covers(use) {
			return errHidden
		}
		for i, t := range s.tokens {
			if !t.isName() || s.at(i-1).is("as") || s.at(i+1).is("(", ".") || !h.covers(use, t.text) {
				continue
			}
			if !s.at(i - 1).is(".") {
				return fmt.Errorf("%w; if %s is another table's column, qualify it with that table, as in table.%[2]s", errHidden, t.text)
			}
			if owner := s.at(i - 2).text; owner == use.table || owner == use.alias {
				return errHidden
			}
		}
	}
	return nil
}

// covers is has for a table as a statement names it, perhaps without its schema.
func (h hidden) covers(use tableUse, column ...string) bool {
	if h.has(use.schema, use.table, column...) {
		return true
	}
	suffix := "." + strings.Join(append([]string{use.table}, column...), ".")
	return use.schema == "" && slices.ContainsFunc(h, func(name string) bool {
		schema, ok := strings.CutSuffix(name, suffix)
		return ok && (len(column) > 0 || schema == "public" || schema == use.home)
	})
}

// dropColumns removes the hidden columns that a * brought into a result.
func (h hidden) dropColumns(s statement, r *Result) {
	if len(h) == 0 || !s.selectsAll() {
		return
	}
	uses := s.tableUses()
	for i := len(r.Columns) - 1; i >= 0; i-- {
		if slices.ContainsFunc(uses, func(use tableUse) bool { return h.covers(use, strings.ToLower(r.Columns[i])) }) {
			r.Columns = slices.Delete(r.Columns, i, i+1)
			for j, row := range r.Rows {
				r.Rows[j] = slices.Delete(row, i, i+1)
			}
		}
	}
}

func (s statement) selectsAll() bool {
	for i, t := range s.tokens {
		if t.is("table") || t.is("*") && s.at(i+1).is("from", ",") {
			return true
		}
	}
	return false
}

type tableUse struct{ home, schema, table, alias string }

// tableUses lists the tables in the statement's FROM clauses.
func (s statement) tableUses() []tableUse {
	var uses []tableUse
	inFrom := map[int]bool{} // by depth
	for i, t := range s.tokens {
		before := s.at(i - 1)
		expected := before.is("from", "join", "straight_join", "table", "only") || before.is(",", "(") && inFrom[t.depth]
		switch {
		case t.is("from"):
			inFrom[t.depth] = true
		case t.is("select", "where", "group", "order", "having", "limit", "window"):
			inFrom[t.depth] = false
		case t.is("("):
			inFrom[t.depth+1] = expected
		case expected && t.isName():
			use, end := tableUse{home: s.home, table: t.text}, i+1
			for ; s.at(end).is("."); end += 2 {
				use.schema, use.table = use.table, s.at(end+1).text
			}
			if s.at(end).is("as") {
				end++
			}
			use.alias = s.at(end).text
			uses = append(uses, use)
		}
	}
	return uses
}
