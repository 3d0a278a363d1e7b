// Package database runs untrusted SQL against SQLite, PostgreSQL, MySQL,
// MariaDB, ClickHouse and spreadsheets, read-only and bounded in time, rows
// and bytes, and describes their schemas for a language model.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

var (
	// ErrUnavailable marks a failure to reach or open the database. No other
	// SQL would fare better; a later call tries again.
	ErrUnavailable = errors.New("the database is unavailable")

	// ErrPrivileged marks the refusal of an account that can do more than
	// SELECT. Its message is for the operator and holds the statements that
	// fix it. Such an error is also an [ErrUnavailable].
	ErrPrivileged = errors.New("the account can do more than SELECT")

	errClosed = fmt.Errorf("%w: it is closed", ErrUnavailable)
)

const (
	maxConnections = 8
	connectTimeout = 5 * time.Second
)

// Config describes one database. Only URL is required.
type Config struct {
	Name, Description string

	// URL is a postgres://, mysql:// or clickhouse:// URL, or the path of a
	// SQLite, .csv, .tsv or .xlsx file.
	URL string

	// Timeout bounds one query, including its wait for a connection. Zero
	// means 30 seconds.
	Timeout time.Duration

	// MaxRows and MaxBytes bound one result. Zero means 10,000 rows and 2 MiB.
	MaxRows, MaxBytes int

	// AllowPrivileged accepts a server account that can do more than SELECT.
	AllowPrivileged bool

	// Hide lists "table" and "table.column" names, in any case, to keep from
	// the model. SQLite and spreadsheets enforce it. On a server they are left
	// out of the schema and plain uses are refused, but only the account's
	// grants can stop a determined query. An entry that matches nothing keeps
	// the schema from loading.
	Hide []string

	// Zone is the reporting zone, in which days and months begin. Nil means UTC.
	Zone *time.Location

	// StoredTimes says what a time that is stored without a zone is: "utc", or
	// "local" to Zone. Empty means "utc", and for a spreadsheet "local".
	StoredTimes string

	// Sheet says how to read a spreadsheet.
	Sheet sheet.Options
}

// An engine is one kind of database. Its methods may be called concurrently.
type engine interface {
	// query runs one statement read-only and passes its rows to out until out
	// is full. The statement stops running when ctx, which has a deadline, ends.
	query(ctx context.Context, sql string, out *collector) error
	// tables reads the catalog, in a stable order.
	tables(ctx context.Context) ([]Table, error)
	close() error
}

// A DB is one database, safe for concurrent use.
type DB struct {
	cfg     Config
	dialect *dialect
	engine  engine
	hidden  hidden
	guarded atomic.Bool // each query needs approval
	home    string      // the database that a server's URL names, in lower case
	secrets []string
	slots   chan struct{}
	cache   schemaCache

	life context.Context // ends at Close
	end  context.CancelFunc
}

// Open validates cfg. It neither connects nor reads a file: that happens on
// first use, and again after a failure.
func Open(cfg Config) (*DB, error) {
	db, err := newDB(cfg)
	if err != nil {
		return nil, err
	}
	if err := db.chooseEngine(); err != nil {
		return nil, fmt.Errorf("url: %w", db.redact(err))
	}
	return db, nil
}

func newDB(cfg Config) (*DB, error) {
	if cfg.Timeout < 0 || cfg.MaxRows < 0 || cfg.MaxBytes < 0 {
		return nil, errors.New("timeout, max_rows and max_bytes cannot be negative")
	}
	cfg.Timeout = cmp.Or(cfg.Timeout, 30*time.Second)
	cfg.MaxRows = cmp.Or(cfg.MaxRows, 10_000)
	cfg.MaxBytes = cmp.Or(cfg.MaxBytes, 2<<20)
	cfg.Zone = cmp.Or(cfg.Zone, time.UTC)
	if !slices.Contains([]string{"", "utc", "local"}, cfg.StoredTimes) {
		return nil, fmt.Errorf(`stored_times: want "utc" or "local", got %q`, cfg.StoredTimes)
	}
	hidden, err := parseHidden(cfg.Hide)
	if err != nil {
		return nil, err
	}
	db := &DB{cfg: cfg, hidden: hidden, slots: make(chan struct{}, maxConnections)}
	db.cache.turn = make(chan struct{}, 1)
	db.life, db.end = context.WithCancel(context.Background())
	return db, nil
}

