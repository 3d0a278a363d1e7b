package question

import (
	"cmp"
	"context"
	"fmt"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
)

// A conversation is what one conversation remembers, and what one asker may use there, now.
type conversation struct {
	memory history.Memory
	scope  agents.Scope
	pauses []*record.Pause
	shelf  shelf
}

// Scope returns what the request's conversation remembers and its writer may use.
func Scope(ctx context.Context, r *handler.Request) (agents.Scope, error) {
	c, err := recall(ctx, r, r.Message)
	if err != nil {
		return agents.Scope{}, err
	}
	return c.scope, nil
}

// recall reads the request's conversation with the rights of asked's writer.
func recall(ctx context.Context, r *handler.Request, asked adapters.Message) (*conversation, error) {
	_, closed := r.Policy.Sources(asked)
	remembered, err := history.Load(ctx, r.Store, r.Job.Key, closed...)
	if err != nil {
		return nil, err
	}
	chosen, err := record.ChosenModel(ctx, r.Store, r.Job.Key, r.Models)
	if err != nil {
		return nil, err
	}
	channel := r.Policy.Channel(asked)
	c := &conversation{memory: remembered, scope: agents.Scope{
		Summary: remembered.Summary, History: remembered.Turns, Private: remembered.Private,
		Experts: channel.Experts, Closed: closed, Reviewers: channel.Reviewers,
		Instructions: channel.Instructions, Tone: channel.Tone, Audience: channel.Audience,
		Model: r.Models[cmp.Or(chosen, channel.Model)],
		Talk:  talkReader(r, asked),
		Verified: func(ctx context.Context, database string) ([]agents.Example, error) {
			return record.Verified(ctx, r.Store, database, closed...)
		},
	}}
	return c, c.loadItems(ctx, r)
}

// loadItems reads the conversation's files, results and open pauses.
func (c *conversation) loadItems(ctx context.Context, r *handler.Request) error {
	items, err := r.Store.In(ctx, r.Job.Key, record.PauseKind, record.UploadKind, record.ResultKind)
	if err != nil {
		return err
	}
	for _, it := range items {
		if it.Kind == record.ResultKind {
			c.shelf.items = append(c.shelf.items, it)
			continue
		}
		if it.Kind == record.UploadKind {
			c.scope.Uploads = append(c.scope.Uploads, storedUpload(r.Store, it.ID, string(it.Value)))
			continue
		}
		p, err := record.DecodePause(it)
		if err != nil {
			return err
		}
		if p.ID != fmt.Sprint(r.Job.Number) { // an earlier attempt at this message may have opened one
			c.pauses = append(c.pauses, p)
		}
	}
	return nil
}

// waitingFor returns the question back that m's writer has yet to answer, or nil.
func (c *conversation) waitingFor(m adapters.Message) *record.Pause {
	for _, p := range c.pauses {
		if p.Kind == agents.Clarification && p.Asked.From.ID == m.From.ID && m.Time.Before(p.Expires) {
			return p
		}
	}
	return nil
}

// reviewed reports whether answers here go to a reviewer before the asker may see them.
func (c *conversation) reviewed() bool { return len(c.scope.Reviewers) > 0 }
