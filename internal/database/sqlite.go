package database

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

var sqliteDialect = &dialect{
	name:   "SQLite",
	starts: []string{"select", "with", "values", "explain", "pragma"},
	asText: "CAST(%s AS TEXT)", prefix: "substr(%s, 1, %d)", lower: "unicode_lower", contains: "instr(%s, %s) > 0",
	quoting: `"`, backticks: true, brackets: true, inTable: true,
	day: "date(%s)", fromUTC: "datetime(TIME_IN_UTC, 'localtime')", bind: bindValues,
}

// A source is where a SQLite database comes from: a file or a spreadsheet.
// The engine never makes two calls at once.
type source interface {
	locate() (location, error)
	close() error
}

// A location is one state of a source. It compares equal until the data changes.
type location struct {
	dsn      string
	edition  int    // changes when the whole database is replaced
	stamp    string // changes with any write
	unlocked bool   // read without locks, so a write during a query spoils it
}

type sqliteEngine struct {
	door     *door
	zone     *time.Location
	maxValue int

	mu     sync.Mutex
	source source
	closed bool
	idle   *sqlite3.SQLiteConn // kept so that a wide schema is not parsed for each query
	idleAt location
}

func (db *DB) useSQLite(from source) {
	db.dialect = sqliteDialect
	db.engine = &sqliteEngine{source: from, door: &db.door, zone: db.Zone(), maxValue: min(max(db.cfg.MaxBytes, 1<<20), 1<<30)}
}

func (e *sqliteEngine) locate() (location, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.locateLocked()
}

func (e *sqliteEngine) locateLocked() (location, error) {
	if e.closed {
		return location{}, errClosed
	}
	at, err := e.source.locate()
	if at != e.idleAt {
		e.dropIdle()
	}
	if err != nil {
		return at, unavailable(err)
	}
	return at, nil
}

func (e *sqliteEngine) dropIdle() {
	if e.idle != nil {
		_ = e.idle.Close() // it has written nothing
		e.idle = nil
	}
}

// A sqliteConn is a connection to one state of the source.
type sqliteConn struct {
	*sqlite3.SQLiteConn
	at    location
	fresh bool // it has no guards yet
	book  sheet.Book
}

func (e *sqliteEngine) connect(reuse bool) (sqliteConn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	at, err := e.locateLocked()
	if err != nil {
		return sqliteConn{}, err
	}
	conn := sqliteConn{SQLiteConn: e.idle, at: at, book: e.book()}
	if reuse && e.idle != nil {
		e.idle = nil
		return conn, nil
	}
	conn.fresh = true
	conn.SQLiteConn, err = openSQLite(at.dsn)
	if err != nil {
		return sqliteConn{}, unavailable(err)
	}
	// Views may use the functions, so even reading the catalog needs them.
	if err := errors.Join(registerFunctions(conn.SQLiteConn), registerZone(conn.SQLiteConn, e.zone)); err != nil {
		return sqliteConn{}, errors.Join(unavailable(err), conn.Close())
	}
	return conn, nil
}

func openSQLite(dsn string) (*sqlite3.SQLiteConn, error) {
	conn, err := (&sqlite3.SQLiteDriver{}).Open(dsn)
	if err != nil {
		return nil, err
	}
	return conn.(*sqlite3.SQLiteConn), nil
}

func (e *sqliteEngine) release(conn *sqlite3.SQLiteConn, at location) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.dropIdle()
	e.idle, e.idleAt = conn, at
	if e.closed {
		e.dropIdle()
	}
}

func (e *sqliteEngine) query(ctx context.Context, sql string, _ *time.Location, out *collector, args ...any) error {
	for range 3 {
		conn, err := e.connect(true)
		if err != nil {
			return err
		}
		if conn.fresh {
			if err := e.restrict(ctx, conn); err != nil {
				return errors.Join(unavailable(err), conn.Close())
			}
		}
		if err = checkQuotedNames(conn.SQLiteConn, sql); err == nil {
			err = readSQLite(ctx, conn.SQLiteConn, sql, out, args...)
		}
		e.release(conn.SQLiteConn, conn.at)
		if conn.at.unlocked {
			if now, _ := e.locate(); now != conn.at {
				if out.sent > 0 { // those rows cannot be taken back
					break
				}
				continue
			}
		}
		return e.explain(err)
	}
	return unavailable(errors.New("the file kept changing while it was read"))
}

func readSQLite(ctx context.Context, conn *sqlite3.SQLiteConn, sql string, out *collector, args ...any) error {
	stmt, err := conn.PrepareContext(ctx, sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	if stmt.NumInput() > len(args) {
		return errors.New("the statement has a placeholder; write the value itself")
	}
	bound := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		bound[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	rows, err := stmt.(driver.StmtQueryContext).QueryContext(ctx, bound)
	if err != nil {
		return err
	}
	defer rows.Close()

	// The driver converts values by their declared type, which turns a date it
	// cannot parse into the year 1. Clearing its list leaves them as stored.
	types := rows.(*sqlite3.SQLiteRows).DeclTypes()
	declared := slices.Clone(types)
	clear(types)

	out.begin(slices.Clone(rows.Columns()))
	values := make([]driver.Value, len(declared))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		row := make([]any, len(values))
		for i, value := range values {
			row[i] = sqliteValue(value, declared[i] == "")
		}
		if !out.add(row) {
			return nil
		}
	}
}

func sqliteValue(value driver.Value, computed bool) any {
	switch v := value.(type) {
	case int64:
		return json.Number(strconv.FormatInt(v, 10))
	case float64:
		// Fifteen digits are what a double always holds; the rest of a computed
		// one is the noise that makes 0.1 + 0.2 end in 4.
		if computed && math.Abs(v) < 1e15 {
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64)
		}
		return floatValue(v, 64)
	case string:
		return textValue(v)
	case []byte:
		return binaryValue(v)
	}
	return nil
}

func (e *sqliteEngine) close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil
	}
	e.closed = true
	e.dropIdle()
	return e.source.close()
}
