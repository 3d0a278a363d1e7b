package database

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// standardEdits put right what other engines take and Trino does not, and so models write.
func (s statement) standardEdits(tables []Table) []edit {
	return append(s.typeTimes(tables), s.numberGroups(tables)...)
}

// typeTimes puts DATE or TIMESTAMP before each text that is compared with a date or a time.
func (s statement) typeTimes(tables []Table) (edits []edit) {
	for i, t := range s.tokens {
		if t.kind != quotedText || len(t.text) < len(time.DateOnly) || s.at(i+1).is("|") {
			continue
		}
		if _, err := time.Parse(time.DateOnly, t.text[:len(time.DateOnly)]); err != nil {
			continue
		}
		switch {
		case !s.isTime(s.comparedWith(i), tables):
		case len(t.text) == len(time.DateOnly):
			edits = append(edits, edit{t.start, t.start, " DATE "})
		default:
			edits = append(edits, s.replace(i, i+1, " TIMESTAMP "+strings.Replace(s.written(i, i+1), "T", " ", strings.Count(t.text[10:11], "t"))))
		}
	}
	return edits
}

// isTime reports whether the operand that ends at token i is a date or a time.
func (s statement) isTime(i int, tables []Table) bool {
	if !s.at(i).is(")") {
		kind := s.typeAt(i, tables)
		return kind == "date" || strings.HasPrefix(kind, "timestamp") || s.at(i).is("current_date", "current_timestamp")
	}
	open := i - 1
	for open > 0 && s.at(open).depth > s.at(i).depth {
		open--
	}
	return s.at(open-1).is("cast", "try_cast") && s.at(i-1).is("date", "timestamp") ||
		s.at(open-1).is("date", "date_trunc", "date_add", "date_parse", "from_unixtime", "at_timezone", "with_timezone", "now")
}

// comparedWith returns the last token of the operand that the value at token i is compared with, or -1.
func (s statement) comparedWith(i int) int {
	at := i - 1
	switch {
	case s.at(at).is("=", "<", ">"):
		for s.at(at).is("=", "<", ">", "!") {
			at--
		}
		return at
	case s.at(at).is("and"):
		if at = i - 3; s.at(at).is("date", "timestamp") {
			at--
		}
	case s.at(at).is("(", ","):
		for s.at(at).is(",") || s.at(at).kind == quotedText {
			at--
		}
		if !s.at(at).is("(") {
			return s.operandAfter(i)
		}
		at--
	}
	if !s.at(at).is("between", "in") {
		return s.operandAfter(i)
	}
	if s.at(at - 1).is("not") {
		at--
	}
	return at - 1
}

// operandAfter returns the last token of the column or call that follows "value <", or -1.
func (s statement) operandAfter(i int) int {
	at := i + 1
	for s.at(at).is("=", "<", ">", "!") {
		at++
	}
	switch {
	case at == i+1 || s.at(i-1).is("date", "timestamp", "|"):
		return -1
	case s.at(at + 1).is("("):
		return s.closing(at + 1)
	case s.at(at + 1).is("."):
		return at + 2
	}
	return at
}

// numberGroups writes an alias in GROUP BY as its place among the selected, unless a column has that name too.
func (s statement) numberGroups(tables []Table) (edits []edit) {
	for i, t := range s.tokens {
		if !t.is("group") || !s.at(i+1).is("by") {
			continue
		}
		places := s.aliasesBefore(i)
		ends := []string{"having", "order", "limit", "offset", "fetch", "window", "union", "except", "intersect", ";"}
		for j := i + 2; j < len(s.tokens) && s.at(j).depth >= t.depth && !s.at(j).is(ends...); j++ {
			name, next := s.at(j), s.at(j+1)
			alone := s.at(j-1).is("by", ",") && (j+1 == len(s.tokens) || next.is(",", ")") || next.is(ends...))
			if place := places[name.text]; place > 0 && alone && name.isName() && name.depth == t.depth && !s.hasColumn(name.text, tables) {
				edits = append(edits, s.replace(j, j+1, strconv.Itoa(place)))
			}
		}
	}
	return edits
}

// aliasesBefore gives the place, from 1, of each alias of the SELECT that token i is a clause of. It gives
// none after a *, nor where a subquery or a WITH could bring a column of the same name.
func (s statement) aliasesBefore(i int) map[string]int {
	depth, start := s.at(i).depth, i
	for ; start > 0 && (!s.at(start).is("select") || s.at(start).depth != depth); start-- {
		if t := s.at(start); s.at(start-1).is("from", "join", ",") && (t.is("(", "unnest", "lateral") || s.definesCTE(t.text)) {
			return nil
		}
	}
	places, place := map[string]int{}, 1
	for j := start + 1; j < i && (!s.at(j).is("from") || s.at(j).depth != depth); j++ {
		switch t := s.at(j); {
		case t.depth != depth:
		case s.isStar(j):
			return places
		case t.is(","):
			place++
		case t.is("as"):
			places[s.at(j+1).text] = place
		}
	}
	return places
}

// hasColumn reports whether one of the statement's tables has such a column, or may, being unknown.
func (s statement) hasColumn(name string, tables []Table) bool {
	return slices.ContainsFunc(s.tableUses(), func(use tableUse) bool {
		known := use.among(tables)
		return len(known) == 0 && !s.definesCTE(use.table) || slices.ContainsFunc(known, func(t *Table) bool { return t.column(name) != nil })
	})
}
