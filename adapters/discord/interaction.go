package discord

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
)

// The Handle of a slash command or a click is its application's id, a slash and its token.
func webhook(m adapters.Message) string { return "webhooks/" + m.Handle }

// expired reports that an interaction's token is dead, or was never acknowledged.
func expired(err error) bool {
	return hasCode(err, discordgo.ErrCodeUnknownWebhook, discordgo.ErrCodeUnknownInteraction, discordgo.ErrCodeInvalidWebhookTokenProvided)
}

func (a *Adapter) fromInteraction(ctx context.Context, in *interaction) (adapters.Message, error) {
	m := newMessage(in.ID, in.GuildID, in.ChannelID)
	m.Handle = in.ApplicationID + "/" + in.Token
	if m.From = person(in.User, nil); in.Member != nil {
		m.From = person(in.Member.User, in.Member)
	}
	if in.Type == discordgo.InteractionMessageComponent {
		m.Kind, m.Text, m.ReplyTo = adapters.Click, in.Data.CustomID, in.Message.ID
	} else {
		m.Kind, m.Text = adapters.Slash, in.Data.Name
		for _, option := range in.Data.Options {
			m.Text += fmt.Sprint(" ", option.Value)
		}
	}
	var known *discordgo.ChannelType
	if in.Channel != nil {
		known = &in.Channel.Type
		if isThread(*known) && in.Channel.ParentID != "" {
			a.parents.Add(in.ChannelID, in.Channel.ParentID)
		}
	}
	var err error
	m.Parent, err = a.parent(ctx, m.Conversation, known)
	return m, err
}

// acknowledge tells Discord that an answer will follow. Any replica may be first.
func (a *Adapter) acknowledge(ctx context.Context, m adapters.Message) error {
	response := discordgo.InteractionResponse{Type: discordgo.InteractionResponseDeferredChannelMessageWithSource}
	if m.Kind == adapters.Click {
		response.Type = discordgo.InteractionResponseDeferredMessageUpdate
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
	r := request{method: http.MethodPost, path: webhook(p.To), body: render(p), files: p.Files, urgency: urgencyOf(p)}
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
		default:
			r.method, r.path = http.MethodPatch, path
		}
	}
	var m message
	err := a.rest.do(ctx, r, &m)
	return m.ID, err
}
