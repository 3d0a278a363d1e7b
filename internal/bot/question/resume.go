package question

import (
	"context"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/pause"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// Resume handles a click on a pause, a reviewer's feedback, or the end of the
// pause's time. All three wait in the run's own lane, so the first one closes it.
func Resume(ctx context.Context, r *handler.Request) (handler.Result, error) {
	p, err := record.LoadPause(ctx, r.Store, r.Pause)
	expired := r.Outcome == record.Expired
	switch {
	case err != nil:
		return handler.Result{}, err
	case p == nil && expired:
		return handler.Result{Outcome: record.Handled}, nil
	case p == nil:
		return handler.Say(record.Refused, notice.NoLongerOpen.Text(ctx)), nil
	case expired:
		return pause.Close(p, notice.Expired.Text(ctx)).Saying(record.Expired, notice.NobodyAnswered.Text(ctx)), nil
	}
	result, err := settle(ctx, r, p)
	result.Question = p.Asked.Text
	return result, err
}

func settle(ctx context.Context, r *handler.Request, p *record.Pause) (result handler.Result, err error) {
	decision := pause.Decide(ctx, r, p)
	if decision.Refusal != "" {
		return handler.Say(record.Refused, decision.Refusal.Text(ctx)), nil
	}
	if refusal := r.Policy.Refusal(p.Asked); refusal != "" { // the asker has lost access meanwhile
		result = pause.Close(p, notice.Dropped.Text(ctx)).Saying(record.Refused, refusal.Text(ctx))
	} else if result, err = goOn(ctx, r, p, decision); err != nil {
		return result, err
	}
	result.ReplyTo = &p.Asked
	if decision.Verdict == "" {
		return result, nil
	}
	audit, err := p.DecisionItem(r.Message, decision.Verdict)
	result.Save = []memory.Item{audit} // before the decision takes effect
	return result, err
}

// goOn closes the pause and continues its run.
func goOn(ctx context.Context, r *handler.Request, p *record.Pause, decision pause.Decision) (handler.Result, error) {
	c, err := recall(ctx, r, p.Asked)
	if err != nil {
		return handler.Result{}, err
	}
	a := &asking{request: r, carried: p.Question, conversation: c}
	result := pause.Close(p, decision.Footer)
	result.Next, result.Unseen = a.resume(p, decision.Response), c.reviewed()
	if decision.Verdict == record.SentBack {
		receipt := adapters.Reply{Text: notice.Rewriting.Text(ctx)}
		result.Posts = []handler.Post{{Reply: receipt, Name: "feedback", To: r.Message, Optional: true}}
	}
	return result, nil
}

// resume returns the step that continues a paused run.
func (a *asking) resume(p *record.Pause, response agents.Response) handler.Step {
	return func(ctx context.Context, observe func(any)) (*handler.Result, error) {
		r := a.request
		ctx = notice.WithLanguage(ctx, p.Speaks())
		if err := a.recallPost(ctx); err != nil {
			return nil, err
		}
		result, err := r.Router.Resume(a.scoped(ctx), r.Job.Log(p.Run), p.Step, response, observe)
		if err != nil {
			return nil, err
		}
		return a.conclude(ctx, p.Run, &result)
	}
}
