package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// headRows is how far down the column names are looked for.
const headRows = 60

var (
	period    = regexp.MustCompile(`^(19|20)\d\d(\.\d\d)?$`)
	noteStart = regexp.MustCompile(`(?i)^([*#※©†¹²\x60]|\(?\d\) |\[\d\]|\(\d+ rows?\)|(notes?|sources?|quelle)\b|주\)|출처|자료)|:( |$)`)
)

func (r row) filled() (n int) {
	for _, c := range r.cells {
		if c != "" {
			n++
		}
	}
	return n
}

// first returns the first cell that is not empty.
func (r row) first() string {
	return r.cells[slices.IndexFunc(r.cells, func(c string) bool { return c != "" })]
}

// figures counts the numbers in r, apart from years, which often name columns.
func (r row) figures() (n int) {
	for _, c := range r.cells {
		if isNumber(c) && !period.MatchString(c) {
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
func findHeader(rows []row) int {
	head := rows[:min(len(rows), headRows)]
	widths := make([]int, len(head))
	for i, r := range head {
		widths[i] = r.filled()
	}
	// The upper quartile, so that neither titles nor one overlong row set the width.
	width := slices.Sorted(slices.Values(widths))[len(widths)*3/4]
	width = max(width, min(slices.Max(widths), 2))
	for i, r := range head[:len(head)-1] {
		n, next := widths[i], head[i+1]
		setApart := next.line > r.line+1 && next.figures() == 0 || noteStart.MatchString(r.first()) && next.figures() == 0
		unnamedIndex := r.at(0) == "" && n == widths[i+1]-1 && next.figures() > 0
		switch {
		case n*2 <= width && !unnamedIndex:
		case n < width && (setApart || namesFollow(head[i:], width)):
		case r.numbersColumns() && next.figures() == 0:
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
		if !isMissing(c) && (!isNumber(c) || period.MatchString(c)) && isNumber(next.at(i)) && !period.MatchString(next.at(i)) {
			n++
		}
	}
	return n
}

// isData reports whether the would-be header looks like the row below it.
func isData(header, next row) bool {
	n := header.figures()
	if n == 0 || header.numbersColumns() && header.at(0) != "1" {
		return false
	}
	for i, c := range header.cells {
		if c != "" && !isNumber(c) && isNumber(next.at(i)) {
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

// joinHeaders puts each group's name before the names of the columns it spans.
func joinHeaders(groups, header row) row {
	joined, group := row{line: header.line}, ""
	for i := range max(len(groups.cells), len(header.cells)) {
		if groups.at(i) != "" || header.at(i) == "" {
			group = groups.at(i)
		}
		name := header.at(i)
		if name != group {
			name = strings.TrimSpace(group + " " + name)
		}
		joined.cells = append(joined.cells, name)
	}
	return joined
}

// isSubheader reports whether r, below a header with gaps or repeats, holds
// names where the row after it holds numbers.
func isSubheader(header, r, next row) bool {
	return namesOverNumbers(r, next) > 1 && r.figures() == 0 && needsGroups(header, r)
}

// cutHeader splits the column names from what follows them.
func (t *Table) cutHeader(rows []row) (header row, body []row) {
	top := findHeader(rows)
	header, body = rows[top], rows[top+1:]
	switch {
	case len(body) > 0 && isData(header, body[0]):
		t.report = append(t.report, warning(fmt.Sprintf("line %d looks like data, so the columns are numbered", header.line), "Add a row of names above it."))
		header, body = row{}, rows[top:]
	case len(body) > 1 && isSubheader(header, body[0], body[1]):
		header, body = joinHeaders(header, body[0]), body[1:]
		t.report = append(t.report, note("column names joined from two rows"))
	case top > 0 && rows[top-1].line == header.line-1 && rows[top-1].filled() > 1 &&
		rows[top-1].figures() == 0 && !noteStart.MatchString(rows[top-1].first()) && needsGroups(header, rows[top-1]):
		top--
		header = joinHeaders(rows[top], header)
		t.report = append(t.report, note("column names joined from two rows"))
	}
	if top > 0 {
		t.report = append(t.report, warning("skipped "+count(top, "title row"), "", cite(rows[0].line, rows[0].first())))
	}
	t.HeaderRow = header.line
	return header, body
}

// usedColumns returns the indexes of the columns that have a name or a value.
func usedColumns(header row, body []row) (indexes []int) {
	used := map[int]bool{}
	for _, r := range append([]row{header}, body...) {
		for i, c := range r.cells {
			if c != "" && !used[i] {
				used[i] = true
				indexes = append(indexes, i)
			}
		}
	}
	slices.Sort(indexes)
	return indexes
}

// cutMargin drops the empty columns to the left of a table.
func cutMargin(rows []row) {
	margin := len(rows[0].cells)
	for _, r := range rows {
		margin = min(margin, slices.Index(r.cells, r.first()))
	}
	for i, r := range rows {
		rows[i].cells, rows[i].typed = r.cells[margin:], r.typed[min(margin, len(r.typed)):]
	}
}

// build finds the table in a grid that has at least one row.
func build(g grid, opts Options) (Table, error) {
	t := Table{Sheet: g.sheet, report: slices.Clone(g.report)}
	cutMargin(g.rows)
	header, body := t.cutHeader(g.rows)
	width := max(header.filled(), g.rows[0].filled())
	body = t.cutFootnotes(t.cutUnits(t.cutRepeats(header, body)), width)
	if rest := t.cutTotal(body); len(rest) < len(body) {
		body = t.cutFootnotes(rest, width)
	}
	if g.delimiter != 0 {
		if err := checkWidths(header, body); err != nil {
			return t, err
		}
	}
	indexes := usedColumns(header, body)
	if len(indexes) > maxColumns {
		return t, errTooManyColumns
	}
	if len(indexes)*len(body) > maxCells {
		return t, errTooManyCells
	}
	taken, columns := names{}, make([]*column, len(indexes))
	for n, i := range indexes {
		name := strings.ReplaceAll(header.at(i), "\n", " ")
		if name == "" {
			name = fmt.Sprintf("column_%d", n+1)
		}
		columns[n] = &column{name: taken.unique(name), index: i, rows: body}
	}
	t.fill(columns, g.delimiter, opts)
	t.warnOfTotals(body)
	return t, nil
}
