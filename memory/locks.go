package memory

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	heartbeat = time.Second
	// trust is how long after its last heartbeat a replica believes in its
	// locks. The rest of patience is for a post that has just left.
	trust = patience * 2 / 3
)

// A lockSession is one connection that holds the advisory locks of all the
// lanes that this replica is draining. The server frees them when the replica
// dies, and also when it freezes, since the session times out.
type lockSession struct {
	// ctx ends when the locks can no longer be trusted.
	ctx     context.Context
	cancel  context.CancelFunc
	expires atomic.Pointer[time.Time]

	mu    sync.Mutex
	conn  *pgx.Conn
	lanes map[string]bool // the server would grant a session its own lock again
}

func (l *lockSession) valid() bool {
	return l != nil && l.ctx.Err() == nil && time.Now().Before(*l.expires.Load())
}

// ask runs a statement that gives a boolean. Any failure ends the session.
func (l *lockSession) ask(query string, a ...any) (yes bool) {
	ctx, cancel := context.WithDeadline(l.ctx, *l.expires.Load())
	defer cancel()
	expires := time.Now().Add(trust)
	if err := l.conn.QueryRow(ctx, query, a...).Scan(&yes); err != nil {
		l.cancel()
		return false
	}
	l.expires.Store(&expires)
	return yes
}

func (l *lockSession) lock(lane string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lanes[lane] || !l.ask(`SELECT pg_try_advisory_lock(hashtextextended($1, 0))`, lane) {
		return false
	}
	l.lanes[lane] = true
	return true
}

func (l *lockSession) unlock(lane string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.lanes, lane)
	l.ask(`SELECT pg_advisory_unlock(hashtextextended($1, 0))`, lane)
}

// keepLocks keeps a lock session in current until ctx ends.
func keepLocks(ctx context.Context, config *pgx.ConnConfig, current *atomic.Pointer[lockSession], log *slog.Logger) {
	for {
		err := holdSession(ctx, config, current)
		if ctx.Err() != nil {
			return
		}
		log.Warn("lost the memory's locks; reconnecting", "error", err)
		// After a database restart every replica has lost its locks. This gives
		// the others a heartbeat to notice, and stop, before any is taken again.
		select {
		case <-time.After(2 * heartbeat):
		case <-ctx.Done():
			return
		}
	}
}

func holdSession(ctx context.Context, config *pgx.ConnConfig, current *atomic.Pointer[lockSession]) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	if err := setPatience(ctx, conn, "idle_session_timeout"); err != nil {
		_ = conn.Close(ctx) // err says more
		return err
	}
	l := &lockSession{conn: conn, lanes: map[string]bool{}}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.expires.Store(new(time.Now().Add(trust)))
	current.Store(l)
	for ticks := time.Tick(heartbeat); l.ctx.Err() == nil; {
		select {
		case <-ticks:
			l.mu.Lock()
			l.ask(`SELECT true`)
			l.mu.Unlock()
		case <-l.ctx.Done():
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(errors.New("the database stopped answering"), conn.Close(l.ctx))
}
