package record

import (
	"context"
	"time"

	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// PauseKind is a pause's kind of item, and the start of the value of each of its buttons.
const PauseKind = "pause"

const (
	// promptKind leads from a post in a review channel to its pause.
	promptKind   = "prompt"
	decisionKind = "decision"
)

// A Question is all that a question carries beside its run. It is stored with
// a pause, so the answer comes out the same whether or not the run paused.
type Question struct {
	// Asked holds the asker and their words, and is what the answer replies to.
	Asked adapters.Message `json:"asked"`
	// Scheduled reports that a schedule asks. Schedule is its id, if that is known.
	Scheduled bool   `json:"scheduled,omitempty"`
	Schedule  string `json:"schedule,omitempty"`
	// Notes are for the asker, under the answer.
	Notes []string `json:"notes,omitempty"`
	// Sources are the channel's messages that were found for the question.
	Sources []agents.Source `json:"sources,omitempty"`
	// Under is the id of the message whose turn the question follows up.
	Under string `json:"under,omitempty"`
	// Drawn names the sources behind the turns of other conversations that the question was given.
	Drawn []string `json:"drawn,omitempty"`
}

// A Pause is a run that waits for people.
type Pause struct {
	agents.Pause
	Question
	// ID is the number of the job that paused.
	ID string `json:"id"`
	// Run and Step name the run's log and the place in it.
	Run     int64     `json:"run"`
	Step    string    `json:"step"`
	Expires time.Time `json:"expires"`
	// Language is the BCP 47 tag of the question's language.
	Language string `json:"language,omitempty"`
	// Prompt is the post that holds the buttons.
	Prompt *adapters.Post `json:"prompt,omitempty"`
}

// Speaks returns the language in which the pause began, and so goes on.
func (p *Pause) Speaks() language.Tag { return notice.ForLocale(p.Language) }

// Item returns the pause as an item of its conversation, due when it expires.
func (p *Pause) Item() (memory.Item, error) {
	return holding(memory.Item{Kind: PauseKind, ID: p.ID, Key: KeyOf(p.Asked.Conversation), Due: p.Expires}, p)
}

// DecodePause reads an item of [PauseKind].
func DecodePause(it memory.Item) (*Pause, error) {
	p, err := decode[Pause](it)
	if err != nil {
		return nil, err
	}
	// The first release kept no mark, but only a schedule's message has no id.
	p.Scheduled = p.Scheduled || p.Asked.ID == ""
	return p, nil
}

// LoadPause returns nil if the pause is no longer open.
func LoadPause(ctx context.Context, store Reader, id string) (*Pause, error) {
	it, err := store.Get(ctx, PauseKind, id)
	if it == nil {
		return nil, err
	}
	return DecodePause(*it)
}

// PromptItem returns the item by which [PauseBehind] finds p from one of its posts.
func (p *Pause) PromptItem(post adapters.Post) (memory.Item, error) {
	it := memory.Item{Kind: promptKind, ID: post.To.Conversation.Channel + "/" + post.ID, Key: KeyOf(p.Asked.Conversation)}
	asked := adapters.Message{Conversation: p.Asked.Conversation, From: p.Asked.From}
	return holding(it, Pause{ID: p.ID, Question: Question{Asked: asked}})
}

// PauseBehind returns the id, conversation and asker of the pause whose post m
// replies to, or nil. It does so even once the pause has closed.
func PauseBehind(ctx context.Context, store Reader, m adapters.Message) (*Pause, error) {
	return get[Pause](ctx, store, promptKind, m.Conversation.Channel+"/"+m.ReplyTo)
}

// A Verdict is what was decided about an action or a draft.
type Verdict string

// The verdicts.
const (
	Approved Verdict = "Approved"
	Declined Verdict = "Rejected"
	SentBack Verdict = "Sent back"
)

// A Decision records who approved, rejected or sent back what. It outlives a reset.
type Decision struct {
	Time         time.Time        `json:"time"`
	Kind         agents.PauseKind `json:"kind"`
	Verdict      Verdict          `json:"verdict"`
	By           string           `json:"by"`
	Asker        string           `json:"asker"`
	Conversation string           `json:"conversation"`
	// Action is the SQL or the arguments, as the approver saw them.
	Action string `json:"action,omitempty"`
}

// DecisionItem records that the writer of m gave a verdict on p.
func (p *Pause) DecisionItem(m adapters.Message, verdict Verdict) (memory.Item, error) {
	return holding(memory.Item{Kind: decisionKind, ID: p.ID, Lasting: true}, Decision{
		Time: m.Time.UTC(), Kind: p.Kind, Verdict: verdict, By: m.From.ID,
		Asker: p.Asked.From.ID, Conversation: p.Asked.Conversation.String(), Action: p.Text,
	})
}

// Decisions lists every decision, oldest first.
func Decisions(ctx context.Context, store Reader) ([]Decision, error) {
	return list[Decision](ctx, store, decisionKind, "")
}
