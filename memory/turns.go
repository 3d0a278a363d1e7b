package memory

import "context"

// A Turn is one entry of a conversation's append-only log.
type Turn struct {
	// ID rises through the log and is never used again.
	ID   int64
	Key  Key
	Data []byte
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
	var t Turn
	return s.reader().each(ctx, `SELECT id, channel, thread, data FROM turns WHERE channel >= $1 AND channel < $2 ORDER BY channel, thread, id`,
		args{prefix, after(prefix)}, func() { fn(t) }, &t.ID, &t.Key.Channel, &t.Key.Thread, &t.Data)
}

// after sorts after every name that starts with prefix.
func after(prefix string) string { return prefix + "\U0010FFFF" }
