package metrics

import (
	"context"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// previewRows are read in place of a scan that would be billed.
const previewRows = 5000

// previewed returns the values other than NULL in a column's first rows, and whether those are all the rows.
func (c *Catalog) previewed(ctx context.Context, table string, column database.Column) (values []any, whole bool) {
	t := c.tables[table]
	t.Columns = []database.Column{column}
	ctx, cancel := context.WithTimeout(ctx, 5*lookupTime)
	defer cancel()
	result, _, err := c.db.Preview(ctx, t, previewRows)
	seen := map[any]bool{nil: true}
	for _, row := range result.Rows {
		if !seen[row[0]] {
			seen[row[0]], values = true, append(values, row[0])
		}
	}
	return values, err == nil && !result.Truncated
}

// unscanned is distinct where scans are billed. Only a plain column can be previewed.
func (c *Catalog) unscanned(ctx context.Context, d *definitions.Dimension) (values []any, complete bool) {
	expr, _ := definitions.Scan(d.SQL) // a Set holds only what scans
	if len(expr) != 1 || expr[0].Kind != definitions.Name {
		return nil, false
	}
	table := c.Table(d.Home()).Name
	_, column := c.newPart(&definitions.Metric{Table: table}).joinedColumn(table, expr[0].Column)
	values, complete = c.previewed(ctx, table, column)
	return values[:min(len(values), maxValues)], complete && len(values) <= maxValues
}
