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
	noteStart = regexp.MustCompile(`(?i)^([*#※©†¹²]|\(?\d\) |\[\d\]|\(\d+ rows?\)|(notes?|sources?|quelle)\b|주\)|출처|자료)|:( |$)`)
	totalWord = regexp.MustCompile(`(?i)^((grand |sub-? ?)?totals?( .*)?|.* (sub)?total|sum|summe|gesamt(summe)?|(.* )?insgesamt|합 ?계|소 ?계|총 ?계|계|전체|合計|小計|合计|总计):?$`)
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
		case n < width && setApart:
		case r.numbersColumns() && next.figures() == 0:
		default:
			return i
		}
	}
	return 0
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

// needsGroups reports whether the names in r repeat or are missing, as they do
// in either row of a header with merged cells.
func needsGroups(r row, width int) bool {
	seen := map[string]bool{"": true}
	for i := range width {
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
	names := 0
	for i, c := range r.cells {
		if !isMissing(c) && (!isNumber(c) || period.MatchString(c)) && isNumber(next.at(i)) && !period.MatchString(next.at(i)) {
			names++
		}
	}
	return names > 1 && r.figures() == 0 && needsGroups(header, len(r.cells))
}

// cutHeader splits the column names from what follows them.
func (t *Table) cutHeader(rows []row) (header row, body []row) {
	top := findHeader(rows)
	header, body = rows[top], rows[top+1:]
	switch {
	case len(body) > 0 && isData(header, body[0]):
		t.Warnings = append(t.Warnings, fmt.Sprintf("Line %d looks like data, so the columns are numbered; add a row of names above it.", header.line))
		header, body = row{}, rows[top:]
	case len(body) > 1 && isSubheader(header, body[0], body[1]):
		header, body = joinHeaders(header, body[0]), body[1:]
		t.Notes = append(t.Notes, "column names joined from two rows")
	case top > 0 && rows[top-1].line == header.line-1 && rows[top-1].filled() > 1 &&
		rows[top-1].figures() == 0 && !noteStart.MatchString(rows[top-1].first()) && needsGroups(header, len(header.cells)):
		top--
		header = joinHeaders(rows[top], header)
		t.Notes = append(t.Notes, "column names joined from two rows")
	}
	if top > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("skipped %s above line %d (%s)", count(top, "title row"), rows[top].line, quote(rows[0].first())))
	}
	t.HeaderRow = header.line
	return header, body
}

// cutFootnotes drops the notes at the end. A last record that merely lacks most
// of its values is kept: a note is set apart, or reads like one.
func (t *Table) cutFootnotes(body []row, width int) []row {
	sparse := func(r row) bool {
		n := r.filled()
		return n < width && (n <= max(1, width/3) && r.figures() == 0 || n <= 2 && noteStart.MatchString(r.first()))
	}
	start := len(body)
	for start > 1 && sparse(body[start-1]) {
		start--
	}
	usual := slices.ContainsFunc(body[:start], sparse)
	for i := start; i < len(body); i++ {
		r := body[i]
		prose := len(strings.Fields(r.first())) > 4 && len(r.first()) > 2*len(body[i-1].at(0))
		scattered := i+1 < len(body) && body[i+1].at(0) == "" && body[0].at(0) != ""
		apart := r.line > body[i-1].line+1+strings.Count(strings.Join(body[i-1].cells, ""), "\n")
		if noteStart.MatchString(r.first()) || !usual && (prose || scattered || apart) {
			t.Notes = append(t.Notes, fmt.Sprintf("skipped %s from line %d (%s)", count(len(body)-i, "footnote row"), r.line, quote(r.first())))
			return body[:i]
		}
	}
	return body
}

// cutRepeats drops the copies of the header that paged or joined exports have.
func (t *Table) cutRepeats(header row, body []row) []row {
	before := len(body)
	if header.filled() > 1 {
		body = slices.DeleteFunc(body, func(r row) bool { return slices.Equal(r.cells, header.cells) })
	}
	if n := before - len(body); n > 0 {
		t.Notes = append(t.Notes, "skipped "+count(n, "repeated header row"))
	}
	return body
}

// warnOfTotals points out the rows that would make a sum count values twice.
func (t *Table) warnOfTotals(body []row) {
	var found []string
	for _, r := range body {
		i := slices.IndexFunc(r.cells[:min(len(r.cells), 4)], func(c string) bool {
			return c != "" && len(c) < 40 && totalWord.MatchString(c)
		})
		if i >= 0 && slices.ContainsFunc(r.cells, isNumber) {
			found = append(found, fmt.Sprintf("%s on line %d", quote(r.cells[i]), r.line))
		}
	}
	if len(found) > 0 && len(found) < len(body) {
		t.Warnings = append(t.Warnings, fmt.Sprintf("Totals seem to be among the rows (%s); leave them out of sums and counts.", some(found)))
	}
}

// checkWidths refuses a line with values beyond the header's last separator,
// since there is no telling which of its values have shifted.
func checkWidths(header row, body []row) error {
	for _, r := range body {
		if n := len(header.cells); n > 0 && len(r.cells) > n && (row{cells: r.cells[n:]}).filled() > 0 {
			return fmt.Errorf("line %d has %d values but line %d names %s; put quotation marks round values that contain the separator, or name every column",
				r.line, len(r.cells), header.line, count(n, "column"))
		}
	}
	return nil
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

// build finds the table in a grid that has at least one row.
func build(g grid, opts Options) (Table, error) {
	t := Table{Sheet: g.sheet, Notes: g.notes, Warnings: g.warnings}
	header, body := t.cutHeader(g.rows)
	body = t.cutFootnotes(t.cutRepeats(header, body), max(header.filled(), g.rows[0].filled()))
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
