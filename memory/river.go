package memory

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

var silent = slog.New(slog.DiscardHandler)

// drainLane is the only job. It is a hint: order comes from the inbox and
// exclusion from the lane's lock, so it can be repeated or lost.
type drainLane struct {
	Lane string `json:"lane"`
}

func (drainLane) Kind() string { return "drain" }

// sharedQueue spreads lanes over replicas through River.
type sharedQueue struct {
	db     *postgres
	log    *slog.Logger
	client *river.Client[pgx.Tx] // only inserts
	locks  atomic.Pointer[lockSession]
	busy   atomic.Int64
}

func newSharedQueue(db *postgres, log *slog.Logger) (*sharedQueue, error) {
	client, err := river.NewClient(riverpgxv5.New(db.pool), &river.Config{Logger: silent, MaxAttempts: 1, FetchCooldown: fetchCooldown})
	return &sharedQueue{db: db, log: log, client: client}, err
}

const (
	fetchCooldown = 5 * time.Millisecond
	sweepEvery    = 2 * time.Second
)

func (q *sharedQueue) lease() func() bool { return q.locks.Load().valid }

func (q *sharedQueue) wake(ctx context.Context, lane string) {
	if _, err := q.client.Insert(ctx, drainLane{lane}, nil); err != nil && ctx.Err() == nil {
		q.log.Warn("could not queue a conversation; the next sweep will", "error", err)
	}
}

func (q *sharedQueue) work(ctx context.Context, n int, drain func(context.Context, string)) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[drainLane]) error {
		q.drain(ctx, job.Args.Lane, drain)
		return nil
	}))
	client, err := river.NewClient(riverpgxv5.New(q.db.pool), &river.Config{
		Logger: silent, Workers: workers, JobTimeout: -1, FetchCooldown: fetchCooldown, FetchPollInterval: 250 * time.Millisecond,
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Minute,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: min(n, river.QueueNumWorkersMax)}},
	})
	if err != nil {
		return err
	}

	// The locks must outlast the drains, which outlast ctx.
	var keeper sync.WaitGroup
	defer keeper.Wait()
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	keeper.Go(func() { keepLocks(lasting, q.db.pool.Config().ConnConfig, &q.locks, q.log) })
	if err := client.Start(lasting); err != nil {
		return unavailable(err)
	}
	for ticks := time.Tick(sweepEvery); ; {
		select {
		case <-ticks:
			q.sweep(ctx, n-int(q.busy.Load()))
		case <-ctx.Done():
			return client.Stop(lasting)
		}
	}
}

func (q *sharedQueue) drain(ctx context.Context, lane string, drain func(context.Context, string)) {
	q.busy.Add(1)
	defer q.busy.Add(-1)
	locks := q.locks.Load()
	if ctx.Err() != nil || !locks.valid() || !locks.lock(lane) {
		return
	}
	drain(locks.ctx, lane)
	locks.unlock(lane)
	// The job for a message that came just before the unlock found the lane locked.
	if open, _ := column[string](locks.ctx, q.db.reader(), openLanes+` AND lane = $1 LIMIT 1`, lane); len(open) > 0 {
		q.wake(locks.ctx, lane)
	}
}

// sweep queues lanes that have messages and no holder: a dead replica's. Every
// replica sweeps, since River's leader may be the one that died, and electing
// another takes longer than a takeover should.
func (q *sharedQueue) sweep(ctx context.Context, idle int) {
	lanes, err := column[string](ctx, q.db.reader(), openLanes+` AND hashtextextended(lane, 0) NOT IN (
		SELECT classid::bigint << 32 | objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND granted
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
		GROUP BY lane ORDER BY min(sent) LIMIT $1`, max(idle, 0))
	if err != nil && ctx.Err() == nil {
		q.log.Warn("could not look for abandoned conversations", "error", err)
	}
	for _, lane := range lanes {
		q.wake(ctx, lane)
	}
}
