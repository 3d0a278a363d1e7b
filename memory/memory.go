// Package memory is the bot's durable state, in SQLite or PostgreSQL: the
// inbox, the checkpoint log of each run, each conversation's turns, and small
// items such as settings. It does not know what the stored bytes mean.
package memory

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

// ErrUnavailable marks a failure of the database, such as a full disk. The
// same call may work later.
var ErrUnavailable = errors.New("memory is unavailable")

// A Key names a conversation.
type Key struct {
	// Channel is unique across platforms and workspaces.
	Channel string
	Thread  string
}

// Config says which memory to open, and for what.
type Config struct {
	// URL is a SQLite file's path, or a postgres:// URL.
	URL string
	// Serve is for a process that answers everyone's messages, those left by
	// earlier processes included. Only one may serve a SQLite file at a time,
	// so Open waits for its turn. Other processes work only on what they add.
	Serve  bool
	Logger *slog.Logger
}

// A Store is an open memory. It is safe for concurrent use, and every write is
// on disk when its call returns.
type Store struct {
	engine
	queue queue
	// lanes prefixes the lanes of a process that does not serve, to keep them its own.
	lanes  string
	health *health
}

// An engine is what differs between the two databases.
type engine interface {
	// reader sees every write that has returned.
	reader() session
	// write runs fn in a transaction. fn may run again, and must change
	// nothing before it returns an error that is not ErrUnavailable.
	write(ctx context.Context, fn func(session) error) error
	// scrub leaves no deleted text in the database's files, as soon as that can be done.
	scrub()
	close() error
}

// Open opens a memory, creating or migrating it as needed.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	if cfg.Logger == nil {
		cfg.Logger = slog.Default()
	}
	s, open := &Store{}, openSQLite
	s.health = &health{log: cfg.Logger}
	if IsPostgres(cfg.URL) {
		open = openPostgres
	}
	if err := open(ctx, cfg, s); err != nil {
		return nil, fmt.Errorf("open memory: %w", err)
	}
	if s.queue == nil {
		s.queue = newLocalQueue()
	}
	if !cfg.Serve {
		s.lanes = privateLanes()
	}
	return s, nil
}

// IsPostgres reports whether url names a memory that replicas can share.
func IsPostgres(url string) bool {
	return strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://")
}

// Close closes the database. No other call may be under way.
func (s *Store) Close() error { return s.close() }

//go:embed migrations
var migrations embed.FS

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, folder string) error {
	files, err := fs.Sub(migrations, "migrations/"+folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		err = fmt.Errorf("its format is version %d and this bot knows %d; upgrade the bot", stored, known)
	}
	return err
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func fromMicros(n int64) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.UnixMicro(n)
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
