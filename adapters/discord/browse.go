package discord

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// One search of a channel reads at most this many of its threads, and this many messages of each.
const maxThreads, threadLimit = 30, 200

// homeOf returns m's channel or, for a thread, the channel that holds it.
func homeOf(m adapters.Message) string { return cmp.Or(m.Parent, m.Conversation.Channel) }

// Before returns the message that m's thread began with, the one that m replies to, and then at most
// limit of those written since after. Without the Message Content intent, a message that Discord
// withholds is named as unread. Outside a thread that would be all the talk, so it is not read.
func (a *Adapter) Before(ctx context.Context, m adapters.Message, after time.Time, limit int) ([]chat.Entry, bool, error) {
	channel, err := a.writtenIn(ctx, m)
	if err != nil {
		return nil, false, readError(ctx, err)
	}
	isFirst := m.ID == m.Conversation.Channel
	if isFirst || m.Parent == "" && !m.Direct && !a.cfg.MessageContent {
		limit = 0
	}
	found, more, err := a.back(ctx, channel, idAt(after.Add(time.Millisecond)), parseID(m.ID), limit)
	if err != nil {
		return nil, false, readError(ctx, err)
	}
	lacks := func(id string) bool {
		return id != "" && !slices.ContainsFunc(found, func(f *message) bool { return f.original().ID == id })
	}
	var anchor *message
	if lacks(m.ReplyTo) {
		if anchor, err = a.message(ctx, channel, m.ReplyTo); err != nil {
			return nil, false, readError(ctx, err)
		}
		if anchor != nil {
			found = append(found, anchor)
		}
	}
	if m.Parent != "" && !isFirst && lacks(m.Conversation.Channel) {
		if anchor, err = a.root(ctx, m); err != nil && !refused(err) {
			return nil, false, readError(ctx, err)
		}
		if anchor != nil {
			found = append(found, anchor)
		}
	}
	entries, err := a.entries(ctx, m, found)
	return entries, more, err
}

// original returns m or, if m only points to the message that its thread was started from, that one.
func (m *message) original() *message {
	if m.Type == discordgo.MessageTypeThreadStarterMessage && m.Referenced != nil {
		return m.Referenced
	}
	return m
}

// withheld reports whether f, read for m, is empty for lack of the Message Content intent.
func (a *Adapter) withheld(m adapters.Message, f *message) bool {
	return !a.cfg.MessageContent && !m.Direct && f.Flags&discordgo.MessageFlagsLoading == 0 && f.Content == "" &&
		len(f.Attachments)+len(f.Embeds)+len(f.Components)+len(f.Stickers)+len(f.Snapshots) == 0
}

// entries returns what a reader sees of messages that were read for m, oldest first and each once.
func (a *Adapter) entries(ctx context.Context, m adapters.Message, found []*message) (entries []chat.Entry, err error) {
	if len(found) == 0 {
		return nil, nil
	}
	self, err := a.selfID(ctx)
	if err != nil {
		return nil, readError(ctx, err)
	}
	for i, f := range found {
		found[i] = f.original()
	}
	slices.SortFunc(found, func(f, g *message) int { return cmp.Compare(parseID(f.ID), parseID(g.ID)) })
	v := a.viewer(m.Conversation.Workspace, self, "")
	if v.guild != "" && slices.ContainsFunc(found, func(f *message) bool { return len(f.MentionRoles) > 0 }) {
		if v.role, err = a.managedRole(ctx, v.guild, self); err != nil {
			return nil, readError(ctx, err)
		}
	}
	for _, f := range slices.CompactFunc(found, func(f, g *message) bool { return f.ID == g.ID }) {
		if !f.isTalk() && f.Type != discordgo.MessageTypeChatInputCommand && f.Type != discordgo.MessageTypeContextMenuCommand {
			continue
		}
		f.GuildID = v.guild
		seen := v.view(ctx, f)
		if a.withheld(m, f) {
			seen.miss(notice.DiscordWithheld)
		}
		e := chat.Entry{
			Line: adapters.Line{Speaker: f.Author.name(), Time: parseID(f.ID).time(), Text: seen.line()},
			ID:   f.ID, Writer: f.Author.ID, Link: linkTo(v.guild, f.ChannelID, f.ID), Files: seen.files, Unread: seen.unreadIn(ctx),
			Own: f.Author.ID == self, Addressed: f.byPerson() && a.addressed(f, self, v.role, m.Parent),
		}
		if e.Text != "" || len(e.Unread) > 0 {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// Channel reads up to a thousand messages of m's channel, and the latest of
// its public threads. Of the private ones, it reads only the one that m is in.
func (a *Adapter) Channel(ctx context.Context, m adapters.Message, since time.Time) ([]chat.Entry, time.Time, error) {
	if !a.cfg.MessageContent && !m.Direct {
		return nil, since, notice.NeedsContent.Err(ctx)
	}
	s := &search{Adapter: a, m: m, since: idAt(since), reached: since}
	var home channel
	if !m.Direct {
		g, h, err := a.surroundings(ctx, m.Conversation.Workspace, homeOf(m))
		if err != nil {
			return nil, since, readError(ctx, err)
		}
		if home = h; !g.reads(home, m.From.ID, m.From.Roles) {
			return nil, since, notice.AskerLacksHistory.Err(ctx)
		}
	}
	if err := s.readAll(ctx, home); err != nil {
		return nil, since, readError(ctx, err)
	}
	entries, err := a.entries(ctx, m, s.found)
	return slices.DeleteFunc(entries, func(e chat.Entry) bool { return parseID(e.ID) < s.since }), s.reached, err
}

// A search gathers the messages of a channel and its threads.
type search struct {
	*Adapter
	m     adapters.Message
	since snowflake
	found []*message
	// reached is the time after which nothing has been left unread.
	reached time.Time
}

func (s *search) readAll(ctx context.Context, home channel) error {
	if !home.holdsOnlyThreads() {
		if err := s.read(ctx, homeOf(s.m), historyLimit); err != nil {
			return err
		}
	}
	if s.m.Parent != "" {
		if err := s.read(ctx, s.m.Conversation.Channel, historyLimit); err != nil {
			return err
		}
	}
	if len(s.found) == 0 {
		if err := s.checkHistory(ctx, s.m); err != nil {
			return err
		}
	}
	if !home.holdsThreads() {
		return nil
	}
	threads, listed, err := s.publicThreads(ctx, home, s.reached)
	if err != nil {
		return err
	}
	s.reached = later(s.reached, listed)
	for i, thread := range threads {
		if i == maxThreads {
			s.reached = later(s.reached, thread.lastUsed().time())
			break
		}
		if thread.ID == s.m.Conversation.Channel {
			continue
		}
		if err := s.read(ctx, thread.ID, threadLimit); err != nil && !hasCode(err, discordgo.ErrCodeUnknownChannel) {
			return err
		}
	}
	return nil
}

func (s *search) read(ctx context.Context, channel string, limit int) error {
	found, more, err := s.back(ctx, channel, s.since, parseID(s.m.ID), limit)
	if more {
		s.reached = later(s.reached, parseID(found[len(found)-1].ID).time())
	}
	s.found = append(s.found, found...)
	return err
}
