// Package sheet reads CSV, TSV and XLSX files, as people save them, into the
// typed tables of a SQLite file. It drops a row or changes a value only on
// strong evidence, and says in a [Report] whatever it drops, converts or cannot decide.
//
// The work is done in a child process, and holds few rows at a time:
//
//  1. The file's rows are parsed once, into a spool on disk (text.go, workbook.go).
//  2. Each sheet is cut into tables (stack.go), and each table loses the titles
//     above it (header.go) and the total and notes below it (body.go, footnote.go).
//  3. One pass tallies how each column could be read (column.go), from which its
//     type is settled (types.go). A last pass converts and stores the rows (store.go).
package sheet

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// MaxBytes is the size of the largest file that Load accepts.
const MaxBytes = 50 << 20

// The types of a Column, named as in SQLite.
const (
	Integer = "INTEGER"
	Real    = "REAL"
	Text    = "TEXT"
)

// Options settle what a file leaves ambiguous. The zero value goes by the file.
type Options struct {
	Decimal   string // the decimal mark: "." or ","
	DateOrder string // how to read 01/02/2024: "dmy" or "mdy"; or 24/01/02: "ymd"
	Encoding  string // of a text file with no byte order mark, such as "cp949"
}

// A Book is the tables of one file, in the order of its sheets. They are on disk until Close.
type Book struct {
	Tables []Table
	Report Report
	folder *sandbox.Folder
}

// A Table is the data of one sheet, or of one of several tables stacked on it.
// Its dates are ISO 8601 text.
type Table struct {
	Name      string // needs no quoting in SQL, and is unique in its Book
	Label     string // what Name was made from: the name of the sheet or the file
	Sheet     string // the sheet's own name; empty for a text file
	Columns   []Column
	Rows      int
	HeaderRow int // the line of the column names, from 1; 0 if there is none
}

// A Column is named as in the file, on one line, with a suffix if the name is taken.
type Column struct {
	Name string
	// Headers are the cells that name it, as written: one, or two in a header of two rows.
	Headers []string
	Type    string // Integer, Real or Text
}

// A job tells the child how to read its bytes.
type job struct {
	Name    string
	Options Options
	Folder  string `json:"-"` // is no part of what makes two files the same
	shown   bool   // see [Show]
}

var reader = &sandbox.Reader[job, Book]{Name: "spreadsheet", Func: read, Memory: 224 << 20, Time: time.Minute, AtOnce: 2}

func init() { reader.Serve() }

// Supported reports whether the file name has an extension that Load handles.
func Supported(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(name)))
}

// Load reads the file called name, as [sandbox.Reader.Read] does. An error that
// is the file's names the cause and the fix, and quotes nothing of its content.
func Load(ctx context.Context, name string, content sandbox.Content, opts Options) (*Book, error) {
	name = filepath.Base(name)
	book, err := load(ctx, job{Name: name, Options: opts}, content)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return book, nil
}

func load(ctx context.Context, j job, content sandbox.Content) (*Book, error) {
	if !slices.Contains([]string{"", ".", ","}, j.Options.Decimal) {
		return nil, fmt.Errorf(`decimal is %q; want "." or ","`, j.Options.Decimal)
	}
	if j.Options.DateOrder != "" && !slices.Contains(orderKeys[:], j.Options.DateOrder) {
		return nil, fmt.Errorf(`date_order is %q; want "dmy", "mdy" or "ymd"`, j.Options.DateOrder)
	}
	folder, err := sandbox.NewFolder()
	if err != nil {
		return nil, sandbox.Unavailable(err)
	}
	j.Folder = folder.Path
	book, err := reader.Read(ctx, j, func(ctx context.Context) ([]byte, error) {
		data, err := content(ctx)
		if len(data) > MaxBytes {
			return nil, errTooLarge
		}
		return data, err
	})
	if err != nil {
		return nil, errors.Join(err, folder.Remove())
	}
	book.folder = folder
	return &book, nil
}

// Path is the SQLite file that holds the tables.
func (b *Book) Path() string { return databasePath(b.folder.Path) }

// DSN opens the tables read-only with go-sqlite3.
func (b *Book) DSN() string { return fileURI(b.Path()) + "?mode=ro&immutable=1" }

// Close deletes the tables. A connection that is open can go on reading them.
func (b *Book) Close() error { return b.folder.Remove() }

func databasePath(folder string) string { return filepath.Join(folder, "tables.db") }

func fileURI(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}
