package sheet

import "fmt"

// The sandbox bounds memory and time. These bound what it cannot see, the disk
// and what the parent is given, or let a file be refused before the time is spent.
const (
	maxUnzipped = 5 * MaxBytes
	maxText     = 4 * MaxBytes // a workbook may use one long text in any number of cells
	maxCells    = 50_000_000   // empty ones too
	maxRow      = 2 << 20
	maxColumns  = 2000 // SQLite's limit for a table
	maxStacked  = 50
	maxTables   = 500
	maxSchema   = 1 << 20
)

const shrink = "remove rows or columns, or split it"

var (
	errTooLarge       = fmt.Errorf("it is larger than %d MB; %s", MaxBytes>>20, shrink)
	errUnzipped       = fmt.Errorf("it unpacks to more than %d MB; %s", maxUnzipped>>20, shrink)
	errTooMuchText    = fmt.Errorf("its cells hold more than %d MB of text; %s", maxText>>20, shrink)
	errTooManyCells   = fmt.Errorf("it has more than %d million cells; %s", maxCells/1_000_000, shrink)
	errTooManyColumns = fmt.Errorf("it has more than %d columns; remove those that are not needed", maxColumns)
	errTooManyStacked = fmt.Errorf("it has more than %d tables on one sheet; put the rows under one header", maxStacked)
	errTooManyTables  = fmt.Errorf("it has more than %d sheets or tables; remove those that are not needed", maxTables)
	errSchema         = fmt.Errorf("the names of its columns come to more than %d MB; remove sheets or columns", maxSchema>>20)
)

func errLongRow(line int) error {
	return fmt.Errorf("line %d starts a row of more than %d MB; shorten it, or close an open quotation mark", line, maxRow>>20)
}
