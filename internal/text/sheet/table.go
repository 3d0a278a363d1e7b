package sheet

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// A table is a grid on its way to being a Table. Its span narrows to the records.
type table struct {
	Table
	grid
	header, groups row // groups is the upper row of a header that has two
	calendar       calendar
}

func (t *table) tell(e Entry) { t.report = append(t.report, e) }

// entries returns the finished report.
func (t *table) entries() Report {
	height := Entry{Kind: Size, Text: notice.SheetRows}.with(t.Rows)
	width := Entry{Kind: Size, Text: notice.SheetColumns}.with(len(t.Columns))
	report := append(Report{height, width}, t.report...)
	for i := range report {
		report[i].Sheet, report[i].Table = t.Sheet, t.Name
	}
	return report
}

func (t *table) build(opts Options, tables *store) error {
	t.calendar = calendar{}
	t.cutMargin()
	t.cutHeader()
	t.cutUnits()
	t.cutEnd()
	columns, err := t.survey()
	if err != nil {
		return err
	}
	t.settle(columns, opts)
	return tables.add(t.Table, func(yield func([]any) bool) {
		values := make([]any, len(columns))
		for r := range t.records() {
			for n, c := range columns {
				values[n] = nil
				if s := r.at(c.index); s != "" {
					values[n] = c.convert(s, r.isTyped(c.index))
				}
			}
			if !yield(values) {
				return
			}
		}
	})
}

// cutMargin drops the empty columns to the left of the table.
func (t *table) cutMargin() {
	margin := maxRow
	for r := range t.all() {
		margin = min(margin, r.start())
		if margin == 0 {
			break
		}
	}
	t.margin = margin
}

// isRepeat recognises the copies of the header that paged or joined exports have.
func (t *table) isRepeat(r row) bool {
	return slices.Equal(r.cells, t.header.cells) && r.filled() > 1 && r.figures() == 0
}

func (t *table) records() iter.Seq[row] {
	return func(yield func(row) bool) {
		for r := range t.all() {
			if !t.isRepeat(r) && !yield(r) {
				return
			}
		}
	}
}

// survey shows each record to its columns, and returns those that have a name or a value.
func (t *table) survey() ([]*column, error) {
	width := max(len(t.header.cells), len(t.groups.cells))
	var repeats, totals tally
	var byIndex []*column
	used := 0
	use := func(i int) *column {
		for len(byIndex) <= i {
			byIndex = append(byIndex, nil)
		}
		if byIndex[i] == nil {
			byIndex[i] = &column{index: i, calendar: t.calendar}
			used++
		}
		return byIndex[i]
	}
	for i := 0; i < width && used <= maxColumns; i++ {
		if len(t.headersOf(i)) > 0 {
			use(i)
		}
	}
	for r := range t.all() {
		if t.isRepeat(r) {
			repeats.add(r.cite())
			continue
		}
		for i, s := range r.cells {
			if s == "" {
				continue
			}
			// There is no telling which of the line's values have shifted.
			if t.delimiter != 0 && width > 0 && i >= width {
				return nil, fmt.Errorf("line %d has %d values but line %d has only %d; %s", r.line, len(r.cells), t.HeaderRow, width,
					"put quotation marks round values that contain the separator, or name every column")
			}
			use(i).see(Cell{r.line, s}, r.isTyped(i))
			if used > maxColumns {
				return nil, errTooManyColumns
			}
		}
		if label := r.totalLabel(); label != "" {
			totals.add(cite(r.line, label))
		}
		t.Rows++
	}
	if used > maxColumns {
		return nil, errTooManyColumns
	}
	if repeats.count > 0 {
		t.tell(warning(notice.SheetRepeats, "", repeats.first...).with(repeats.count))
	}
	if totals.count > 0 && totals.count < t.Rows {
		t.tell(warning(notice.SheetTotals, notice.SheetFixTotals, totals.first...).with(totals.count))
	}
	return t.name(slices.DeleteFunc(byIndex, func(c *column) bool { return c == nil })), nil
}

func (t *table) name(columns []*column) []*column {
	taken := names{}
	for n, c := range columns {
		c.Headers = t.headersOf(c.index)
		name := strings.ReplaceAll(strings.Join(c.Headers, " "), "\n", " ")
		if name == "" {
			name = fmt.Sprintf("column_%d", n+1)
		}
		c.Name = taken.unique(name)
	}
	return columns
}

// citeRows cites the first few rows.
func citeRows(rows []row) []Cell {
	var all tally
	for _, r := range rows {
		all.add(r.cite())
	}
	return all.first
}

// A tally counts cells and keeps the first few.
type tally struct {
	count int
	first []Cell
}

func (t *tally) add(c Cell) {
	t.count++
	if t.count <= 3 {
		t.first = append(t.first, c)
	}
}
