package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// A grid is a sheet, or part of one, before its layout and types are known.
type grid struct {
	span
	sheet     string
	delimiter rune // 0 for a workbook
	report    Report
}

// read runs in the child.
func read(j job, data []byte) (Book, error) {
	rows, err := newSpool(filepath.Join(j.Folder, "rows"))
	if err != nil {
		return Book{}, sandbox.Unavailable(err)
	}
	tables, err := newStore(databasePath(j.Folder))
	if err != nil {
		return Book{}, sandbox.Unavailable(errors.Join(err, rows.close()))
	}
	book, err := readBook(j, data, rows, tables)
	return book, cmp.Or(sandbox.Unavailable(errors.Join(rows.close(), tables.close())), err)
}

func readBook(j job, data []byte, rows *spool, tables *store) (book Book, err error) {
	sheets, skipped, err := readSheets(j, data, rows)
	if err != nil {
		return book, err
	}
	var grids []grid
	for _, g := range sheets {
		parts, err := g.unstack()
		if err != nil {
			return book, err
		}
		grids = append(grids, parts...)
		if len(grids) > maxTables {
			return book, errTooManyTables
		}
	}
	if len(grids) == 0 {
		return book, errors.New("it holds no data")
	}
	oneRow := func(g grid) bool { return len(g.head(2)) == 1 }
	hasRows := slices.ContainsFunc(grids, func(g grid) bool { return !oneRow(g) })
	taken := names{}
	for _, g := range grids {
		if hasRows && oneRow(g) {
			e := warning(notice.SheetOneRow, "", g.head(1)[0].cite())
			e.Sheet = g.sheet
			skipped = append(skipped, e)
			continue
		}
		t := &table{grid: g, Table: Table{Sheet: g.sheet, Label: g.sheet}}
		if len(sheets) == 1 && (g.sheet == "" || defaultSheet().MatchString(g.sheet)) {
			t.Label = strings.TrimSuffix(j.Name, filepath.Ext(j.Name))
		}
		t.Name = taken.unique(identifier(t.Label))
		if err := t.build(j.Options, tables); err != nil {
			return book, err
		}
		book.Tables, book.Report = append(book.Tables, t.Table), append(book.Report, t.entries()...)
	}
	book.Report = append(book.Report, skipped...)
	return book, nil
}

// readSheets returns the sheets that have rows. It goes by content, since
// exports are often given the wrong extension.
func readSheets(j job, data []byte, rows *spool) (sheets []grid, skipped Report, err error) {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		sheets, skipped, err = readWorkbook(data, rows, j.shown)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		err = errors.New("it is an old .xls workbook or has a password; save it as .xlsx without one")
	case strings.EqualFold(filepath.Ext(j.Name), ".xlsx"):
		err = errors.New("it is not an Excel workbook; save it again as .xlsx, or name it .csv if it is text")
	default:
		sheets = make([]grid, 1)
		sheets[0], err = readText(data, j.Options.Encoding, rows)
	}
	return slices.DeleteFunc(sheets, func(g grid) bool { return g.from == g.to }), skipped, err
}
