package discord

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// calls reports whether m is for the bot, leaving roles aside.
func (m *message) calls(self string) bool {
	return m.GuildID == "" || slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == self }) ||
		m.Referenced != nil && m.Referenced.Author.ID == self
}

// mayCall rules out all that can be ruled out without a request.
func (a *Adapter) mayCall(m *message, self string) bool {
	return m.calls(self) || len(m.MentionRoles) > 0 || m.opensPost() && len(a.cfg.Forums) > 0
}

// addressed reports whether m, which a person wrote, is a question for the bot.
// role is the bot's own, and parent holds m's thread.
func (a *Adapter) addressed(m *message, self, role, parent string) bool {
	return m.calls(self) || slices.Contains(m.MentionRoles, role) || m.opensPost() && slices.Contains(a.cfg.Forums, parent)
}

// opensPost is true of the first message of a forum's post.
func (m *message) opensPost() bool { return m.ID == m.ChannelID }

func (m *message) byPerson() bool {
	return m.isTalk() && !m.Author.Bot && m.WebhookID == "" && m.Author.ID != ""
}

// toOthers reports whether a message that is not for the bot is meant for someone in particular.
func (m *message) toOthers() bool {
	other := func(u user) bool { return u.ID != m.Author.ID }
	return m.MentionEveryone || len(m.MentionRoles) > 0 || slices.ContainsFunc(m.Mentions, other) ||
		m.Referenced != nil && other(m.Referenced.Author)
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

// take hands in to the inbox if it is a question, and otherwise to the listener, unless
// that is nil. It fails if it cannot learn the roles or the parent, on which access depends.
func (r *run) take(ctx context.Context, in *message, self string, listener chat.Listener) (err error) {
	var role string
	if len(in.MentionRoles) > 0 && in.GuildID != "" {
		if role, err = r.managedRole(ctx, in.GuildID, self); err != nil {
			return err
		}
	}
	if listener == nil && !in.opensPost() && !r.addressed(in, self, role, "") {
		return nil
	}
	m := newMessage(in.ID, in.GuildID, in.ChannelID)
	if m.Parent, err = r.parent(ctx, m.Conversation, in.ChannelType); err != nil {
		return err
	}
	addressed := r.addressed(in, self, role, m.Parent)
	if !addressed && listener == nil {
		return nil
	}
	if in.Member == nil && in.GuildID != "" { // history leaves it out
		if in.Member, err = r.member(ctx, in.GuildID, in.Author.ID); err != nil {
			return err
		}
	}
	m.From = person(in.Author, in.Member)
	if in.Type == discordgo.MessageTypeReply {
		m.ReplyTo = in.Reference.MessageID
	}
	// A preview is not what the person wrote, and would turn "summarize LINK" into another request.
	in.Embeds = slices.DeleteFunc(in.Embeds, func(e embed) bool { return e.URL != "" && strings.Contains(in.Content, e.URL) })
	seen := r.viewer(in.GuildID, self, role).view(ctx, in)
	m.Text, m.Attachments = seen.text(), seen.files
	if len(seen.unread) > 0 {
		tag, _ := notice.Detect(m.Text)
		m.Unread = seen.unreadIn(notice.WithLanguage(ctx, tag))
	}
	if !addressed {
		return listener.Overhear(ctx, m, in.toOthers())
	}
	if in.opensPost() && slices.Contains(r.cfg.Forums, m.Parent) {
		r.ledger.visit(in.GuildID, m.Parent, m.ID)
	}
	if err := r.moveToThread(ctx, in, &m, self); err != nil {
		return err
	}
	return r.receive(ctx, m)
}
