package database

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// Pick describes as much of the schema as fits in budgetTokens, by the given
// way of counting. If all of it fits, the text is the same for every question
// and complete is true. Otherwise it holds the tables that bear most on the
// question, best first, with those that join them; picked lists their names.
func (s *Schema) Pick(question string, budgetTokens int, count func(string) int) (text string, picked []string, complete bool) {
	// Every table in short serves a model better than some of them in full.
	for _, whole := range []func() string{s.whole, s.compact} {
		if len(s.Tables) > budgetTokens/2 || s.pending > 0 { // counting them all would take long, and be in vain
			break
		}
		if text := whole(); count(text) <= budgetTokens {
			return text, s.Names(), true
		}
	}
	var parts []string
	left, misses := budgetTokens, 0
	for _, i := range s.candidates(question) {
		t := s.Tables[i]
		part := s.describe(t)
		// One very wide table must not crowd out the rest, nor be left out.
		room := left
		if len(s.Tables) > 1 && len(parts) < 3 {
			room = left * 2 / 3
		}
		if count(part) > room && len(parts) < 3 {
			part = s.abridge(t, question, func(text string) bool { return count(text) <= room })
		}
		if cost := count(part); part != "" && cost <= left {
			parts, picked, left = append(parts, part), append(picked, t.fullName()), left-cost
		} else if misses++; misses == 20 {
			break
		}
	}
	// The count of a text need not be the sum of its parts' counts.
	for len(parts) > 0 && count(strings.Join(parts, "")) > budgetTokens {
		parts, picked = parts[:len(parts)-1], picked[:len(picked)-1]
	}
	return strings.Join(parts, ""), picked, false
}

// describeCompactly writes a table on one line: its columns, what they refer
// to, and the types of those that hold times.
func (s *Schema) describeCompactly(t Table) string {
	columns := mapped(t.Columns, func(c Column) string {
		code := s.dialect.ident(c.Name)
		if kind := strings.ToLower(c.Type); strings.Contains(kind, "date") || strings.Contains(kind, "time") {
			code += " " + kind
		} else if s.dialect.nested(c) {
			code += " " + clip.Line(c.Type, maxComment)
		}
		for _, k := range t.ForeignKeys {
			if i := slices.Index(k.Columns, c.Name); i >= 0 {
				code += " references " + k.Table + "." + s.dialect.ident(k.To[i])
			}
		}
		return code
	})
	line := t.sqlName(s.dialect.ident) + "(" + strings.Join(columns, ", ") + ")"
	if t.layout != "" {
		line += " -- " + clip.Line(t.layout, maxComment)
	}
	return line + "\n"
}

// candidates orders the tables for a question. When no word matches, as when it
// is in another language, the most connected tables are the best guess.
func (s *Schema) candidates(question string) []int {
	x := s.index()
	order := x.rank(question)
	if len(order) == 0 {
		for i := range s.Tables {
			order = append(order, i)
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(x.links[b]), len(x.links[a])) })
	}
	return order
}

// abridge describes a table in a text that fits, or returns "". Examples go
// first, then the columns that are neither keys nor mentioned in the question.
func (s *Schema) abridge(t Table, question string, fits func(string) bool) string {
	asked := stems(question)
	columns, relevance := slices.Clone(t.Columns), map[string]int{}
	for i, c := range columns {
		for _, term := range stems(c.Name + " " + c.Comment + " " + strings.Join(c.Examples, " ")) {
			if slices.Contains(asked, term) {
				relevance[c.Name]++
			}
		}
		if slices.Contains(t.PrimaryKey, c.Name) ||
			slices.ContainsFunc(t.ForeignKeys, func(k ForeignKey) bool { return slices.Contains(k.Columns, c.Name) }) {
			relevance[c.Name] += 100
		}
		if relevance[c.Name] == 0 {
			columns[i].Examples = nil
		}
	}
	slices.SortStableFunc(columns, func(a, b Column) int { return relevance[b.Name] - relevance[a.Name] })
	with := func(n int) string {
		short := t
		if short.Columns = columns[:n]; n < len(columns) {
			short.Comment = fmt.Sprintf("only %d of its %d columns are shown. %s", n, len(columns), t.Comment)
		}
		return s.describe(short)
	}
	n := sort.Search(len(columns), func(n int) bool { return !fits(with(n + 1)) })
	if n == 0 {
		return ""
	}
	return with(n)
}
