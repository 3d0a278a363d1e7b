package database

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// A Lent is a table for [FromTables]: some rows, or a table of an uploaded spreadsheet.
type Lent struct {
	Name    string
	Columns []string
	Rows    [][]any
	// From, if set, came from [FromSheet], and holds the Table.
	From  *DB
	Table string
}

// A scratch is a temporary SQLite file.
type scratch struct{ *sandbox.Folder }

func (s scratch) dsn() string {
	return "file:" + uriEscaper.Replace(filepath.ToSlash(filepath.Join(s.Path, "tables.db")))
}

func (s scratch) locate() (location, error) {
	return location{dsn: s.dsn() + "?mode=ro&immutable=1"}, nil
}

func (s scratch) close() error { return s.Remove() }

// FromTables returns a SQLite database of copies of the tables, which lasts until Close. It ignores cfg.URL.
func FromTables(ctx context.Context, cfg Config, tables []Lent) (*DB, error) {
	db, err := newDB(cfg)
	if err != nil {
		return nil, err
	}
	folder, err := sandbox.NewFolder()
	if err != nil {
		return nil, unavailable(err)
	}
	file := scratch{folder}
	if err := file.fill(ctx, tables); err != nil {
		return nil, errors.Join(unavailable(err), file.close())
	}
	db.useSQLite(file)
	return db, nil
}

func (s scratch) fill(ctx context.Context, tables []Lent) error {
	conn, err := sql.Open("sqlite3", s.dsn()+"?_journal=OFF&_sync=OFF")
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.SetMaxOpenConns(1) // an attachment belongs to its connection
	for _, t := range tables {
		if t.From == nil {
			err = t.insert(ctx, conn)
		} else {
			err = t.copy(ctx, conn)
		}
		if err != nil {
			return fmt.Errorf("copy %s: %w", t.Name, err)
		}
	}
	return nil
}

func inQuotes(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (t Lent) copy(ctx context.Context, conn *sql.DB) error {
	if !t.From.isSpreadsheet() || len(t.From.cfg.Hide) > 0 || !t.From.ShowsValues() {
		return errors.New("only an upload can be copied whole")
	}
	at, err := t.From.engine.(*sqliteEngine).locate()
	if err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, "ATTACH ? AS lender; CREATE TABLE main."+inQuotes(t.Name)+" AS SELECT * FROM lender."+inQuotes(t.Table)+
		"; DETACH lender", at.dsn)
	return err
}

// DistinctNames numbers the columns whose names repeat, as a table needs.
func DistinctNames(columns []string) (names []string) {
	for _, column := range columns {
		name := column
		for n := 2; name == "" || slices.ContainsFunc(names, func(taken string) bool { return strings.EqualFold(taken, name) }); n++ {
			name = fmt.Sprintf("%s_%d", column, n)
		}
		names = append(names, name)
	}
	return names
}

