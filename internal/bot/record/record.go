// Package record gives meaning to what the bot keeps in its store: messages in
// the inbox (envelope.go), paused questions and the decisions on them
// (pause.go), thumbs and verified examples (vote.go), a conversation's files and
// choice of model (setting.go), and its results, feedback, follows and lessons.
//
// It reads records, and makes the items that hold them, but writes nothing.
// Every type here is stored as JSON, and a later release must be able to read
// it: a field may be added, but never renamed.
package record

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/memory"
)

// A Reader is the part of a [memory.Store] that changes nothing.
type Reader interface {
	Get(ctx context.Context, kind, id string) (*memory.Item, error)
	List(ctx context.Context, kind, prefix string) ([]memory.Item, error)
	In(ctx context.Context, k memory.Key, kinds ...string) ([]memory.Item, error)
	Content(ctx context.Context, kind, id string) ([]byte, error)
	Recall(ctx context.Context, k memory.Key) (summary []byte, turns []memory.Turn, err error)
	TurnOf(ctx context.Context, number int64) (*memory.Turn, error)
	LastTurn(ctx context.Context, k memory.Key, nested bool, asker string) (*memory.Turn, error)
	Usage(ctx context.Context, asker, channel string, since time.Time) (byAsker, inChannel memory.Usage, err error)
	TotalUsage(ctx context.Context, since time.Time) (memory.Usage, error)
}

// The values of a pair of buttons, and of a stored vote.
const (
	Yes = "yes"
	No  = "no"
)

// get returns nil if there is no such item.
func get[T any](ctx context.Context, store Reader, kind, id string) (*T, error) {
	it, err := store.Get(ctx, kind, id)
	if it == nil {
		return nil, err
	}
	return decode[T](*it)
}

func list[T any](ctx context.Context, store Reader, kind, prefix string) ([]T, error) {
	items, err := store.List(ctx, kind, prefix)
	if err != nil {
		return nil, err
	}
	var values []T
	for _, it := range items {
		value, err := decode[T](it)
		if err != nil {
			return values, err
		}
		values = append(values, *value)
	}
	return values, nil
}

func decode[T any](it memory.Item) (*T, error) {
	value := new(T)
	if err := json.Unmarshal(it.Value, value); err != nil {
		return nil, fmt.Errorf("read %s %s: %w", it.Kind, it.ID, err)
	}
	return value, nil
}

// holding returns it with value as its Value.
func holding(it memory.Item, value any) (_ memory.Item, err error) {
	it.Value, err = json.Marshal(value)
	return it, err
}
