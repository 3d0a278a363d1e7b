package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	codeNoHistoryToReply = 160002
	// triesPerForm is how often a post may fail for no stated reason before it is tried in a plainer way.
	triesPerForm = 2
	// clockSkew is how far this machine's clock may be ahead of Discord's.
	clockSkew = time.Minute
)

func messages(channel string) string { return "channels/" + channel + "/messages" }

func urgencyOf(p adapters.Post) urgency {
	switch {
	case !p.Draft:
		return needed
	case p.Text != "":
		return progress
	}
	return cosmetic
}

// Put creates or replaces one message. A slash command is answered in the
// channel once its token has expired, but a private answer is then undeliverable.
func (a *Adapter) Put(ctx context.Context, p adapters.Post) (string, error) {
	if p.ID != "" && len(p.Files) > 0 {
		return p.ID, nil // an edit would attach the file a second time
	}
	if p.Draft {
		if err := a.rest.limits.draft(p.To.Conversation.Channel, urgencyOf(p)); err != nil {
			return "", err
		}
	}
	id, err := a.put(ctx, p)
	if len(p.Files) > 0 && hasCode(err, discordgo.ErrCodeMissingPermissions) {
		p.Reply = adapters.Reply{Text: notice.AttachNotAllowed.Text(ctx, shownName(p.Files[0])), Private: p.Private}
		id, err = a.put(ctx, p)
	}
	if p.ID != "" && uneditable(err) {
		a.deleted.Add(p.ID, struct{}{})
		return "", fmt.Errorf("%w: %w", adapters.ErrGone, err)
	}
	err = a.rest.judge(ctx, err)
	if err == nil {
		a.setbacks.Remove(p.Key)
		return id, nil
	}
	if !p.Draft && !busy(err) && !errors.Is(err, adapters.ErrUnavailable) {
		setbacks, _ := a.setbacks.Get(p.Key)
		a.setbacks.Add(p.Key, setbacks+1)
	}
	return "", err
}

// badForm reports whether Discord may be objecting only to a message's reference or buttons.
func badForm(err error) bool {
	return hasCode(err, codeNoHistoryToReply, discordgo.ErrCodeInvalidFormBody, discordgo.ErrCodeCannotExecuteActionOnSystemMessage)
}

// uneditable includes an archived thread, which a new message opens again.
func uneditable(err error) bool {
	return hasCode(err, discordgo.ErrCodeUnknownMessage, discordgo.ErrCodeCannotEditFromAnotherUser,
		discordgo.ErrCodePerformedOperationOnArchivedThread)
}

func (a *Adapter) put(ctx context.Context, p adapters.Post) (string, error) {
	if p.ID != "" {
		return p.ID, a.change(ctx, p, request{method: http.MethodPatch, body: render(p), urgency: urgencyOf(p)}, a.rest.do)
	}
	if a.ephemeral(p) {
		return a.respond(ctx, p)
	}
	setbacks, _ := a.setbacks.Get(p.Key)
	if p.To.Handle != "" && setbacks < triesPerForm {
		id, err := a.respond(ctx, p)
		if !expired(err) && !refused(err) {
			return id, err
		}
	}
	return a.create(ctx, p, setbacks/triesPerForm)
}

// change sends r to the message p.ID, through its interaction if it came from one.
func (a *Adapter) change(ctx context.Context, p adapters.Post, r request, send func(context.Context, request, any) error) error {
	if p.To.Handle != "" {
		r.path = webhook(p.To) + "/messages/" + p.ID
		if err := send(ctx, r, nil); !expired(err) && !uneditable(err) || a.ephemeral(p) {
			return err
		}
	}
	r.path = messages(p.To.Conversation.Channel) + "/" + p.ID
	return send(ctx, r, nil)
}

// create posts in the channel, leaving out as many of the post's extras as it is
// told to and any more that Discord objects to. Discord answers a nonce that it
// remembers with the earlier message, which may be out of date or deleted.
func (a *Adapter) create(ctx context.Context, p adapters.Post, without int) (string, error) {
	path := messages(p.To.Conversation.Channel)
	body := render(p)
	body.Nonce, body.EnforceNonce, body.Reference = p.Key, p.Key != "", reference(p)
	for range without {
		body.simplify()
	}
	for range 8 {
		var m message
		err := a.rest.do(ctx, request{method: http.MethodPost, path: path, body: body, files: p.Files, urgency: urgencyOf(p)}, &m)
		if badForm(err) && body.simplify() {
			continue
		}
		switch {
		case err != nil:
			return "", err
		case a.deleted.Contains(m.ID):
		case m.Content == body.Content && len(m.Components) == len(body.Components):
			return m.ID, nil
		default:
			err := a.rest.await(ctx, request{method: http.MethodPatch, path: path + "/" + m.ID, body: render(p)}, nil)
			if !uneditable(err) {
				return m.ID, err
			}
		}
		// Any process that meets the dead message moves on to the same next nonce.
		body.Nonce = "r" + m.ID
	}
	return "", fmt.Errorf("%w: the message keeps being deleted", adapters.ErrUndeliverable)
}

// reference makes the first part of an answer a reply, outside DMs and a thread of the question's own.
func reference(p adapters.Post) *discordgo.MessageReference {
	part, _ := strconv.Atoi(p.Key[strings.LastIndexByte(p.Key, '-')+1:])
	if part != 0 || p.To.Direct || p.To.Kind != "" || parseID(p.To.ID) == 0 || p.To.ID == p.To.Conversation.Channel {
		return nil
	}
	return &discordgo.MessageReference{MessageID: p.To.ID, ChannelID: p.To.Conversation.Channel, FailIfNotExists: new(false)}
}

// Find reads the channel from p.To onwards, or its newest page if To has
// neither id nor time. It cannot see a private answer.
func (a *Adapter) Find(ctx context.Context, p adapters.Post) (string, error) {
	if a.ephemeral(p) {
		return "", nil
	}
	self, err := a.selfID(ctx)
	if err != nil {
		return "", a.rest.judge(ctx, err)
	}
	from := parseID(p.To.ID)
	if from == 0 {
		from = idAt(p.To.Time.Add(-clockSkew))
	}
	pages := a.after(ctx, p.To.Conversation.Channel, from)
	want := mark(p.Key)
	for m, err := range pages {
		if err != nil && !refused(err) {
			return "", a.rest.judge(ctx, err)
		}
		if err == nil && m.Author.ID == self && strings.HasSuffix(m.Content, want) && !a.deleted.Contains(m.ID) {
			return m.ID, nil
		}
	}
	return "", nil
}

// Delete removes the message p.ID, waiting out rate limits.
func (a *Adapter) Delete(ctx context.Context, p adapters.Post) error {
	err := a.change(ctx, p, request{method: http.MethodDelete}, a.rest.await)
	if err == nil || status(err) == http.StatusNotFound || expired(err) {
		a.deleted.Add(p.ID, struct{}{})
		return nil
	}
	return a.rest.judge(ctx, err)
}

// Typing shows the typing sign for ten seconds, if the rate budget allows. A
// slash command shows a sign of its own.
func (a *Adapter) Typing(ctx context.Context, m adapters.Message) bool {
	if m.Kind != "" {
		return m.Kind == adapters.Slash
	}
	return !refused(a.rest.do(ctx, request{method: http.MethodPost, path: "channels/" + m.Conversation.Channel + "/typing",
		urgency: cosmetic}, nil))
}
