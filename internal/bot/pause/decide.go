package pause

import (
	"context"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Meant returns the pause that m clicks on or, in a review channel, replies to, or else nil.
func Meant(ctx context.Context, store record.Reader, policy access.Policy, m adapters.Message) (*record.Pause, error) {
	rest, onPause := strings.CutPrefix(m.Text, record.PauseKind+":")
	switch {
	case m.Kind == adapters.Click && onPause:
		id, _, _ := strings.Cut(rest, ":")
		return record.LoadPause(ctx, store, id)
	case m.Kind == "" && m.ReplyTo != "" && policy.IsReviewChannel(m):
		// A closed pause is found too, so that a second delivery goes where the first did.
		return record.PauseBehind(ctx, store, m)
	}
	return nil, nil
}

// A Decision is a message, read as the answer to a pause.
type Decision struct {
	// Refusal, if set, says why the message settles nothing.
	Refusal notice.ID
	// Response is for the run.
	Response agents.Response
	// Verdict is for the record. It is empty for an answer to a question back.
	Verdict record.Verdict
	// Footer says on the prompt who decided what.
	Footer string
}

// Decide reads a click, or a reply to the prompt, as the answer to p.
func Decide(ctx context.Context, r *handler.Request, p *record.Pause) Decision {
	switch {
	case r.Time.After(p.Expires):
		return Decision{Refusal: notice.NoLongerOpen}
	case len(p.Deciders) == 0 && r.From.ID != p.Asked.From.ID:
		return Decision{Refusal: notice.OnlyTheAsker}
	case len(p.Deciders) > 0 && !r.Policy.Among(r.From, p.Deciders):
		return Decision{Refusal: notice.OnlyDeciders}
	case r.Kind == adapters.Click:
		value := r.Text[strings.LastIndex(r.Text, ":")+1:]
		return clicked(ctx, p, value, r.Writer(ctx).Name)
	case p.Kind == agents.Clarification && r.Text != "":
		return Decision{Response: agents.Response{Text: r.Text}, Footer: notice.AnsweredInWords.Text(ctx)}
	case p.Kind == agents.Review && r.Text != "":
		by := r.Writer(ctx).Name
		return Decision{Response: agents.Response{By: by, Text: r.Text}, Verdict: record.SentBack, Footer: notice.SentBackBy.Text(ctx, by)}
	}
	return Decision{Refusal: notice.UseTheButtons}
}

func clicked(ctx context.Context, p *record.Pause, value, by string) Decision {
	if p.Kind == agents.Clarification {
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(p.Choices) {
			return Decision{Refusal: notice.UseTheButtons}
		}
		footer := notice.ChosenBy.Text(ctx, clip.Line(p.Choices[i], maxLabel), by)
		return Decision{Response: agents.Response{By: by, Text: p.Choices[i]}, Footer: footer}
	}
	switch value {
	case record.Yes:
		return Decision{Response: agents.Response{By: by, Approved: true},
			Verdict: record.Approved, Footer: notice.ApprovedBy.Text(ctx, by)}
	case record.No:
		return Decision{Response: agents.Response{By: by}, Verdict: record.Declined, Footer: notice.RejectedBy.Text(ctx, by)}
	}
	return Decision{Refusal: notice.UseTheButtons}
}
