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
)

// restrict makes a new connection safe for untrusted SQL. Every change to the
// source brings a new connection, so the door sees each state before a query does.
func (e *sqliteEngine) restrict(ctx context.Context, conn sqliteConn) error {
	hidden, err := e.standIn(ctx, conn)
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
		if allows(action, strings.ToLower(first), strings.ToLower(second), hidden) {
			return sqlite3.SQLITE_OK
		}
		return sqlite3.SQLITE_DENY
	})
	return nil
}

func allows(action int, first, second string, h hidden) bool {
	switch action {
	case sqlite3.SQLITE_SELECT, sqliteRecursive:
		return true
	case sqlite3.SQLITE_FUNCTION:
		return second != "load_extension" && second != "fts3_tokenizer"
	case sqlite3.SQLITE_PRAGMA:
		return len(h) == 0 && slices.Contains(describingPragmas, first)
	case sqlite3.SQLITE_READ:
		return len(h) == 0 || !strings.HasPrefix(first, "sqlite_") && !h.has("", first) && !h.has("", first, second)
	}
	return false
}

// standIn puts a temporary view in front of each FTS5 table, and of each table
// of which anything is hidden. That keeps SELECT * working, and covers USING and
// NATURAL joins, whose columns SQLite does not show to the authorizer. It
// returns what the authorizer is to deny.
func (e *sqliteEngine) standIn(ctx context.Context, conn sqliteConn) (hidden, error) {
	if len(e.door.hide) == 0 {
		found, err := askSQLite(ctx, conn.SQLiteConn, "SELECT 1 FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE%fts5%'")
		if len(found) == 0 {
			return nil, err
		}
	}
	entries, err := listSQLite(ctx, conn.SQLiteConn)
	if err != nil {
		return nil, err
	}
	found, err := readSQLiteCatalog(ctx, conn, entries)
	if err != nil {
		return nil, err
	}
	seen, err := e.door.see(sqliteDialect, found)
	if err != nil {
		return nil, err
	}
	denied := slices.Clone(seen.hidden)
	for _, entry := range entries {
		if owner := entry.owner(entries); owner != "" && denied.has("", owner) {
			denied = append(denied, strings.ToLower(entry.name))
		}
		view := standInView(entry, denied, seen.tables)
		if view == "" {
			continue
		}
		if _, err := conn.Exec(view, nil); err != nil {
			return nil, err
		}
	}
	return denied, nil
}

// standInView returns the statement that creates the view for an entry, or "" if it needs none.
func standInView(entry sqliteEntry, denied hidden, visible []Table) string {
	if !denied.touches(entry.name) {
		if columns := entry.fts5Columns(); columns != nil {
			return entry.fts5View(columns)
		}
		return ""
	}
	columns := "NULL"
	if t := findTable(visible, entry.name); t != nil {
		columns = strings.Join(mapped(t.Columns, func(c Column) string { return sqliteDialect.quote(c.Name) }), ", ")
	}
	return fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT %s FROM main.%[1]s", sqliteDialect.quote(entry.name), columns)
}

// screenSQLite refuses the tables that no view can stand in for: SQLite's own,
// and main.table. A string serves as a name there, so a token's kind is no guide.
func screenSQLite(s statement) error {
	for i, t := range s.tokens {
		if catalogName.MatchString(t.text) {
			return errHidden
		}
		if t.text == "main" && s.at(i+1).is(".") {
			return errors.New(`write the table's name without "main.", and do not use main as an alias`)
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
		if len(e.door.hide) > 0 && cause.Code == sqlite3.ErrAuth {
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
		case sql[t.start] != '"', strings.ContainsAny(t.text, "`\"") || strings.HasPrefix(t.text, "%") ||
			!strings.ContainsFunc(t.text, unicode.IsLetter):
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
