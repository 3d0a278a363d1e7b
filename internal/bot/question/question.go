// Package question holds the handlers that take a question to its answer:
// [Ask] for a person's message, [AskScheduled] for a schedule's, and [Resume]
// for a message that settles a pause.
//
// A question is first held against the limits (limits.go). Then the
// conversation is recalled (recall.go), the files are fetched (uploads.go) and
// the surrounding talk is read (sight.go). The router runs it, and answer.go
// turns where the run ended into a reply and a turn to remember.
package question

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/pause"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/router"
)

// An asking is one question while a message works on it.
type asking struct {
	request *handler.Request
	// carried is what outlives a pause.
	carried record.Question
	*conversation
	// attached describes the message's files for the model, and unread says
	// to the person why some of them could not be had.
	attached, unread []string
	// uploadIDs are those of the files that could.
	uploadIDs []string
	// spoken is the question, if it came as a recording.
	spoken string
	// earlier are the files of other messages that the experts may read.
	earlier []*earlierFile
}

// Ask answers a message that is no command. If the bot has asked its writer
// something back, it may be the answer to that.
func Ask(ctx context.Context, r *handler.Request) (handler.Result, error) {
	if r.Text == "" && len(r.Attachments) == 0 {
		return handler.Say(record.Handled, nothingAsked(ctx, r.Message)), nil
	}
	refusal, err := overLimit(ctx, r)
	if err != nil || refusal.Refusal != "" {
		return refusal, err
	}
	c, err := recall(ctx, r, r.Message)
	if err != nil {
		return handler.Result{}, err
	}
	a := &asking{request: r, conversation: c}
	a.carried = record.Question{Asked: r.Message, Scheduled: r.Schedule != "", Schedule: r.Schedule}

	var result handler.Result
	switch p := c.waitingFor(r.Message); {
	case p == nil && !r.Overheard || a.carried.Scheduled:
		result.Next = a.fetchUpload(0)
	case p != nil && len(r.Attachments) == 0 && answers(ctx, r, p):
		// It is still the earlier question, but its answer now replies to this message.
		a.carried = p.Question
		a.carried.Asked = r.Message
		a.carried.Asked.Text = p.Asked.Text
		result = pause.Close(p, notice.AnsweredInWords.Text(ctx))
		result.Next = a.resume(p, agents.Response{Text: r.Text})
	case r.Overheard: // it was meant for someone else after all, so not even its trace holds it
		return handler.Result{Outcome: record.Handled, Question: "(not for the bot)"}, nil
	default:
		result = pause.Close(p, notice.DroppedForAnother.Text(ctx))
		result.Next = a.fetchUpload(0)
	}
	result.Counted, result.Question, result.Unseen = true, a.carried.Asked.Text, c.reviewed()
	return result, nil
}

// start is the step that runs a new question, or takes it up again after a crash.
func (a *asking) start(ctx context.Context, observe func(any)) (*handler.Result, error) {
	q, err := a.prepare(ctx)
	if err != nil {
		return nil, err
	}
	r, scoped := a.request, a.scoped(ctx)
	log := r.Job.Log(r.Job.Number)
	var ended router.Result
	if r.Job.Attempt > 1 {
		ended, err = r.Router.Resume(scoped, log, "", agents.Response{}, observe)
	}
	if r.Job.Attempt <= 1 || errors.Is(err, graph.ErrUnknownThread) {
		ended, err = r.Router.Ask(scoped, log, q, observe)
	}
	if err != nil {
		return nil, err
	}
	return a.conclude(ctx, r.Job.Number, &ended)
}

// prepare gathers who asks, the files that came along and the talk around the question.
func (a *asking) prepare(ctx context.Context) (agents.Question, error) {
	r := a.request
	if r.Late > 0 {
		a.note(notice.ScheduleWasLate.Text(ctx, r.Late+1))
	}
	done := r.Waiting(ctx)
	asker := r.Writer(ctx)
	done()
	q := agents.Question{
		Text: r.Text, Speaker: asker.Name, Time: r.Time, Zone: cmp.Or(asker.TimeZone, r.Zone.String()),
		Original: r.Original, Private: r.Private, Uploads: a.uploadIDs,
		Context: strings.Join(a.attached, "\n"),
	}
	if q.Text == "" {
		q.Text = a.impliedQuestion(ctx)
	} else if len(a.uploadIDs) == 0 {
		q.Text = a.aboutAResult(ctx, q.Text)
	}
	err := a.see(ctx, &q)
	return q, err
}

// scoped returns the context that the question's run takes its memory and rights from.
func (a *asking) scoped(ctx context.Context) context.Context {
	scope := a.scope
	ctx = a.withDesk(a.withResults(ctx))
	if a.carried.Scheduled { // a schedule must not be able to breed
		return agents.WithScope(ctx, scope)
	}
	scope.Tools = map[string][]agents.Tool{}
	for _, e := range a.request.Experts {
		if e.Fallback {
			scope.Tools[e.Name] = append(a.request.Schedules(a.carried.Asked).Tools(), a.channelTools()...)
		}
	}
	return agents.WithScope(ctx, scope)
}

func (a *asking) note(text string) { a.carried.Notes = append(a.carried.Notes, text) }
