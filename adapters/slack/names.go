package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// bareID is a mention that came with no name.
var bareID = lazy.Regexp(`(@[UW]|#[CG])[A-Z0-9]+`)

// Complete adds to m what takes a call to find out, for which its acknowledgement
// could not wait: names in place of ids, and whether a writer of no stated team
// is a member. It also puts m.Unread in the language of ctx.
func (a *Adapter) Complete(ctx context.Context, m adapters.Message) adapters.Message {
	if m.Kind == adapters.Click {
		return m
	}
	if teamUnknown(m) {
		a.lookUp(ctx, m.From.ID)
		m = a.withTeam(m)
	}
	m.Text, m.Attachments = a.named(ctx, m.Conversation, m.Text, m.Attachments)
	m.Unread = slices.Clone(m.Unread)
	for i, part := range m.Unread {
		for _, id := range unreadable {
			if part == id.Text(context.Background()) {
				m.Unread[i] = id.Text(ctx)
			}
		}
	}
	return m
}

// teamUnknown reports whether m's writer counts as external only for want of a
// team, which Slack leaves out of a message with a file.
func teamUnknown(m adapters.Message) bool { return m.Kind == "" && m.From.External && m.Handle == "" }

// withTeam settles an unknown team from what is remembered of the writer.
func (a *Adapter) withTeam(m adapters.Message) adapters.Message {
	if teamUnknown(m) {
		if p, _ := a.profiles.Get(m.From.ID); p.member {
			m.From.External = false
		} else {
			m.Handle = p.team
		}
	}
	return m
}

// inCell keeps a name from splitting a cell of a CSV file.
var inCell = strings.NewReplacer(",", "", `"`, "")

// named puts names in place of ids, in a text and in the tables that came with it.
func (a *Adapter) named(
	ctx context.Context, in adapters.Conversation, text string, files []adapters.Attachment,
) (string, []adapters.Attachment) {
	if len(files) == 0 && !strings.ContainsAny(text, "@#") {
		return text, files
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpWait)
	defer cancel()
	people := mentioned(text)
	for _, f := range files {
		people = append(people, mentioned(f.Content)...)
	}
	a.lookUp(ctx, people...)
	name := func(mention string) string { return mention[:1] + cmp.Or(a.nameOf(ctx, in, mention), mention[1:]) }
	files = slices.Clone(files)
	for i, f := range files {
		files[i].Content = bareID().ReplaceAllStringFunc(f.Content, func(mention string) string { return inCell.Replace(name(mention)) })
	}
	return bareID().ReplaceAllStringFunc(text, name), files
}

func mentioned(text string) (people []string) {
	for _, mention := range bareID().FindAllString(text, -1) {
		if mention[0] == '@' {
			people = append(people, mention[1:])
		}
	}
	return people
}

// nameOf returns "" for another private channel, whose name is for its members only.
func (a *Adapter) nameOf(ctx context.Context, in adapters.Conversation, mention string) string {
	id := mention[1:]
	if mention[0] == '@' {
		p, _ := a.profiles.Get(id)
		return clip.OneLine(p.name)
	}
	if c := a.knownChannel(ctx, id); c.public() || id == in.Channel {
		return c.Name
	}
	return ""
}

// A channel is what conversations.info says of one.
type channel struct {
	Name    string
	Private bool `json:"is_private"`
	Direct  bool `json:"is_im"`
	Group   bool `json:"is_mpim"`
	// Connect says that another organisation is in it, and Grid that another workspace of this one is.
	Connect bool `json:"is_ext_shared"`
	Grid    bool `json:"is_org_shared"`

	fetched time.Time
}

func (c channel) public() bool { return !c.Private && !c.Direct && !c.Group }

// channel asks Slack each time, as a decision on access must.
func (a *Adapter) channel(ctx context.Context, id string) (channel, error) {
	var result struct{ Channel channel }
	err := a.invoke(ctx, channelInfo, args{"channel": id}, &result)
	if err == nil || rejected(err) {
		result.Channel.fetched = time.Now()
		a.channels.Add(id, result.Channel)
	}
	return result.Channel, err
}

// knownChannel is for names. It has none if Slack does not tell.
func (a *Adapter) knownChannel(ctx context.Context, id string) channel {
	c, _ := a.channels.Get(id)
	if time.Since(c.fetched) > profileLife && ctx.Err() == nil && a.budget.affords(channelInfo, false) {
		if fresh, err := a.channel(ctx, id); err == nil {
			return fresh
		}
	}
	return c
}

// ChannelName returns the name of m's channel, or its id if the app may not know that.
func (a *Adapter) ChannelName(ctx context.Context, m adapters.Message) string {
	if m.Direct {
		return m.Conversation.Channel
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpWait)
	defer cancel()
	return cmp.Or(prefixed("#", a.knownChannel(ctx, m.Conversation.Channel).Name), m.Conversation.Channel)
}
