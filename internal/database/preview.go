package database

import (
	"context"
	"fmt"
	"slices"
)

// A previewer can read a table's first rows without a scan, and so free of charge.
type previewer interface {
	// preview passes out those rows, with every column, and returns how many the table has.
	preview(ctx context.Context, t *Table, out *collector) (rows int64, err error)
}

// Previews reports whether [DB.Preview] can read a table.
func (db *DB) Previews() bool {
	_, ok := db.engine.(previewer)
	return ok
}

// Preview returns up to n of the first rows of one of the schema's tables, with
// the columns of t, and how many rows it has. It fails with [ErrBilled] if that
// would take a scan.
func (db *DB) Preview(ctx context.Context, t Table, n int) (result Result, rows int64, err error) {
	from, ok := db.engine.(previewer)
	if !ok || t.View {
		return Result{}, 0, ErrBilled
	}
	if !db.ShowsValues() {
		return Result{}, 0, ErrNeedsApproval
	}
	seen := db.door.last.Load()
	if seen == nil || seen.hidden.has(t.schema, t.Name) || seen.hidden.hasColumnOf(&t) {
		return Result{}, 0, errHidden
	}
	var total int64
	out := &collector{maxRows: n, maxBytes: db.cfg.MaxBytes}
	if err := db.run(ctx, func(ctx context.Context) (err error) { total, err = from.preview(ctx, &t, out); return err }); err != nil {
		return Result{}, 0, err
	}
	result.Columns = mapped(t.Columns, func(c Column) string { return c.Name })
	places := mapped(result.Columns, func(name string) int { return slices.Index(out.result.Columns, name) })
	if slices.Contains(places, -1) {
		return Result{}, 0, fmt.Errorf("the columns of %s have changed", t.fullName())
	}
	result.Rows = mapped(out.result.Rows, func(row []any) []any { return mapped(places, func(i int) any { return row[i] }) })
	result.Truncated = out.result.Truncated || total > int64(len(result.Rows))
	return result, total, nil
}

// previewed is a preview of some columns, as text with "" for NULL, and whether it is of every row.
func (db *DB) previewed(ctx context.Context, t Table, columns []Column, n int) (rows [][]string, whole bool, err error) {
	t.Columns = columns
	result, _, err := db.Preview(ctx, t, n)
	return asTexts(result.Rows), !result.Truncated, err
}
