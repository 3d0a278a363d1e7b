package sheet

import (
	"slices"
	"strconv"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// headRows is how far down the column names are looked for.
const headRows = 60

var period = lazy.Regexp(`^(19|20)\d\d(\.\d\d)?$`)

// isFigure reports whether s is a number other than a year, which often names a column.
func isFigure(s string) bool { return isNumber(s) && !period().MatchString(s) }

func (r row) figures() (n int) {
	for _, c := range r.cells {
		if isFigure(c) {
			n++
		}
	}
	return n
}

// numbersColumns recognises a row that counts the columns: 1, 2, 3 and so on.
func (r row) numbersColumns() bool {
	next := 1
	for _, c := range r.cells {
		if c == strconv.Itoa(next) {
			next++
		}
	}
	return next > 3 && next >= r.filled()
}

// findHeader returns the index of the first row that is not a title or comment.
func findHeader(head []row) int {
	widths := make([]int, len(head))
	for i, r := range head {
		widths[i] = r.filled()
	}
	// The upper quartile, so that neither titles nor one overlong row set the width.
	width := slices.Sorted(slices.Values(widths))[len(widths)*3/4]
	width = max(width, min(slices.Max(widths), 2))
	for i, r := range head[:len(head)-1] {
		n, next := widths[i], head[i+1]
		setApart := (next.apart || isMarked(r.first())) && next.figures() == 0
		unnamedIndex := r.at(0) == "" && n == widths[i+1]-1 && !next.apart && (next.figures() > 0 || n > 1 && !needsGroups(next, r))
		switch {
		case unnamedIndex:
			return i
		case n*2 <= width:
		case n < width && (setApart || namesFollow(head[i:], width)):
		case r.numbersColumns() && namesFollow(head[i+1:], width):
		default:
			return i
		}
	}
	return 0
}

// namesFollow reports whether rows begins with loose words, and then has a full
// row of names with a number below one of them.
func namesFollow(rows []row, width int) bool {
	for i, r := range rows[:len(rows)-1] {
		if r.figures() > 0 {
			return false
		}
		if r.filled() >= width {
			return namesOverNumbers(r, rows[i+1]) > 0
		}
	}
	return false
}

// namesOverNumbers counts the cells of r that are words or years with a figure below.
func namesOverNumbers(r, next row) (n int) {
	for i, c := range r.cells {
		if !isMissing(c) && !isFigure(c) && isFigure(next.at(i)) {
			n++
		}
	}
	return n
}

// isData reports whether the would-be header has numbers where the row below it does, and only there.
func isData(header, next row) bool {
	if header.figures() == 0 || header.numbersColumns() && header.at(0) != "1" {
		return false
	}
	for i, c := range header.cells {
		if c != "" && !isMissing(next.at(i)) && isNumber(c) != isNumber(next.at(i)) {
			return false
		}
	}
	return true
}

// needsGroups reports whether the names in r repeat, or are missing where other
// has one, as happens in either row of a header with merged cells.
func needsGroups(r, other row) bool {
	seen := map[string]bool{"": true}
	for i := range max(len(r.cells), len(other.cells)) {
		if r.at(i) == "" && other.at(i) == "" {
			continue
		}
		if seen[r.at(i)] {
			return true
		}
		seen[r.at(i)] = true
	}
	return false
}

// isSubheader reports whether r holds names where the row after it holds
// numbers, below a header in which a name spans several columns. A row that has
// words of its own in a column of words is a record.
func isSubheader(header, r, next row) bool {
	spans := false
	for i, c := range r.cells {
		if c == "" || c == header.at(i) {
			continue
		}
		spanned := i > 0 && (header.at(i) == "" || header.at(i) == header.at(i-1))
		opens := r.at(i+1) != "" && (header.at(i+1) == "" || header.at(i+1) == header.at(i))
		if header.at(i) != "" && !spanned && !opens && !isNumber(next.at(i)) {
			return false
		}
		spans = spans || spanned
	}
	return spans && namesOverNumbers(r, next) > 1 && r.figures() == 0
}

// isGroups reports whether r, the title just above the header, names groups of its columns.
func isGroups(r, header row) bool {
	return !header.apart && r.filled() > 1 && r.figures() == 0 && !isMarked(r.first()) && needsGroups(header, r)
}

// cutHeader takes the column names, and the titles above them, off the table.
func (t *table) cutHeader() {
	head := t.head(headRows + 2)
	if len(head) == 0 {
		return // the spool has failed
	}
	top := findHeader(head[:min(len(head), headRows)])
	header, body := head[top], head[top+1:]
	switch {
	case len(body) > 0 && isData(header, body[0]):
		t.tell(warning(notice.SheetNoHeader, notice.SheetFixHeader).with(header.line))
		header = row{to: header.from}
	case len(body) > 1 && isSubheader(header, body[0], body[1]):
		t.groups, header = header, body[0]
	case top > 0 && isGroups(head[top-1], header):
		top--
		t.groups = head[top]
	}
	t.header, t.HeaderRow, t.from = header, header.line, header.to
	if t.groups.cells != nil {
		t.spreadGroups()
		t.tell(warning(notice.SheetTwoRows, "").with(t.groups.line, header.line))
	}
	if top > 0 {
		t.tell(warning(notice.SheetTitles, "", citeRows(head[:top])...).with(top))
	}
}

// spreadGroups puts each group's name above all the columns that it spans.
func (t *table) spreadGroups() {
	spread, group := make([]string, max(len(t.groups.cells), len(t.header.cells))), ""
	for i := range spread {
		if t.groups.at(i) != "" || t.header.at(i) == "" {
			group = t.groups.at(i)
		}
		spread[i] = group
	}
	t.groups.cells = spread
}

func (t *table) headersOf(i int) []string {
	headers := slices.Compact([]string{t.groups.at(i), t.header.at(i)})
	return slices.DeleteFunc(headers, func(h string) bool { return h == "" })
}
