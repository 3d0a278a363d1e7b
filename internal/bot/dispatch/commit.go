package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/memory"
)

// A ledger adds up what a message's results leave behind when it is finished.
type ledger struct {
	ending          memory.Ending
	turn            *handler.Turn
	report          Report
	question, route string
}

func (l *ledger) add(r *handler.Result) {
	l.ending.Remove = append(l.ending.Remove, r.Remove...)
	l.ending.Put = append(l.ending.Put, r.Put...)
	if r.EndRun != 0 {
		l.ending.Runs = append(l.ending.Runs, r.EndRun)
	}
	l.ending.Counted = l.ending.Counted || r.Counted
	l.turn = cmp.Or(r.Turn, l.turn)
	l.question, l.route = cmp.Or(r.Question, l.question), cmp.Or(r.Route, l.route)
	if r.Outcome != "" {
		l.report.Outcome, l.report.Answer = r.Outcome, r.Answer
	}
}

// abandon drops what the message had meant to leave behind, since it did not get that far.
func (l *ledger) abandon(outcome record.Outcome, cause error) {
	l.ending.Put, l.turn = nil, nil
	if outcome == record.Failed {
		l.report.Err = cause
	}
}

// undeliverable keeps the records, but not the turn, of a reply that nobody saw.
func (l *ledger) undeliverable(cause error) {
	l.report.Outcome, l.report.Err, l.turn = record.Undeliverable, cause, nil
}

// commit carries out a result, all but its Next, in the order that [handler.Result] promises.
func (a *attempt) commit(ctx context.Context, r *handler.Result) error {
	if r.Release != nil {
		defer r.Release()
	}
	if err := a.writeAtOnce(ctx, r); err != nil {
		return err
	}
	a.add(r)
	for _, edit := range r.Edits {
		a.courier.Amend(ctx, edit)
	}
	if r.ReplyTo != nil {
		a.target.To = *r.ReplyTo
	}
	var records []memory.Item
	for _, post := range r.Posts {
		items, err := a.deliver(ctx, post)
		if err != nil {
			return err
		}
		records = append(records, items...)
	}
	a.ending.Put = append(a.ending.Put, records...)
	a.ending.Runs = slices.DeleteFunc(a.ending.Runs, func(run int64) bool { return run == r.KeepRun })
	return nil
}

func (a *attempt) writeAtOnce(ctx context.Context, r *handler.Result) error {
	job := a.request.Job
	if r.Erase != 0 {
		defer a.d.checkStops() // erasing stops the answers under way there
		if err := job.Erase(ctx, r.Erase == handler.Channel); err != nil {
			return err
		}
	}
	if len(r.Save) > 0 {
		if err := job.Put(ctx, r.Save...); err != nil {
			return err
		}
	}
	if len(r.Discard) > 0 {
		return a.d.cfg.Store.Remove(ctx, r.Discard...)
	}
	return nil
}

// deliver makes one post, and returns its Records.
func (a *attempt) deliver(ctx context.Context, post handler.Post) ([]memory.Item, error) {
	target := a.target
	if post.Name != "" {
		target = present.Target{To: post.To, Name: a.target.Name + "/" + post.Name}
	}
	parts, err := a.courier.Deliver(ctx, target, post.Reply)
	if post.Name == "" && a.turn != nil {
		a.turn.Messages = messageIDs(target.To, parts)
	}
	switch {
	case err == nil && post.Records != nil:
		return post.Records(parts)
	case err == nil || mustRetry(ctx, err):
		return nil, err
	case post.Optional:
		return nil, nil
	case post.Name != "":
		return nil, fmt.Errorf("post the %s: %v", post.Name, err) //nolint:errorlint // the asker can still be told
	}
	return nil, err
}

// finish takes the message out of the inbox, with its records and its trace, in one transaction.
func (a *attempt) finish(ctx context.Context) (err error) {
	a.report.Trace = a.trace()
	a.ending.Outcome, a.ending.Tokens = string(a.report.Outcome), a.report.Trace.Usage().Tokens()
	a.ending.Trace, err = json.Marshal(a.report.Trace)
	if err == nil && a.turn != nil {
		a.ending.Turn, err = json.Marshal(a.turn.Turn)
	}
	if err != nil {
		return err
	}
	if err := a.request.Job.Finish(ctx, a.ending); err != nil {
		return err
	}
	a.log(ctx)
	if a.turn != nil && a.turn.FoldWith != nil {
		a.d.fold(a.request, a.turn)
	}
	if a.d.cfg.Finished != nil {
		a.d.cfg.Finished(a.request.Message, a.report)
	}
	return nil
}

func (a *attempt) trace() trace.Trace {
	t := a.recorder.Trace()
	t.Question, t.Route = clip.Line(a.question, 100), cmp.Or(a.route, t.Route)
	if a.report.Outcome != record.Handled { // a command's reply may list other people's questions
		t.Conclude(a.report.Answer, a.turn != nil)
	}
	if n := a.request.Job.Attempt; n > 1 {
		t.Attempt = n
	}
	if a.report.Err != nil {
		t.Error = clip.Line(a.report.Err.Error(), 300)
	}
	return t
}

func (a *attempt) log(ctx context.Context) {
	r, report, level := a.request, a.report, slog.LevelInfo
	attrs := []any{
		"outcome", report.Outcome, "route", report.Trace.Route, "conversation", r.Conversation, "user", r.From.ID,
		"ms", report.Trace.Total, "tokens", a.ending.Tokens,
	}
	if report.Err != nil {
		level, attrs = slog.LevelError, append(attrs, "error", report.Err)
	}
	if r.Config.Log.Text {
		attrs = append(attrs, "text", r.Text, "answer", report.Answer.Text)
	}
	a.d.cfg.Logger.Log(ctx, level, "finished", attrs...)
}

// fold summarises a conversation's old turns, without holding up its next question.
func (d *Dispatcher) fold(r *handler.Request, turn *handler.Turn) {
	job := r.Job
	if _, busy := d.folding.LoadOrStore(job.Key, struct{}{}); busy {
		return
	}
	d.background.Go(func() {
		defer d.folding.Delete(job.Key)
		ctx, recorder := trace.Begin(trace.WithID(prompt.With(d.alive, r.Prompts), job.Number))
		err := panics.Catch(func() error { return history.Fold(ctx, d.cfg.Store, job.Key, turn.FoldWith, turn.Budget) })
		err = errors.Join(err, job.Charge(ctx, recorder.Trace().Usage().Tokens()))
		if err != nil && ctx.Err() == nil {
			d.cfg.Logger.WarnContext(ctx, "could not summarise old turns; the next turn tries again", "error", err)
		}
	})
}
