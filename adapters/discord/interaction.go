package discord

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// nameWait bounds the look-ups of names in a command, which must be acknowledged within three seconds.
const nameWait = time.Second

// The Handle of a slash command or a click is its application's id, a slash and its token.
func webhook(m adapters.Message) string { return "webhooks/" + m.Handle }

// expired reports that an interaction's token is dead, or was never acknowledged.
func expired(err error) bool {
	return hasCode(err, discordgo.ErrCodeUnknownWebhook, discordgo.ErrCodeUnknownInteraction, discordgo.ErrCodeInvalidWebhookTokenProvided)
}

// takeInteraction stores a command or a click, and then acknowledges it.
func (r *run) takeInteraction(ctx context.Context, in *interaction) (err error) {
	m := newMessage(in.ID, in.GuildID, in.ChannelID)
	m.Handle = in.ApplicationID + "/" + in.Token
	if m.From = person(in.User, nil); in.Member != nil {
		m.From = person(in.Member.User, in.Member)
	}
	m.From.Locale = in.Locale
	if in.Type == discordgo.InteractionMessageComponent {
		m.Kind, m.Text, m.ReplyTo = adapters.Click, in.Data.CustomID, in.Message.ID
	} else {
		r.readCommand(ctx, in, &m)
	}
	switch c := in.Channel; {
	case c != nil && !isThread(c.Type):
	case c != nil && c.ParentID != "":
		m.Parent = c.ParentID
	default:
		if m.Parent, err = r.parent(ctx, m.Conversation, nil); err != nil {
			return err
		}
	}
	if err := r.receive(ctx, m); err != nil {
		return err
	}
	r.tasks.Go(func() {
		if err := r.acknowledge(ctx, m); err != nil && ctx.Err() == nil {
			r.log.Warn("cannot acknowledge an interaction", "id", m.ID, "error", err)
		}
	})
	return nil
}

// readCommand fills in m's text and files. All of them come with the interaction, whatever the intents.
func (r *run) readCommand(ctx context.Context, in *interaction, m *adapters.Message) {
	ctx, cancel := context.WithTimeout(notice.WithLanguage(ctx, notice.ForLocale(in.Locale)), nameWait)
	defer cancel()
	v := r.viewer(in.GuildID, r.ledger.current().Self, "")
	if m.Kind = adapters.Slash; !r.cfg.Ask || in.Data.Name != askCommand {
		m.Text = in.Data.Name
	}
	if target := in.Data.Resolved.Messages[in.Data.TargetID]; target != nil {
		seen := v.view(ctx, target)
		m.Text = notice.AboutThisMessage.Text(ctx, target.Author.name()) + "\n" + quoted(seen.line())
		m.Attachments, m.Unread = seen.files, seen.unreadIn(ctx)
	}
	for _, option := range in.Data.Options {
		value := fmt.Sprint(option.Value)
		if option.Type == discordgo.ApplicationCommandOptionAttachment {
			m.Attachments = append(m.Attachments, in.Data.Resolved.Attachments[value].file())
		} else {
			m.Text = strings.TrimSpace(m.Text + " " + v.plain(ctx, value, nil))
		}
	}
}

// answersPrivately reports whether all answers to m are for its writer alone.
func (a *Adapter) answersPrivately(m adapters.Message) bool {
	name, argument, _ := strings.Cut(m.Text, " ")
	isPrivate := func(c adapters.Command) bool {
		return c.Private && c.Name == name && (argument == "" || c.Argument != "")
	}
	return m.Kind == adapters.Click || m.Kind == adapters.Slash && slices.ContainsFunc(a.cfg.Commands, isPrivate)
}

// ephemeral reports whether only one person is to see p. Discord can do that only in answer to an interaction.
func (a *Adapter) ephemeral(p adapters.Post) bool {
	return p.To.Handle != "" && (p.Private || a.answersPrivately(p.To))
}

// acknowledge tells Discord that an answer will follow. Any replica may be first.
func (a *Adapter) acknowledge(ctx context.Context, m adapters.Message) error {
	response := map[string]any{"type": discordgo.InteractionResponseDeferredChannelMessageWithSource}
	if m.Kind == adapters.Click {
		response["type"] = discordgo.InteractionResponseDeferredMessageUpdate
	} else if a.answersPrivately(m) {
		response["data"] = map[string]any{"flags": discordgo.MessageFlagsEphemeral}
	}
	_, token, _ := strings.Cut(m.Handle, "/")
	err := a.rest.do(ctx, request{method: http.MethodPost, path: "interactions/" + m.ID + "/" + token + "/callback", body: response}, nil)
	if hasCode(err, discordgo.ErrCodeInteractionHasAlreadyBeenAcknowledged) {
		return nil
	}
	return err
}

// respond creates a message through p's interaction, which it acknowledges
// first if the answer has overtaken that.
func (a *Adapter) respond(ctx context.Context, p adapters.Post) (string, error) {
	id, err := a.followUp(ctx, p)
	if !hasCode(err, discordgo.ErrCodeUnknownWebhook) {
		return id, err
	}
	if err := a.acknowledge(ctx, p.To); err != nil {
		return "", err
	}
	return a.followUp(ctx, p)
}

// followUp fills a slash command's "thinking" message, unless another part has.
func (a *Adapter) followUp(ctx context.Context, p adapters.Post) (string, error) {
	body := render(p)
	if a.ephemeral(p) {
		body.Flags |= discordgo.MessageFlagsEphemeral
	}
	r := request{method: http.MethodPost, path: webhook(p.To), body: body, files: p.Files, urgency: urgencyOf(p)}
	if p.To.Kind == adapters.Slash {
		var original message
		path := r.path + "/messages/@original"
		switch err := a.rest.do(ctx, request{method: http.MethodGet, path: path}, &original); {
		case hasCode(err, discordgo.ErrCodeUnknownMessage):
		case err != nil:
			return "", err
		case original.Content != "" && !strings.HasSuffix(original.Content, mark(p.Key)):
		case len(original.Attachments) > 0:
			return original.ID, nil
		case a.ephemeral(p) && original.Flags&discordgo.MessageFlagsEphemeral == 0: // no edit can hide it
			if err := a.rest.do(ctx, request{method: http.MethodDelete, path: path}, nil); err != nil {
				return "", err
			}
		default:
			r.method, r.path, r.body = http.MethodPatch, path, render(p)
		}
	}
	var m message
	err := a.rest.do(ctx, r, &m)
	return m.ID, err
}
