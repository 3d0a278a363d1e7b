package memory

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	_ "github.com/mattn/go-sqlite3" // the "sqlite3" driver
	"github.com/pressly/goose/v3"
)

// sqlite has one writer, which commits together all the writes that arrived
// during its last commit, so that they share one wait for the disk.
type sqlite struct {
	writer, readers *sql.DB
	serving         *flock.Flock
	files           heldFiles
	rescrubbing     atomic.Bool

	mu      sync.Mutex
	waiting []*pendingWrite
	busy    bool // a goroutine is committing
}

type pendingWrite struct {
	fn   func(session) error
	err  error
	done chan struct{}
}

const (
	lockPoll   = 20 * time.Millisecond
	busyMillis = "10000"
)

func openSQLite(ctx context.Context, cfg Config, s *Store) (err error) {
	e := &sqlite{serving: flock.New(cfg.URL + ".lock")}
	// Conversations are private, and SQLite gives its other files this one's mode.
	file, err := os.OpenFile(cfg.URL, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	dsn := "file:" + (&url.URL{Path: cfg.URL}).EscapedPath() + "?_stmt_cache_size=32&_busy_timeout=" + busyMillis
	if e.writer, err = sql.Open("sqlite3", dsn+"&_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_secure_delete=on"); err != nil {
		return err
	}
	if e.readers, err = sql.Open("sqlite3", dsn+"&_query_only=1"); err != nil {
		return err
	}
	e.writer.SetMaxOpenConns(1)
	e.readers.SetMaxOpenConns(4)
	e.readers.SetMaxIdleConns(4)
	if cfg.Serve {
		err = e.awaitTurn(ctx, cfg)
	}
	if err == nil {
		err = e.migrate(ctx, cfg.URL)
	}
	if err == nil {
		e.files, err = holdFiles(cfg.URL)
	}
	if err != nil {
		return errors.Join(err, e.close())
	}
	s.engine = e
	return nil
}

func (e *sqlite) awaitTurn(ctx context.Context, cfg Config) error {
	if got, err := e.serving.TryLock(); got || err != nil {
		return err
	}
	cfg.Logger.Warn("another `bot run` is using this memory; standing by until it ends", "memory", cfg.URL)
	_, err := e.serving.TryLockContext(ctx, lockPoll)
	return err
}

func (e *sqlite) migrate(ctx context.Context, path string) error {
	lock := flock.New(path + ".migrate.lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	return migrate(ctx, e.writer, goose.DialectSQLite3, "sqlite")
}

func (e *sqlite) reader() session { return session{e.readers, true} }

func (e *sqlite) write(ctx context.Context, fn func(session) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &pendingWrite{fn: fn, done: make(chan struct{})}
	e.mu.Lock()
	e.waiting = append(e.waiting, w)
	lead := !e.busy
	e.busy = true
	e.mu.Unlock()
	if lead {
		e.commitWaiting()
	}
	<-w.done
	return w.err
}

// commitWaiting commits one batch, and leaves any next one to another goroutine.
func (e *sqlite) commitWaiting() {
	e.mu.Lock()
	batch := e.waiting
	e.waiting = nil
	e.mu.Unlock()

	e.commit(batch)
	for _, w := range batch {
		close(w.done)
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.busy = len(e.waiting) > 0; e.busy {
		go e.commitWaiting()
	}
}

func (e *sqlite) commit(batch []*pendingWrite) {
	err := transact(context.Background(), e.writer, true, func(tx session) error {
		if err := e.files.check(); err != nil {
			return err
		}
		for _, w := range batch {
			if w.err = w.fn(tx); errors.Is(w.err, ErrUnavailable) {
				return w.err
			}
		}
		return nil
	})
	switch {
	case err == nil:
	case len(batch) == 1:
		batch[0].err = err
	default: // One large write on a nearly full disk should not fail the small ones.
		for i := range batch {
			e.commit(batch[i : i+1])
		}
	}
}

// scrub empties the write-ahead log, which still holds pages as they were
// before secure_delete zeroed them. A long reader, such as a backup, prevents
// that; then it is tried again later, since waiting would hold up every write.
func (e *sqlite) scrub() {
	conn, err := e.writer.Conn(context.Background())
	if err != nil {
		return // closed, which empties the log too
	}
	defer conn.Close()
	var blocked, ignored int
	ctx, s := context.Background(), session{conn, true}
	err = errors.Join(
		s.scan(ctx, `PRAGMA busy_timeout = 500`, nil, &ignored),
		s.scan(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`, nil, &blocked, &ignored, &ignored),
		s.scan(ctx, `PRAGMA busy_timeout = `+busyMillis, nil, &ignored))
	if (err != nil || blocked != 0) && !e.rescrubbing.Swap(true) {
		time.AfterFunc(5*time.Second, func() {
			e.rescrubbing.Store(false)
			e.scrub()
		})
	}
}

func (e *sqlite) close() error {
	return errors.Join(e.readers.Close(), e.writer.Close(), e.serving.Close())
}
