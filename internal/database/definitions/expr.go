package definitions

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A Kind is a class of [Token].
type Kind int

// The kinds of token.
const (
	Symbol   Kind = iota // an operator, a parenthesis or a comma
	Keyword              // a word of SQL, or a type
	Function             // a name before a parenthesis
	Name                 // a column, or in a formula a metric
	Number
	Text
)

// A Token is one piece of a definition's SQL.
type Token struct {
	Kind Kind
	// Raw is the token as written, and Space says whether any came before it.
	Raw   string
	Space bool
	// Table and Column are the parts of a Name, unquoted. Table may be empty.
	Table, Column string
	// Subquery numbers the outermost subquery that holds the token, from 1.
	Subquery int
}

// Is reports whether t is one of the given lower-case words or symbols.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, strings.ToLower(t.Raw)) }

const namePart = `(?:[\pL_][\pL\pM\pN_$]*|"(?:[^"]|"")+"|` + "`[^`]+`)"

var (
	tokenPattern = lazy.Regexp(`(--[^\n]*|/\*(?s:.*?)\*/)|('(?:[^']|'')*')|((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(` +
		namePart + `(?:\.` + namePart + `)*)|::|[^\s\pZ]`)
	partPattern = lazy.Regexp(namePart)

	keywords = sync.OnceValue(func() []string {
		return strings.Fields(`all and any array as asc at between binary both by case collate cross current_date current_time
			current_timestamp desc distinct div else end escape except exists false filter for from full glob group having ilike in
			inner intersect interval is isnull join leading left like limit localtimestamp mod not notnull null on or order outer
			over partition precision regexp right rlike select similar some then to trailing true union using when where within xor`)
	})
	// softKeywords are also common as names of columns.
	softKeywords = sync.OnceValue(func() []string {
		return strings.Fields(`date time timestamp zone epoch second minute hour day week month quarter year dow isodow doy`)
	})
)

// Scan splits an expression into tokens, without its comments. It refuses
// text that could reach outside the parentheses that it will be put in.
func Scan(sql string) ([]Token, error) {
	var tokens []Token
	end := 0
	for _, m := range tokenPattern().FindAllStringSubmatchIndex(sql, -1) {
		t := Token{Raw: sql[m[0]:m[1]], Space: m[0] > end && len(tokens) > 0}
		switch {
		case m[2] >= 0:
			continue
		case m[4] >= 0:
			t.Kind = Text
		case m[6] >= 0:
			t.Kind = Number
		case m[8] >= 0:
			t.Kind = Name
		case t.Is("'", `"`, "`"):
			return nil, errors.New("a quote is not closed")
		case t.Is("‘", "’", "“", "”"):
			return nil, errors.New("use straight quotes ('), not curly ones")
		case t.Is(";"):
			return nil, errors.New("want one expression, with no semicolon")
		}
		tokens, end = append(tokens, t), m[1]
	}
	classify(tokens)
	return tokens, markSubqueries(tokens)
}

func at(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

// classify tells columns from the other words.
func classify(tokens []Token) {
	for i := range tokens {
		t, before, after := &tokens[i], at(tokens, i-1), at(tokens, i+1)
		if t.Kind != Name {
			continue
		}
		// A unit of time or a type stands beside a literal, or opens EXTRACT or AT TIME ZONE.
		soft := t.Is(softKeywords()...) && (after.Kind == Text || before.Kind == Text || before.Kind == Number ||
			before.Is("at") || at(tokens, i-2).Is("extract", "timestampdiff", "timestampadd", "interval", "at"))
		switch {
		case t.Is(keywords()...), soft, before.Is("::", "collate"), before.Is("as") && after.Is(")", "precision", "integer"),
			t.Is("integer") && at(tokens, i-2).Is("as"):
			t.Kind = Keyword
		case after.Is("("):
			t.Kind = Function
		default:
			t.Table, t.Column = SplitName(t.Raw)
		}
	}
}

// SplitName splits "table.column" at its last dot outside quotes, and unquotes it.
func SplitName(name string) (table, column string) {
	parts := partPattern().FindAllString(name, -1)
	if parts == nil || strings.Join(parts, ".") != name {
		parts = strings.Split(name, ".") // such as a name with a space, in a key that holds no SQL
	}
	for i, part := range parts {
		if len(part) > 2 && strings.ContainsAny(part[:1], "\"`") {
			parts[i] = strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
		}
	}
	return strings.Join(parts[:len(parts)-1], "."), parts[len(parts)-1]
}

func markSubqueries(tokens []Token) error {
	depth, count, opened := 0, 0, 0 // opened is the depth inside the current subquery
	for i, t := range tokens {
		switch {
		case t.Is("("):
			depth++
		case t.Is(")") && depth == 0:
			return errors.New("a ) closes nothing")
		case t.Is(")"):
			depth--
		case t.Is("select") && depth == 0:
			return errors.New("want an expression, not a whole SELECT")
		case t.Is("select") && opened == 0:
			count, opened = count+1, depth
		}
		if depth < opened {
			opened = 0
		}
		if opened > 0 {
			tokens[i].Subquery = count
		}
	}
	if depth > 0 {
		return errors.New("a ( is not closed")
	}
	return nil
}

// Write joins tokens into SQL again, on one line.
func Write(tokens []Token) string {
	var b strings.Builder
	for _, t := range tokens {
		if t.Space {
			b.WriteByte(' ')
		}
		b.WriteString(t.Raw)
	}
	return b.String()
}

// Names returns the columns of an expression, or the metrics of a formula.
// Those in a subquery are left out.
func Names(sql string) []Token {
	tokens, _ := Scan(sql) // a Set holds only what scans
	return slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind != Name || t.Subquery > 0 })
}

// plain reports whether name can stand in a formula and as a tool's argument.
func plain(name string) bool {
	initial, _ := utf8.DecodeRuneInString(name)
	return name != "" && !unicode.IsDigit(initial) && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
}
