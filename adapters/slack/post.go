package slack

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
)

// Put creates or replaces the message for one part. A draft in a thread is a
// native stream for as long as it can be, and otherwise a post that is edited.
// Files, private replies, and answers to commands and clicks, have no drafts.
func (a *Adapter) Put(ctx context.Context, p adapters.Post) (string, error) {
	id, err := a.put(ctx, p)
	switch {
	case err == nil:
		a.setbacks.Remove(p.Key)
		a.followSession(ctx, p)
		return id, nil
	case p.ID != "" && is(err, uneditable, badForm, badMetadata):
		a.budget.release(p.Key)
		return "", fmt.Errorf("%w: %w", adapters.ErrGone, err)
	}
	doubt := is(err, doubtful)
	err = a.judge(ctx, err)
	switch {
	case errors.Is(err, adapters.ErrUndeliverable):
		a.budget.release(p.Key)
		a.endSession(ctx, p.To)
	case doubt && !p.Draft && !errors.Is(err, adapters.ErrUnavailable):
		setbacks, _ := a.setbacks.Get(p.Key)
		if setbacks > 0 && p.ID == "" && len(p.Files) == 0 && p.To.Kind == "" && a.postingDown(ctx) {
			return "", fmt.Errorf("%w: %w", adapters.ErrUnavailable, err)
		}
		a.setbacks.Add(p.Key, setbacks+1)
	}
	return "", err
}

var errOrphan = fmt.Errorf("%w: the question was deleted", adapters.ErrUndeliverable)

func (a *Adapter) put(ctx context.Context, p adapters.Post) (string, error) {
	once := len(p.Files) > 0 || p.To.Kind != "" || ephemeral(p) // written once, and never edited
	switch {
	case p.ID != "" && (len(p.Files) > 0 || p.ID == responseID(p)):
		return p.ID, nil
	case p.ID != "" && ephemeral(p) && p.Private: // a draft that all can see must not become it
		return "", slackgo.SlackErrorResponse{Err: "cant_update_message"}
	case p.ID != "":
		return p.ID, a.replace(ctx, p)
	case a.orphans.Contains(p.To.Conversation):
		return "", errOrphan
	case p.Draft && once:
		return "", errNoBudget()
	case len(p.Files) > 0:
		return a.upload(ctx, p)
	case once:
		return a.respond(ctx, p)
	}
	// An open stream bears no key, so Find could take it for the message after it.
	// That risk is worth a draft, but not an answer.
	earlier, follows := a.budget.stream(p.To.Conversation)
	if follows {
		soon, cancel := context.WithTimeout(ctx, 3*time.Second)
		err := a.stop(soon, &earlier)
		cancel()
		if err != nil && p.Draft {
			return "", err
		}
	}
	if p.Draft {
		return a.begin(ctx, p, !follows && streamable(p))
	}
	return a.post(ctx, p)
}

// begin creates a draft, if the budget will also cover finishing it.
func (a *Adapter) begin(ctx context.Context, p adapters.Post, stream bool) (id string, err error) {
	d, ok := a.budget.admit(p, stream)
	if !ok {
		return "", errNoBudget()
	}
	if d.streaming {
		err = a.start(ctx, p, &d)
		d.streaming = !rejected(err)
	}
	if !d.streaming {
		d.id, err = a.post(ctx, p)
	}
	if err != nil {
		a.budget.release(p.Key)
		return "", err
	}
	d.hasText = p.Text != ""
	a.budget.keep(d)
	return d.id, nil
}

func (a *Adapter) post(ctx context.Context, p adapters.Post) (string, error) {
	in := p.To.Conversation
	var posted struct {
		TS      string
		Message message
	}
	err := a.show(p, formsOf(p), func(c content) error {
		return a.invoke(ctx, postMessage, c.with(args{"channel": in.Channel, "thread_ts": in.Thread}), &posted)
	})
	if err != nil || in.Thread == "" || posted.Message.Timestamp == "" || posted.Message.Thread != "" {
		return posted.TS, err
	}
	// The question has been deleted, and Slack has put its answer in the channel.
	a.orphans.Add(in, struct{}{})
	if err := a.remove(ctx, in.Channel, posted.TS); err != nil && !rejected(err) {
		// Not wrapped: a Busy would say that nothing was posted. Find removes it.
		return "", errors.New("remove the answer to a deleted question: " + err.Error())
	}
	return "", errOrphan
}

// replace makes the message p.ID show p.
func (a *Adapter) replace(ctx context.Context, p adapters.Post) error {
	d := a.budget.draft(p)
	err := a.revise(ctx, p, &d)
	if err == nil && !p.Draft {
		a.budget.release(p.Key)
		return nil
	}
	d.hasText = d.hasText || err == nil && p.Text != ""
	a.budget.keep(d)
	return err
}

func (a *Adapter) revise(ctx context.Context, p adapters.Post, d *draft) error {
	urgent := !d.hasText && p.Text != ""
	if d.continuedBy(p) {
		if p.Draft && !a.budget.affords(appendStream, urgent) {
			return errNoBudget()
		}
		if err := a.extend(ctx, p, d); !rejected(err) {
			return err
		}
	}
	if p.Draft && !a.budget.affords(updateMessage, urgent) {
		return errNoBudget()
	}
	if d.streaming {
		if err := a.stop(ctx, d); err != nil {
			return err
		}
		a.doubtSession(p.To) // the end of a stream ends its session
	}
	err := a.update(ctx, p)
	if refused(err, "streaming_state_conflict") { // a stream that another process opened
		d.streaming, d.spoiled = true, true
		if err = a.stop(ctx, d); err == nil {
			err = a.update(ctx, p)
		}
	}
	return err
}

func (a *Adapter) update(ctx context.Context, p adapters.Post) error {
	tried := false
	return a.show(p, formsOf(p), func(c content) error {
		if p.Draft && tried && !a.budget.affords(updateMessage, true) {
			return errNoBudget()
		}
		tried = true
		return a.invoke(ctx, updateMessage, c.with(args{"channel": p.To.Conversation.Channel, "ts": p.ID}), nil)
	})
}

// Delete removes the message or file p.ID. What was sent through the response
// URL of a command or a click stays.
func (a *Adapter) Delete(ctx context.Context, p adapters.Post) error {
	return a.judge(ctx, a.delete(ctx, p))
}

func (a *Adapter) delete(ctx context.Context, p adapters.Post) error {
	a.budget.release(p.Key)
	switch {
	case p.ID == responseID(p):
		return nil
	case strings.HasPrefix(p.ID, "F"):
		return a.removeFile(ctx, p.ID)
	}
	return a.remove(ctx, p.To.Conversation.Channel, p.ID)
}

func (a *Adapter) remove(ctx context.Context, channel, ts string) error {
	err := a.invoke(ctx, "chat.delete", args{"channel": channel, "ts": ts}, nil)
	if refused(err, "message_not_found", "channel_not_found") {
		return nil
	}
	return err
}
