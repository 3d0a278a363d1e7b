package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// pingTimeout is how long a write may wait, for a lock say, before the memory counts as unavailable.
const pingTimeout = 2 * time.Second

type health struct {
	log     *slog.Logger
	probes  singleflight.Group
	failing atomic.Bool
}

// Ping reports whether the memory can keep a write now, by making one. It takes
// two seconds at most, and logs each change in the outcome.
func (s *Store) Ping(ctx context.Context) error {
	var err error
	select { // SQLite's wait for a lock cannot be cancelled, so callers share one
	case outcome := <-s.health.probes.DoChan("", func() (any, error) { return nil, s.probe() }):
		err = outcome.Err
	case <-time.After(pingTimeout):
		err = unavailable(fmt.Errorf("no write within %v; is another program holding a lock on it?", pingTimeout))
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
	failed := s.health.failing.Swap(err != nil)
	if err != nil && !failed {
		s.health.log.ErrorContext(ctx, "the memory cannot be written, so the bot is not ready", "error", err)
	}
	if err == nil && failed {
		s.health.log.InfoContext(ctx, "the memory can be written again")
	}
	return err
}

// probe commits a change that leaves nothing behind.
func (s *Store) probe() error {
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	items := []Item{{Kind: "ping"}}
	return s.write(ctx, func(tx session) error {
		if err := put(ctx, tx, "", items); err != nil {
			return err
		}
		return remove(ctx, tx, items)
	})
}

// heldFiles are the files that SQLite has open.
type heldFiles struct {
	path     string
	database fs.FileInfo
	// logged says that there is a write-ahead log beside the database. It is
	// elsewhere behind a symbolic link, and some file systems have none.
	logged bool
}

func holdFiles(database string) (f heldFiles, err error) {
	f.path, err = filepath.Abs(database)
	if err != nil {
		return f, err
	}
	_, err = os.Stat(f.path + "-wal")
	f.logged = err == nil
	f.database, err = os.Stat(f.path)
	return f, err
}

// check fails if what is written now would not be there after a restart.
// SQLite itself goes on writing to a file that has been deleted or replaced.
// The files are not opened here, since closing one would drop SQLite's locks.
func (f heldFiles) check() error {
	info, err := os.Stat(f.path)
	if err == nil && f.logged {
		_, err = os.Stat(f.path + "-wal")
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !os.SameFile(info, f.database):
		return unavailable(fmt.Errorf("%s or its -wal file has been deleted or replaced; restore it, or restart", f.path))
	case err == nil && info.Mode().Perm()&0o222 == 0:
		return unavailable(fmt.Errorf("%s is read-only; give the bot permission to write it", f.path))
	}
	return unavailable(err)
}
