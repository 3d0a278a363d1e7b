package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/switchboard/switchboard/internal/text/sandbox"
	"github.com/switchboard/switchboard/internal/text/sheet"
)

// FromSheet returns a database of the tables in a CSV, TSV or XLSX file, which
// it reads at once and keeps in a temporary file until Close. It ignores cfg.URL.
// An error that is not the file's own is an [ErrUnavailable].
func FromSheet(ctx context.Context, cfg Config, fileName string, content sandbox.Content) (*DB, error) {
	db, err := newDB(cfg)
	if err != nil {
		return nil, err
	}
	s := &spreadsheet{options: cfg.Sheet}
	if err := s.load(ctx, fileName, content); err != nil {
		return nil, err
	}
	db.useSQLite(s)
	return db, nil
}

func (db *DB) isSpreadsheet() bool {
	e, ok := db.engine.(*sqliteEngine)
	if ok {
		_, ok = e.source.(*spreadsheet)
	}
	return ok
}

// book is a spreadsheet as last read, hidden parts and all. It is empty for a SQLite file.
func (e *sqliteEngine) book() sheet.Book {
	if s, ok := e.source.(*spreadsheet); ok && s.book.Load() != nil {
		return *s.book.Load()
	}
	return sheet.Book{}
}

// inSQL returns h with the names that a spreadsheet has in SQL in place of those written in it.
func (h hidden) inSQL(book sheet.Book) (resolved hidden) {
	for _, name := range h {
		found := book.Resolve(name)
		if len(found) == 0 {
			found = []string{name}
		}
		resolved = append(resolved, found...)
	}
	return resolved
}

// A spreadsheet is a file's tables, copied into a temporary SQLite database.
type spreadsheet struct {
	options sheet.Options

	// These are unset for an upload. A configured file is read for all who ask, so
	// only the end of the database's life stops that.
	path    string
	life    context.Context
	seen    fs.FileInfo // the file as last read
	failure error       // why that reading failed

	book atomic.Pointer[sheet.Book]
	at   location
}

func (s *spreadsheet) locate() (location, error) {
	if s.path == "" {
		return s.at, nil
	}
	info, err := statFile(s.path)
	if err != nil {
		return location{}, err
	}
	if info.Size() > sheet.MaxBytes {
		return location{}, fmt.Errorf("%s is larger than the limit of %d MB; import it into a SQLite file", s.path, sheet.MaxBytes>>20)
	}
	if s.isCurrent(info) {
		return s.at, s.failure
	}
	err = s.load(s.life, s.path, func(context.Context) ([]byte, error) {
		data, err := os.ReadFile(s.path)
		if err != nil {
			return nil, unavailable(err)
		}
		return data, nil
	})
	if !errors.Is(err, ErrUnavailable) {
		s.seen, s.failure = info, err
	}
	return s.at, err
}

func (s *spreadsheet) isCurrent(info fs.FileInfo) bool {
	if s.seen == nil || !os.SameFile(info, s.seen) || stamp(info) != stamp(s.seen) {
		return false
	}
	if s.failure != nil {
		return true
	}
	_, err := os.Stat(s.book.Load().Path()) // some systems delete old temporary files
	return err == nil
}

func (s *spreadsheet) load(ctx context.Context, name string, content sandbox.Content) error {
	book, err := sheet.Load(ctx, name, content, s.options)
	switch {
	case err != nil && (ctx.Err() != nil || errors.Is(err, sandbox.ErrUnavailable)):
		return unavailable(err)
	case err != nil:
		return err
	}
	_ = s.close() // a query that is running keeps the old data open
	s.book.Store(book)
	s.at = location{dsn: book.DSN(), edition: s.at.edition + 1}
	return nil
}

func (s *spreadsheet) close() error {
	if book := s.book.Load(); book != nil {
		return book.Close()
	}
	return nil
}
