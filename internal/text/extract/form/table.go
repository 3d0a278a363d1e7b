package form

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/internal/text/clip"
)

const (
	// maxSpan is the most columns that a browser lets one cell take.
	maxSpan = 1000
	// maxRepeat bounds the bytes that a cell may add to its row by being repeated across.
	maxRepeat = 80
	// sameAsLeft stands for a wide cell that is too long to repeat.
	sameAsLeft = "←"
)

// A Cell has its top left corner at Row and Column. Down and Across below 1 mean 1.
type Cell struct {
	Row, Column, Down, Across int
	Blocks                    []Block
}

// A Grid gathers the cells of a table.
type Grid struct {
	Cells []Cell
	// Headless says that the first row is data like the others.
	Headless bool

	row, column int
	busy        []int // for each column, the first row in which it is free
}

// Append puts a cell in the next free place of the current row.
func (g *Grid) Append(down, across int, blocks []Block) {
	for g.column < len(g.busy) && g.busy[g.column] > g.row {
		g.column++
	}
	across = min(max(across, 1), maxSpan)
	g.Cells = append(g.Cells, Cell{g.row, g.column, down, across, blocks})
	if down > 1 {
		g.busy = append(g.busy, make([]int, max(0, g.column+across-len(g.busy)))...)
		for i := range across {
			g.busy[g.column+i] = g.row + down
		}
	}
	g.column += across
}

// EndRow makes Append start a new row.
func (g *Grid) EndRow() { g.row, g.column = g.row+1, 0 }

// Blocks returns the table, and after it the notes and tables that were in its
// cells. A cell that spans several is repeated in each. The header is one row, with
// any title before it. A table that only frames or arranges text gives that text.
func (g *Grid) Blocks() []Block {
	slices.SortStableFunc(g.Cells, func(a, b Cell) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Column, b.Column)) })
	rows, columns := g.starts(func(c Cell) int { return c.Row }), g.starts(func(c Cell) int { return c.Column })
	drowned := len(rows)*len(columns) > 50*len(g.Cells)+500 // in cells that the file does not have
	if len(columns) < 2 || drowned || slices.ContainsFunc(g.Cells, Cell.holdsSections) {
		var blocks []Block
		for _, c := range g.Cells {
			blocks = append(blocks, c.Blocks...)
		}
		return blocks
	}
	table := make([][]string, len(rows))
	for i := range table {
		table[i] = make([]string, len(columns))
	}
	var after attachments
	for _, c := range g.Cells {
		top, bottom := within(rows, c.Row, c.Down)
		left, right := within(columns, c.Column, c.Across)
		text := after.takeFrom(c.Blocks, table[top][0])
		again := text
		if right-left == len(columns) {
			again = "" // a title or a remark
		} else if len(text)*(right-left-1) > maxRepeat {
			again = sameAsLeft
		}
		for _, row := range table[top:bottom] {
			row[left] = text
			for i := left + 1; i < right; i++ {
				row[i] = again
			}
		}
	}
	table = slices.DeleteFunc(table, func(row []string) bool { return slices.Max(row) == "" })
	if len(table) == 0 {
		return after.blocks
	}
	if g.Headless {
		table = slices.Insert(table, 0, make([]string, len(columns)))
	}
	var title []Block
	if first := g.Cells[0]; !g.Headless && len(table) > 2 && g.Cells[1].Row > first.Row && first.Column+first.Across > columns[len(columns)-1] &&
		table[0][0] == Flat(first.Blocks) {
		title, table = Text(Paragraph, 0, table[0][0]), table[1:]
	}
	for len(table) > 2 && subdivides(spelt(table[0]), table[1]) {
		for i, above := range spelt(table[0]) {
			if table[0][i] != sameAsLeft {
				above = table[0][i] // whole, once
			}
			if above != "" && above != table[1][i] {
				table[1][i] = above + ": " + table[1][i]
			}
		}
		table = table[1:]
	}
	return slices.Concat(title, []Block{{Kind: Table, Rows: table}}, after.blocks)
}

// spelt returns a row with the start of each wide cell in place of sameAsLeft.
func spelt(row []string) []string {
	row = slices.Clone(row)
	for i := 1; i < len(row); i++ {
		if row[i] == sameAsLeft {
			row[i-1] = clip.Line(row[i-1], 2*maxRepeat)
			row[i] = row[i-1]
		}
	}
	return row
}

// subdivides reports whether a row is the second line of a header: it names the
// parts of a cell that spans columns, beside a cell that spans both rows.
func subdivides(header, row []string) bool {
	parted, shared := false, false
	for i, cell := range row {
		if cell == "" || cell == sameAsLeft {
			return false
		}
		spanned := i > 0 && header[i] == header[i-1] || i+1 < len(row) && header[i] == header[i+1]
		if cell != header[i] && !spanned {
			return false
		}
		parted, shared = parted || cell != header[i], shared || cell == header[i]
	}
	return parted && shared
}

// starts lists the rows or columns in which a cell begins. The others say nothing new.
func (g *Grid) starts(of func(Cell) int) []int {
	all := make([]int, len(g.Cells))
	for i, c := range g.Cells {
		all[i] = of(c)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// within returns the range of starts that a span covers.
func within(starts []int, first, span int) (from, to int) {
	from, _ = slices.BinarySearch(starts, first)
	to, _ = slices.BinarySearch(starts, first+span)
	return from, max(to, from+1)
}

func (c Cell) holdsSections() bool {
	return len(c.Blocks) > 3 && slices.ContainsFunc(c.Blocks, func(b Block) bool { return b.Kind == Heading })
}

// attachments are the blocks that cannot stand in a cell.
type attachments struct {
	blocks []Block
	tables int
}

// takeFrom returns the rest of a cell's text. Label names the cell's row.
func (a *attachments) takeFrom(cell []Block, label string) string {
	var rest []Block
	for _, b := range cell {
		switch b.Kind {
		case Note:
			a.blocks = append(a.blocks, b)
		case Table:
			a.tables++
			mark := fmt.Sprintf("[inner table %d]", a.tables)
			a.blocks = append(append(a.blocks, Text(Note, 0, mark+" "+label)...), b)
			rest = append(rest, Block{Text: mark})
		default:
			rest = append(rest, b)
		}
	}
	return Flat(rest)
}
