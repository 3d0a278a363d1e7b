package memory

import (
	"context"
	"strconv"
	"time"
)

// within selects the conversation $1, $2 or, if $3 is 1, all of its channel.
const within = `channel = $1 AND (thread = $2 OR $3 = 1)`

// Erase deletes the turns, runs, traces and passing items of the job's
// conversation or, if nested, of its whole channel, and stops the jobs there
// that came before it or are under way. On SQLite the text leaves the files too.
// A job that is tried again does not erase again.
func (j *Job) Erase(ctx context.Context, nested bool) error {
	defer j.store.scrub()
	place := args{j.Key.Channel, j.Key.Thread, flag(nested)}
	mark := Item{Kind: erasedItem, ID: j.Key.Channel + "/" + j.Key.Thread, Key: j.Key, Value: strconv.AppendInt(nil, micros(j.Sent), 10),
		Lasting: true}
	return j.store.write(ctx, func(tx session) error {
		if _, err := j.fence(ctx, tx, `stalls = stalls`); err != nil {
			return err
		}
		if done, err := column[int](ctx, tx, `SELECT 1 FROM items WHERE kind = $1 AND id = $2 AND value = $3`, mark.Kind, mark.ID,
			mark.Value); err != nil || len(done) > 0 {
			return err
		}
		if err := put(ctx, tx, "", []Item{mark}); err != nil {
			return err
		}
		// Stopping comes first: it waits for those jobs' writes, and bars more.
		_, err := tx.exec(ctx, `UPDATE inbox SET stopped = $4 WHERE `+within+` AND outcome = '' AND id <> $5 AND (id < $5 OR claim > 0)`,
			append(place, string(Erased), j.Number)...)
		if err != nil {
			return err
		}
		return execAll(ctx, tx, place,
			`UPDATE inbox SET trace = NULL WHERE `+within+` AND trace IS NOT NULL`,
			`DELETE FROM steps WHERE `+within,
			`DELETE FROM turns WHERE `+within,
			`DELETE FROM items WHERE `+within+` AND lasting = 0`)
	})
}

const erasedItem = "erased"

// ErasedAt returns when the job's conversation or its whole channel was last
// erased. It is zero if that never happened, or the job is the first there.
func (j *Job) ErasedAt(ctx context.Context) (last time.Time, err error) {
	marks, err := column[string](ctx, j.store.reader(), `SELECT value FROM items WHERE channel = $1 AND thread IN ($2, '') AND kind = $4
		AND EXISTS (SELECT 1 FROM inbox WHERE channel = $1 AND thread = $2 AND id < $3)`, j.Key.Channel, j.Key.Thread, j.Number, erasedItem)
	var latest int64
	for _, mark := range marks {
		at, _ := strconv.ParseInt(mark, 10, 64) // Erase wrote it
		latest = max(latest, at)
	}
	return fromMicros(latest), err
}

// redeliveryWindow is how long a finished message's ID is kept. It is longer
// than any platform retries or the bot looks back.
const redeliveryWindow = 35 * 24 * time.Hour

// Prune deletes the turns, traces and passing items from before cutoff, which
// may be zero, and the inbox rows that no longer serve any purpose.
func (s *Store) Prune(ctx context.Context, now, cutoff time.Time) error {
	err := s.write(ctx, func(tx session) error {
		err := execAll(ctx, tx, args{micros(now.Add(-redeliveryWindow))}, `DELETE FROM inbox WHERE sent < $1 AND outcome <> ''`)
		if err != nil {
			return err
		}
		// Nobody is left to hear the answer to a terminal that was killed.
		const abandoned = `FROM inbox WHERE outcome = '' AND lane LIKE '` + privatePrefix + `%' AND sent < $1`
		err = execAll(ctx, tx, args{micros(now.Add(-24 * time.Hour))}, `DELETE FROM steps WHERE run IN (SELECT id `+abandoned+`)`,
			`DELETE `+abandoned)
		if err != nil || cutoff.IsZero() {
			return err
		}
		return execAll(ctx, tx, args{micros(cutoff)},
			`UPDATE inbox SET trace = NULL WHERE sent < $1 AND trace IS NOT NULL`,
			`DELETE FROM turns WHERE created < $1`,
			`DELETE FROM items WHERE created < $1 AND lasting = 0 AND due = 0`)
	})
	if !cutoff.IsZero() {
		s.scrub()
	}
	return err
}

func execAll(ctx context.Context, tx session, a args, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.exec(ctx, statement, a...); err != nil {
			return err
		}
	}
	return nil
}
