package discord

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
)

// errNotAddressed is the outcome for a message that mentions only other roles.
var errNotAddressed = errors.New("not addressed to the bot")

// calls reports whether m is for the bot, leaving roles aside.
func (m *message) calls(self string) bool {
	return m.GuildID == "" || slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == self }) ||
		m.Referenced != nil && m.Referenced.Author.ID == self
}

// mayCall rules out all that can be ruled out without a request.
func (m *message) mayCall(self string) bool {
	return m.isTalk() && !m.Author.Bot && m.WebhookID == "" && m.Author.ID != "" && (m.calls(self) || len(m.MentionRoles) > 0)
}

// isTalk is false for notices of joins, pins and the like.
func (m *message) isTalk() bool {
	return m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply
}

func newMessage(id, guild, channel string) adapters.Message {
	return adapters.Message{
		ID: id, Time: parseID(id).time(), Direct: guild == "",
		Conversation: adapters.Conversation{Platform: platform, Workspace: guild, Channel: channel},
	}
}

func person(u user, in *member) adapters.User {
	if in == nil {
		return adapters.User{ID: u.ID, Name: u.name()}
	}
	return adapters.User{ID: u.ID, Name: cmp.Or(in.Nick, u.name()), Roles: in.Roles}
}

// fromMessage fails if it cannot learn the roles or the parent, on which access depends.
func (a *Adapter) fromMessage(ctx context.Context, in *message, self string) (m adapters.Message, err error) {
	var role string
	if len(in.MentionRoles) > 0 && in.GuildID != "" {
		if role, err = a.managedRole(ctx, in.GuildID, self); err != nil {
			return m, err
		}
	}
	if !in.calls(self) && !slices.Contains(in.MentionRoles, role) {
		return m, errNotAddressed
	}
	if in.Member == nil && in.GuildID != "" { // history leaves it out
		if err := a.rest.get(ctx, "guilds/"+in.GuildID+"/members/"+in.Author.ID, &in.Member); err != nil {
			return m, err
		}
	}
	m = newMessage(in.ID, in.GuildID, in.ChannelID)
	m.From, m.Text = person(in.Author, in.Member), in.text(self, role)
	if in.Type == discordgo.MessageTypeReply {
		m.ReplyTo = in.Reference.MessageID
	}
	for _, f := range in.Attachments {
		m.Attachments = append(m.Attachments, adapters.Attachment{ID: f.ID, Name: f.Filename, Size: f.Size, URL: f.URL})
	}
	m.Parent, err = a.parent(ctx, m.Conversation, in.ChannelType)
	return m, err
}

// parent returns the channel that holds the thread c, or "" if c is no thread.
// known is c's type, if the event told it.
func (a *Adapter) parent(ctx context.Context, c adapters.Conversation, known *discordgo.ChannelType) (string, error) {
	if c.Workspace == "" || known != nil && !isThread(*known) {
		return "", nil
	}
	if id, ok := a.parents.Get(c.Channel); ok {
		return id, nil
	}
	var found channel
	if err := a.rest.get(ctx, "channels/"+c.Channel, &found); err != nil {
		return "", err
	}
	if !isThread(found.Type) {
		found.ParentID = ""
	}
	a.parents.Add(c.Channel, found.ParentID)
	return found.ParentID, nil
}

// managedRole returns the role that Discord made for the bot, or "". It has the
// bot's name, so people pick it from the list by mistake.
func (a *Adapter) managedRole(ctx context.Context, guild, self string) (string, error) {
	if id, ok := a.roles.Get(guild); ok {
		return id, nil
	}
	var found struct {
		Roles []struct {
			ID   string `json:"id"`
			Tags struct {
				BotID string `json:"bot_id"`
			} `json:"tags"`
		} `json:"roles"`
	}
	if err := a.rest.get(ctx, "guilds/"+guild, &found); err != nil && !refused(err) {
		return "", err
	}
	var id string
	for _, role := range found.Roles {
		if role.Tags.BotID == self {
			id = role.ID
		}
	}
	a.roles.Add(guild, id)
	return id, nil
}
