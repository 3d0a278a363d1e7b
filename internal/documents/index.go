// Package documents indexes folders of documents and finds the passages that
// bear on a question: by keyword, fused with embeddings if there is a model
// for them. The index is a SQLite file that can always be built again.
package documents

import (
	"context"
	"database/sql"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/mattn/go-sqlite3"

	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/model"
)

const (
	// format goes up with any change to the schema.
	format = 1
	// cutting goes up with any change to the chunks or the terms, and has each file read again.
	cutting = 2
)

//go:embed schema.sql
var schema string

// Config says what is indexed, and where.
type Config struct {
	// Path is the index's own file. It is made if it is missing.
	Path string
	Sets []Set
	// Embedder, unless nil, adds search by meaning to search by keyword.
	Embedder *model.Embedder
	// Reranker, unless nil, puts the likeliest passages in order.
	Reranker *model.Reranker
	// Reader reads the files. If it is nil, no model reads scans, pictures or recordings.
	Reader *perceive.Reader
	// Withheld are the paths of files that no set may hold, such as the bot's config.
	Withheld []string
	// Model writes the summaries of sets with Raptor. Searching needs none.
	Model model.Model
}

// A Set is a folder of documents, or a single one.
type Set struct {
	Name, Path, Description string
	// URL, unless empty, is where the set is published: see [Set.Link].
	URL string
	// Raptor adds a tree of summaries to each file, for questions about the
	// whole of it. It costs about one model call for every five passages.
	Raptor bool
}

// An Index is safe for concurrent use, also by several processes.
type Index struct {
	cfg Config
	db  *sql.DB

	mu       sync.Mutex
	matrices map[int64]*matrix // by set; loaded on first use
}

// Open opens or creates the index. It reads no document: [Index.Update] does.
func Open(cfg Config) (*Index, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(cfg.Path), 0o700); err != nil {
		return nil, fmt.Errorf("open document index: %w", err)
	}
	// The index holds the documents' text, and SQLite would let anyone read it.
	if file, err := os.OpenFile(cfg.Path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(cfg.Path)+"?_sync=NORMAL&_fk=1&_busy_timeout=30000")
	if err != nil {
		return nil, fmt.Errorf("open document index: %w", err)
	}
	db.SetMaxOpenConns(8)
	x := &Index{cfg: cfg, db: db, matrices: map[int64]*matrix{}}
	// Of two processes that create the file at once, SQLite refuses one without waiting.
	_, err = backoff.Retry(context.Background(), func() (struct{}, error) {
		err := x.prepare(context.Background())
		if e, ok := errors.AsType[sqlite3.Error](err); err != nil && (!ok || e.Code != sqlite3.ErrBusy) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(30*time.Second))
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("open document index %s: %w", cfg.Path, err)
	}
	return x, nil
}

func (cfg Config) validate() error {
	if cfg.Path == "" {
		return errors.New("the document index needs a path")
	}
	for i, set := range cfg.Sets {
		switch {
		case set.Name == "":
			return errors.New(`documents.name: each set needs a name, such as "handbook"`)
		case set.Path == "":
			return fmt.Errorf("documents.path: %s needs the path of its folder", set.Name)
		case slices.ContainsFunc(cfg.Sets[:i], func(s Set) bool { return s.Name == set.Name }):
			return fmt.Errorf("documents.name: two sets are called %s; rename one", set.Name)
		}
	}
	return nil
}

// prepare checks the file's format, and gives an empty file the schema.
func (x *Index) prepare(ctx context.Context) error {
	const fix = "move it away and run `bot index`"
	err := x.transact(ctx, func(tx *sql.Tx) error {
		var version, tables, ours int
		err := tx.QueryRowContext(ctx, `SELECT (SELECT user_version FROM pragma_user_version),
			count(*), count(*) FILTER (WHERE name = 'keywords') FROM sqlite_schema`).Scan(&version, &tables, &ours)
		switch {
		case err != nil:
		case tables == 0:
			_, err = tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", schema, format))
		case ours == 0:
			err = errors.New("it is some other database; " + fix)
		case version != format:
			err = fmt.Errorf("it has format %d and this version reads format %d; %s", version, format, fix)
		}
		return err
	})
	if e, ok := errors.AsType[sqlite3.Error](err); ok && (e.Code == sqlite3.ErrNotADB || e.Code == sqlite3.ErrCorrupt) {
		return fmt.Errorf("%w; %s", err, fix)
	}
	if err == nil {
		_, err = x.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	}
	return err
}

// Close releases the file.
func (x *Index) Close() error { return x.db.Close() }

// Sets lists the configured sets. A nil Index has none.
func (x *Index) Sets() []Set {
	if x == nil {
		return nil
	}
	return slices.Clone(x.cfg.Sets)
}

// transact runs fn on one snapshot of the index. Writers hold the update lock,
// so a transaction that begins by reading can always go on to write.
func (x *Index) transact(ctx context.Context, fn func(*sql.Tx) error) error {
	tx, err := x.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each scans every row of a query into dest, and then calls fn.
func each(ctx context.Context, db querier, query string, args, dest []any, fn func()) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		fn()
	}
	return rows.Err()
}
