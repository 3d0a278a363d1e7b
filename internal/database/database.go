// Package database runs untrusted SQL against SQLite, PostgreSQL, MySQL,
// MariaDB, ClickHouse, Trino, BigQuery, Snowflake and spreadsheets, read-only
// and bounded in time, rows, bytes and cost, and describes their schemas for a language model.
//
// An engine speaks to one kind of database, and a dialect holds what differs in
// its SQL. [DB.Query] lexes a statement, puts it to the door (door.go), which
// decides what may leave a source, edits it for hidden columns and the
// reporting zone (zone.go), and has the engine run it.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

	errClosed    = fmt.Errorf("%w: it is closed", ErrUnavailable)
	errTimeLimit = errors.New("the query was stopped at the time limit")
)

const (
	maxConnections = 8
	connectTimeout = 5 * time.Second
)

// Config describes one database. Only URL is required.
type Config struct {
	Name, Description string

	// URL is a postgres://, mysql://, clickhouse://, trino://, bigquery:// or
	// snowflake:// URL, or the path of a SQLite, .csv, .tsv or .xlsx file.
	URL string

	// Credentials is the path of a key file for BigQuery, or of a private key for
	// Snowflake. "default" lets Google's library search, a cloud's metadata address included.
	Credentials string

	// Timeout bounds one query, including its wait for a connection. Zero
	// means 30 seconds.
	Timeout time.Duration

	// MaxRows and MaxBytes bound one result. Zero means 10,000 rows and 2 MiB.
	MaxRows, MaxBytes int

	// MaxScanBytes and MaxScanBytesPerDay bound what a warehouse scans for one query,
	// and in a day of Zone. Zero means the engine's default, and a negative number no limit.
	MaxScanBytes, MaxScanBytesPerDay int64

	// Ledger keeps the daily totals. Nil keeps them until the process ends.
	Ledger Ledger

	// Include lists patterns such as "orders", "sales.*" and "*.dim_*", in any case.
	// If there are any, the schema has only the tables that match one.
	Include []string

	// AllowPrivileged accepts a server account that can do more than SELECT.
	AllowPrivileged bool

	// Hide lists "table" and "table.column" names, in any case, to keep from
	// the model, along with the views and columns made from them. SQLite and
	// spreadsheets enforce it. On a server, statements are checked and edited,
	// but only the account's grants can stop a determined one. While an entry
	// matches nothing, the database is unavailable.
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
	// args are what the dialect's bind gave for the statement's placeholders.
	query(ctx context.Context, sql string, session *time.Location, out *collector, args ...any) error
	// catalog reads the tables, in a stable order.
	catalog(ctx context.Context) (catalog, error)
	close() error
}

// A catalog is all that an account can see of a source, hidden or not.
type catalog struct {
	tables []Table
	book   sheet.Book // the spreadsheet that became those tables, if one did

	edition int // unless zero, it is the same for as long as the tables are
	pending int // how many more tables are still being read
}

// A DB is one database, safe for concurrent use.
type DB struct {
	cfg     Config
	dialect *dialect
	engine  engine
	door    door
	scans   scanLimits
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
	if cfg.Credentials != "" && db.dialect != bigqueryDialect && db.dialect != snowflakeDialect {
		return nil, errors.Join(errors.New("credentials: only BigQuery and Snowflake take a key file"), db.Close())
	}
	if err := db.limitScans(); err != nil {
		return nil, errors.Join(err, db.Close())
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
	cfg.Zone = named(cmp.Or(cfg.Zone, time.UTC))
	if !slices.Contains([]string{"", "utc", "local"}, cfg.StoredTimes) {
		return nil, fmt.Errorf(`stored_times: want "utc" or "local", got %q`, cfg.StoredTimes)
	}
	hidden, err := parseHidden(cfg.Hide)
	if err != nil {
		return nil, err
	}
	include, err := parseIncluded(cfg.Include)
	if err != nil {
		return nil, err
	}
	db := &DB{cfg: cfg, door: door{hide: hidden, include: include}, slots: make(chan struct{}, maxConnections)}
	db.cache.turn = make(chan struct{}, 1)
	db.life, db.end = context.WithCancel(context.Background())
	return db, nil
}

// Name returns the configured name.
func (db *DB) Name() string { return db.cfg.Name }

// Description returns the configured description.
func (db *DB) Description() string { return db.cfg.Description }

// Dialect names the SQL to write: "SQLite" (spreadsheets too), "PostgreSQL",
// "MySQL" (MariaDB too), "ClickHouse", "Trino", "BigQuery" or "Snowflake".
func (db *DB) Dialect() string { return db.dialect.name }

// Zone returns the reporting zone, which is never nil.
func (db *DB) Zone() *time.Location { return db.cfg.Zone }

// Timeout returns the time limit of one query.
func (db *DB) Timeout() time.Duration { return db.cfg.Timeout }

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
// connection, too strong an account, no readable table or row, or a Hide entry
// that matches nothing.
func (db *DB) Check(ctx context.Context) error {
	s, err := db.survey(ctx)
	if err != nil {
		return err
	}
	if unknown := db.door.include.unmatched(s.all); len(unknown) > 0 && s.pending == 0 {
		return fmt.Errorf("include: no readable table matches %s; correct or remove the pattern", strings.Join(unknown, ", "))
	}
	if len(s.tables) == 0 {
		return errors.New("no table can be read: check the url, and that the account is granted SELECT")
	}
	return db.checkRowSecurity(ctx, s.tables)
}

// survey reads the catalog, and shows it to the door.
func (db *DB) survey(ctx context.Context) (*sight, error) {
	var found catalog
	err := db.run(ctx, func(ctx context.Context) (err error) {
		found, err = db.engine.catalog(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return db.door.see(db.dialect, found)
}

func unavailable(cause error) error {
	if errors.Is(cause, ErrUnavailable) {
		return cause
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, cause)
}
