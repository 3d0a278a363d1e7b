// Package export writes rows to a spreadsheet file as they come, in memory that does not grow with them.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// ErrFull says that a row was not written, because the file has no room for it. The file can still be closed and sent.
var ErrFull = errors.New("export: the file is full")

// About says where the rows came from. An XLSX file has it on its second sheet.
type About struct {
	Question, Database, SQL string
	Time                    time.Time // shown in its own zone
}

// A Writer writes one file. It is for one goroutine at a time.
type Writer struct {
	// Limit, unless zero, is a size in bytes that the finished file will not exceed. Set it before the first row.
	Limit int64

	file          file
	columns, rows int
	begun, ended  bool
	err           error // what stopped the rows
	notes         []string
}

// A file is one format's part of the work.
type file interface {
	begin(columns []string, limit int64) error
	add(row []any) error
	// changes tells of the values that the format could not hold as they were.
	changes() []string
	finish(rows int, full bool, notes []string) error
	release()
}

// New returns a Writer of the format, "xlsx" or "csv", whose own words are in the language of ctx.
// It must be closed or discarded.
func New(ctx context.Context, w io.Writer, format string, about About) (*Writer, error) {
	switch format {
	case "csv":
		return &Writer{file: newCSV(w)}, nil
	case "xlsx":
		return &Writer{file: &workbook{ctx: ctx, to: w, about: about}}, nil
	}
	return nil, fmt.Errorf("there is no format %q; use xlsx or csv", format)
}

// Header names the columns, unless they have been named. Only a file that may have no rows needs it.
func (w *Writer) Header(columns []string) error {
	if !w.begun {
		w.begun, w.columns = true, len(columns)
		w.err = w.file.begin(columns, w.Limit)
	}
	return w.err
}

// Row adds a row of nil, bool, json.Number and string cells, and does not keep the slice.
// Once it has failed, with [ErrFull] or otherwise, it adds no more.
func (w *Writer) Row(columns []string, row []any) error {
	if err := w.Header(columns); err != nil {
		return err
	}
	if len(row) != w.columns {
		w.err = fmt.Errorf("export: a row of %d cells under %d columns", len(row), w.columns)
	} else if w.err = w.file.add(row); w.err == nil {
		w.rows++
	}
	return w.err
}

// Rows is the number of rows written, without the header.
func (w *Writer) Rows() int { return w.rows }

// Note puts a sentence or two on an XLSX file's second sheet, such as that the caller left rows out.
func (w *Writer) Note(text string) { w.notes = append(w.notes, text) }

// Changes tells the reader of any values that the format could not hold as they were.
func (w *Writer) Changes() []string { return w.file.changes() }

// Close finishes the file, but does not close the underlying writer.
func (w *Writer) Close() error {
	if w.ended {
		return nil
	}
	defer w.Discard()
	if err := w.Header(nil); err != nil && !errors.Is(err, ErrFull) {
		return err
	}
	return w.file.finish(w.rows, w.err != nil, w.notes)
}

// Discard gives up an unfinished file. After Close it does nothing, so it may be deferred.
func (w *Writer) Discard() {
	if !w.ended {
		w.begun, w.ended, w.err = true, true, errors.New("export: the file is closed")
		w.file.release()
	}
}

func tooSmall(limit int64) error {
	return fmt.Errorf("export: not even a file without rows fits in %d bytes", limit)
}