func (t Lent) insert(ctx context.Context, conn *sql.DB) error {
	columns := DistinctNames(t.Columns)
	for i := range columns {
		columns[i] = inQuotes(columns[i]) + " " + t.affinity(i)
	}
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after a commit it does nothing
	if _, err := tx.ExecContext(ctx, "CREATE TABLE "+inQuotes(t.Name)+" ("+strings.Join(columns, ", ")+")"); err != nil {
		return err
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO "+inQuotes(t.Name)+" VALUES (?"+strings.Repeat(", ?", len(columns)-1)+")")
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, row := range t.Rows {
		if _, err := insert.ExecContext(ctx, row...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// affinity is the type of column i. It makes numbers of the digits that are
// inserted, and lets 42 join '42'. A whole number that SQLite would round stays text.
func (t Lent) affinity(i int) string {
	kind := "INTEGER"
	for _, row := range t.Rows {
		switch cell := row[i].(type) {
		case string:
			return "TEXT"
		case json.Number:
			if strings.ContainsAny(cell.String(), ".eE") {
				kind = "REAL"
			} else if _, err := cell.Int64(); err != nil {
				return "TEXT"
			}
		}
	}
	return kind
}

// TablesIn lists, in lower case, the tables that a statement reads. One that cannot be lexed reads none.
func (db *DB) TablesIn(sql string) []string { return tablesIn(db.dialect, sql) }

// TablesInSQLite is [DB.TablesIn] for a database that is yet to be made by [FromTables].
func TablesInSQLite(sql string) []string { return tablesIn(sqliteDialect, sql) }

func tablesIn(d *dialect, sql string) (names []string) {
	s, _ := parse(d, sql) // running it tells what is wrong
	for _, use := range s.tableUses() {
		if !s.declares(use.table) && !slices.Contains(names, use.table) {
			names = append(names, use.table)
		}
	}
	return names
}

// A Membership is an "operand IN (subquery)" whose subquery reads only tables of another source.
type Membership struct {
	// List is the name that stands for the Subquery, as [DB.QueryWith] takes it.
	List, Subquery string
	// Operand is as written, and From is the table that it reads, with its alias. Column names it for
	// people. All are empty unless the operand is one stored column, perhaps inside functions.
	Operand, From, Column string
}

// Memberships returns a statement with a list in place of each subquery that
// reads only tables which are foreign, and which the schema lacks.
func (s *Schema) Memberships(sql string, foreign func(table string) bool) (withLists string, found []Membership) {
	stmt, err := parse(s.dialect, sql)
	if err != nil {
		return sql, nil
	}
	uses := stmt.tableUses()
	var edits []edit
	for i := 0; i < len(stmt.tokens); i++ {
		if !stmt.at(i).is("in") || !stmt.at(i+1).is("(") || !stmt.at(i+2).is("select") || stmt.closing(i+1) == len(stmt.tokens) {
			continue
		}
		end := stmt.closing(i + 1)
		inside := slices.DeleteFunc(slices.Clone(uses), func(use tableUse) bool { return use.first < i || use.first > end })
		if len(inside) == 0 || slices.ContainsFunc(inside, func(use tableUse) bool { return use.among(s.Tables) != nil || !foreign(use.table) }) {
			continue
		}
		m, from := Membership{List: fmt.Sprint("list", len(found)+1)}, stmt.at(i+2).start
		for _, use := range inside { // without the source's name before a table's
			m.Subquery, from = m.Subquery+stmt.sql[from:stmt.at(use.first).start], stmt.at(use.last).start
		}
		m.Subquery += stmt.sql[from:stmt.at(end).start]
		s.readOperand(stmt, i, uses, &m)
		found, edits = append(found, m), append(edits, stmt.replace(i+2, end, ":"+m.List))
		i = end
	}
	if found == nil {
		return sql, nil
	}
	return stmt.apply(edits).sql, found
}

// readOperand reads what stands before the IN at token i.
func (s *Schema) readOperand(stmt statement, i int, uses []tableUse, m *Membership) {
	end := i
	if stmt.at(end - 1).is("not") {
		end--
	}
	column := end - 1
	for stmt.at(column).is(")") {
		column--
	}
	first, owner := column, ""
	for stmt.at(first - 1).is(".") {
		first -= 2
	}
	if first < column {
		owner = stmt.at(column - 2).text
	}
	for range end - 1 - column { // lower(trim(email))
		if !stmt.at(first - 1).is("(") {
			return
		}
		if first--; stmt.at(first-1).isName() && !stmt.at(first-1).is("where", "and", "or", "not", "on", "when") {
			first--
		}
	}
	if before := stmt.at(first - 1); before.kind == symbol && !before.is("(") {
		return
	}
	for _, use := range uses {
		for _, t := range use.among(s.Tables) {
			if c := t.column(stmt.at(column).text); c != nil && (owner == "" || owner == use.alias || owner == use.table) {
				m.Operand, m.From, m.Column = stmt.written(first, end), stmt.written(use.first, use.end), t.Name+"."+c.Name
				return
			}
		}
	}
}
