package dispatch

import (
	"context"
	"encoding/json"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/memory"
)

const decisionItem = "decision"

// A Decision records who approved, rejected or sent back what. It is stored as
// JSON and outlives a reset.
type Decision struct {
	Time         time.Time        `json:"time"`
	Kind         agents.PauseKind `json:"kind"`
	Verdict      string           `json:"verdict"`
	By           string           `json:"by"`
	Asker        string           `json:"asker"`
	Conversation string           `json:"conversation"`
	// Action is the SQL or the arguments, as the approver saw them.
	Action string `json:"action,omitempty"`
}

// audit records a decision before it takes effect.
func (t *turn) audit(ctx context.Context, p *pause, verdict string) error {
	value, err := json.Marshal(Decision{t.Time.UTC(), p.Kind, verdict, t.From.ID, p.Asked.From.ID, p.Asked.Conversation.String(), p.Text})
	if err != nil {
		return err
	}
	return t.job.Put(ctx, memory.Item{Kind: decisionItem, ID: p.ID, Value: value, Lasting: true})
}

// Decisions lists every decision, oldest first.
func Decisions(ctx context.Context, store *memory.Store) ([]Decision, error) {
	return list[Decision](ctx, store, decisionItem, "")
}

func list[T any](ctx context.Context, store *memory.Store, kind, prefix string) ([]T, error) {
	items, err := store.List(ctx, kind, prefix)
	values := make([]T, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		err = json.Unmarshal(items[i].Value, &values[i])
	}
	return values, err
}
