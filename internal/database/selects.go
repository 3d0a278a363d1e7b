package database

import "slices"

// A selectBlock is one SELECT of a statement: a subquery, a branch of a UNION
// or the whole. It is read from tokens, not by a parser, because it has to make
// sense of statements that no parser accepts.
type selectBlock struct {
	outer   *selectBlock
	depth   int
	sources []*fromItem
	fromEnd int // the token after the FROM clause
}

// A fromItem is a table or a subquery in a FROM clause. Its numbers are token indexes.
type fromItem struct {
	table *Table // nil for a subquery, a CTE or an unknown name
	name  int    // what the block calls it: its alias, or else its own name
	start int    // the first token of its name
	// join is the first of its join keywords, and tokens[on:end] its ON condition, if it has those.
	join, on, end int
}

var (
	joinWords   = []string{"join", "inner", "left", "right", "full", "outer", "cross", "natural"}
	clauseWords = []string{"where", "group", "having", "order", "limit", "window", "fetch", "offset", "union", "intersect", "except"}
)

// blocks returns, for each token, the block that it lies in, or nil.
func (s statement) blocks(tables []Table) []*selectBlock {
	in := make([]*selectBlock, len(s.tokens))
	var open *selectBlock
	for i, t := range s.tokens {
		for open != nil && (t.depth < open.depth || t.depth == open.depth && t.is("select")) {
			open = open.outer
		}
		if t.is("select") {
			open = &selectBlock{outer: open, depth: t.depth}
		}
		if t.is("from") && open != nil && t.depth == open.depth && open.sources == nil && !s.at(i-1).is("distinct") {
			s.readFrom(open, i+1, tables)
		}
		in[i] = open
	}
	return in
}

// readFrom reads the FROM clause whose first item is at token i.
func (s statement) readFrom(b *selectBlock, i int, tables []Table) {
	for join := 0; ; {
		item := &fromItem{join: join, start: i}
		b.sources = append(b.sources, item)
		i = min(s.readSource(item, b.depth, tables), len(s.tokens)) // the statement may be cut off
		if s.at(i).is("on") {
			item.on = i + 1
		}
		for i < len(s.tokens) && !s.endsItem(i, b.depth) {
			i++
		}
		item.end, b.fromEnd = i, i
		if s.at(i).depth != b.depth || !s.at(i).is(",") && !s.at(i).is(joinWords...) {
			return
		}
		join = i
		for s.at(i).is(",") || s.at(i).is(joinWords...) {
			i++
		}
	}
}

// readSource reads an item's table and alias, and returns the token after them.
func (s statement) readSource(item *fromItem, depth int, tables []Table) int {
	i := item.start
	name := s.at(i).text
	for s.at(i+1).is(".") && s.at(i+2).isName() {
		i += 2
		name += "." + s.at(i).text
	}
	item.name = i
	if s.at(i + 1).is("(") { // a function that returns a table
		i++
	}
	if s.at(i).is("(") {
		i = s.closing(i)
	} else if !s.definesCTE(name) {
		item.table = findTable(tables, name)
	}
	i++
	if s.at(i).is("as") {
		i++
	}
	if s.at(i).isName() && !s.at(i).is("on", "using") && !s.endsItem(i, depth) {
		item.name = i
		i++
	}
	return i
}

func (s statement) endsItem(i, depth int) bool {
	t := s.at(i)
	joins := t.is(joinWords...) && (t.is("join") || !s.at(i+1).is("(")) // LEFT is also a function
	return t.depth < depth || t.depth == depth && !s.at(i-1).is(".") && (joins || t.is(",") || t.is(clauseWords...))
}

func (s statement) definesCTE(name string) bool {
	for i, t := range s.tokens {
		if t.text != name || !s.at(i-1).is("with", "recursive", ",") {
			continue
		}
		if s.at(i + 1).is("(") { // its columns, or the arguments of a function
			i = s.closing(i + 1)
		}
		if s.at(i+1).is("as") && s.at(i+2).is("(", "not", "materialized") {
			return true
		}
	}
	return false
}

// source finds the item that a qualifier means in b.
func (s statement) source(b *selectBlock, qualifier string) *fromItem {
	for ; b != nil; b = b.outer {
		if i := slices.IndexFunc(b.sources, func(item *fromItem) bool { return s.at(item.name).text == qualifier }); i >= 0 {
			return b.sources[i]
		}
	}
	return nil
}

// having lists b's own items that are known to have the column.
func (b *selectBlock) having(column string) (items []*fromItem) {
	for _, item := range b.sources {
		if item.table != nil && item.table.column(column) != nil {
			items = append(items, item)
		}
	}
	return items
}

// mayHave reports whether an unqualified column could be found from b.
func (b *selectBlock) mayHave(column string) bool {
	opaque := slices.ContainsFunc(b.sources, func(item *fromItem) bool { return item.table == nil })
	return opaque || len(b.having(column)) > 0 || b.outer != nil && b.outer.mayHave(column)
}

// raw returns token i as it was written.
func (s statement) raw(i int) string { return s.sql[s.at(i).start:s.at(i).end] }
