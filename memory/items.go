package memory

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"
)

// An Item is a small record, such as a setting, a pause or a schedule.
type Item struct {
	// Kind and ID identify it.
	Kind, ID string
	// Key is the conversation that it belongs to, if any.
	Key Key
	// Asker is whose it is. When a [Job] saves it, the default is the job's.
	Asker string
	Value []byte
	// Content is for bulk, such as a file. Only [Store.Content] reads it back.
	Content []byte
	// Due, unless zero, is when [Store.Due] begins to list it.
	Due time.Time
	// Lasting items outlive a reset and the retention period.
	Lasting bool
}

// Put saves items, replacing those with the same Kind and ID.
func (s *Store) Put(ctx context.Context, items ...Item) error {
	return s.write(ctx, func(tx session) error { return put(ctx, tx, "", items) })
}

// Remove deletes items by Kind and ID.
func (s *Store) Remove(ctx context.Context, items ...Item) error {
	return s.write(ctx, func(tx session) error { return remove(ctx, tx, items) })
}

func put(ctx context.Context, tx session, asker string, items []Item) error {
	for _, it := range items {
		_, err := tx.exec(ctx, `INSERT INTO items (kind, id, channel, thread, created, due, lasting, value, content, asker)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (kind, id) DO UPDATE
			SET channel = $3, thread = $4, due = $6, lasting = $7, value = $8, content = $9, asker = coalesce(nullif($10, ''), items.asker)`,
			it.Kind, it.ID, it.Key.Channel, it.Key.Thread, micros(time.Now()), micros(it.Due), flag(it.Lasting), it.Value, it.Content,
			cmp.Or(it.Asker, asker))
		if err != nil {
			return err
		}
	}
	return nil
}

func remove(ctx context.Context, tx session, items []Item) error {
	for _, it := range items {
		if _, err := tx.exec(ctx, `DELETE FROM items WHERE kind = $1 AND id = $2`, it.Kind, it.ID); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) items(ctx context.Context, where string, a ...any) (items []Item, err error) {
	var (
		it  Item
		due int64
	)
	query := `SELECT kind, id, channel, thread, asker, due, lasting <> 0, value FROM items WHERE ` + where + ` ORDER BY created, id`
	err = s.reader().each(ctx, query, a, func() {
		it.Due = fromMicros(due)
		items = append(items, it)
	}, &it.Kind, &it.ID, &it.Key.Channel, &it.Key.Thread, &it.Asker, &due, &it.Lasting, &it.Value)
	return items, err
}

// Get returns one item, or nil.
func (s *Store) Get(ctx context.Context, kind, id string) (*Item, error) {
	items, err := s.items(ctx, `kind = $1 AND id = $2`, kind, id)
	if len(items) == 0 {
		return nil, err
	}
	return &items[0], err
}

// List returns the items of a kind whose IDs start with prefix, oldest first.
func (s *Store) List(ctx context.Context, kind, prefix string) ([]Item, error) {
	return s.items(ctx, `kind = $1 AND id >= $2 AND id < $3`, kind, prefix, after(prefix))
}

// Items returns every item, oldest first.
func (s *Store) Items(ctx context.Context) ([]Item, error) { return s.items(ctx, `1 = 1`) }

// In returns a conversation's items of the given kinds, oldest first.
func (s *Store) In(ctx context.Context, k Key, kinds ...string) ([]Item, error) {
	a, marks := args{k.Channel, k.Thread}, make([]string, len(kinds))
	for i, kind := range kinds {
		a, marks[i] = append(a, kind), "$"+strconv.Itoa(i+3)
	}
	return s.items(ctx, `channel = $1 AND thread = $2 AND kind IN (`+strings.Join(marks, ", ")+`)`, a...)
}

// Content returns an item's Content, or nil if there is no such item.
func (s *Store) Content(ctx context.Context, kind, id string) (content []byte, err error) {
	err = s.reader().scan(ctx, `SELECT content FROM items WHERE kind = $1 AND id = $2`, args{kind, id}, &content)
	return content, ignoreNoRows(err)
}

// Due returns the items whose time has come.
func (s *Store) Due(ctx context.Context, now time.Time) ([]Item, error) {
	return s.items(ctx, `due > 0 AND due <= $1`, micros(now))
}

// Postpone moves an item's Due to next, unless it has changed since it was read.
func (s *Store) Postpone(ctx context.Context, it Item, next time.Time) error {
	_, err := s.change(ctx, `UPDATE items SET due = $4 WHERE kind = $1 AND id = $2 AND due = $3`,
		it.Kind, it.ID, micros(it.Due), micros(next))
	return err
}
