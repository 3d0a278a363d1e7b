// Package history gives meaning to a conversation's log: finished turns, and a
// running summary that old ones fold into.
package history

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

// A Turn is stored as JSON, so later releases must be able to read it.
type Turn struct {
	agents.Turn
	Time string `json:"time,omitempty"`
	// Private reports that the answer may hold rows or documents of the team's.
	Private bool `json:"private,omitempty"`
	// Behind names the databases and document sets that it may have drawn on.
	Behind []string `json:"behind,omitempty"`
	// Used names those that its own evidence came from. It is nil, and not
	// empty, in a turn of the first release.
	Used []string `json:"used,omitzero"`
	// Messages are the ids of the question and of the posts that answered it.
	Messages []string `json:"messages,omitempty"`
	// Read, unless zero, is up to when other people's talk was read for it.
	Read time.Time `json:"read,omitzero"`
}

type summary struct {
	Text    string   `json:"text"`
	Private bool     `json:"private,omitempty"`
	Behind  []string `json:"behind,omitempty"`
}

// Memory is what a conversation remembers now.
type Memory struct {
	Summary string
	Turns   []agents.Turn
	Private bool
	// Used names the sources that the Summary and the Turns drew on, and LastUsed those of the last turn.
	Used, LastUsed []string
	// Stored are the Turns with all that is kept of them, and Read is the latest of any turn's.
	Stored []Turn
	Read   time.Time

	ids    []int64
	behind []string
}

// A Recaller is the part of a [memory.Store] that [Load] reads.
type Recaller interface {
	Recall(ctx context.Context, k memory.Key) (summary []byte, turns []memory.Turn, err error)
}

// Load recalls a conversation, without whatever drew on a closed source.
func Load(ctx context.Context, store Recaller, k memory.Key, closed ...string) (m Memory, err error) {
	admit := func(private bool, behind []string) bool {
		m.Private, m.behind = m.Private || private, append(m.behind, behind...)
		return !slices.ContainsFunc(behind, func(name string) bool { return slices.Contains(closed, name) })
	}
	folded, turns, err := store.Recall(ctx, k)
	if err != nil {
		return m, err
	}
	if folded != nil {
		var s summary
		if err := json.Unmarshal(folded, &s); err != nil {
			return m, fmt.Errorf("read the summary: %w", err)
		}
		if admit(s.Private, s.Behind) {
			m.Summary, m.Used = s.Text, s.Behind
		}
	}
	for _, stored := range turns {
		var t Turn
		if err := json.Unmarshal(stored.Data, &t); err != nil {
			return m, fmt.Errorf("read turn %d: %w", stored.ID, err)
		}
		if t.Read.After(m.Read) {
			m.Read = t.Read
		}
		if !admit(t.Private, t.Behind) {
			continue
		}
		if t.Used == nil {
			t.Used = t.Behind
		}
		m.Turns, m.ids = append(m.Turns, t.Turn), append(m.ids, stored.ID)
		m.Stored = append(m.Stored, t)
		m.Used, m.LastUsed = append(m.Used, t.Used...), t.Used
	}
	return m, nil
}

// NewTurn is what is remembered of an answer: no tool traffic, but enough of
// the SQL and sources for a follow-up.
func NewTurn(q agents.Question, route string, a agents.Answer) Turn {
	var note []string
	if q.Context != "" {
		note = append(note, clip.Runes(q.Context, 1500))
	}
	for _, query := range a.Queries[max(0, len(a.Queries)-2):] {
		note = append(note, fmt.Sprintf("SQL on %s: %s", query.Database, clip.Line(query.SQL, 800)))
	}
	for i, s := range a.Sources[:min(len(a.Sources), 5)] {
		note = append(note, strings.TrimSpace(fmt.Sprintf("Source %d: %s %s", i+1, clip.Line(s.Title, 80), s.URL)))
	}
	// Only what a person typed goes in Question, since web queries may draw on it.
	return Turn{Time: q.When(), Private: a.Private || q.Private, Turn: agents.Turn{
		Speaker: q.Speaker, Question: strings.Join(append([]string{cmp.Or(q.Original, q.Text)}, a.Heard...), "\n"),
		Answer: a.Text, Route: route,
		Note: strings.Join(slices.Compact(note), "\n"), Checked: !a.Unchecked && len(a.Queries) > 0,
	}}
}

// Tokens is the size of some turns in a request.
func Tokens(turns ...agents.Turn) (n int) {
	for _, t := range turns {
		n += model.Tokens(t.Question) + model.Tokens(t.Answer) + model.Tokens(t.Note) + 10
	}
	return n
}

var (
	//go:embed prompts/fold.tmpl
	foldText   string
	foldPrompt = prompt.New[foldData]("fold", foldText)
)

type foldData struct {
	Summary, Turns string
	Words          int
}

// Fold has m summarise the oldest turns until the rest take at most budget
// tokens. It takes a large step, so that prompts keep their prefix for long.
func Fold(ctx context.Context, store *memory.Store, k memory.Key, m model.Model, budget int) error {
	for {
		mem, err := Load(ctx, store, k)
		if err != nil || len(mem.Turns) < 2 || Tokens(mem.Turns...) <= budget {
			return err
		}
		if err := mem.fold(ctx, store, m, budget); err != nil {
			return fmt.Errorf("fold old turns: %w", err)
		}
	}
}

func (mem Memory) fold(ctx context.Context, store *memory.Store, m model.Model, budget int) error {
	room := m.Info().ContextTokens / 2
	var old strings.Builder
	n := 0
	for left := Tokens(mem.Turns...); n < len(mem.Turns)-1 && left > budget/2; n++ {
		t := mem.Turns[n]
		text := clip.Tokens(fmt.Sprintf("%s: %s\nAssistant: %s\n%s\n", t.Speaker, t.Question, t.Answer, t.Note), room)
		if n > 0 && model.Tokens(old.String())+model.Tokens(text) > room {
			break
		}
		old.WriteString(text)
		left -= Tokens(t)
	}
	size := min(budget/4, 800)
	text, err := foldPrompt.Render(ctx, foldData{prompt.Quote(clip.Tokens(mem.Summary, size)), prompt.Quote(old.String()), size / 2})
	if err != nil {
		return err
	}
	reply, err := model.Complete(ctx, m, model.Request{Purpose: "fold", Messages: []model.Message{{Role: model.User, Text: text}}})
	if err != nil {
		return err
	}
	behind := slices.Compact(slices.Sorted(slices.Values(mem.behind)))
	data, err := json.Marshal(summary{clip.Tokens(strings.TrimSpace(reply.Text), size), mem.Private, behind})
	if err != nil {
		return err
	}
	return store.Fold(ctx, mem.ids[n-1], data)
}
