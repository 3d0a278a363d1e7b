package record

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/memory"
)

// ResultKind is that of the items that hold a conversation's results. An item's content is the rows.
const ResultKind = "result"

// What a conversation keeps of its results. The oldest go first.
const (
	MaxResults     = 40
	MaxResultBytes = 8 << 20
)

// A Result is a kept query, and what decides who may see it.
type Result struct {
	results.Result
	Asker string `json:"asker"`
	// Message is the number of the message whose answer showed it last.
	Message int64 `json:"message"`
	Bytes   int   `json:"bytes"`
	// Behind names the sources that it may have drawn on, and Rules stands for what they hid then.
	Behind []string `json:"behind,omitempty"`
	Rules  string   `json:"rules,omitempty"`

	ID string `json:"-"`
}

// RulesOf digests what the named databases hide.
func RulesOf(cfg *config.Config, sources []string) string {
	var hidden []string
	for _, d := range cfg.Databases {
		if len(d.Hide) > 0 && slices.Contains(sources, d.Name) {
			hidden = append(hidden, fmt.Sprintf("%q%q", d.Name, slices.Sorted(slices.Values(d.Hide))))
		}
	}
	if hidden == nil {
		return ""
	}
	slices.Sort(hidden)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, hidden)))
}

// Open reports whether the result may be used where the given sources are closed.
// One that was read before a database's hide list changed may hold what is hidden now,
// and nothing says who may use a source that has left the config or been renamed.
func (r *Result) Open(cfg *config.Config, closed []string) bool {
	barred := func(name string) bool {
		configured := slices.ContainsFunc(cfg.Databases, func(d config.Database) bool { return d.Name == name }) ||
			slices.ContainsFunc(cfg.Documents, func(d config.Documents) bool { return d.Name == name })
		return !configured || slices.Contains(closed, name)
	}
	return r.Rules == RulesOf(cfg, r.Behind) && !slices.ContainsFunc(r.Behind, barred)
}

// DecodeResult reads an item of [ResultKind]. Its rows stay in the store until they are wanted.
func DecodeResult(store Reader, it memory.Item) (*Result, error) {
	r, err := decode[Result](it)
	if err != nil {
		return nil, err
	}
	r.ID = it.ID
	r.Read = func(ctx context.Context) (rows agents.Rows, err error) {
		content, err := store.Content(ctx, ResultKind, it.ID)
		if err == nil && content == nil {
			err = errors.New("it is no longer kept")
		}
		if err != nil {
			return nil, err
		}
		return rows, json.Unmarshal(content, &rows)
	}
	return r, nil
}

// Item returns the item that keeps the result, whose Query still has its Rows, and sets Count and Bytes.
func (r *Result) Item(conversation memory.Key) (memory.Item, error) {
	content, err := json.Marshal(r.Rows)
	if err != nil {
		return memory.Item{}, err
	}
	r.Count, r.Bytes, r.Rows = len(r.Rows), len(content), nil
	return holding(memory.Item{Kind: ResultKind, ID: r.ID, Key: conversation, Content: content}, r)
}
