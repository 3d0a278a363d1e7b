package sheet

import (
	"fmt"
	"slices"
	"strings"
)

// maxStacked bounds the tables of one sheet, each of which goes into a prompt.
const maxStacked = 50

// apartFrom reports whether a blank line lies between r and the row above it.
func (r row) apartFrom(above row) bool {
	return r.line > above.line+1 && r.line > above.line+1+strings.Count(strings.Join(above.cells, ""), "\n")
}

// heads reports whether r could name the columns of the record other.
func (r row) heads(other row) bool {
	return r.filled() > 1 && r.figures() == 0 && !noteStart.MatchString(r.first()) &&
		namesOverNumbers(r, other) >= max(1, min(other.figures(), 2))
}

// unstack cuts a sheet wherever a blank line is followed by a new row of names,
// with or without a title. The same names again, untitled, continue the table.
func (g grid) unstack() (parts []grid, err error) {
	rows, top, gap := g.rows, 0, 0
	var header row // of the table that starts at top
	for i := 0; i < len(rows)-1; i++ {
		r, next := rows[i], rows[i+1]
		if header.cells == nil {
			if i < top+headRows && r.heads(next) {
				header = r
			}
			continue
		}
		if gap == 0 && r.apartFrom(rows[i-1]) {
			gap = i
		}
		if gap == 0 || r.filled() == 1 {
			continue
		}
		wordsOnly := r.heads(rows[gap-1]) && next.figures() == 0 && next.filled() == r.filled()
		if (r.heads(next) || wordsOnly) && !next.apartFrom(r) && (gap < i || !slices.Equal(r.cells, header.cells)) {
			if len(parts) == maxStacked-1 {
				return nil, fmt.Errorf("it has more than %d tables on one sheet; put the rows under one header", maxStacked)
			}
			g.rows = rows[top:gap]
			parts, top, header = append(parts, g), gap, r
			g.report = append(slices.Clone(parts[0].report), warning(
				fmt.Sprintf("line %d looks like the header of another table, so it starts this one", r.line), "If it is data, remove the blank line above it."))
		}
		gap = 0
	}
	g.rows = rows[top:]
	return append(parts, g), nil
}
