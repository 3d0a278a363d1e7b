package profile

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
)

// refine returns a sketch with exact figures in place of all those that can be had in time.
func (r reader) refine(ctx context.Context, sketch *Table) *Table {
	t := *sketch
	t.Refined, t.Columns = true, map[string]*Column{}
	for name, c := range sketch.Columns {
		t.Columns[name] = new(*c)
	}
	if r.count(ctx, &t) != nil {
		return &t // what is left would take longer still
	}
	for name, c := range t.Columns {
		// Grouping a large table is worth it only for a list that may turn out complete.
		few := c.Repeats && len(c.Values) < maxValues/2
		if len(c.Values) == 0 || t.Rows > SmallTable && (!few || c.Kind == Code) {
			continue
		}
		values, complete, err := Count(ctx, r.db, r.table, name, "", maxValues)
		switch {
		case err != nil:
		case c.Kind == Text && database.Private(name, Texts(values)):
			c.Kind, c.Values = Private, nil
		default:
			c.keep(values, complete)
		}
	}
	return &t
}

// count finds the rows, the NULLs and the range of each time in one scan.
func (r reader) count(ctx context.Context, t *Table) error {
	selected := []string{"COUNT(*)"}
	var columns []*Column
	for name, c := range t.Columns {
		name = r.db.Ident(name)
		columns, selected = append(columns, c), append(selected, "COUNT("+name+")")
		if !c.First.IsZero() {
			selected = append(selected, "MIN("+name+")", "MAX("+name+")")
		}
	}
	cells, err := r.row(ctx, "SELECT %s FROM %s", strings.Join(selected, ", "), r.name)
	if err != nil {
		return err
	}
	t.Rows, _ = strconv.ParseInt(cells[0], 10, 64)
	cells = cells[1:]
	for _, c := range columns {
		filled, _ := strconv.ParseInt(cells[0], 10, 64)
		c.Nulls, cells = float64(t.Rows-filled)/float64(max(t.Rows, 1)), cells[1:]
		if c.First.IsZero() {
			continue
		}
		if first, _, ok := ParseTime(cells[0]); ok {
			c.First = first
		}
		if last, _, ok := ParseTime(cells[1]); ok {
			c.Last = last
		}
		cells = cells[2:]
	}
	return nil
}

// Count returns at most limit of a column's values, the commonest first, and
// whether those are all. A condition that is not empty picks the rows.
func Count(ctx context.Context, db *database.DB, t database.Table, column, condition string, limit int) ([]Value, bool, error) {
	column = db.Ident(column)
	if condition == "" {
		condition = column + " IS NOT NULL"
	}
	result, err := db.Query(ctx, fmt.Sprintf("SELECT %s, COUNT(*) AS profile_rows FROM %s WHERE %s GROUP BY %[1]s ORDER BY profile_rows DESC, %[1]s LIMIT %[4]d",
		column, db.TableName(t), condition, limit))
	values := make([]Value, len(result.Rows))
	for i, row := range result.Rows {
		values[i].Text = fmt.Sprint(row[0])
		values[i].Rows, _ = strconv.ParseInt(fmt.Sprint(row[1]), 10, 64)
	}
	return values, !result.Truncated, err
}
