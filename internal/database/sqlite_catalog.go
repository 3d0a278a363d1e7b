package database

import (
	"context"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"
)

func (e *sqliteEngine) tables(ctx context.Context) ([]Table, error) {
	conn, _, _, err := e.connect(false)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := registerFunctions(conn); err != nil { // a view may use them
		return nil, err
	}
	list, err := listSQLite(ctx, conn)
	if err != nil {
		return nil, e.explain(err)
	}
	var tables []Table
	for _, entry := range list {
		if entry[1] != "shadow" {
			tables = append(tables, describeSQLite(ctx, conn, entry[0], entry[1]))
		}
	}
	definitions, err := askSQLite(ctx, conn, "SELECT name, sql FROM sqlite_schema WHERE type = 'table'")
	if err != nil {
		return nil, e.explain(err)
	}
	for _, definition := range definitions {
		if t := findTable(tables, definition[0]); t != nil {
			readComments(t, definition[1])
		}
	}
	resolveKeys(tables)
	return tables, e.markUnreadable(ctx, conn, tables)
}

// markUnreadable finds the views that read something hidden.
func (e *sqliteEngine) markUnreadable(ctx context.Context, conn *sqlite3.SQLiteConn, tables []Table) error {
	if len(e.hidden) == 0 {
		return nil
	}
	if err := e.restrict(ctx, conn); err != nil {
		return unavailable(err)
	}
	for i, t := range tables {
		if t.View {
			_, err := askSQLite(ctx, conn, "SELECT * FROM "+sqliteDialect.quote(t.Name)+" LIMIT 0")
			tables[i].unreadable = err != nil
		}
	}
	return nil
}

func askSQLite(ctx context.Context, conn *sqlite3.SQLiteConn, sql string) ([][]string, error) {
	return readAll(func(out *collector) error { return readSQLite(ctx, conn, sql, out) })
}

// listSQLite returns the name and kind of each table and view.
func listSQLite(ctx context.Context, conn *sqlite3.SQLiteConn) ([][]string, error) {
	return askSQLite(ctx, conn, `SELECT name, type FROM pragma_table_list
		WHERE schema = 'main' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY lower(name)`)
}

// describeSQLite leaves without columns, and so out of the schema, a table that
// cannot be read: a broken view, or one that needs a module this build lacks.
func describeSQLite(ctx context.Context, conn *sqlite3.SQLiteConn, name, kind string) Table {
	t := Table{Name: name, View: kind == "view"}
	of := "(" + sqliteDialect.literal(name) + ", 'main')"
	columns, _ := askSQLite(ctx, conn, "SELECT name, type FROM pragma_table_xinfo"+of+" WHERE hidden <> 1 ORDER BY cid")
	for _, c := range columns {
		t.Columns = append(t.Columns, Column{Name: c[0], Type: c[1]})
	}
	primary, _ := askSQLite(ctx, conn, "SELECT name FROM pragma_table_xinfo"+of+" WHERE pk > 0 ORDER BY pk")
	for _, c := range primary {
		t.PrimaryKey = append(t.PrimaryKey, c[0])
	}
	keys, _ := askSQLite(ctx, conn, `SELECT id, "from", "table", "to" FROM pragma_foreign_key_list`+of+" ORDER BY id DESC, seq")
	for _, k := range keys {
		t.addForeignKey(k[0], k[1], k[2], k[3])
	}
	return t
}

// resolveKeys fills in the columns of "REFERENCES table", its primary key.
func resolveKeys(tables []Table) {
	for _, t := range tables {
		for i, k := range t.ForeignKeys {
			if target := findTable(tables, k.Table); target != nil && k.To[0] == "" && len(target.PrimaryKey) == len(k.To) {
				t.ForeignKeys[i].To = slices.Clone(target.PrimaryKey)
			}
		}
	}
}

// readComments takes comments from a CREATE TABLE statement, the only place
// where SQLite keeps them. One at the end of a line describes what is on that
// line; one on a line of its own, the column that follows.
func readComments(t *Table, definition string) {
	if !strings.Contains(definition, "--") && !strings.Contains(definition, "/*") {
		return
	}
	tokens, _ := lex(sqliteDialect, definition)
	subject := &t.Comment
	for i := 1; i < len(tokens); i++ {
		before, next := tokens[i-1], tokens[i]
		sameLine, below, _ := strings.Cut(definition[before.end:next.start], "\n")
		addComment(subject, sameLine)
		if next.depth == 1 && (before.is(",") || before.is("(") && before.depth == 0) {
			subject = new(string) // a constraint's comment is dropped
			if c := t.column(next.text); c != nil {
				subject = &c.Comment
			}
		}
		addComment(subject, below)
	}
}

var commentMarks = strings.NewReplacer("--", " ", "/*", " ", "*/", " ")

func addComment(to *string, gap string) {
	*to = oneLine(*to + " " + commentMarks.Replace(gap))
}
