package handler

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

// A Result is what a handler wants done. The dispatcher does it in the order of
// the fields below. A Result with a Next is a first part, and the parts add up.
type Result struct {
	// Erase, Save and Discard change the store at once, before anything is posted.
	Erase         Extent
	Save, Discard []memory.Item

	// The rest of the records are written in the one transaction that finishes
	// the message. Remove comes before Put. If the message fails, Remove and
	// EndRun still hold, but Put and Turn do not.
	Remove, Put []memory.Item
	// EndRun, unless zero, is an earlier run whose log goes, as the message's own does.
	EndRun int64
	// Turn, unless nil, joins the conversation.
	Turn *Turn
	// Counted messages count as a question of their asker's.
	Counted bool

	// Edits are earlier posts to change, if that can be done soon.
	Edits []adapters.Post
	// ReplyTo, unless nil, is what the reply answers in place of the message itself.
	ReplyTo *adapters.Message
	Posts   []Post
	// Refusal, if set, names what the Posts say. A person is told the same once in limits.refusal_window.
	Refusal notice.ID
	// KeepRun, unless zero, is a paused run whose log stays once the Posts are delivered.
	KeepRun int64
	// Release, unless nil, is called once the Posts are done with, delivered or not.
	Release func()

	// Outcome, Question, Route and Answer describe the message for its trace,
	// and for `bot ask`. An empty Question means the message's text.
	Outcome         record.Outcome
	Question, Route string
	Answer          agents.Answer

	// Next, unless nil, is slow work that follows.
	Next Step
	// Unseen keeps the progress of Next from the person.
	Unseen bool
}

// A Step is slow work. While it lasts, the dispatcher shows that the bot is
// busy, and ends ctx at a stop command or at limits.run_timeout. The step passes
// the events of its run to observe. It may return a Result with another Next,
// but only the last Result may post or edit. The Result is a pointer because
// each copy of one would sit on the stack of every question that waits for a model.
type Step func(ctx context.Context, observe func(event any)) (*Result, error)

// An Extent says how much memory to erase.
type Extent int

// The extents. The zero Extent erases nothing.
const (
	Conversation Extent = iota + 1
	Channel             // with all its threads
)

// A Post is the reply to the message or, if it has a Name, something said beside it.
type Post struct {
	adapters.Reply
	// Name tells a side post apart from the message's others, and To is where it goes.
	Name string
	To   adapters.Message
	// Optional posts may be undeliverable without failing the message.
	Optional bool
	// Records, if set, is given the delivered parts, and returns items to Put
	// once every Post has been delivered.
	Records func(parts []adapters.Post) ([]memory.Item, error)
}

// A Turn is an exchange for the conversation to remember.
type Turn struct {
	history.Turn
	// FoldWith, unless nil, summarises the oldest turns in the background, until the rest take Budget tokens.
	FoldWith model.Model
	Budget   int
}

// Say returns a Result that replies with Markdown that the bot's own code wrote.
func Say(outcome record.Outcome, text string) Result { return Result{}.Saying(outcome, text) }

// Saying returns r with the outcome and the reply that [Say] would give it.
func (r Result) Saying(outcome record.Outcome, text string) Result {
	r.Outcome, r.Answer = outcome, agents.Answer{Text: text}
	r.Posts = append(slices.Clip(r.Posts), Post{Reply: adapters.Reply{Text: text}})
	return r
}

// Refuse returns a Result that tells the person which rule or limit stands in their way.
func Refuse(ctx context.Context, why notice.ID, args ...any) Result {
	r := Say(record.Refused, why.Text(ctx, args...))
	r.Refusal = why
	return r
}

// Confide makes the reply private. What is posted beside it is for others.
func (r *Result) Confide() {
	for i := range r.Posts {
		r.Posts[i].Private = r.Posts[i].Private || r.Posts[i].Name == ""
	}
}
