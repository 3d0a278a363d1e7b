package probe

import (
	"errors"
	"slices"

	"github.com/pganalyze/pg_query_go/v6/parser"
)

// respell has the parser read what the other engines write in their
// own ways as something of the same shape. It is never run, so only what the
// checks look at has to keep its meaning.
func (s *source) respell() {
	for i := 0; i < len(s.tokens); i++ {
		t := &s.tokens[i]
		if s.is(i-1, ".") && t.word != "*" && t.word != "" {
			t.spelt = quoted(t.word)
			continue
		}
		switch t.word {
		case "==":
			t.spelt = "="
		case "<=>":
			t.spelt = "IS NOT DISTINCT FROM"
		case "div":
			t.spelt = "/"
		case "regexp", "rlike", "glob", "match":
			if !s.is(i+1, "(", ",", ")", "from") && !s.is(i-1, "as", ",", "select", "(") {
				t.spelt = "SIMILAR TO"
			}
		case "try_cast", "safe_cast":
			if s.is(i+1, "(") {
				t.spelt = "CAST"
			}
		case "qualify":
			if !s.is(i-1, "as", ",", "select", "(", "by") { // it picks among finished rows, as a LIMIT does
				s.blank(i, s.seek(i, "order", "limit", "union"))
			}
		case "is":
			s.respellIs(i)
		case "interval":
			s.respellInterval(i)
		case "limit":
			if s.is(i+2, ",") {
				s.tokens[i+2].spelt = "OFFSET"
			}
		case "separator":
			if i+1 < len(s.tokens) && s.tokens[i+1].Text {
				t.spelt = ","
			}
		case "with":
			if s.is(i+1, "rollup", "totals", "cube") && !s.is(i+2, "as", "(") {
				s.blank(i, i+2)
			}
		case "settings":
			if s.is(i+2, "=") {
				s.blank(i, s.seek(i))
			}
		case "any", "global":
			if s.is(i+1, "join", "left", "inner", "in") {
				s.blank(i, i+1)
			}
		case "final":
			if s.followsTable(i) {
				s.blank(i, i+1)
			}
		case "(":
			if s.is(t.mate+1, "(") && s.is(i-1, "quantile", "quantiles", "quantileexact", "topk") { // f(parameters)(arguments)
				s.tokens[t.mate].spelt, s.tokens[t.mate+1].spelt = ",", ""
			}
		}
	}
}

func (s *source) blank(from, to int) {
	for i := from; i < to; i++ {
		s.tokens[i].spelt = ""
	}
}

// followsTable reports whether token i comes after a table and its alias, if any, in a FROM clause.
func (s *source) followsTable(i int) bool {
	for back := i - 1; back >= max(0, i-6); back-- {
		if s.is(back, "from", "join") {
			return back < i-1 && !s.is(i-1, "as") && !s.is(i+1, ".")
		}
		if s.is(back, "on", "where", "by", ",", "(", ")") {
			break
		}
	}
	return false
}

// respellIs handles SQLite's "a IS b" and "a IS NOT b".
func (s *source) respellIs(i int) {
	operand, spelt := i+1, "IS NOT DISTINCT FROM"
	if s.is(operand, "not") {
		operand, spelt = i+2, "IS DISTINCT FROM"
	}
	if operand < len(s.tokens) && !s.is(operand, "null", "true", "false", "unknown", "distinct", "json") {
		s.blank(i, operand)
		s.tokens[i].spelt = spelt
	}
}

// respellInterval has "INTERVAL 3 MONTH" read as a call.
func (s *source) respellInterval(i int) {
	units := []string{"second", "minute", "hour", "day", "week", "month", "quarter", "year"}
	unit := s.seek(i+1, slices.Concat(units, []string{",", "and", "or", "from", "as", "+"})...)
	if unit > i+1 && unit <= i+12 && s.is(unit, units...) && !s.is(i+1, "=", "<>", "!=", "in") {
		s.tokens[i].spelt, s.tokens[unit].spelt = `"interval"(`, ")"
	}
}

// quoteCulprit makes a name of the word that the parser stopped at, or of the
// one before it, since other engines allow names such as "user" and "end".
func (s *source) quoteCulprit(text string, err error) bool {
	var syntax *parser.Error
	runes := []rune(text)
	if !errors.As(err, &syntax) || syntax.Cursorpos < 1 || syntax.Cursorpos > len(runes) {
		return false
	}
	at := s.tokenAt(len(string(runes[:syntax.Cursorpos-1])))
	for i := at; i >= max(0, at-1); i-- {
		t := &s.tokens[i]
		isWord := t.word != "" && 'a' <= t.word[0] && t.word[0] <= 'z'
		if isWord && t.spelt == t.Value && !s.is(i, "select", "from", "where", "join", "on", "and", "or", "as", "by") {
			t.spelt = quoted(t.word)
			return true
		}
	}
	return false
}
