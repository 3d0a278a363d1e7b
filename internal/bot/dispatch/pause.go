package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/router"
)

const (
	pauseItem = "pause"
	// promptItem leads from a post in a review channel to its pause.
	promptItem = "prompt"

	yes, no      = "yes", "no"
	noLongerOpen = "That is no longer open: it was answered, dropped or has expired."
)

// A pause is a run that waits for people. It is stored as JSON, so later
// releases must be able to read it.
type pause struct {
	agents.Pause
	// ID is the number of the job that put the question.
	ID string `json:"id"`
	// Run and Step name the run's log and the place in it.
	Run     int64            `json:"run"`
	Step    string           `json:"step"`
	Asked   adapters.Message `json:"asked"`
	Expires time.Time        `json:"expires"`
	// Prompt is the post that holds the buttons.
	Prompt *adapters.Post `json:"prompt,omitempty"`
}

func (p *pause) item(k memory.Key) (memory.Item, error) {
	value, err := json.Marshal(p)
	return memory.Item{Kind: pauseItem, ID: p.ID, Key: k, Value: value, Due: p.Expires}, err
}

func (d *Dispatcher) loadPause(ctx context.Context, id string) (p *pause, err error) {
	it, err := d.Store.Get(ctx, pauseItem, id)
	if it != nil {
		err = json.Unmarshal(it.Value, &p)
	}
	return p, err
}

// pauseMeant returns the pause that m clicks on or, in a review channel, replies to.
func (d *Dispatcher) pauseMeant(ctx context.Context, m adapters.Message) (*pause, error) {
	if rest, ok := strings.CutPrefix(m.Text, pauseItem+":"); ok && m.Kind == adapters.Click {
		id, _, _ := strings.Cut(rest, ":")
		return d.loadPause(ctx, id)
	}
	if m.Kind != "" || m.ReplyTo == "" || !d.policy.IsReviewChannel(m) {
		return nil, nil
	}
	it, err := d.Store.Get(ctx, promptItem, m.Conversation.Channel+"/"+m.ReplyTo)
	if it == nil {
		return nil, err
	}
	// Even once the pause has closed, so that a second delivery goes where the first did.
	p := &pause{}
	return p, json.Unmarshal(it.Value, p)
}

// askedBack returns the question that is waiting for m's writer, if any.
func (p *place) askedBack(m adapters.Message) *pause {
	for _, open := range p.pauses {
		if open.Kind == agents.Clarification && open.Asked.From.ID == m.From.ID && m.Time.Before(open.Expires) {
			return open
		}
	}
	return nil
}

// openPause puts a run's question to people. The pause is saved first, since a
// click can come as soon as the buttons show.
func (t *turn) openPause(ctx context.Context, place *place, run int64, result router.Result) error {
	p := &pause{Pause: *result.Pause, ID: strconv.FormatInt(t.job.Number, 10), Run: run, Step: result.PauseID,
		Asked: place.asked, Expires: time.Now().Add(t.Settings.Limits.PauseTimeout.Duration)}
	if p.Asked.Direct && len(p.Deciders) > 0 && !t.policy.Among(p.Asked.From, p.Deciders) && place.channel.ReviewChannel == "" {
		return t.tell(ctx, Refused, "That needs an approval, and no approver can see a direct message. Please ask me in a channel.")
	}
	prompt := p.render(result)
	p.Draft = nil
	it, err := p.item(t.job.Key)
	if err == nil {
		err = t.job.Put(ctx, it)
	}
	if err != nil {
		return err
	}
	t.report.Outcome, t.report.Answer = Paused, agents.Answer{Text: prompt.Text}

	target := t.target
	if room := place.channel.ReviewChannel; room != "" {
		in := p.Asked.Conversation
		in.Channel, in.Thread = room, ""
		target = present.Target{To: adapters.Message{Conversation: in, Time: t.Time}, Name: t.target.Name + "/review"}
	}
	posts, err := t.courier.Deliver(ctx, target, prompt)
	if err != nil {
		t.end.Remove = append(t.end.Remove, it)
		if target.Name != t.target.Name && !mustRetry(ctx, err) {
			return fmt.Errorf("post in the review channel: %v", err) //nolint:errorlint // the asker's channel still works
		}
		return err
	}
	lead, err := json.Marshal(pause{ID: p.ID, Asked: adapters.Message{Conversation: p.Asked.Conversation, From: p.Asked.From}})
	if err != nil {
		return err
	}
	for _, post := range posts {
		if len(post.Buttons) > 0 {
			post.Files, p.Prompt = nil, &post
		}
		if target.Name != t.target.Name {
			t.end.Put = append(t.end.Put, memory.Item{Kind: promptItem, ID: target.To.Conversation.Channel + "/" + post.ID, Key: t.job.Key, Value: lead})
		}
	}
	if it, err = p.item(t.job.Key); err != nil {
		return err
	}
	if target.Name != t.target.Name {
		notice := "A reviewer will look at my answer before I send it."
		if t.Pause != "" {
			notice = "My answer is still with a reviewer."
		}
		if err := t.say(ctx, notice); err != nil {
			return err
		}
	}
	t.end.Put = append(t.end.Put, it)
	t.end.Runs = slices.DeleteFunc(t.end.Runs, func(r int64) bool { return r == run })
	return nil
}

func (p *pause) render(result router.Result) (r adapters.Reply) {
	button := func(label, value string) {
		r.Buttons = append(r.Buttons, adapters.Button{Label: clip.Line(label, 70), Value: pauseItem + ":" + p.ID + ":" + value})
	}
	asked := markdown.Escape(result.Question.Speaker + " asked: " + clip.Line(result.Question.Text, 1000))
	switch p.Kind {
	case agents.Clarification:
		r.Text, r.Footer = p.Text, result.Route+" expert · waiting for your answer"
		for i, choice := range p.Choices[:min(len(p.Choices), 5)] {
			button(cmp.Or(strings.TrimSpace(choice), "…"), strconv.Itoa(i))
		}
	case agents.Approval:
		r.Text, r.Footer = "**Approval needed.** "+asked+"\n\n"+p.Text, "waiting for an approver"
		button("Approve", yes)
		button("Reject", no)
	case agents.Review:
		r = present.Render(*p.Draft)
		r.Text, r.Footer = "**For review.** "+asked+"\n\n"+r.Text, "to have it rewritten, reply to this and mention me with your feedback"
		button("Send", yes)
		button("Reject", no)
	}
	return r
}
