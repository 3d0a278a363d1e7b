package sheet

import (
	"slices"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// heads reports whether r could name the columns of the record other.
func (r row) heads(other row) bool {
	return r.filled() > 1 && r.figures() == 0 && !isMarked(r.first()) &&
		namesOverNumbers(r, other) >= max(1, min(other.figures(), 2))
}

// continues reports whether r could be the record after last, in the table under header.
func (r row) continues(header, last row) bool {
	for i, c := range r.cells {
		if c != "" && (c == header.at(i) || header.at(i) == "" || !isMissing(c) && !isNumber(c) && isNumber(last.at(i))) {
			return false
		}
	}
	return true
}

// unstack cuts a sheet wherever a blank line is followed by a new row of names,
// with or without a title. The same names again, untitled, continue the table.
func (g grid) unstack() (parts []grid, err error) {
	var (
		header row  // of the table being read
		r      row  // the row in question
		above  row  // the row before r
		last   row  // the row before the gap
		gap    bool // only titles have come since a blank line
	)
	whole, seen := g, 0
	for next := range whole.all() {
		seen++
		switch {
		case seen == 1:
		case header.cells == nil:
			if seen > headRows {
				return []grid{g}, nil
			}
			if r.heads(next) {
				header = r.clone()
			}
		case gap || r.apart:
			if !gap {
				last = above.clone()
			}
			gap = r.filled() == 1
			titled := last.to < r.from
			if gap || !startsTable(r, next, last) || !titled && (slices.Equal(r.cells, header.cells) || r.continues(header, last)) {
				break
			}
			if len(parts) == maxStacked-1 {
				return nil, errTooManyStacked
			}
			g.to = last.to
			parts, header = append(parts, g), r.clone()
			g.from, g.to = last.to, whole.to
			g.report = append(slices.Clone(whole.report), warning(notice.SheetStacked, notice.SheetFixStacked).with(r.line))
		}
		spare := above.cells[:0]
		above, r = r, row{line: next.line, apart: next.apart, cells: append(spare, next.cells...), from: next.from, to: next.to}
	}
	return append(parts, g), nil
}

// startsTable reports whether r names the columns of next, or is words where last had numbers.
func startsTable(r, next, last row) bool {
	wordsOnly := r.heads(last) && next.figures() == 0 && next.filled() == r.filled()
	return !next.apart && (r.heads(next) || wordsOnly)
}
