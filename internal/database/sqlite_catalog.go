package database

import (
	"context"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/sheet"
)

func (e *sqliteEngine) catalog(ctx context.Context) (catalog, error) {
	conn, err := e.connect(false)
	if err != nil {
		return catalog{}, err
	}
	defer conn.Close()
	entries, err := listSQLite(ctx, conn.SQLiteConn)
	if err != nil {
		return catalog{}, e.explain(err)
	}
	return readSQLiteCatalog(ctx, conn, entries)
}

func readSQLiteCatalog(ctx context.Context, conn sqliteConn, entries []sqliteEntry) (catalog, error) {
	var tables []Table
	for _, entry := range entries {
		if entry.owner(entries) != "" {
			continue
		}
		t := describeSQLite(ctx, conn.SQLiteConn, entry.name, entry.kind)
		if t.View || entry.isVirtual() {
			t.definition = entry.definition
		} else {
			readComments(&t, entry.definition)
			readFormulas(&t, entry.definition)
		}
		if columns := entry.fts5Columns(); len(t.Columns) == 0 && columns != nil {
			t.Columns = mapped(columns, func(name string) Column { return Column{Name: name, Type: "TEXT"} })
			t.Comment = "Search it with LIKE, not MATCH."
		}
		if first := firstOfSheet(conn.book.Report, t.Name); first != "" {
			t.sharesRows = [][2]string{{"", first}}
		}
		tables = append(tables, t)
	}
	resolveKeys(tables)
	triggers, err := askSQLite(ctx, conn.SQLiteConn, "SELECT tbl_name, sql FROM sqlite_schema WHERE type = 'trigger'")
	if err != nil {
		return catalog{}, err
	}
	for _, trigger := range triggers {
		if t := findTable(tables, trigger[0]); t != nil {
			t.triggers = append(t.triggers, trigger[1])
		}
	}
	// A table that was being described when time ran out lacks its columns.
	return catalog{tables: tables, book: conn.book}, ctx.Err()
}

// firstOfSheet returns the table that has its sheet's name, if the given one lies below it.
func firstOfSheet(report sheet.Report, table string) string {
	own := slices.IndexFunc(report, func(e sheet.Entry) bool { return e.Table == table })
	if own < 0 {
		return ""
	}
	first := slices.IndexFunc(report, func(e sheet.Entry) bool { return e.Table != "" && e.Sheet == report[own].Sheet })
	if report[first].Table == table {
		return ""
	}
	return report[first].Table
}

// readFormulas takes the expressions of generated columns from a CREATE TABLE statement.
func readFormulas(t *Table, definition string) {
	tokens, _ := lex(sqliteDialect, definition)
	s := statement{sql: definition, tokens: tokens}
	var column *Column
	for i, next := range tokens {
		before := s.at(i - 1)
		switch {
		case next.depth != 1:
		case before.is(",") || before.is("(") && before.depth == 0:
			column = t.column(next.text)
		case column != nil && before.is("as") && next.is("("):
			column.formula = s.written(i, s.closing(i))
		}
	}
}

func askSQLite(ctx context.Context, conn *sqlite3.SQLiteConn, sql string) ([][]string, error) {
	return readAll(func(out *collector) error { return readSQLite(ctx, conn, sql, out) })
}

func listSQLite(ctx context.Context, conn *sqlite3.SQLiteConn) ([]sqliteEntry, error) {
	rows, err := askSQLite(ctx, conn, `SELECT l.name, l.type, s.sql FROM pragma_table_list l CROSS JOIN sqlite_schema s ON s.name = l.name
		WHERE l.schema = 'main' AND s.type IN ('table', 'view') AND l.name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY lower(l.name)`)
	return mapped(rows, func(r []string) sqliteEntry { return sqliteEntry{r[0], r[1], r[2]} }), err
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
	*to = clip.OneLine(*to + " " + commentMarks.Replace(gap))
}
