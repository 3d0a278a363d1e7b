package database

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Query runs one statement that reads. Its errors hold no password. All but an
// [ErrUnavailable], which is for the operator, are worded for a model to repair
// the statement from.
func (db *DB) Query(ctx context.Context, sql string) (Result, error) {
	stmt, err := parse(db.dialect, sql)
	if err != nil {
		return Result{}, err
	}
	narrowed, err := db.admit(ctx, sql, stmt)
	if err != nil {
		return Result{}, err
	}
	tables, err := db.knownTables(ctx)
	if err != nil {
		return Result{}, err
	}
	timing := db.timingOf(stmt, tables)
	result, err := db.execute(ctx, db.rewrite(stmt, narrowed, timing), timing.session)
	if err != nil {
		return Result{}, db.door.excuse(sql, err)
	}
	result.Notes = append(caveatNotes(ctx, stmt, tables), timing.notes(ctx, db.Zone())...)
	return result, nil
}

// knownTables returns the tables as last loaded. It loads them only if a
// statement's meaning may depend on which columns hold times.
func (db *DB) knownTables(ctx context.Context) (_ []Table, err error) {
	schema := db.cache.schema.Load()
	if schema == nil && !isUTC(db.Zone()) {
		schema, err = db.Schema(ctx)
	}
	if schema == nil {
		return nil, err
	}
	return schema.Tables, nil
}

func (db *DB) execute(ctx context.Context, e edited, session *time.Location) (Result, error) {
	stmt, err := parse(db.dialect, e.sql)
	if err != nil {
		return Result{}, err
	}
	text, limit := stmt.probeLimit()
	out := &collector{maxRows: db.cfg.MaxRows, maxBytes: db.cfg.MaxBytes, limit: limit, inner: stmt.innerLimits()}
	if err := db.run(ctx, func(ctx context.Context) error { return db.engine.query(ctx, text, session, out) }); err != nil {
		return Result{}, err
	}
	result, err := out.finish()
	result.Columns = mapped(result.Columns, e.columnName)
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
		err = fmt.Errorf("%w of %s; filter earlier, join on keys or read less", errTimeLimit, db.cfg.Timeout)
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
