package memory

import (
	"context"
	"time"
)

// A Trace is the record of a finished message.
type Trace struct {
	Number         int64
	Key            Key
	Asker, Outcome string
	Sent           time.Time
	Tokens         int
	Data           []byte
}

// Traces returns up to n traces, newest first, from the given number down.
func (s *Store) Traces(ctx context.Context, from int64, n int) (traces []Trace, err error) {
	err = s.traces(ctx, `id <= $1 AND trace IS NOT NULL ORDER BY id DESC LIMIT $2`, args{from, n},
		func(t Trace) { traces = append(traces, t) })
	return traces, err
}

// Messages calls fn for each message of the inbox that was sent since a time, oldest first.
// One that is unfinished has no Outcome, and one whose trace was erased no Data.
func (s *Store) Messages(ctx context.Context, since time.Time, fn func(Trace)) error {
	return s.traces(ctx, `sent >= $1 ORDER BY id`, args{micros(since)}, fn)
}

func (s *Store) traces(ctx context.Context, where string, a args, fn func(Trace)) error {
	var (
		t    Trace
		sent int64
	)
	return s.reader().each(ctx, `SELECT id, channel, thread, asker, outcome, sent, tokens, trace FROM inbox WHERE `+where, a, func() {
		t.Sent = fromMicros(sent)
		fn(t)
	}, &t.Number, &t.Key.Channel, &t.Key.Thread, &t.Asker, &t.Outcome, &sent, &t.Tokens, &t.Data)
}
