package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// ErrBilled marks the refusal to scan a billed database for what nobody asked.
var ErrBilled = errors.New("scans of this database are billed, so only run_sql can read it")

var errOnlyWeighed = errors.New("the statement was only weighed")

// A ScanError is the refusal of a statement that would scan too much.
type ScanError struct {
	// Estimate is in bytes. It is zero if the server itself stopped the statement at the limit.
	Estimate int64
	// Limit is that of one query or, if Daily, what is left of the day's.
	Limit int64
	Daily bool
}

func (e *ScanError) Error() string {
	const advice = "Select fewer columns, and filter on a partition column or a shorter period; LIMIT does not make it scan less."
	limit := "the limit for one query is " + Bytes(e.Limit)
	if e.Daily {
		limit = "only " + Bytes(e.Limit) + " of today's limit is left"
	}
	if e.Estimate == 0 {
		return fmt.Sprintf("the query scans too much: %s. %s", limit, advice)
	}
	return fmt.Sprintf("the query did not run: it would scan %s, and %s. %s", Bytes(e.Estimate), limit, advice)
}

// Bytes writes a size for people, as in "1.2 GB".
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

// A Ledger keeps one database's daily totals. Its method may be called concurrently.
type Ledger interface {
	// Charge adds bytes, which may be negative, to a day such as "2026-01-31", and returns that day's total.
	Charge(ctx context.Context, day string, bytes int64) (total int64, err error)
}

// ownLedger lasts as long as the process.
type ownLedger struct {
	mu   sync.Mutex
	days map[string]int64
}

func (l *ownLedger) Charge(_ context.Context, day string, bytes int64) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.days[day] += bytes
	return l.days[day], nil
}

// scanLimits are bytes. Zero is no limit.
type scanLimits struct{ query, day int64 }

// limitScans settles the limits, once the dialect is known.
func (db *DB) limitScans() error {
	c := &db.cfg
	if !db.Shelved() {
		if c.MaxScanBytes > 0 || c.MaxScanBytesPerDay > 0 {
			return fmt.Errorf("max_scan_bytes: %s cannot say what a query will scan; only Trino, BigQuery and Snowflake can", db.Dialect())
		}
		return nil
	}
	usual := db.dialect.scans
	db.scans = scanLimits{max(cmp.Or(c.MaxScanBytes, usual.query), 0), max(cmp.Or(c.MaxScanBytesPerDay, usual.day), 0)}
	if c.Ledger == nil {
		c.Ledger = &ownLedger{days: map[string]int64{}}
	}
	return nil
}

// Billed reports whether scans are limited. Nothing is then to be scanned but what a person asked for.
func (db *DB) Billed() bool { return db.scans != scanLimits{} }

type (
	unaskedKey   struct{}
	allowanceKey struct{}
)

// Unasked returns a context under which a query of a billed database fails with [ErrBilled].
func Unasked(ctx context.Context) context.Context { return context.WithValue(ctx, unaskedKey{}, true) }

type allowance struct {
	sql   string
	bytes int64
}

// AllowScan returns a context under which this statement, and no other, may pass
// the scan limits, by a person's leave to scan about that many bytes.
func AllowScan(ctx context.Context, sql string, bytes int64) context.Context {
	return context.WithValue(ctx, allowanceKey{}, allowance{sql, bytes})
}

// Weigh returns the error, such as a [ScanError], with which a billed database
// would refuse a statement. It scans nothing to find out.
func (db *DB) Weigh(ctx context.Context, sql string, lists map[string][]any) error {
	if !db.Billed() {
		return nil
	}
	p, err := db.prepare(ctx, sql, lists)
	if err != nil {
		return err
	}
	err = db.execute(ctx, p, p.stmt.text(), db.cfg.Timeout, &collector{weighOnly: true})
	if errors.Is(err, errOnlyWeighed) {
		return nil
	}
	return err
}

// A bill is one statement's entry in the ledger.
type bill struct {
	db       *DB
	day      string
	allowed  int64 // by a person
	mock     bool  // the statement is not to run
	reserved int64
	refusal  ScanError // for when the server stops the statement
}

// metered runs a statement, which gives its estimate to out's budget before it
// scans, and sets what it scanned in out's result if the server says.
func (db *DB) metered(ctx context.Context, sql string, out *collector, run func() error) error {
	if !db.Billed() {
		return run()
	}
	b := &bill{db: db, mock: out.weighOnly, day: time.Now().In(db.Zone()).Format(time.DateOnly)}
	if a, _ := ctx.Value(allowanceKey{}).(allowance); a.sql == sql {
		b.allowed = a.bytes + a.bytes/4 // the table may have grown while the approver thought
	}
	out.budget = b.reserve
	err := run()
	if errors.Is(err, errScanStopped) {
		err = new(b.refusal)
	}
	if out.scanned == nil { // a statement that failed or was cancelled may be billed in full
		out.scanned = new(b.reserved)
	}
	b.settle(ctx, *out.scanned)
	return err
}

// errScanStopped is an engine's report that the server enforced the ceiling.
var errScanStopped = errors.New("the server stopped the query at its scan limit")

// reserve charges an estimate, and returns the most that the server should let the statement scan.
func (b *bill) reserve(ctx context.Context, estimate int64) (ceiling int64, err error) {
	limits, allowed := b.db.scans, b.allowed > 0 && estimate <= b.allowed
	b.refusal = ScanError{Limit: cmp.Or(limits.query, math.MaxInt64)}
	if estimate > b.refusal.Limit && !allowed {
		return 0, &ScanError{Estimate: estimate, Limit: limits.query}
	}
	if limits.day > 0 {
		// Charging before looking keeps two queries from both taking the last of the day's.
		total, err := b.db.cfg.Ledger.Charge(ctx, b.day, estimate)
		if err != nil {
			return 0, unavailable(fmt.Errorf("record what a query will scan: %w", err))
		}
		if left := max(limits.day-total+estimate, 0); left < b.refusal.Limit {
			b.refusal = ScanError{Limit: left, Daily: true}
		}
	}
	b.reserved = estimate
	if allowed {
		b.refusal.Limit = max(b.refusal.Limit, b.allowed)
	} else if estimate > b.refusal.Limit || b.refusal.Limit == 0 {
		b.settle(ctx, 0)
		return 0, &ScanError{Estimate: estimate, Limit: b.refusal.Limit, Daily: true}
	}
	if b.mock {
		b.settle(ctx, 0)
		return 0, errOnlyWeighed
	}
	return b.refusal.Limit, nil
}

// settle puts what was scanned in the place of the estimate.
func (b *bill) settle(ctx context.Context, scanned int64) {
	change := scanned - b.reserved
	if b.reserved = scanned; change == 0 || b.db.scans.day == 0 {
		return
	}
	ctx, cancel := afterwards(ctx)
	defer cancel()
	if _, err := b.db.cfg.Ledger.Charge(ctx, b.day, change); err != nil {
		slog.WarnContext(ctx, "cannot record what a query scanned; its estimate stands", "database", b.db.Name(), "error", err)
	}
}

// noteWarehouse adds what a statement scanned, and tells the person if the catalog was incomplete.
func (db *DB) noteWarehouse(ctx context.Context, r *Result, out *collector) {
	if out.scanned != nil {
		r.Scanned = *out.scanned
	}
	if s := db.door.last.Load(); s != nil && s.pending > 0 {
		r.Notes = append(r.Notes, notice.CatalogPartial.Text(ctx, s.pending, s.pending+len(s.all)))
	}
}

// afterwards returns a context for tidying up, which outlasts ctx for a moment.
func afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
}
