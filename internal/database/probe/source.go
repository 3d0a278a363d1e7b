package probe

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pganalyze/pg_query_go/v6/parser"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/database"
)

const (
	// maxTokens bounds the parser's recursion, which runs on a C stack.
	maxTokens = 4000
	// maxRetries is how many words of a statement may turn out to be names that PostgreSQL reserves.
	maxRetries = 8
)

// errNotSelect marks a statement that describes the database, and so has nothing to check.
var errNotSelect = errors.New("it is not a SELECT")

// A source is the text of a statement. PostgreSQL's parser reads a respelling
// of it, token for token, so each place in the tree is a place in the text,
// and probes are edits of the text in its own dialect.
type source struct {
	sql    string
	tokens []token
}

type token struct {
	database.Token
	word   string // in lower case; empty if the token is quoted
	spelt  string // as the parser reads it
	offset int    // where it stands in what the parser reads
	mate   int    // for a parenthesis, the index of the other
}

// A span is the tokens from one index up to, and without, another.
type span struct{ from, to int }

func (s span) empty() bool { return s.from >= s.to }

func (s span) join(other span) span {
	if s.empty() {
		return other
	}
	if other.empty() {
		return s
	}
	return span{min(s.from, other.from), max(s.to, other.to)}
}

// read returns the statement's text and its tree.
func read(schema *database.Schema, sql string) (*source, gjson.Result, error) {
	raw, err := schema.Tokens(sql)
	if err != nil {
		return nil, gjson.Result{}, err
	}
	if len(raw) > maxTokens {
		return nil, gjson.Result{}, errors.New("the statement is too long to check")
	}
	s := &source{sql: sql}
	for _, t := range raw {
		s.add(t)
	}
	if s.is(0, "pragma", "show", "explain", "describe", "desc", "exists") {
		return nil, gjson.Result{}, errNotSelect
	}
	if !s.pair() {
		return nil, gjson.Result{}, errors.New("the parentheses do not match")
	}
	s.respell()
	for retries := 0; ; retries++ {
		text := s.layOut()
		tree, err := parser.ParseToJSON(text)
		if err == nil {
			return s, gjson.Get(tree, "stmts.0.stmt.SelectStmt"), nil
		}
		if retries == maxRetries || !s.quoteCulprit(text, err) {
			return nil, gjson.Result{}, err
		}
	}
}

// add appends a token, or joins it to the last if they are one number or operator.
func (s *source) add(t database.Token) {
	next := token{Token: t}
	switch {
	case t.Text:
		next.spelt = "'" + strings.ReplaceAll(t.Value, "'", "''") + "'"
	case t.Name:
		next.spelt = quoted(t.Value)
	default:
		next.word, next.spelt = strings.ToLower(t.Value), t.Value
	}
	if n := len(s.tokens); n > 0 && s.tokens[n-1].End == t.Start && continues(s.tokens[n-1].word, next.word) {
		last := &s.tokens[n-1]
		last.End, last.word = t.End, last.word+next.word
		last.spelt = last.word
		return
	}
	s.tokens = append(s.tokens, next)
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func isDigit(word string) bool { return word != "" && '0' <= word[0] && word[0] <= '9' }

func continues(last, next string) bool {
	if last == "" || next == "" {
		return false
	}
	if isDigit(strings.TrimPrefix(last, ".")) {
		return next == "." || isDigit(next) || strings.HasSuffix(last, "e") && (next == "-" || next == "+")
	}
	const operators = "<>=!~|&@#:?"
	return last == "." && isDigit(next) || last == "-" && next == ">" ||
		strings.Contains(operators, last[len(last)-1:]) && strings.Contains(operators, next[:1])
}

// pair matches the parentheses, and reports whether each has its mate.
func (s *source) pair() bool {
	var open []int
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.word == ")" {
			if len(open) == 0 {
				return false
			}
			t.mate, open = open[len(open)-1], open[:len(open)-1]
			s.tokens[t.mate].mate = i
		}
		if t.word == "(" {
			open = append(open, i)
		}
	}
	return len(open) == 0
}

// is reports whether token i is one of the given keywords or symbols.
func (s *source) is(i int, words ...string) bool {
	return 0 <= i && i < len(s.tokens) && slices.Contains(words, s.tokens[i].word)
}

// seek returns the first token from i on that is one of the words and stands
// in the same parentheses, or else where those end.
func (s *source) seek(i int, words ...string) int {
	for ; i < len(s.tokens) && !s.is(i, ")", ";") && (!s.is(i, words...) || s.is(i-1, ".", "as")); i++ {
		if s.is(i, "(") {
			i = s.tokens[i].mate
		}
	}
	return i
}

func (s *source) layOut() string {
	var b strings.Builder
	for i := range s.tokens {
		s.tokens[i].offset = b.Len()
		b.WriteString(s.tokens[i].spelt + " ")
	}
	return b.String()
}

// tokenAt returns the index of the token at one of the parser's locations.
func (s *source) tokenAt(offset int) int {
	i, exact := slices.BinarySearchFunc(s.tokens, offset, func(t token, offset int) int { return t.offset - offset })
	if !exact {
		i--
	}
	return max(i, 0)
}

// balanced widens a span until it holds both of each pair of parentheses.
func (s *source) balanced(at span) span {
	for i := at.from; i < at.to && i < len(s.tokens); i++ {
		if s.is(i, "(", ")") {
			at = at.join(span{s.tokens[i].mate, s.tokens[i].mate + 1})
		}
	}
	return span{at.from, min(at.to, len(s.tokens))}
}

// An edit replaces a span. One of no length inserts before its token.
type edit struct {
	span
	with string
}

func insert(before int, text string) edit { return edit{span{before, before}, text} }

// text returns a span as it was written, but for comments and for the edits
// that fall within it. An edit that overlaps an earlier one is left out.
func (s *source) text(at span, edits ...edit) string {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.from < at.from || e.to > at.to })
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var b strings.Builder
	next := at.from
	copyTo := func(end int) {
		for ; next < end; next++ {
			t := s.tokens[next]
			if next > at.from && s.tokens[next-1].End < t.Start {
				b.WriteByte(' ')
			}
			b.WriteString(s.sql[t.Start:t.End])
		}
	}
	for _, e := range edits {
		if e.from >= next {
			copyTo(e.from)
			b.WriteString(" " + e.with + " ")
			next = e.to
		}
	}
	copyTo(min(at.to, len(s.tokens))) // a subquery that selects nothing has no place of its own
	return strings.TrimSpace(b.String())
}

// edited returns the whole statement with the edits made.
func (s *source) edited(edits ...edit) string { return s.text(span{0, len(s.tokens)}, edits...) }
