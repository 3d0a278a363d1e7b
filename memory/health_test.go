package memory_test

import (
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/dbtest"
	"github.com/switchboard/switchboard/memory"
)

// pingSees checks that a fault is reported and logged once, and so is its end.
func pingSees(t *testing.T, url, cause string, spoil func(*fixture) (mend func() error)) {
	var log strings.Builder
	store := must(memory.Open(t.Context(), memory.Config{URL: url, Logger: slog.New(slog.NewTextHandler(&log, nil))}))
	defer store.Close()
	f := &fixture{TB: t, Store: store, url: url, ctx: t.Context()}
	f.ok(f.Ping(f.ctx))
	f.equal("items left by a ping", len(must(f.List(f.ctx, "ping", ""))), 0)

	mend := spoil(f)
	for range 2 {
		f.is("Ping", f.Ping(f.ctx), memory.ErrUnavailable)
	}
	f.ok(mend())
	if f.Ping(f.ctx) != nil { // it may have shared the probe that met the fault
		f.ok(f.Ping(f.ctx))
	}
	for _, words := range []string{"not ready", cause, "written again"} {
		f.equal("lines with "+words+" in "+log.String(), strings.Count(log.String(), words), 1)
	}
}

func TestPingSeesAFileThatCannotKeepAWrite(t *testing.T) {
	t.Parallel()
	moveAway := func(f *fixture, path string) func() error {
		f.ok(os.Rename(path, path+".away"))
		f.is("Put", f.Put(f.ctx, memory.Item{Kind: "lost"}), memory.ErrUnavailable)
		return func() error { return os.Rename(path+".away", path) }
	}
	for name, c := range map[string]struct {
		cause string
		spoil func(*fixture) func() error
	}{
		"deleted":     {"has been deleted", func(f *fixture) func() error { return moveAway(f, f.url) }},
		"without log": {"has been deleted", func(f *fixture) func() error { return moveAway(f, f.url+"-wal") }},
		"swapped": {"replaced", func(f *fixture) func() error {
			defer func() { f.ok(os.WriteFile(f.url, nil, 0o600)) }()
			return moveAway(f, f.url)
		}},
		"unwritable": {"read-only", func(f *fixture) func() error {
			f.ok(os.Chmod(f.url, 0o400))
			return func() error { return os.Chmod(f.url, 0o600) }
		}},
		"locked": {"holding a lock", func(f *fixture) func() error {
			other := must(sql.Open("sqlite3", f.url+"?_txlock=immediate"))
			f.Cleanup(func() { other.Close() })
			return must(other.Begin()).Rollback
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pingSees(t, filepath.Join(t.TempDir(), "memory.db"), c.cause, c.spoil)
		})
	}
}

func TestPingSeesALockedTable(t *testing.T) {
	t.Parallel()
	pingSees(t, dbtest.EmptyPostgres(t), "memory is unavailable", func(f *fixture) func() error {
		other := must(sql.Open("pgx", f.url))
		f.Cleanup(func() { other.Close() })
		tx := must(other.Begin())
		must(tx.Exec(`LOCK TABLE items IN SHARE MODE`))
		return tx.Rollback
	})
}
