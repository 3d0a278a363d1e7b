package record

import (
	"context"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/memory"
)

// FollowKind is the kind of item that says whose messages in a thread need no mention.
const FollowKind = "follow"

// A Follow says whom the bot has followed in a thread since when. With no Asker, it has followed nobody since then.
type Follow struct {
	Asker string    `json:"asker,omitempty"`
	Since time.Time `json:"since"`
}

// Item returns f as an item of a thread.
func (f Follow) Item(thread adapters.Conversation) (memory.Item, error) {
	return holding(memory.Item{Kind: FollowKind, ID: thread.String(), Key: KeyOf(thread)}, f)
}

// Waiting returns, with one query, whom the bot follows in a conversation and the pauses that are open there.
func Waiting(ctx context.Context, store Reader, c adapters.Conversation) (f Follow, pauses []*Pause, err error) {
	items, err := store.In(ctx, KeyOf(c), FollowKind, PauseKind)
	if err != nil {
		return f, nil, err
	}
	for _, it := range items {
		if it.Kind == FollowKind {
			stored, err := decode[Follow](it)
			if err != nil {
				return f, nil, err
			}
			f = *stored
			continue
		}
		p, err := DecodePause(it)
		if err != nil {
			return f, nil, err
		}
		pauses = append(pauses, p)
	}
	return f, pauses, nil
}

// IsFollowUp reports whether an example's question was worded by [FollowUp].
func IsFollowUp(question string) bool { return strings.HasPrefix(question, followUpMark) }
