package database

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxStatementBytes = 256 << 10

var errReadOnly = errors.New("this database is read-only: only SELECT statements can run")

// A statement is one SQL statement, without the comments and semicolons
// around it.
type statement struct {
	dialect *dialect
	sql     string // as given
	tokens  []token
}

// parse accepts one statement that looks like a read. It gives early and clear
// refusals; what keeps the data safe is each engine's own enforcement.
func parse(d *dialect, sql string) (statement, error) {
	if len(sql) > maxStatementBytes {
		return statement{}, fmt.Errorf("the statement is longer than %d bytes", maxStatementBytes)
	}
	if strings.ContainsRune(sql, 0) {
		return statement{}, errors.New("the statement holds a NUL character; remove it")
	}
	sql = strings.TrimSpace(strings.TrimPrefix(sql, "\ufeff"))
	tokens, err := lex(d, sql)
	if err != nil {
		return statement{}, err
	}
	for len(tokens) > 0 && tokens[0].is(";") {
		tokens = tokens[1:]
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return statement{}, errors.New("the query is empty; give one SELECT statement")
	}
	s := statement{dialect: d, sql: sql, tokens: tokens}
	s.unwrap()
	return s, s.check()
}

// unwrap drops parentheses around the whole statement, which SQLite refuses
// and which would conceal its LIMIT.
func (s *statement) unwrap() {
	for len(s.tokens) > 2 && s.tokens[0].is("(") && s.at(len(s.tokens)-1).is(")") {
		inner := s.tokens[1 : len(s.tokens)-1]
		if slices.ContainsFunc(inner, func(t token) bool { return t.depth <= s.tokens[0].depth }) {
			return
		}
		s.tokens = inner
	}
}

func (s statement) check() error {
	if !s.verb().is(s.dialect.starts...) {
		return errReadOnly
	}
	if s.at(0).is("show") && (s.at(1).is("grants") || s.at(2).is("user")) {
		return errors.New("accounts cannot be shown") // the answer holds password hashes
	}
	for i, t := range s.tokens {
		switch {
		case t.is(";"):
			return errors.New("send one statement at a time")
		// A number may run straight into the keyword, as in 1.0INTO and \NINTO.
		case s.dialect.spacedDashes && t.is("outfile", "dumpfile") && s.at(i+1).kind == quotedText,
			s.dialect == snowflakeDialect && s.actsOnSnowflake(i), t.is("into") && !s.at(i-1).is(".", "as"):
			return errReadOnly
		case t.isName() && s.at(i+1).is("(") && slices.Contains(s.dialect.banned, t.text):
			return fmt.Errorf("the function %s is not allowed: it does more than read the database", t.text)
		}
	}
	return nil
}

// at returns token i, or the zero token beyond either end.
func (s statement) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{}
	}
	return s.tokens[i]
}

func (s statement) verb() token {
	return s.at(slices.IndexFunc(s.tokens, func(t token) bool { return !t.is("(") }))
}

func (s statement) text() string {
	return s.sql[s.tokens[0].start:s.tokens[len(s.tokens)-1].end]
}

// splice returns the statement's text with sql[from:to] replaced.
func (s statement) splice(from, to int, with string) string {
	return s.sql[s.tokens[0].start:from] + with + s.sql[to:s.tokens[len(s.tokens)-1].end]
}

// An ownLimit is a statement's outermost LIMIT or FETCH. The zero value is none.
type ownLimit struct {
	rows    int
	probed  bool // the statement was changed to ask for one row more
	assumed bool // it could not be, so a result of that many rows may be partial
}

// probeLimit returns the text to run. Where it can, it raises the outermost
// limit by one: the extra row tells "5 of many" from "all 5".
func (s statement) probeLimit() (string, ownLimit) {
	at, combined := s.findLimit()
	count, next := s.at(at), s.at(at+1)
	switch {
	case at < 0, count.is("all", "null"), count.is("-") && s.dialect == sqliteDialect:
		return s.text(), ownLimit{}
	case count.is("row", "rows") && next.is("only"):
		return s.splice(count.start, count.start, "2 "), ownLimit{rows: 1, probed: true}
	}
	n, err := strconv.ParseUint(count.text, 10, 64)
	switch {
	case err != nil || count.kind != word || next.kind == symbol:
		return s.text(), ownLimit{rows: 1, assumed: true}
	case n >= 1<<31-1:
		return s.text(), ownLimit{}
	case combined && s.dialect.branchLimits, slices.ContainsFunc(s.tokens[at:], func(t token) bool { return t.is("ties") }):
		return s.text(), ownLimit{rows: int(n), assumed: true}
	}
	return s.splice(count.start, count.end, strconv.FormatUint(n+1, 10)), ownLimit{rows: int(n), probed: true}
}

// innerLimits returns the row counts of the subqueries' limits, but for 1,
// which asks for the best row and not for the start of a list.
func (s statement) innerLimits() (counts []int) {
	for i, t := range s.tokens {
		count := s.at(i + 1)
		if t.is("fetch") {
			count = s.at(i + 2)
		} else if s.at(i + 2).is(",") {
			count = s.at(i + 3)
		}
		if t.is("limit", "fetch") && t.depth > s.tokens[0].depth {
			if n, err := strconv.Atoi(count.text); err == nil && n > 1 {
				counts = append(counts, n)
			}
		}
	}
	return counts
}

// findLimit returns the index of the outermost limit's row count, or -1, and
// whether the statement combines several SELECTs.
func (s statement) findLimit() (at int, combined bool) {
	at = -1
	if s.verb().is("explain") {
		return at, false
	}
	for i, t := range s.tokens {
		if t.depth != s.tokens[0].depth || s.at(i-1).is(".", "as", "select", ",", "by", "where", "and", "or") {
			continue
		}
		switch {
		case t.is("union", "intersect", "except"):
			combined = true
		case t.is("fetch") && s.at(i+1).is("first", "next"):
			at = i + 2
		case t.is("limit"):
			count := i + 1
			if s.at(i+2).is(",", "offset") && s.at(i+4).is("by") || s.at(i+2).is("by") {
				continue // ClickHouse's limit for each group
			}
			if s.at(i + 2).is(",") {
				count = i + 3
			}
			at = count
		}
	}
	return at, combined
}
