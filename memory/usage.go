package memory

import (
	"context"
	"time"
)

// Usage is what some questions have cost.
type Usage struct{ Questions, Tokens int }

const sumUsage = `SELECT coalesce(sum(counted), 0), coalesce(sum(tokens), 0) FROM inbox WHERE `

// Usage sums the finished messages since a time: an asker's, and a channel's
// with those that have it as their Parent. A reset does not change it.
func (s *Store) Usage(ctx context.Context, asker, channel string, since time.Time) (byAsker, inChannel Usage, err error) {
	const ofChannel = `channel = $1 AND sent >= $2 OR parent = $1 AND sent >= $2`
	if err = s.reader().scan(ctx, sumUsage+`asker = $1 AND sent >= $2`, args{asker, micros(since)}, &byAsker.Questions, &byAsker.Tokens); err == nil {
		err = s.reader().scan(ctx, sumUsage+ofChannel, args{channel, micros(since)}, &inChannel.Questions, &inChannel.Tokens)
	}
	return byAsker, inChannel, err
}

// TotalUsage sums everyone's finished messages since a time.
func (s *Store) TotalUsage(ctx context.Context, since time.Time) (total Usage, err error) {
	// The inner query reads only an index, so the rows of earlier days are not touched.
	err = s.reader().scan(ctx, sumUsage+`id IN (SELECT id FROM inbox WHERE sent >= $1)`, args{micros(since)}, &total.Questions, &total.Tokens)
	return total, err
}

// Earlier returns when the job's asker sent their nth latest message before
// this one, or zero if that was not within the window. Finished messages that
// were not Counted are left out.
func (j *Job) Earlier(ctx context.Context, n int, window time.Duration) (time.Time, error) {
	var sent int64
	err := j.store.reader().scan(ctx, `SELECT sent FROM inbox WHERE asker = $1 AND sent > $2 AND id < $3 AND (outcome = '' OR counted = 1)
		ORDER BY sent DESC LIMIT 1 OFFSET $4`, args{j.Asker, micros(j.Sent.Add(-window)), j.Number, n - 1}, &sent)
	return fromMicros(sent), ignoreNoRows(err)
}

// Charge adds to the tokens of a job that has finished.
func (j *Job) Charge(ctx context.Context, tokens int) error {
	_, err := j.store.change(ctx, `UPDATE inbox SET tokens = tokens + $2 WHERE id = $1`, j.Number, tokens)
	return err
}
