package profile

import (
	"context"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/internal/database"
)

// Possible reports whether a database is profiled. Of one whose scans are billed only
// free previews are read, and a very large catalog would never be finished.
func Possible(db *database.DB, schema *database.Schema) bool {
	return db.ShowsValues() && !schema.Large() && (!db.Billed() || db.Previews())
}

// glance is sketch without a scan. Unless the first rows are all, they are no fair sample of times or NULLs.
func (r reader) glance(ctx context.Context) (*Table, error) {
	result, rows, err := r.db.Preview(ctx, r.table, sampleRows)
	if err != nil {
		return nil, err
	}
	t := &Table{Rows: rows, Columns: map[string]*Column{}, Refined: true}
	for i, column := range r.table.Columns {
		if opaque(column) {
			continue
		}
		var values []string
		for _, row := range result.Rows {
			if row[i] != nil {
				values = append(values, fmt.Sprint(row[i]))
			}
		}
		c := describe(column, values, len(result.Rows), !result.Truncated)
		if result.Truncated {
			c.Nulls, c.First, c.Last = 0, time.Time{}, time.Time{}
		}
		t.Columns[column.Name] = c
	}
	return t, nil
}
