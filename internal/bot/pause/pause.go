// Package pause puts a run's question to people and reads their answer: a
// question back to the asker, an action to approve, or a draft to review.
//
// [Open] and [Close] return what the dispatcher must store and post. [Meant]
// finds the pause that a message is for, and [Decide] reads the message as its
// answer. Package question resumes the run.
package pause

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/router"
)

// maxLabel bounds the characters on a button, and maxChoices the buttons of a question back.
const (
	maxLabel   = 70
	maxChoices = 5
)

// Open pauses a question whose run, with the given number, has stopped at result.Pause.
func Open(ctx context.Context, r *handler.Request, q record.Question, run int64, result router.Result) (handler.Result, error) {
	p := &record.Pause{
		Pause: *result.Pause, Question: q, ID: strconv.FormatInt(r.Job.Number, 10), Run: run, Step: result.PauseID,
		Expires: time.Now().Add(r.Config.Limits.PauseTimeout.Duration), Language: notice.LanguageOf(ctx).String(),
	}
	reviewChannel := r.Policy.Channel(q.Asked).ReviewChannel
	othersDecide := len(p.Deciders) > 0 && !r.Policy.Among(q.Asked.From, p.Deciders)
	if othersDecide && q.Asked.Direct && reviewChannel == "" {
		return handler.Say(record.Refused, notice.NoApproverHere.Text(ctx)), nil
	}
	speaker := result.Question.Speaker
	asked := markdown.Escape(whoAsked(ctx, r, q.Asked, speaker, clip.Line(result.Question.Text, 1000), reviewChannel != ""))
	prompt := handler.Post{Reply: render(ctx, p, result, asked)}
	p.Draft = nil // the run's log has it
	item, err := p.Item()
	if err != nil {
		return handler.Result{}, err
	}
	prompt.Records = func(parts []adapters.Post) ([]memory.Item, error) { return posted(p, parts, reviewChannel != "") }

	// The pause is saved first, since a click can come as soon as the buttons
	// show. If they never show it is removed, and otherwise put back with its post.
	paused := handler.Result{Save: []memory.Item{item}, Remove: []memory.Item{item}, KeepRun: run}
	promptAt := q.Asked
	if reviewChannel != "" {
		promptAt = adapters.Message{Conversation: q.Asked.Conversation, Time: r.Time}
		promptAt.Conversation.Channel, promptAt.Conversation.Thread = reviewChannel, ""
		prompt.Name, prompt.To = "review", promptAt
	}
	paused.Posts = []handler.Post{prompt}
	switch {
	case reviewChannel == "":
		paused.Outcome, paused.Answer = record.Paused, agents.Answer{Text: prompt.Text}
	case r.Pause != "":
		paused = paused.Saying(record.Paused, notice.StillInReview.Text(ctx))
	default:
		paused = paused.Saying(record.Paused, notice.InReview.Text(ctx))
	}
	if p.Kind == agents.Approval && othersDecide {
		paused.Posts = append(paused.Posts, summon(ctx, r, p, speaker, promptAt)...)
	}
	return paused, nil
}

// posted returns the records of a pause whose prompt was delivered in the given parts.
func posted(p *record.Pause, parts []adapters.Post, takesReplies bool) (items []memory.Item, err error) {
	for _, part := range parts {
		if len(part.Buttons) > 0 {
			part.Files = nil
			p.Prompt = &part
		}
		if takesReplies {
			item, err := p.PromptItem(part)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	}
	item, err := p.Item()
	return append(items, item), err
}

func render(ctx context.Context, p *record.Pause, result router.Result, asked string) (reply adapters.Reply) {
	addButton := func(label, value string) {
		button := adapters.Button{Label: clip.Line(label, maxLabel), Value: record.PauseKind + ":" + p.ID + ":" + value}
		reply.Buttons = append(reply.Buttons, button)
	}
	switch p.Kind {
	case agents.Clarification:
		reply.Text, reply.Footer = p.Text, notice.AwaitsAnswer.Text(ctx, result.Route)
		for i, choice := range p.Choices[:min(len(p.Choices), maxChoices)] {
			addButton(cmp.Or(strings.TrimSpace(choice), "…"), strconv.Itoa(i))
		}
	case agents.Approval:
		reply.Text, reply.Footer = notice.ApprovalNeeded.Text(ctx, asked)+"\n\n"+p.Text, notice.AwaitsApprover.Text(ctx)
		addButton(notice.Approve.Text(ctx), record.Yes)
		addButton(notice.Reject.Text(ctx), record.No)
	case agents.Review:
		reply = present.Render(ctx, *p.Draft)
		reply.Text, reply.Footer = notice.ForReview.Text(ctx, asked)+"\n\n"+reply.Text, notice.AwaitsReviewer.Text(ctx)
		addButton(notice.Send.Text(ctx), record.Yes)
		addButton(notice.Reject.Text(ctx), record.No)
	}
	return reply
}

// Close has a pause and its run's log go when the message is finished. The
// prompt loses its buttons, and its footer says how it ended.
func Close(p *record.Pause, how string) handler.Result {
	closed := handler.Result{Remove: []memory.Item{{Kind: record.PauseKind, ID: p.ID}}, EndRun: p.Run}
	if p.Prompt != nil {
		prompt := *p.Prompt
		prompt.Buttons, prompt.Footer = nil, how
		closed.Edits = []adapters.Post{prompt}
	}
	return closed
}
