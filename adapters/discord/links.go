package discord

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// messageLink matches what "Copy Message Link" gives, and captures the channel and the message.
var messageLink = lazy.Regexp(`https://(?:(?:ptb|canary|www)\.)?discord(?:app)?\.com/channels/(?:\d+|@me)/(\d+)/(\d+)`)

func linkTo(guild, channel, id string) string {
	return strings.TrimSuffix("https://discord.com/channels/"+cmp.Or(guild, "@me")+"/"+channel+"/"+id, "/")
}

// Link returns the address of m. An interaction has none, so it is that of its channel.
func (a *Adapter) Link(_ context.Context, m adapters.Message) string {
	if m.Kind != "" || parseID(m.ID) == 0 || m.ID == m.Conversation.Channel {
		m.ID = ""
	}
	return linkTo(m.Conversation.Workspace, m.Conversation.Channel, m.ID)
}

// Links returns the links to messages that text holds, each once.
func (a *Adapter) Links(text string) (links []string) {
	if !strings.Contains(text, ".com/channels/") {
		return nil
	}
	for _, link := range messageLink().FindAllString(text, -1) {
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}

// Open reads a linked message, if m's writer and all who can see m's channel may read it.
// A message that may not be shown fails in the same words as one that does not exist.
func (a *Adapter) Open(ctx context.Context, m adapters.Message, link string) (chat.Entry, adapters.Message, error) {
	match := messageLink().FindStringSubmatch(link)
	if match == nil {
		return chat.Entry{}, adapters.Message{}, notice.DiscordLinkClosed.Err(ctx)
	}
	in, allowed, err := a.locate(ctx, m, match[1])
	var found *message
	if allowed && err == nil {
		found, err = a.message(ctx, match[1], match[2])
	}
	if err != nil && (allowed || !refused(err)) {
		return chat.Entry{}, adapters.Message{}, readError(ctx, err)
	}
	if found == nil {
		return chat.Entry{}, adapters.Message{}, notice.DiscordLinkClosed.Err(ctx)
	}
	if a.withheld(in, found.original()) {
		return chat.Entry{}, adapters.Message{}, notice.NeedsContent.Err(ctx)
	}
	entries, err := a.entries(ctx, in, []*message{found})
	if len(entries) == 0 {
		return chat.Entry{}, adapters.Message{}, cmp.Or(err, notice.DiscordLinkClosed.Err(ctx))
	}
	in.ID, in.Time = found.ID, entries[0].Time
	return entries[0], in, nil
}

// locate returns a channel as a message of m's writer, with their roles there, and whether
// what it holds may be shown in answer to m. The guild is Discord's word, never the link's.
func (a *Adapter) locate(ctx context.Context, m adapters.Message, id string) (in adapters.Message, allowed bool, err error) {
	if m.Direct && id == m.Conversation.Channel {
		return adapters.Message{Conversation: m.Conversation, Direct: true, From: m.From}, true, nil
	}
	linked, err := a.channel(ctx, id)
	if err != nil || linked.GuildID == "" || !m.Direct && linked.GuildID != m.Conversation.Workspace {
		return in, false, err
	}
	in = newMessage("", linked.GuildID, id)
	if isThread(linked.Type) {
		in.Parent = linked.ParentID
	}
	asker, err := a.member(ctx, linked.GuildID, m.From.ID)
	if err != nil {
		return in, false, err
	}
	in.From = m.From
	in.From.Roles = asker.Roles
	g, source, err := a.surroundings(ctx, linked.GuildID, homeOf(in))
	switch {
	case err != nil || !g.reads(source, m.From.ID, asker.Roles):
		return in, false, err
	case id == m.Conversation.Channel:
		return in, true, nil
	case m.Direct && linked.private() && g.permissions(source, m.From.ID, asker.Roles)&discordgo.PermissionManageThreads == 0:
		err := a.rest.get(ctx, "channels/"+id+"/thread-members/"+m.From.ID, nil)
		return in, err == nil, err
	case m.Direct:
		return in, true, nil
	case linked.private():
		return in, false, nil
	case source.ID == homeOf(m):
		return in, true, nil
	}
	here, err := a.freshChannel(ctx, homeOf(m))
	if err != nil {
		return in, false, err
	}
	allowed, err = a.mayShow(ctx, g, source, here)
	return in, allowed, err
}
