package database

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Query runs one statement that reads. Its errors hold no password. All but an
// [ErrUnavailable], which is for the operator, are worded for a model to repair
// the statement from.
func (db *DB) Query(ctx context.Context, sql string) (Result, error) {
	return db.QueryWith(ctx, sql, nil)
}

// QueryWith is [DB.Query] for a statement that may say "IN (:name)" or "NOT IN
// (:name)" for each of the lists, whose values are json.Number or string.
func (db *DB) QueryWith(ctx context.Context, sql string, lists map[string][]any) (Result, error) {
	p, err := db.prepare(ctx, sql, lists)
	if err != nil {
		return Result{}, err
	}
	text, limit := p.stmt.probeLimit()
	out := &collector{maxRows: db.cfg.MaxRows, maxBytes: db.cfg.MaxBytes, limit: limit, inner: p.stmt.innerLimits()}
	if err := db.execute(ctx, p, text, db.cfg.Timeout, out); err != nil {
		return Result{}, err
	}
	result, err := out.finish()
	if err != nil {
		return Result{}, err
	}
	result.Columns = mapped(result.Columns, p.columnName)
	result.Notes = append(caveatNotes(ctx, p.asked, p.tables), p.timing.notes(ctx, db.Zone())...)
	db.noteWarehouse(ctx, &result, out)
	return result, nil
}

// Stream is [DB.QueryWith] for a result too large to keep. It passes each row to
// sink, which may keep it and is not called once Stream has returned. truncated
// says that there were more than maxRows. The timeout includes the time in sink,
// and an error from sink stops the statement.
func (db *DB) Stream(ctx context.Context, sql string, lists map[string][]any, maxRows int, timeout time.Duration,
	sink func(columns []string, row []any) error,
) (truncated bool, err error) {
	p, err := db.prepare(ctx, sql, lists)
	if err != nil {
		return false, err
	}
	var (
		mu       sync.Mutex // an engine that cannot be interrupted outlives this call
		returned bool
		names    []string
	)
	out := &collector{maxRows: maxRows, sink: func(columns []string, row []any) error {
		mu.Lock()
		defer mu.Unlock()
		if returned {
			return errTimeLimit
		}
		if names == nil {
			names = mapped(columns, p.columnName)
		}
		return sink(names, row)
	}}
	err = db.execute(ctx, p, p.stmt.text(), timeout, out)
	mu.Lock()
	returned = true
	mu.Unlock()
	if err != nil {
		return false, err
	}
	if out.sinkErr != nil {
		return false, fmt.Errorf("pass on a row: %w", out.sinkErr)
	}
	return out.result.Truncated, nil
}

// A prepared statement has passed the door, and is edited to run.
type prepared struct {
	edited
	given       string
	asked, stmt statement // before and after the edits
	tables      []Table
	timing      timing
	lists       map[string][]any
}

func (db *DB) prepare(ctx context.Context, sql string, lists map[string][]any) (p prepared, err error) {
	p.given, p.lists = sql, lists
	if p.asked, err = parse(db.dialect, sql); err != nil {
		return p, err
	}
	narrowed, err := db.admit(ctx, sql, p.asked)
	if err != nil {
		return p, err
	}
	if p.tables, err = db.knownTables(ctx, len(lists) > 0 || db.dialect.typedTimes); err != nil {
		return p, err
	}
	p.timing = db.timingOf(p.asked, p.tables)
	var typed []edit
	if db.dialect.typedTimes {
		typed = p.asked.standardEdits(p.tables)
	}
	p.edited = db.rewrite(p.asked, narrowed, p.timing, typed...)
	p.stmt, err = parse(db.dialect, p.sql)
	return p, db.door.excuse(sql, err)
}

// knownTables returns the tables as last loaded. It loads them only if a
// statement's meaning may depend on its columns' types.
func (db *DB) knownTables(ctx context.Context, typed bool) (_ []Table, err error) {
	schema := db.cache.schema.Load()
	if schema == nil && (typed || !isUTC(db.Zone())) {
		schema, err = db.Schema(ctx)
	}
	if schema == nil {
		return nil, err
	}
	return schema.Tables, nil
}

// execute runs text, which is p's statement but for its LIMIT.
func (db *DB) execute(ctx context.Context, p prepared, text string, timeout time.Duration, out *collector) error {
	text, args, err := p.bind(text)
	if err != nil {
		return err
	}
	return db.door.excuse(p.given, db.runFor(ctx, timeout, func(ctx context.Context) error {
		return db.metered(ctx, p.given, out, func() error { return db.engine.query(ctx, text, p.timing.session, out, args...) })
	}))
}

// run calls fn within the time limit and the bound on connections. It returns
// on time even if fn cannot be interrupted, as one long SQLite function call
// cannot; fn then keeps its slot, and what it writes to must not be read.
func (db *DB) run(caller context.Context, fn func(context.Context) error) error {
	return db.runFor(caller, db.cfg.Timeout, fn)
}

func (db *DB) runFor(caller context.Context, timeout time.Duration, fn func(context.Context) error) error {
	if db.life.Err() != nil {
		return errClosed
	}
	ctx, cancel := context.WithTimeout(caller, timeout)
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
		err = fmt.Errorf("%w of %s; filter earlier, join on keys or read less", errTimeLimit, timeout)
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
