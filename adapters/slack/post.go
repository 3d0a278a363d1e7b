package slack

import (
	"context"
	"errors"
	"fmt"
	"strings"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
)

// Put creates or replaces the message for one part. A draft in a thread is a
// native stream for as long as it can be, and otherwise a post that is edited.
// Files, and answers to commands and clicks, have no drafts.
func (a *Adapter) Put(ctx context.Context, p adapters.Post) (string, error) {
	id, err := a.put(ctx, p)
	switch {
	case err == nil:
		return id, nil
	case p.ID != "" && (badContent(err) || refused(err, "message_not_found", "edit_window_closed", "cant_update_message")):
		err = fmt.Errorf("%w: %w", adapters.ErrGone, err)
	case forbidden(err) || badContent(err) || refused(err, "thread_not_found", "invalid_thread_ts"):
		err = fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	default:
		return "", err
	}
	a.budget.release(p.Key)
	return "", err
}

func (a *Adapter) put(ctx context.Context, p adapters.Post) (string, error) {
	once := len(p.Files) > 0 || p.To.Kind != "" // written once, and never edited
	switch {
	case p.ID != "" && (len(p.Files) > 0 || p.ID == responseID(p)):
		return p.ID, nil
	case p.ID != "":
		return p.ID, a.replace(ctx, p)
	case p.Draft && once:
		return "", errNoBudget()
	case len(p.Files) > 0:
		return a.upload(ctx, p)
	case once:
		return a.respond(ctx, p)
	}
	// An open stream bears no key, so Find could take it for the message after it.
	earlier, follows := a.budget.stream(p.To.Conversation)
	if follows {
		if err := a.stop(ctx, &earlier); err != nil {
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

func (a *Adapter) post(ctx context.Context, p adapters.Post) (id string, err error) {
	in := p.To.Conversation
	var posted slackgo.Message
	err = show(p.Reply, func(c content) error {
		return a.call(ctx, postMessage, func(ctx context.Context) (err error) {
			_, id, posted, err = a.api.PostMessageWithResponseContext(ctx, in.Channel, c.options(p.Key), inThread(in))
			return err
		})
	})
	if err != nil || in.Thread == "" || posted.Timestamp == "" || posted.ThreadTimestamp != "" {
		return id, err
	}
	// The question has been deleted, and Slack has put its answer in the channel.
	if err := a.remove(ctx, in.Channel, id); err != nil {
		// Not wrapped: a Busy would say that nothing was posted. Find removes it.
		return "", errors.New("remove the answer to a deleted question: " + err.Error())
	}
	return "", fmt.Errorf("%w: the question was deleted", adapters.ErrUndeliverable)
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
	return show(p.Reply, func(c content) error {
		return a.call(ctx, updateMessage, func(ctx context.Context) error {
			_, _, _, err := a.api.UpdateMessageContext(ctx, p.To.Conversation.Channel, p.ID, c.options(p.Key))
			return err
		})
	})
}

// Delete removes the message or file p.ID. What was sent through the response
// URL of a command or a click stays.
func (a *Adapter) Delete(ctx context.Context, p adapters.Post) (err error) {
	switch {
	case p.ID == responseID(p):
	case strings.HasPrefix(p.ID, "F"):
		err = a.removeFile(ctx, p.ID)
	default:
		err = a.remove(ctx, p.To.Conversation.Channel, p.ID)
	}
	if forbidden(err) || refused(err, "cant_delete_message", "cant_delete_file") {
		err = fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	}
	a.budget.release(p.Key)
	return err
}

func (a *Adapter) remove(ctx context.Context, channel, ts string) error {
	err := a.call(ctx, "chat.delete", func(ctx context.Context) error {
		_, _, err := a.api.DeleteMessageContext(ctx, channel, ts)
		return err
	})
	if refused(err, "message_not_found", "channel_not_found") {
		return nil
	}
	return err
}

// Typing shows a status under m's thread. Outside threads Slack has no such sign.
func (a *Adapter) Typing(ctx context.Context, m adapters.Message) bool {
	in := m.Conversation
	if in.Thread == "" || m.Kind != "" || !a.budget.affords(setStatus, true) {
		return false
	}
	return a.call(ctx, setStatus, func(ctx context.Context) error {
		return a.api.SetAssistantThreadsStatusContext(ctx, slackgo.AssistantThreadsSetStatusParameters{
			ChannelID: in.Channel, ThreadTS: in.Thread, Status: "is thinking…"})
	}) == nil
}