// Name returns the configured name.
func (db *DB) Name() string { return db.cfg.Name }

// Description returns the configured description.
func (db *DB) Description() string { return db.cfg.Description }

// Dialect names the SQL to write: "SQLite" (spreadsheets too), "PostgreSQL",
// "MySQL" (MariaDB too) or "ClickHouse".
func (db *DB) Dialect() string { return db.dialect.name }

// Zone returns the reporting zone, which is never nil.
func (db *DB) Zone() *time.Location { return db.cfg.Zone }

// Close stops running queries and releases the connections.
func (db *DB) Close() error {
	db.end()
	db.cache.wait()
	db.drain()
	return db.engine.close()
}

// drain gives cancelled queries time to stop their statements on the server.
func (db *DB) drain() {
	timeout := time.After(connectTimeout)
	for range maxConnections {
		select {
		case db.slots <- struct{}{}:
			defer func() { <-db.slots }()
		case <-timeout:
			return
		}
	}
}

// Check reports what would keep the database from answering questions: no
// connection, too strong an account, no readable table, or a Hide entry that
// matches nothing.
func (db *DB) Check(ctx context.Context) error {
	tables, err := db.catalog(ctx)
	if err != nil {
		return err
	}
	if len(db.hidden.filter(tables)) == 0 {
		return errors.New("no table can be read: check the url, and that the account is granted SELECT")
	}
	return nil
}

// Query runs one statement that reads. Its errors are worded for a model to
// repair the statement from, and hold no password.
func (db *DB) Query(ctx context.Context, sql string) (Result, error) {
	stmt, err := parse(db.dialect, sql)
	if err != nil {
		return Result{}, err
	}
	stmt.home = db.home
	if err := db.hidden.screen(db.dialect, stmt); err != nil {
		return Result{}, err
	}
	text, limit := stmt.probeLimit()
	out := &collector{maxRows: db.cfg.MaxRows, maxBytes: db.cfg.MaxBytes, limit: limit, inner: stmt.innerLimits()}
	if err := db.run(ctx, func(ctx context.Context) error { return db.engine.query(ctx, text, out) }); err != nil {
		return Result{}, err
	}
	result, err := out.finish()
	if db.dialect != sqliteDialect {
		db.hidden.dropColumns(stmt, &result)
	}
	return result, err
}

// run calls fn within the time limit and the bound on connections. It returns
// on time even if fn cannot be interrupted, as one long SQLite function call
// cannot; fn then keeps its slot, and what it writes to must not be read.
func (db *DB) run(caller context.Context, fn func(context.Context) error) error {
	if db.life.Err() != nil {
		return errClosed
	}
	ctx, cancel := context.WithTimeout(caller, db.cfg.Timeout)
	defer cancel()
	defer context.AfterFunc(db.life, cancel)()

	select {
	case db.slots <- struct{}{}:
	case <-ctx.Done():
		return db.explain(caller, fmt.Errorf("%w: it is busy with other queries", ErrUnavailable))
	}
	done := make(chan error, 1)
	go func() {
		defer func() { <-db.slots }()
		done <- guard(func() error { return fn(ctx) })
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		// A moment's grace lets the engine stop the statement and say why.
		select {
		case err = <-done:
		case <-time.After(time.Second):
			err = ctx.Err()
		}
	}
	if err != nil && ctx.Err() != nil && !errors.Is(err, ErrUnavailable) {
		err = fmt.Errorf("the query was stopped at the time limit of %s; filter earlier, join on keys or read less", db.cfg.Timeout)
	}
	return db.explain(caller, err)
}

// guard keeps a driver's panic over an unusual value from ending the process.
func guard(fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the driver could not read the result (%v); cast unusual columns to text", p)
		}
	}()
	return fn()
}

func (db *DB) explain(caller context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case caller.Err() != nil:
		return caller.Err()
	case db.life.Err() != nil:
		return errClosed
	}
	return db.redact(err)
}

func unavailable(cause error) error {
	if errors.Is(cause, ErrUnavailable) {
		return cause
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, cause)
}
