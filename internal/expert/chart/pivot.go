package chart

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const maxPivotColumns = 200

// Pivot turns long rows into a table with a row for each value of rowKey and a column for each of columnKey. Cells keep
// their exact values, and are nil where there was no row. Nothing is summed, so a pair of keys that comes twice is an
// error. Columns of dates or numbers are put in order. With all three names empty, they are picked as for a heatmap.
func Pivot(columns []string, rows [][]any, rowKey, columnKey, value string) ([]string, [][]any, error) {
	spec := Spec{Series: rowKey, X: columnKey, Y: []string{value}}
	if rowKey+columnKey+value == "" {
		spec, _ = Choose("heatmap", columns, rows)
	}
	if spec.Series == "" || spec.X == "" {
		return nil, nil, errors.New("a pivoted table needs a column for its rows, one for its columns and one of values")
	}
	x, ys, by, err := resolve(spec, columns, rows)
	if err != nil {
		return nil, nil, err
	}
	var across, down index
	var heads []string
	for _, row := range rows {
		if across.of(fmt.Sprintf("%#v", row[x])) == len(heads) {
			heads = append(heads, label(row[x]))
		}
	}
	if len(heads) > maxPivotColumns {
		return nil, nil, fmt.Errorf("%q has %d values, and a pivoted table at most %d columns", spec.X, len(heads), maxPivotColumns)
	}
	order := first(len(heads))
	if at, _ := positions(heads, spec.X); at != nil {
		order = ascending(at)
	}
	var table [][]any
	filled := map[[2]int]bool{}
	for _, row := range rows {
		r, c := down.of(fmt.Sprintf("%#v", row[by])), 1+slices.Index(order, across.of(fmt.Sprintf("%#v", row[x])))
		if r == len(table) {
			table = append(table, append([]any{row[by]}, make([]any, len(heads))...))
		}
		if filled[[2]int{r, c}] {
			return nil, nil, fmt.Errorf("%.40q and %.40q are in more than one row; group by %q and %q in the query",
				label(row[by]), label(row[x]), spec.Series, spec.X)
		}
		table[r][c], filled[[2]int{r, c}] = row[ys[0]], true
	}
	header := []string{columns[by]}
	for _, head := range pick(heads, order) {
		header = append(header, cmp.Or(head, "NULL"))
	}
	return header, table, nil
}
