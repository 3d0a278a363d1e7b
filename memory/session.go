package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"sync"
)

// A session runs statements written with PostgreSQL's $1 placeholders on
// either database, and marks its failures as ErrUnavailable.
type session struct {
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	sqlite bool
}

type args = []any

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func (s session) adapt(ctx context.Context, query string) (context.Context, string) {
	if !s.sqlite {
		return ctx, query
	}
	// The driver spends a goroutine on each step of a statement that can be
	// cancelled, and cancelling one would roll back its whole batch.
	return context.Background(), forSQLite(query)
}

var (
	placeholder = regexp.MustCompile(`\$(\d+)`)
	translated  sync.Map // of this package's statements, which are few
)

// forSQLite hides each placeholder from the planner. A plan that looks at a
// bound value is made anew at every use, in spite of the statement cache.
func forSQLite(query string) string {
	known, ok := translated.Load(query)
	if !ok {
		known = placeholder.ReplaceAllString(query, `ifnull(?$1, NULL)`)
		translated.Store(query, known)
	}
	return known.(string)
}

// exec returns the number of rows changed.
func (s session) exec(ctx context.Context, query string, a ...any) (int64, error) {
	ctx, query = s.adapt(ctx, query)
	result, err := s.db.ExecContext(ctx, query, a...)
	if err != nil {
		return 0, unavailable(err)
	}
	n, err := result.RowsAffected()
	return n, unavailable(err)
}

// each scans every row into dest, and calls fn after each.
func (s session) each(ctx context.Context, query string, a args, fn func(), dest ...any) error {
	ctx, query = s.adapt(ctx, query)
	rows, err := s.db.QueryContext(ctx, query, a...)
	if err != nil {
		return unavailable(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return unavailable(err)
		}
		fn()
	}
	return unavailable(rows.Err())
}

// scan reads one row, or returns sql.ErrNoRows.
func (s session) scan(ctx context.Context, query string, a args, dest ...any) error {
	missing := sql.ErrNoRows
	if err := s.each(ctx, query, a, func() { missing = nil }, dest...); err != nil {
		return err
	}
	return missing
}

// column reads the first column of every row.
func column[T any](ctx context.Context, s session, query string, a ...any) (values []T, err error) {
	var v T
	err = s.each(ctx, query, a, func() { values = append(values, v) }, &v)
	return values, err
}

// transact runs fn in a transaction of its own.
func transact(ctx context.Context, db *sql.DB, sqlite bool, fn func(session) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return unavailable(err)
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after the commit, or with the connection
	if err := fn(session{tx, sqlite}); err != nil {
		return err
	}
	return unavailable(tx.Commit())
}

// change runs one statement in a transaction.
func (s *Store) change(ctx context.Context, query string, a ...any) (n int64, err error) {
	err = s.write(ctx, func(tx session) (err error) {
		n, err = tx.exec(ctx, query, a...)
		return err
	})
	return n, err
}

func ignoreNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
