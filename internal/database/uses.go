package database

import (
	"slices"
	"strings"
)

// A tableUse is a place where a statement reads a table or a CTE. Its names
// are in lower case.
type tableUse struct {
	schema, table, alias string

	first, last int  // the tokens of its name
	end         int  // the token after its alias, or after its name if it has none
	afterIn     bool // x IN table, as ClickHouse and SQLite allow
}

// among returns the tables that the use may mean.
func (use tableUse) among(tables []Table) (found []*Table) {
	for i := range tables {
		t := &tables[i]
		inSchema := t.schema == "" || use.schema == "" && !t.qualified || use.schema == strings.ToLower(t.schema)
		if inSchema && strings.EqualFold(use.table, t.Name) {
			found = append(found, t)
		}
	}
	return found
}

// afterTable are the keywords that may follow a table, and so are not its alias.
var afterTable = strings.Fields(`all anti any array asof cross except fetch final for force format full global group having
	ignore inner intersect join left limit lock natural offset on order outer partition paste pivot prewhere qualify right sample
	select semi settings straight_join tablesample union unpivot use using where window`)

// tableUses lists the tables that the statement names, leaving out functions
// that return one.
func (s statement) tableUses() (uses []tableUse) {
	selects, inFrom := map[int]bool{}, map[int]bool{} // by depth
	expected := false                                 // whether the next name is a table
	for i, t := range s.tokens {
		keyword := !s.at(i-1).is(".", "as")
		wasExpected := expected
		expected = false
		switch {
		case t.is("("):
			selects[t.depth+1], inFrom[t.depth+1], expected = false, wasExpected, wasExpected
		case t.is("select") && !s.at(i-1).is("."):
			selects[t.depth], inFrom[t.depth] = true, false
		case t.is("from"):
			expected = s.opensFrom(i, selects[t.depth])
			inFrom[t.depth] = inFrom[t.depth] || expected
		case t.is("join", "straight_join") && !s.at(i-1).is("select"):
			expected = !s.at(i-1).is("array") || s.dialect != clickhouseDialect
			inFrom[t.depth] = expected
		case t.is(","):
			expected = inFrom[t.depth]
		case t.is("table") && keyword:
			expected = true
		case t.is("where", "having", "limit", "with", "values") && keyword, s.at(i+1).is("by") && t.is("group", "order"),
			t.is("window") && s.at(i+2).is("as"), t.is("settings") && s.at(i+2).is("="):
			inFrom[t.depth] = false
		case wasExpected && (t.is("only", "lateral") && s.dialect == postgresDialect || t.is("{", "oj") && s.dialect == mysqlDialect),
			wasExpected && t.is("lateral") && s.dialect == snowflakeDialect:
			expected = true
		case wasExpected && s.dialect == snowflakeDialect && (t.kind == quotedText || t.is("@", "?", ":")): // no table of the schema
			uses = append(uses, tableUse{table: s.written(i, i+1), first: i, last: i, end: i + 1})
		case wasExpected && t.isName():
			if use := s.readUse(i); !s.at(use.last + 1).is("(") {
				uses = append(uses, use)
			}
		case t.isName() && s.at(i-1).is("in") && s.dialect.inTable && !s.at(i+1).is("("):
			use := s.readUse(i)
			use.afterIn = true
			uses = append(uses, use)
		}
	}
	return uses
}

// opensFrom tells a FROM clause from EXTRACT(day FROM t) and IS DISTINCT FROM.
func (s statement) opensFrom(i int, afterSelect bool) bool {
	if s.at(i-1).is("distinct") && s.at(i-2).is("is", "not") || s.at(i-1).is("fill") && s.at(i-2).is("with") {
		return false
	}
	if s.dialect == bigqueryDialect && !afterSelect { // a query in pipe syntax begins with its FROM
		open := i
		for open >= 0 && s.tokens[open].depth >= s.tokens[i].depth {
			open--
		}
		return !s.at(open - 1).is("extract")
	}
	if afterSelect || s.dialect != clickhouseDialect {
		return afterSelect
	}
	// ClickHouse lets FROM come before its SELECT.
	for _, t := range s.tokens[i:] {
		if t.depth < s.tokens[i].depth || t.depth == s.tokens[i].depth && t.is("select") {
			return t.is("select")
		}
	}
	return false
}

func (s statement) readUse(i int) tableUse {
	use := tableUse{table: s.at(i).text, first: i, last: i}
	for s.dialect.googleQuotes && s.at(use.last+1).is("-") && s.at(use.last+2).kind == word { // my-project.sales.orders
		use.last += 2
	}
	for s.at(use.last+1).is(".") && s.at(use.last+2).isName() {
		use.last += 2
		use.schema, use.table = use.table, s.at(use.last).text
	}
	if s.dialect.googleQuotes {
		parts := strings.Split(use.schema+"."+use.table, ".")
		use.schema, use.table = parts[len(parts)-2], parts[len(parts)-1]
	}
	use.end = use.last + 1
	switch next := s.at(use.end); {
	case next.is("as"):
		use.alias, use.end = s.at(use.end+1).text, min(use.end+2, len(s.tokens))
	case next.isName() && !next.is(afterTable...):
		use.alias, use.end = next.text, use.end+1
	}
	return use
}

// declares reports whether a WITH clause of the statement gives that name to a query or a value.
func (s statement) declares(name string) bool {
	for i, t := range s.tokens {
		if !t.isName() || t.text != name {
			continue
		}
		if s.dialect == clickhouseDialect && s.at(i-1).is("as") && s.at(i-2).is("]", ")") {
			return true
		}
		after := i + 1
		if s.at(after).is("(") {
			after = s.closing(after) + 1
		}
		if s.at(i-1).is("with", "recursive", ",") && s.at(after).is("as") && s.at(after+1).is("(", "materialized", "not") {
			return true
		}
	}
	return false
}

// closing returns the index of the ) that matches the ( at token i, or the number of tokens.
func (s statement) closing(i int) int {
	n := slices.IndexFunc(s.tokens[i+1:], func(t token) bool { return t.depth <= s.tokens[i].depth })
	if n < 0 {
		return len(s.tokens)
	}
	return i + 1 + n
}

// arguments returns the first token of each argument of the call whose ( is at
// token i, and then the token after its ). It returns nil if that is missing.
func (s statement) arguments(i int) []int {
	end := s.closing(i)
	if end == len(s.tokens) {
		return nil
	}
	starts := []int{i + 1}
	for j := i + 1; j < end; j++ {
		if s.tokens[j].is(",") && s.tokens[j].depth == s.tokens[i].depth+1 {
			starts = append(starts, j+1)
		}
	}
	return append(starts, end+1)
}

// isStar reports whether token i stands for all columns, unlike count(*) and a * b.
func (s statement) isStar(i int) bool {
	return s.at(i).is("*") && (s.at(i-1).is("select", "distinct", "all", ",", ".") || s.at(i+1).is("from", ","))
}

// written returns tokens[from:to] as they were written.
func (s statement) written(from, to int) string {
	return s.sql[s.tokens[from].start:s.tokens[to-1].end]
}
