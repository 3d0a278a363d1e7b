package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Backup writes a consistent copy of a SQLite memory to a new file. The bot may
// be running.
func (s *Store) Backup(ctx context.Context, path string) error {
	e, ok := s.engine.(*sqlite)
	if !ok {
		return errors.New("back up a PostgreSQL memory with pg_dump")
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := e.writer.ExecContext(ctx, `VACUUM INTO ?`, path); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return file.Sync()
}

// CopyTo copies all of a SQLite memory into an empty PostgreSQL one, or none of
// it, and returns the number of rows. It refuses while the bot is serving s.
func (s *Store) CopyTo(ctx context.Context, to *Store) (rows int, err error) {
	from, ok := s.engine.(*sqlite)
	if _, shared := to.engine.(*postgres); !ok || !shared {
		return 0, errors.New("a memory can be copied only from SQLite to PostgreSQL")
	}
	if got, err := from.serving.TryLock(); !got {
		return 0, errors.Join(errors.New("stop `bot run` first, or both memories would answer the same questions"), err)
	}
	snapshot, err := from.readers.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer snapshot.Rollback() //nolint:errcheck // it only read
	err = to.write(ctx, func(tx session) error {
		for _, table := range []string{"inbox", "steps", "turns", "items"} {
			n, err := copyTable(ctx, snapshot, tx, table)
			if rows += n; err != nil {
				return fmt.Errorf("copy %s: %w", table, err)
			}
		}
		// Numbers that were used and deleted must not come back.
		var (
			table string
			last  int64
		)
		used := map[string]int64{}
		err := session{snapshot, true}.each(ctx, `SELECT name, seq FROM sqlite_sequence WHERE name IN ('inbox', 'turns') AND seq > 0`, nil,
			func() { used[table] = last }, &table, &last)
		for table, last := range used {
			if err == nil {
				_, err = tx.exec(ctx, `SELECT setval(pg_get_serial_sequence($1, 'id'), $2)`, table, last)
			}
		}
		return err
	})
	return rows, err
}

func copyTable(ctx context.Context, from *sql.Tx, to session, table string) (n int, err error) {
	if found, err := column[int](ctx, to, `SELECT 1 FROM `+table+` LIMIT 1`); err != nil || len(found) > 0 {
		return 0, errors.Join(errors.New("the PostgreSQL memory must be empty"), err)
	}
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	values, dest, marks := make(args, len(names)), make(args, len(names)), make([]string, len(names))
	for i := range names {
		dest[i], marks[i] = &values[i], fmt.Sprintf("$%d", i+1)
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(names, ", "), strings.Join(marks, ", "))
	for ; rows.Next(); n++ {
		if err := rows.Scan(dest...); err != nil {
			return n, err
		}
		if _, err := to.exec(ctx, insert, values...); err != nil {
			return n, err
		}
	}
	return n, rows.Err()
}
