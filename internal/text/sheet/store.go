package sheet

import (
	"database/sql"
	"fmt"
	"iter"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// A statement inserts about batchValues values, unless they come to more than batchBytes.
const (
	batchValues = 400
	batchBytes  = 1 << 20
)

// A store is the SQLite file that is being written.
type store struct {
	db            *sql.DB
	cells, schema int // so far, against their limits
}

func newStore(path string) (*store, error) {
	// A file that is not finished is thrown away, so it needs no journal.
	db, err := sql.Open("sqlite3", fileURI(path)+"?_journal_mode=OFF&_synchronous=OFF&_mutex=no")
	return &store{db: db}, err
}

func (s *store) close() error { return s.db.Close() }

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// add creates a table and fills it.
func (s *store) add(t Table, rows iter.Seq[[]any]) error {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = quoteName(c.Name) + " " + c.Type
	}
	create := fmt.Sprintf("CREATE TABLE %s (%s)", quoteName(t.Name), strings.Join(columns, ", "))
	s.schema += len(create)
	s.cells += t.Rows * len(columns)
	switch {
	case s.schema > maxSchema:
		return errSchema
	case s.cells > maxCells:
		return errTooManyCells
	}
	tx, err := s.db.Begin()
	if err != nil {
		return sandbox.Unavailable(err)
	}
	if _, err = tx.Exec(create); err == nil {
		err = insert(tx, t, rows)
	}
	if err != nil {
		_ = tx.Rollback() // the file is thrown away
		return sandbox.Unavailable(err)
	}
	return sandbox.Unavailable(tx.Commit())
}

func insert(tx *sql.Tx, t Table, rows iter.Seq[[]any]) error {
	width := len(t.Columns)
	statement := func(rows int) string {
		row := "(?" + strings.Repeat(",?", width-1) + ")"
		return "INSERT INTO " + quoteName(t.Name) + " VALUES " + row + strings.Repeat(","+row, rows-1)
	}
	height := max(1, batchValues/width)
	full, err := tx.Prepare(statement(height))
	if err != nil {
		return err
	}
	defer full.Close()
	var batch []any
	size := 0
	flush := func() (err error) {
		if n := len(batch) / width; n == height {
			_, err = full.Exec(batch...)
		} else if n > 0 {
			_, err = tx.Exec(statement(n), batch...)
		}
		batch, size = batch[:0], 0
		return err
	}
	for values := range rows {
		batch = append(batch, values...)
		for _, v := range values {
			text, _ := v.(string)
			size += len(text)
		}
		if len(batch) < height*width && size < batchBytes {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}
