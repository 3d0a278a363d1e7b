package database

import (
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/mattn/go-sqlite3"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

// FromSheet returns a database of the tables in a CSV, TSV or XLSX file,
// which it reads at once and holds in memory until Close. It ignores cfg.URL.
func FromSheet(cfg Config, fileName string, data []byte) (*DB, error) {
	db, err := newDB(cfg)
	if err != nil {
		return nil, err
	}
	s := &spreadsheet{options: cfg.Sheet}
	if err := s.load(fileName, data); err != nil {
		return nil, err
	}
	db.useSQLite(s)
	return db, nil
}

func (db *DB) isSpreadsheet() bool {
	e, ok := db.engine.(*sqliteEngine)
	if ok {
		_, ok = e.source.(*spreadsheet)
	}
	return ok
}

// loadReport says how a spreadsheet was last read, hidden parts and all.
func (e *sqliteEngine) loadReport() (report sheet.Report) {
	if s, ok := e.source.(*spreadsheet); ok {
		report, _ = s.report.Load().(sheet.Report)
	}
	return report
}

// A spreadsheet is a file's tables, copied into an in-memory SQLite database.
type spreadsheet struct {
	path    string // empty for an upload
	options sheet.Options

	seen    fs.FileInfo // the file as last read
	failure error       // why that reading failed
	keeper  *sqlite3.SQLiteConn
	at      location
	report  atomic.Value
}

func (s *spreadsheet) locate() (location, error) {
	if s.path == "" {
		return s.at, nil
	}
	info, err := statFile(s.path)
	if err != nil {
		return location{}, err
	}
	if info.Size() > sheet.MaxBytes {
		return location{}, fmt.Errorf("%s is larger than the limit of %d MB; import it into a SQLite file", s.path, sheet.MaxBytes>>20)
	}
	if s.seen == nil || !os.SameFile(info, s.seen) || stamp(info) != stamp(s.seen) {
		data, err := os.ReadFile(s.path)
		if err != nil {
			return location{}, err
		}
		s.seen, s.failure = info, s.load(filepath.Base(s.path), data)
	}
	return s.at, s.failure
}

func (s *spreadsheet) load(name string, data []byte) error {
	book, err := sheet.Read(name, data, s.options)
	if err != nil {
		return err
	}
	// A memdb database is shared by the connections that know its name, and
	// lives until the last closes, so a running query outlasts a reload.
	dsn := "file:/" + rand.Text() + "?vfs=memdb"
	keeper, err := openSQLite(dsn)
	if err != nil {
		return fmt.Errorf("load %s: %w", name, err)
	}
	for _, table := range book.Tables {
		if err := insertTable(keeper, table); err != nil {
			return errors.Join(fmt.Errorf("load table %s of %s: %w", table.Name, name, err), keeper.Close())
		}
	}
	_ = s.close() // the data that it held is superseded
	s.keeper, s.at = keeper, location{dsn: dsn + "&mode=ro", edition: s.at.edition + 1}
	s.report.Store(book.Report)
	return nil
}

func insertTable(conn *sqlite3.SQLiteConn, table sheet.Table) error {
	name := sqliteDialect.quote(table.Name)
	columns := mapped(table.Columns, func(c sheet.Column) string { return fmt.Sprintf("%s %s", sqliteDialect.quote(c.Name), c.Type) })
	if _, err := conn.Exec(fmt.Sprintf("BEGIN; CREATE TABLE %s (%s)", name, strings.Join(columns, ", ")), nil); err != nil {
		return err
	}
	insert, err := conn.Prepare(fmt.Sprintf("INSERT INTO %s VALUES (?%s)", name, strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return err
	}
	defer insert.Close()
	values := make([]driver.Value, len(columns))
	for _, row := range table.Rows {
		clear(values)
		for i, value := range row {
			values[i] = value
		}
		if _, err := insert.(*sqlite3.SQLiteStmt).Exec(values); err != nil {
			return err
		}
	}
	_, err = conn.Exec("COMMIT", nil)
	return err
}

func (s *spreadsheet) close() error {
	if s.keeper == nil {
		return nil
	}
	return s.keeper.Close()
}
