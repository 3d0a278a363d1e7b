package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

// A Book is one channel's schedules, as the writer of Asked may change them.
type Book struct {
	Store *memory.Store
	Job   *memory.Job
	Asked adapters.Message
	// Admin may remove other people's.
	Admin bool
	Rules Rules
}

func (b Book) key() memory.Key { return memory.Key{Channel: b.Job.Key.Channel} }

// List describes the schedules, in Markdown.
func (b Book) List(ctx context.Context) (string, error) {
	lines, err := b.lines(ctx)
	if len(lines) == 0 {
		return notice.NothingScheduled.Text(ctx), err
	}
	for i, line := range lines {
		lines[i] = "- " + markdown.Escape(line)
	}
	return strings.Join(lines, "\n") + "\n\n" + notice.HowToUnschedule.Text(ctx), err
}

func (b Book) lines(ctx context.Context) (lines []string, err error) {
	items, err := b.Store.In(ctx, b.key(), Kind)
	for _, it := range items {
		var s schedule
		err = errors.Join(err, json.Unmarshal(it.Value, &s))
		lines = append(lines, s.describe(ctx, it))
	}
	return lines, err
}

func (s schedule) describe(ctx context.Context, it memory.Item) string {
	times, err := Times(ctx, s.Cron, s.Zone, it.Due)
	if err != nil {
		return notice.ScheduleBroken.Text(ctx, it.ID, err)
	}
	kind := notice.QuestionListed
	switch {
	case s.Pin != nil && s.Pin.Condition != nil:
		kind = notice.AlertListed
	case s.Pin != nil:
		kind = notice.PinListed
	}
	return kind.Text(ctx, it.ID, s.Ask.Text) + " " + times
}

// Times shows a due time and the one after it, which say more to most people than cron does.
func Times(ctx context.Context, cron, zone string, due time.Time) (string, error) {
	second, err := Next(cron, zone, due)
	if err != nil {
		return "", err
	}
	return notice.DueTimes.Text(ctx, due.In(second.Location()), second, zone, cron), nil
}

// remove deletes a schedule, and says how that went.
func (b Book) remove(ctx context.Context, id string) (string, error) {
	text, items, err := b.Removal(ctx, id)
	if len(items) > 0 {
		err = b.Store.Remove(ctx, items...)
	}
	return text, err
}

// Removal returns the items to delete for a schedule to go, if it may, and what to say then.
func (b Book) Removal(ctx context.Context, id string) (string, []memory.Item, error) {
	it, err := b.Store.Get(ctx, Kind, id)
	if it == nil || it.Key != b.key() {
		return notice.NoSuchSchedule.Text(ctx), nil, err
	}
	var s schedule
	if err := json.Unmarshal(it.Value, &s); err != nil {
		return "", nil, err
	}
	if !b.Admin && s.Ask.From.ID != b.Asked.From.ID {
		return notice.NotYourSchedule.Text(ctx), nil, nil
	}
	return notice.ScheduleRemoved.Text(ctx, id), itemsOf(id), nil
}

type request struct {
	Action   string `json:"action" jsonschema:"create, list or remove"`
	Question string `json:"question,omitempty" jsonschema:"what to ask each time, without the timing"`
	Cron     string `json:"cron,omitempty" jsonschema:"five fields, such as 30 8 * * 5"`
	Zone     string `json:"zone,omitempty" jsonschema:"IANA time zone, only if the person named one"`
	ID       string `json:"id,omitempty" jsonschema:"the schedule to remove"`
}

var tool = sync.OnceValue(func() model.Tool {
	return agents.NewTool[request]("schedule",
		"Create, list or remove a question that is answered in this channel at recurring times.", nil).Tool
})

// Tools lets a model keep the book. What it did is confirmed by code, in a note.
func (b Book) Tools() []agents.Tool {
	return []agents.Tool{{Tool: tool(), Run: func(ctx context.Context, w agents.Work, raw json.RawMessage) (result agents.Result, err error) {
		var r request
		if err := json.Unmarshal(raw, &r); err != nil {
			return result, err
		}
		switch r.Action {
		case "create":
			from := Origin{Original: cmp.Or(w.Question.Original, w.Question.Text)}
			from.Private = w.Private || w.Question.Private || agents.ScopeOf(ctx).Private
			result.Text, err = b.create(ctx, schedule{Cron: r.Cron, Zone: cmp.Or(r.Zone, w.Question.Zone, "UTC"), Origin: from}, r.Question)
		case "remove":
			result.Text, err = b.remove(ctx, r.ID)
		case "list":
			lines, err := b.lines(ctx)
			return agents.Result{Data: cmp.Or(strings.Join(lines, "\n"), "Nothing is scheduled here.")}, err
		default:
			err = errors.New("the action is create, list or remove")
		}
		if refusal, refused := errors.AsType[Refusal](err); refused {
			result.Notes = []string{string(refusal)}
		} else if err == nil {
			result.Notes = []string{result.Text}
		}
		return result, err
	}}}
}

// Pin makes a pinned report or an alert, and describes it. If the rules forbid that, the error is a [Refusal].
func (b Book) Pin(ctx context.Context, pin Pin, title, original, cron, zone string) (string, error) {
	return b.create(ctx, schedule{Cron: cron, Zone: zone, Pin: &pin, Origin: Origin{Original: original}}, title)
}

// creating keeps parallel tool calls from choosing one id.
var creating sync.Mutex

func (b Book) create(ctx context.Context, s schedule, question string) (string, error) {
	due, err := Next(s.Cron, s.Zone, time.Now())
	if err != nil {
		return "", err
	}
	if question = strings.TrimSpace(question); question == "" {
		return "", errors.New("give the question to ask")
	}
	s.Ask = adapters.Message{Conversation: b.Asked.Conversation, Parent: b.Asked.Parent, Direct: b.Asked.Direct,
		From: b.Asked.From, Text: question}
	s.Ask.Conversation.Thread, s.Ask.From.TimeZone, s.Asker = "", s.Zone, b.Asked.From.ID
	it := memory.Item{Kind: Kind, ID: fmt.Sprint(b.Job.Number), Key: b.key(), Due: due, Lasting: true}
	if it.Value, err = json.Marshal(s); err != nil {
		return "", err
	}
	creating.Lock()
	defer creating.Unlock()
	others, err := b.Store.In(ctx, b.key(), Kind)
	if err != nil {
		return "", err
	}
	for n, other := range others {
		if slices.Equal(other.Value, it.Value) { // the call is being repeated after a crash
			return s.describe(ctx, other), nil
		}
		if other.ID == it.ID {
			it.ID = fmt.Sprintf("%d-%d", b.Job.Number, n+2)
		}
	}
	if err := b.Check(ctx, s.Cron, s.Zone); err != nil {
		return "", err
	}
	return s.describe(ctx, it), b.Job.Put(ctx, it)
}
