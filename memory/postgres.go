package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

type postgres struct {
	pool *pgxpool.Pool
	db   *sql.DB
}

// patience is how long the server waits on a silent replica before it frees
// that replica's locks.
const patience = 6 * time.Second

// setPatience sets one of a session's timeouts. It is not sent on connecting,
// because PgBouncer refuses a startup parameter that it does not know.
func setPatience(ctx context.Context, conn *pgx.Conn, timeout string) error {
	_, err := conn.Exec(ctx, "SET "+timeout+" = "+strconv.FormatInt(patience.Milliseconds(), 10))
	return err
}

func openPostgres(ctx context.Context, cfg Config, s *Store) error {
	pc, err := pgxpool.ParseConfig(cfg.URL)
	if err != nil {
		return errors.New("not a valid postgres:// URL") // the parser's error may quote the password
	}
	pc.MaxConns = max(pc.MaxConns, 16)
	pc.ConnConfig.ConnectTimeout = patience
	pc.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		return setPatience(ctx, conn, "idle_in_transaction_session_timeout")
	}
	pool, err := pgxpool.NewWithConfig(ctx, pc)
	if err != nil {
		return err
	}
	e := &postgres{pool, stdlib.OpenDBFromPool(pool)}
	if err := e.migrate(ctx); err != nil {
		return errors.Join(err, e.close())
	}
	s.engine = e
	if cfg.Serve {
		if s.queue, err = newSharedQueue(e, cfg.Logger); err != nil {
			return errors.Join(err, e.close())
		}
	}
	return nil
}

// migrate brings our tables and River's up to date, one replica at a time.
func (e *postgres) migrate(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, e.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) // which frees the lock
	// Polling, since a waiting statement would block River's concurrent index builds.
	for locked := false; ; time.Sleep(lockPoll) {
		if err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(hashtext(current_schema()), 0)`).Scan(&locked); err != nil {
			return err
		}
		if locked {
			break
		}
	}
	if err := migrate(ctx, e.db, goose.DialectPostgres, "postgres"); err != nil {
		return err
	}
	river, err := rivermigrate.New(riverpgxv5.New(e.pool), &rivermigrate.Config{Logger: silent})
	if err == nil {
		_, err = river.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return nil
}

func (e *postgres) reader() session { return session{db: e.db} }

func (e *postgres) write(ctx context.Context, fn func(session) error) error {
	return transact(ctx, e.db, false, fn)
}

// scrub leaves deleted rows to the server's own vacuuming and log retention.
func (e *postgres) scrub() {}

func (e *postgres) close() error {
	defer e.pool.Close()
	return e.db.Close()
}
