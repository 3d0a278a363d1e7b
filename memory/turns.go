package memory

import (
	"context"
	"time"
)

// A Turn is one entry of a conversation's append-only log.
type Turn struct {
	// ID rises through the log and is never used again.
	ID   int64
	Key  Key
	Data []byte

	// [Store.Recall] does not set the rest.

	// Number, Asker and Sent are those of the turn's message. An old turn may have no Number or Asker.
	Number int64
	Asker  string
	Sent   time.Time
	// Summary, unless nil, stands for this turn and all before it.
	Summary []byte
}

// Recall returns a conversation's latest summary, if any, and the turns after it.
func (s *Store) Recall(ctx context.Context, k Key) (summary []byte, turns []Turn, err error) {
	var folded []byte
	t := Turn{Key: k}
	err = s.reader().each(ctx, `SELECT id, data, summary FROM turns WHERE channel = $1 AND thread = $2
		AND id >= coalesce((SELECT max(id) FROM turns WHERE channel = $1 AND thread = $2 AND summary IS NOT NULL), 0) ORDER BY id`,
		args{k.Channel, k.Thread}, func() {
			if folded != nil {
				summary = folded
			} else {
				turns = append(turns, t)
			}
		}, &t.ID, &t.Data, &folded)
	return summary, turns, err
}

// Fold makes summary stand for the given turn and all before it. If that turn
// has been erased, the summary is not saved.
func (s *Store) Fold(ctx context.Context, through int64, summary []byte) error {
	_, err := s.change(ctx, `UPDATE turns SET summary = $2 WHERE id = $1`, through, summary)
	return err
}

// Export calls fn with every turn, folded or not, of the channels whose names
// start with prefix, conversation by conversation.
func (s *Store) Export(ctx context.Context, prefix string, fn func(Turn)) error {
	return s.turns(ctx, `channel >= $1 AND channel < $2 ORDER BY channel, thread, id`, args{prefix, after(prefix)}, fn)
}

// TurnOf returns the turn that the message with the given number left, or nil if either is gone.
func (s *Store) TurnOf(ctx context.Context, number int64) (turn *Turn, err error) {
	err = s.turns(ctx, `channel = (SELECT channel FROM inbox WHERE id = $1) AND thread = (SELECT thread FROM inbox WHERE id = $1)
		AND number = $1`, args{number}, func(t Turn) { turn = &t })
	return turn, err
}

// LastTurn returns an asker's latest turn in a conversation or, if nested, in its whole channel. It is nil if there is none.
func (s *Store) LastTurn(ctx context.Context, k Key, nested bool, asker string) (turn *Turn, err error) {
	err = s.turns(ctx, within+` AND asker = $4 ORDER BY number DESC LIMIT 1`, args{k.Channel, k.Thread, flag(nested), asker},
		func(t Turn) { turn = &t })
	return turn, err
}

func (s *Store) turns(ctx context.Context, where string, a args, fn func(Turn)) error {
	var (
		t    Turn
		sent int64
	)
	return s.reader().each(ctx, `SELECT id, channel, thread, data, number, asker, created, summary FROM turns WHERE `+where, a, func() {
		t.Sent = fromMicros(sent)
		fn(t)
	}, &t.ID, &t.Key.Channel, &t.Key.Thread, &t.Data, &t.Number, &t.Asker, &sent, &t.Summary)
}

// after sorts after every name that starts with prefix.
func after(prefix string) string { return prefix + "\U0010FFFF" }
