package memory

import (
	"context"
	"time"
)

// Amend replaces the Value of a lasting item with what change makes of it, which
// is empty at first. No other process amends the item in between. change may be called again.
func (s *Store) Amend(ctx context.Context, kind, id string, change func(old []byte) []byte) error {
	return s.write(ctx, func(tx session) error {
		var old []byte
		// The update changes nothing, but locks the row.
		err := tx.scan(ctx, `INSERT INTO items (kind, id, channel, thread, created, due, lasting) VALUES ($1, $2, '', '', $3, 0, 1)
			ON CONFLICT (kind, id) DO UPDATE SET lasting = 1 RETURNING value`, args{kind, id, micros(time.Now())}, &old)
		if err != nil {
			return err
		}
		return put(ctx, tx, "", []Item{{Kind: kind, ID: id, Value: change(old), Lasting: true}})
	})
}
