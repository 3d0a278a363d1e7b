package database

import (
	"slices"
	"strings"
)

// spread returns h with everything that the catalog shows to be made from it,
// at any remove.
func (h hidden) spread(d *dialect, tables []Table) hidden {
	h = slices.Clone(h)
	lookUp := finder(tables)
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
				if !h.has(t.schema, t.Name, c.Name) && h.exposedByColumn(d, t, c, lookUp) {
					h = append(h, name+"."+strings.ToLower(c.Name))
				}
			}
		}
	}
	return h
}

// exposedByColumn reports whether c is computed from a hidden column, refers
// to one, or continues one in another table.
func (h hidden) exposedByColumn(d *dialect, t *Table, c Column, lookUp func(string) *Table) bool {
	if slices.ContainsFunc(t.sharesRows, func(other [2]string) bool { return h.has(other[0], other[1], c.Name) }) {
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
		target := lookUp(k.Table)
		return target != nil && h.has(target.schema, target.Name, k.To[i])
	})
}

// exposedByTable reports whether t shares a hidden table's rows, or is a view,
// mirror or log of something hidden. A view whose text the server withholds may be.
func (h hidden) exposedByTable(d *dialect, t *Table, tables []Table) bool {
	switch {
	case slices.ContainsFunc(t.sharesRows, func(other [2]string) bool { return h.has(other[0], other[1]) }),
		h.copiedInto(d, t, tables):
		return true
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
	if d == snowflakeDialect && slices.ContainsFunc(tokens, func(t token) bool { return t.is("identifier") }) {
		return true
	}
	return slices.ContainsFunc(view.tableUses(), func(use tableUse) bool {
		if use.schema == "" && (d == snowflakeDialect || d == trinoDialect) && t.qualified { // it may mean the view's own schema
			own := use
			if own.schema = strings.ToLower(t.schema); len(own.among(tables)) > 0 {
				use = own
			}
		}
		return slices.ContainsFunc(use.among(tables), func(read *Table) bool {
			return h.has(read.schema, read.Name) || h.hasColumnOf(read) && h.readBy(view, use, read)
		})
	})
}

// copiedInto reports whether a trigger that reads something hidden inserts into t.
func (h hidden) copiedInto(d *dialect, t *Table, tables []Table) bool {
	for i := range tables {
		from := &tables[i]
		if len(from.triggers) == 0 || from == t || !h.has(from.schema, from.Name) && !h.hasColumnOf(from) {
			continue
		}
		for _, body := range from.triggers {
			tokens, _ := lex(d, body) // one in another language tells nothing
			s := statement{dialect: d, tokens: tokens}
			reads, writes := h.has(from.schema, from.Name), false
			for j, word := range tokens {
				wholeRow := word.is("new", "old") && !s.at(j-1).is("return") && (!s.at(j+1).is(".") || s.at(j+2).is("*"))
				reads = reads || wholeRow || word.isName() && h.has(from.schema, from.Name, word.text)
				writes = writes || s.at(j-1).is("into") && strings.EqualFold(s.readUse(j).table, t.Name)
			}
			if reads && writes {
				return true
			}
		}
	}
	return false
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
