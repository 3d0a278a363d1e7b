package database

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-sqlite3"
)

const sqliteRecursive = 33 // the authorizer action that the driver does not name

var (
	catalogName = regexp.MustCompile(`^sqlite_((temp_)?(master|schema)|sequence|stat\d)$`)

	describingPragmas = []string{"table_info", "table_xinfo", "table_list", "foreign_key_list", "index_list", "index_info", "index_xinfo"}

	// shadowSuffixes end the names of the tables where a full-text or R*Tree
	// table keeps its content.
	shadowSuffixes = []string{"_content", "_segdir", "_segments", "_docsize", "_stat", "_data", "_idx", "_node", "_rowid", "_parent"}
)

// restrict makes a new connection safe for untrusted SQL.
func (e *sqliteEngine) restrict(ctx context.Context, conn *sqlite3.SQLiteConn) error {
	if err := registerFunctions(conn); err != nil {
		return err
	}
	denied, err := e.shadowHidden(ctx, conn)
	if err != nil {
		return err
	}
	if _, err := conn.Exec("PRAGMA query_only = ON", nil); err != nil {
		return err
	}
	conn.SetLimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	conn.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, e.maxValue)
	conn.SetLimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)
	conn.RegisterAuthorizer(func(action int, first, second, _ string) int {
		if e.allows(action, strings.ToLower(first), strings.ToLower(second), denied) {
			return sqlite3.SQLITE_OK
		}
		return sqlite3.SQLITE_DENY
	})
	return nil
}

func (e *sqliteEngine) allows(action int, first, second string, denied []string) bool {
	switch action {
	case sqlite3.SQLITE_SELECT, sqliteRecursive:
		return true
	case sqlite3.SQLITE_FUNCTION:
		return second != "load_extension" && second != "fts3_tokenizer"
	case sqlite3.SQLITE_PRAGMA:
		return len(e.hidden) == 0 && slices.Contains(describingPragmas, first)
	case sqlite3.SQLITE_READ:
		return len(e.hidden) == 0 || !strings.HasPrefix(first, "sqlite_") && !slices.Contains(denied, first) &&
			!e.hidden.has("", first) && !e.hidden.has("", first, second)
	}
	return false
}

// shadowHidden puts a temporary view of the visible columns in front of each
// table that has hidden ones. That keeps SELECT * working, and covers USING and
// NATURAL joins, whose columns SQLite does not show to the authorizer. It
// returns the tables that hold a copy of hidden content.
func (e *sqliteEngine) shadowHidden(ctx context.Context, conn *sqlite3.SQLiteConn) (denied []string, err error) {
	if len(e.hidden) == 0 {
		return nil, nil
	}
	list, err := listSQLite(ctx, conn)
	if err != nil {
		return nil, err
	}
	for _, entry := range list {
		name, kind := entry[0], entry[1]
		stores := kind == "shadow" && slices.ContainsFunc(shadowSuffixes, func(suffix string) bool {
			owner, ok := strings.CutSuffix(name, suffix)
			return ok && e.hidden.touches(owner)
		})
		if stores {
			denied = append(denied, strings.ToLower(name))
		} else if !e.hidden.touches(name) {
			continue
		}
		visible := "NULL"
		if t := e.hidden.filter([]Table{describeSQLite(ctx, conn, name, kind)}); len(t) == 1 && !stores {
			visible = strings.Join(mapped(t[0].Columns, func(c Column) string { return sqliteDialect.quote(c.Name) }), ", ")
		}
		view := fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT %s FROM main.%[1]s", sqliteDialect.quote(name), visible)
		if _, err := conn.Exec(view, nil); err != nil {
			return nil, err
		}
	}
	return denied, ctx.Err()
}

// screenSQLite refuses the tables that shadowHidden cannot cover: SQLite's own,
// and main.table. A string serves as a name there, so a token's kind is no guide.
func (h hidden) screenSQLite(s statement) error {
	for i, t := range s.tokens {
		if catalogName.MatchString(t.text) {
			return errHidden
		}
		if t.text != "main" || !s.at(i+1).is(".") {
			continue
		}
		table := s.at(i + 2).text
		if h.touches(table) || slices.ContainsFunc(shadowSuffixes, func(suffix string) bool { return h.touches(strings.TrimSuffix(table, suffix)) }) {
			return errors.New(`write the table's name without "main."`)
		}
	}
	return nil
}

// explain rewords the errors whose own text would mislead, or name what is hidden.
func (e *sqliteEngine) explain(err error) error {
	var cause sqlite3.Error
	if !errors.As(err, &cause) {
		return err
	}
	switch cause.Code {
	case sqlite3.ErrAuth, sqlite3.ErrReadonly:
		if len(e.hidden) > 0 && cause.Code == sqlite3.ErrAuth {
			return fmt.Errorf("%w, and only SELECT", errHidden)
		}
		return errReadOnly
	case sqlite3.ErrTooBig:
		return fmt.Errorf("a value is larger than the limit of %d bytes; leave that column out or aggregate less text", e.maxValue)
	case sqlite3.ErrBusy, sqlite3.ErrLocked, sqlite3.ErrCantOpen, sqlite3.ErrCorrupt, sqlite3.ErrNotADB, sqlite3.ErrIoErr:
		return unavailable(err)
	}
	return err
}

// checkQuotedNames catches a misspelt "column", which SQLite takes for a string:
// sum("totl") would be 0. It compiles the statement with such names in
// backticks, which are never strings. "Text" where a value belongs is accepted.
func checkQuotedNames(conn *sqlite3.SQLiteConn, sql string) error {
	if !strings.Contains(sql, `"`) {
		return nil
	}
	tokens, err := lex(sqliteDialect, sql)
	if err != nil {
		return err
	}
	s, strict := statement{tokens: tokens}, []byte(sql)
	inList := map[int]bool{} // by depth: among a function's arguments or the values of an IN
	for i, t := range tokens {
		before := s.at(i - 1)
		switch {
		case t.is("("):
			inList[t.depth+1] = !s.at(i+1).is("select", "with", "partition", "order")
		case sql[t.start] != '"', strings.ContainsAny(t.text, "`\"") || strings.HasPrefix(t.text, "%") || !strings.ContainsFunc(t.text, unicode.IsLetter):
		case before.is("=") && !s.at(i-2).is("<", ">"), before.is(">") && s.at(i-2).is("<"), // =, != and <>, but no ordering
			before.is("|", "like", "glob", "regexp", "match", "is", "between"),
			before.is("when") && s.at(i+1).is("then"), before.is("and") && s.at(i-3).is("between"),
			before.is(",") && inList[t.depth], before.is("(") && s.at(i-2).is("in", "values", "date", "datetime", "julianday"):
		default:
			strict[t.start], strict[t.end-1] = '`', '`'
		}
	}
	stmt, err := conn.Prepare(string(strict))
	if err == nil {
		return stmt.Close()
	}
	if strings.HasPrefix(err.Error(), "no such column") {
		return fmt.Errorf("%w (double quotes are for names; text goes in single quotes)", err)
	}
	return nil // the statement as written reports it
}

func mapped[T, U any](items []T, fn func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = fn(item)
	}
	return out
}
