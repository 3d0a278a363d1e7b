package dispatch

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/router"
)

// settlePause handles a click, a reviewer's feedback or the end of a pause's
// time. All three wait in the run's own lane, so the first one closes it.
func (t *turn) settlePause(ctx context.Context) error {
	p, err := t.loadPause(ctx, t.Pause)
	switch {
	case err != nil:
		return err
	case p == nil && t.Outcome == Expired:
		t.report.Outcome = Handled
		return nil
	case t.Outcome == Expired:
		t.closePause(ctx, p, "Expired")
		return t.tell(ctx, Expired, "Nobody answered in time, so I have dropped this question. Please ask again if you still need it.")
	case p == nil || t.Time.After(p.Expires):
		return t.tell(ctx, Refused, noLongerOpen)
	case len(p.Deciders) == 0 && t.From.ID != p.Asked.From.ID:
		return t.tell(ctx, Refused, "Only the person who asked can answer this.")
	case len(p.Deciders) > 0 && !t.policy.Among(t.From, p.Deciders):
		return t.tell(ctx, Refused, "Only those named for it in my config can decide this.")
	}
	response, verdict := t.response(ctx, p)
	if verdict == "" {
		return t.tell(ctx, Refused, "Please use the buttons.")
	}
	if p.Kind != agents.Clarification {
		if err := t.audit(ctx, p, verdict); err != nil {
			return err
		}
	}
	if p.Kind == agents.Review && response.Text != "" {
		feedback := present.Target{To: t.Message, Name: t.target.Name + "/feedback"}
		if _, err := t.courier.Deliver(ctx, feedback, adapters.Reply{Text: "Rewriting; the new draft will follow in the channel."}); mustRetry(ctx, err) {
			return err
		}
	}
	t.target.To = p.Asked
	if refusal := t.policy.Refusal(p.Asked); refusal != "" {
		t.closePause(ctx, p, "Dropped")
		return t.tell(ctx, Refused, refusal)
	}
	place, err := t.recall(ctx, p.Asked)
	if err != nil {
		return err
	}
	return t.resume(ctx, place, p, response, verdict+" by "+response.By)
}

// response reads a message as the answer to p. The verdict is empty if it is none.
func (t *turn) response(ctx context.Context, p *pause) (r agents.Response, verdict string) {
	r.By = t.name(ctx)
	value := t.Text[strings.LastIndex(t.Text, ":")+1:]
	choice, err := strconv.Atoi(value)
	switch {
	case t.Kind != adapters.Click && p.Kind == agents.Review && t.Text != "":
		r.Text, verdict = t.Text, "Sent back"
	case t.Kind != adapters.Click:
	case p.Kind == agents.Clarification && err == nil && choice >= 0 && choice < len(p.Choices):
		r.Text, verdict = p.Choices[choice], fmt.Sprintf("“%s” chosen", clip.Line(p.Choices[choice], 70))
	case value == yes:
		r.Approved, verdict = true, "Approved"
	case value == no:
		verdict = "Rejected"
	}
	return r, verdict
}

func (t *turn) resume(ctx context.Context, place *place, p *pause, response agents.Response, how string) error {
	t.closePause(ctx, p, how)
	return t.run(ctx, place, p.Run, func(ctx context.Context, watch func(any)) (router.Result, error) {
		return t.Router.Resume(agents.WithScope(ctx, place.scope), t.job.Log(p.Run), p.Step, response, watch)
	})
}

// closePause has the pause and its run go with the end of this message, and takes its buttons away.
func (t *turn) closePause(ctx context.Context, p *pause, how string) {
	t.end.Remove = append(t.end.Remove, memory.Item{Kind: pauseItem, ID: p.ID})
	t.end.Runs = append(t.end.Runs, p.Run)
	if p.Prompt != nil {
		p.Prompt.Buttons, p.Prompt.Footer = nil, how
		t.courier.Amend(ctx, *p.Prompt)
	}
}
