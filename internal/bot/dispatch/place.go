package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

// A place is a conversation as it stands for one asker, now.
type place struct {
	asked   adapters.Message
	channel config.Channel
	scope   agents.Scope
	pauses  []*pause
	// notes are for the asker, under the answer.
	notes []string
}

const modelItem = "model"

// recall works out what asked's conversation remembers and its writer may use.
func (t *turn) recall(ctx context.Context, asked adapters.Message) (*place, error) {
	_, closed := t.policy.Sources(asked)
	mem, err := history.Load(ctx, t.Store, t.job.Key, closed...)
	if err != nil {
		return nil, err
	}
	items, err := t.Store.In(ctx, t.job.Key, pauseItem, uploadItem)
	if err != nil {
		return nil, err
	}
	ch := t.policy.Channel(asked)
	p := &place{asked: asked, channel: ch, scope: agents.Scope{
		Summary: mem.Summary, History: mem.Turns, Private: mem.Private,
		Experts: ch.Experts, Closed: closed, Reviewers: ch.Reviewers,
		Instructions: ch.Instructions, Tone: ch.Tone, Audience: ch.Audience,
		Verified: func(ctx context.Context, database string) ([]agents.Example, error) {
			return Verified(ctx, t.Store, database)
		},
	}}
	if t.Schedule == "" { // a schedule must not be able to breed
		p.scope.Tools = map[string][]agents.Tool{"general": t.schedules(asked).Tools()}
	}
	if reader, ok := t.adapter.(adapters.Reader); ok {
		p.scope.Talk = func(ctx context.Context, since time.Time) (string, bool, error) {
			lines, more, err := reader.History(ctx, asked, since)
			return transcript(lines, t.zone), more, err
		}
	}
	for _, it := range items {
		if it.Kind == uploadItem {
			p.scope.Uploads = append(p.scope.Uploads, t.upload(it))
			continue
		}
		open := &pause{}
		err = errors.Join(err, json.Unmarshal(it.Value, open))
		if open.ID != fmt.Sprint(t.job.Number) { // an earlier attempt at this message may have opened one
			p.pauses = append(p.pauses, open)
		}
	}
	chosen, choiceErr := t.chosenModel(ctx)
	p.scope.Model = t.Models[cmp.Or(chosen, ch.Model)]
	return p, errors.Join(err, choiceErr)
}

func (t *turn) schedules(asked adapters.Message) schedule.Book {
	return schedule.Book{Store: t.Store, Job: t.job, Asked: asked, Admin: t.policy.IsAdmin(asked.From)}
}

// chosenModel is the one picked by command for the conversation or, since
// Slack's slash commands cannot reach a thread, for its channel.
func (t *turn) chosenModel(ctx context.Context) (string, error) {
	if len(t.Models) < 2 {
		return "", nil
	}
	for _, k := range []memory.Key{t.job.Key, {Channel: t.job.Key.Channel}} {
		it, err := t.Store.Get(ctx, modelItem, k.Channel+"/"+k.Thread)
		if err != nil {
			return "", err
		}
		if it != nil && t.Models[string(it.Value)] != nil {
			return string(it.Value), nil
		}
	}
	return "", nil
}

func transcript(lines []adapters.Line, zone *time.Location) string {
	var b strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&b, "[%s] %s: %s\n", line.Time.In(zone).Format("Jan 2 15:04"), line.Speaker, line.Text)
	}
	return b.String()
}
