package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// permalink captures a message's channel, the two halves of its id, and its thread.
var permalink = lazy.Regexp(`https://(?:[\w-]+\.)*slack(?:-gov)?\.com/archives/([CDG][A-Z0-9]+)/p(\d{10})(\d{6})` +
	`(?:[?&](?:thread_ts=(\d+\.\d+)|\w+=\w*))*`)

// link returns the address that chat.getPermalink would, or the channel's if ts is empty.
func (id *identity) link(channel, thread, ts string) string {
	address := strings.TrimSuffix(cmp.Or(id.url, "https://slack.com"), "/") + "/archives/" + channel +
		prefixed("/p", strings.Replace(ts, ".", "", 1))
	if thread != "" && thread != ts {
		address += "?thread_ts=" + thread + "&cid=" + channel
	}
	return address
}

// Link returns the address of m or, if it has none, of its thread or channel.
func (a *Adapter) Link(ctx context.Context, m adapters.Message) string {
	self, err := a.identify(ctx)
	if err != nil {
		return ""
	}
	in := m.Conversation
	return self.link(in.Channel, in.Thread, cmp.Or(placeOf(m), in.Thread))
}

// Links returns the links to Slack messages in a text, once each.
func (a *Adapter) Links(text string) (links []string) {
	if !strings.Contains(text, "/archives/") {
		return nil
	}
	for _, link := range permalink().FindAllString(text, -1) {
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}

// Open reads a linked message, if it is in m's channel or everyone who can read that can read the other.
func (a *Adapter) Open(ctx context.Context, m adapters.Message, link string) (chat.Entry, adapters.Message, error) {
	parts := permalink().FindStringSubmatch(link)
	if parts == nil {
		return chat.Entry{}, adapters.Message{}, notice.SlackLinkGone.Err(ctx)
	}
	in := adapters.Message{ID: parts[2] + "." + parts[3], From: m.From, Conversation: m.Conversation}
	in.Direct = m.Direct && parts[1] == m.Conversation.Channel
	in.Conversation.Channel, in.Conversation.Thread = parts[1], cmp.Or(parts[4], in.ID)

	e, err := a.open(ctx, m, in)
	switch {
	case err == nil:
		return e, in, nil
	case refused(err, "thread_not_found"), errors.Is(err, errNoMessage):
		err = notice.SlackLinkGone.Err(ctx)
	// One answer for both, so that it does not tell which private channels the bot is in.
	case refused(err, "channel_not_found"), errors.Is(err, errNotForAll), errors.Is(err, errCrowded):
		err = notice.SlackLinkClosed.Err(ctx)
	case refused(err, "not_in_channel"):
		err = notice.SlackLinkOutside.Err(ctx)
	default:
		err = explain(ctx, err)
	}
	return chat.Entry{}, adapters.Message{}, err
}

var (
	errNoMessage = errors.New("no such message")
	errNotForAll = errors.New("not everyone here may read it")
)

func (a *Adapter) open(ctx context.Context, m, in adapters.Message) (chat.Entry, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return chat.Entry{}, err
	}
	if in.Conversation.Channel != m.Conversation.Channel {
		if err := a.mayShow(ctx, self, m, in.Conversation.Channel); err != nil {
			return chat.Entry{}, err
		}
	}
	found, err := a.read(ctx, span{in: in.Conversation, after: in.ID, before: in.ID, inclusive: true}, 1)
	if err != nil {
		return chat.Entry{}, err
	}
	linked := slices.DeleteFunc(inOrder(found.items), func(other message) bool { return other.Timestamp != in.ID })
	if entries := a.entries(ctx, self, in, linked); len(entries) > 0 {
		return entries[0], nil
	}
	return chat.Entry{}, errNoMessage
}

// mayShow fails unless all who will see the answer to m can read the channel
// source: as its members or, if it is public, as full members of the workspace.
func (a *Adapter) mayShow(ctx context.Context, self *identity, m adapters.Message, source string) error {
	if strings.HasPrefix(source, "D") {
		return errNotForAll
	}
	there, err := a.channel(ctx, source)
	if err != nil {
		return err
	}
	here, audience, err := a.audience(ctx, m)
	if err != nil {
		return err
	}
	// Anyone may look into a public channel without joining it, from every workspace that it is in.
	if here.public() && (!there.public() || here.Connect || here.Grid && !there.Grid) {
		return errNotForAll
	}
	if !there.public() || !a.allSeePublic(ctx, self, audience) {
		insiders, err := a.members(ctx, source)
		if err != nil {
			return err
		}
		slices.Sort(insiders)
		audience = slices.DeleteFunc(audience, func(id string) bool {
			_, inside := slices.BinarySearch(insiders, id)
			return inside || id == self.user
		})
		if len(audience) > 0 && (!there.public() || !a.allSeePublic(ctx, self, audience)) {
			return errNotForAll
		}
	}
	return nil
}

// audience returns m's channel and who is in it.
func (a *Adapter) audience(ctx context.Context, m adapters.Message) (channel, []string, error) {
	if !m.Direct {
		here, err := a.channel(ctx, m.Conversation.Channel)
		if err != nil {
			return here, nil, err
		}
		members, err := a.members(ctx, m.Conversation.Channel)
		return here, append(members, m.From.ID), err
	}
	if m.Kind == adapters.Slash { // it may have been typed in a DM with someone else
		dm, err := a.Direct(ctx, m, m.From.ID)
		if err != nil || dm.Conversation.Channel != m.Conversation.Channel {
			return channel{}, nil, errNotForAll
		}
	}
	return channel{Direct: true}, []string{m.From.ID}, nil
}

// allSeePublic reports whether each of these people is known to be neither a guest nor an outsider.
func (a *Adapter) allSeePublic(ctx context.Context, self *identity, people []string) bool {
	a.lookUp(ctx, people...)
	return !slices.ContainsFunc(people, func(id string) bool {
		p, _ := a.profiles.Get(id)
		return id != self.user && (!p.member || p.guest)
	})
}

// Direct returns the bot's DM with a user. An app without im:write cannot open
// one, but can post to the user's id, which then stands for the channel.
func (a *Adapter) Direct(ctx context.Context, m adapters.Message, user string) (adapters.Message, error) {
	var opened struct{ Channel struct{ ID string } }
	err := a.invoke(ctx, "conversations.open", args{"users": user}, &opened)
	if err != nil && !refused(err, "missing_scope") {
		return adapters.Message{}, a.judge(ctx, err)
	}
	in := adapters.Conversation{Platform: platform, Workspace: m.Conversation.Workspace, Channel: cmp.Or(opened.Channel.ID, user)}
	return adapters.Message{Conversation: in, Direct: true, From: adapters.User{ID: user}, Time: m.Time}, nil
}
