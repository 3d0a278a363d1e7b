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
		if err := put(ctx, tx, items); err != nil {
			return err
		}
		return remove(ctx, tx, items)
	})
}

// A heldFile is one of SQLite's files, as it was when it was opened.
type heldFile struct {
	path string
	info fs.FileInfo
}

func holdFiles(database string) ([]heldFile, error) {
	path, err := filepath.Abs(database)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	files := []heldFile{{path, info}}
	// The log is elsewhere behind a symbolic link, and some file systems have none.
	if info, err := os.Stat(path + "-wal"); err == nil {
		files = append(files, heldFile{path + "-wal", info})
	}
	return files, nil
}

// checkFiles fails if what is written now would not be there after a restart.
// SQLite itself goes on writing to a file that has been deleted or replaced.
// The files are not opened here, since closing one would drop SQLite's locks.
func (e *sqlite) checkFiles() error {
	for _, f := range e.files {
		info, err := os.Stat(f.path)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && !os.SameFile(info, f.info):
			return unavailable(fmt.Errorf("%s has been deleted or replaced; move it back, or restart the bot", f.path))
		case err != nil:
			return unavailable(err)
		case info.Mode().Perm()&0o222 == 0:
			return unavailable(fmt.Errorf("%s is read-only; give the bot permission to write it", f.path))
		}
	}
	return nil
}
