// Package sheet reads CSV, TSV and XLSX files, as people save them, into typed
// tables. Whatever it skips, converts or cannot decide is said in the report.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// MaxBytes is the size of the largest file that Read accepts.
const MaxBytes = 50 << 20

const (
	maxColumns = 2000       // SQLite's limit for a table
	maxCells   = 20_000_000 // counts empty cells too, since each takes memory
)

// The types of a Column, named as in SQLite.
const (
	Integer = "INTEGER"
	Real    = "REAL"
	Text    = "TEXT"
)

var (
	errTooManyCells   = fmt.Errorf("it has more than %d million cells; remove rows or columns, or split it", maxCells/1_000_000)
	errTooManyColumns = fmt.Errorf("it has more than %d columns; remove those that are not needed", maxColumns)
)

// Options settle what a file leaves ambiguous. The zero value goes by the file.
type Options struct {
	Decimal   string // the decimal mark: "." or ","
	DateOrder string // how to read 01/02/2024: "dmy" or "mdy"; or 24/01/02: "ymd"
	Encoding  string // of a text file with no byte order mark, such as "cp949"
}

// A Book holds the tables of one file, in the order of its sheets.
type Book struct {
	Tables []Table
	Report Report
}

// A Table is the data of one sheet, or of one of several tables stacked on it.
type Table struct {
	Name      string // needs no quoting in SQL, and is unique in its Book
	Sheet     string // the sheet's own name; empty for a text file
	Columns   []Column
	Rows      [][]any // nil, int64, float64 or string; dates are ISO 8601 strings
	HeaderRow int     // the line of the column names, from 1; 0 if there is none
	report    Report
}

// A Column is named as in the file, with a suffix if the name is taken.
type Column struct {
	Name string
	Type string // Integer, Real or Text
}

// A grid is a sheet before its layout and types are known.
type grid struct {
	sheet     string
	delimiter rune // 0 for a workbook
	rows      []row
	report    Report
}

// A row has at least one cell that is not empty.
type row struct {
	line  int
	cells []string // trimmed
	typed []bool   // the cell is a workbook's own number, so no locale applies
}

func (r row) at(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (r row) isTyped(i int) bool { return i < len(r.typed) && r.typed[i] }

// Supported reports whether the file name has an extension that Read handles.
func Supported(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(name)))
}

// Read parses the file called name. Its errors name the cause and the fix, and
// are fit to show to whoever sent the file.
func Read(name string, data []byte, opts Options) (*Book, error) {
	name = filepath.Base(name)
	book, err := read(name, data, opts)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return book, nil
}

func read(name string, data []byte, opts Options) (*Book, error) {
	if !slices.Contains([]string{"", ".", ","}, opts.Decimal) {
		return nil, fmt.Errorf(`decimal is %q; want "." or ","`, opts.Decimal)
	}
	if !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, opts.DateOrder) {
		return nil, fmt.Errorf(`date_order is %q; want "dmy", "mdy" or "ymd"`, opts.DateOrder)
	}
	sheets, notes, err := readGrids(name, data, opts)
	if err != nil {
		return nil, err
	}
	var grids []grid
	for _, g := range sheets {
		parts, err := g.unstack()
		if err != nil {
			return nil, err
		}
		grids = append(grids, parts...)
	}
	book, taken := &Book{Report: notes}, names{}
	hasRows := slices.ContainsFunc(grids, func(g grid) bool { return len(g.rows) > 1 })
	for _, g := range grids {
		if len(g.rows) == 0 {
			continue
		}
		t, err := build(g, opts)
		if err != nil {
			return nil, err
		}
		if len(g.rows) == 1 && hasRows {
			book.Report = append(book.Report, Entry{Kind: Warning, Sheet: g.sheet, Text: "skipped, having no rows of data"})
			continue
		}
		label := g.sheet
		if len(sheets) == 1 && (label == "" || defaultSheet.MatchString(label)) {
			label = strings.TrimSuffix(name, filepath.Ext(name))
		}
		t.Name = taken.unique(identifier(label))
		book.Tables = append(book.Tables, t)
		size := Entry{Kind: Size, Text: count(len(t.Rows), "row") + ", " + count(len(t.Columns), "column")}
		for _, e := range append(Report{size}, t.report...) {
			e.Sheet, e.Table = t.Sheet, t.Name
			book.Report = append(book.Report, e)
		}
	}
	if len(book.Tables) == 0 {
		return nil, errors.New("it holds no data")
	}
	return book, nil
}

// readGrids goes by content, since exports are often given the wrong extension.
func readGrids(name string, data []byte, opts Options) (grids []grid, notes Report, err error) {
	switch {
	case len(data) > MaxBytes:
		return nil, nil, fmt.Errorf("it is larger than %d MB; remove rows or columns, or split it", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, nil, errors.New("it is an old .xls workbook or has a password; save it as .xlsx without one")
	case strings.EqualFold(filepath.Ext(name), ".xlsx"):
		return nil, nil, errors.New("it is not an Excel workbook; save it again as .xlsx, or name it .csv if it is text")
	}
	g, err := readText(data, opts.Encoding)
	return []grid{g}, nil, err
}
