package memory

import (
	"context"
	"database/sql"
	"errors"

	"github.com/switchboard/switchboard/graph"
)

// ErrOvertaken is the error of a job that another process has claimed since.
var ErrOvertaken = errors.New("another process has taken the message over")

// A Job is a claimed message. Writes made through it fail once it is overtaken
// or stopped, so a late worker can neither double a turn nor undo a reset.
type Job struct {
	Message
	// Number identifies the message for good.
	Number int64
	// Attempt counts the claims, this one included.
	Attempt int
	// Stalls counts the claims in a row before this one that saved no step and
	// were not released: the process died.
	Stalls  int
	Stopped Stop
	// Receipt is what an earlier attempt gave to Record.
	Receipt []byte

	store *Store
	held  func() bool
}

// Held reports whether this process can still be sure that the job is its own.
// Ask before any effect outside the store.
func (j *Job) Held() bool { return j.held() }

// fence changes the job's row, if the job is still this attempt's, and returns
// why it was stopped, if it was. The row stays locked until tx ends.
func (j *Job) fence(ctx context.Context, tx session, set string, a ...any) (why Stop, err error) {
	// The usual case goes without RETURNING, which is costly in SQLite.
	update, a := `UPDATE inbox SET `+set+` WHERE id = $1 AND claim = $2 AND outcome = ''`, append(args{j.Number, j.Attempt}, a...)
	if n, err := tx.exec(ctx, update+` AND stopped = ''`, a...); n > 0 || err != nil {
		return "", err
	}
	if err = tx.scan(ctx, update+` RETURNING stopped`, a, &why); errors.Is(err, sql.ErrNoRows) {
		err = ErrOvertaken
	}
	return why, err
}

func (j *Job) set(ctx context.Context, set string, a ...any) error {
	return j.store.write(ctx, func(tx session) error {
		_, err := j.fence(ctx, tx, set, a...)
		return err
	})
}

// advance runs fn for a job that may go on.
func (j *Job) advance(ctx context.Context, set string, fn func(session) error) error {
	return j.store.write(ctx, func(tx session) error {
		why, err := j.fence(ctx, tx, set)
		switch {
		case err != nil:
			return err
		case why != "":
			return why
		}
		return fn(tx)
	})
}

// Record saves what has been posted for the job, for a later attempt.
func (j *Job) Record(ctx context.Context, receipt []byte) error {
	return j.set(ctx, `receipt = $3`, receipt)
}

// Release keeps this attempt from counting as a stall, should it end here.
func (j *Job) Release(ctx context.Context) error {
	return j.set(ctx, `stalls = CASE WHEN stalls > $3 THEN $3 ELSE stalls END`, j.Stalls)
}

// Acquit clears the job's stalls, as a saved step does. It is for a job that has
// done its own work, and waits for something outside.
func (j *Job) Acquit(ctx context.Context) error { return j.set(ctx, `stalls = 0`) }

// Resume undoes Release.
func (j *Job) Resume(ctx context.Context) error { return j.set(ctx, `stalls = $3`, j.Stalls+1) }

// Put saves items on the job's behalf.
func (j *Job) Put(ctx context.Context, items ...Item) error {
	return j.advance(ctx, `stalls = stalls`, func(tx session) error { return put(ctx, tx, j.Asker, items) })
}

// Log returns the checkpoint log of a run, which is named by the Number of the
// job that began it. The thread given to the log's methods is ignored.
func (j *Job) Log(run int64) graph.Store { return runLog{j, run} }

type runLog struct {
	job *Job
	run int64
}

func (l runLog) Append(ctx context.Context, _ string, r graph.Record) error {
	return l.job.advance(ctx, `stalls = 0`, func(tx session) error {
		n, err := tx.exec(ctx, `INSERT INTO steps (run, seq, channel, thread, data) SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT), $3, $4, $5
			WHERE CAST($2 AS BIGINT) = 1 + coalesce((SELECT max(seq) FROM steps WHERE run = $1), 0)`,
			l.run, r.Seq, l.job.Key.Channel, l.job.Key.Thread, r.Data)
		if err == nil && n == 0 {
			err = graph.ErrConflict
		}
		return err
	})
}

func (l runLog) Load(ctx context.Context, _ string) (records []graph.Record, err error) {
	var r graph.Record
	err = l.job.store.reader().each(ctx, `SELECT seq, data FROM steps WHERE run = $1 ORDER BY seq`, args{l.run},
		func() { records = append(records, r) }, &r.Seq, &r.Data)
	return records, err
}

// An Ending is all that a finished job leaves behind. It is saved at once.
type Ending struct {
	// Outcome is a word for how it ended. It must not be empty.
	Outcome string
	// Counted jobs count as a question of their asker's.
	Counted bool
	Tokens  int
	Trace   []byte
	// Turn, unless nil, joins the conversation.
	Turn []byte
	// Remove are deleted by Kind and ID, before Put are saved.
	Put, Remove []Item
	// Runs are those whose logs are no longer needed.
	Runs []int64
}

// Finish takes the job out of its lane and forgets its payload. If the
// conversation was erased meanwhile, no text is saved.
func (j *Job) Finish(ctx context.Context, end Ending) error {
	var why Stop
	err := j.store.write(ctx, func(tx session) (err error) {
		why, err = j.fence(ctx, tx, `outcome = $3, counted = $4, tokens = $5, trace = $6, payload = NULL, receipt = NULL, lane = ''`,
			end.Outcome, flag(end.Counted), end.Tokens, end.Trace)
		if err != nil {
			return err
		}
		if why == Erased {
			_, err = tx.exec(ctx, `UPDATE inbox SET trace = NULL WHERE id = $1`, j.Number)
			return err
		}
		return j.leave(ctx, tx, end)
	})
	if err == nil && why == Erased {
		j.store.scrub()
	}
	return err
}

func (j *Job) leave(ctx context.Context, tx session, end Ending) error {
	for _, run := range end.Runs {
		if _, err := tx.exec(ctx, `DELETE FROM steps WHERE run = $1`, run); err != nil {
			return err
		}
	}
	if err := remove(ctx, tx, end.Remove); err != nil {
		return err
	}
	if err := put(ctx, tx, j.Asker, end.Put); err != nil || end.Turn == nil {
		return err
	}
	_, err := tx.exec(ctx, `INSERT INTO turns (channel, thread, created, data, asker, number) VALUES ($1, $2, $3, $4, $5, $6)`,
		j.Key.Channel, j.Key.Thread, micros(j.Sent), end.Turn, j.Asker, j.Number)
	return err
}
