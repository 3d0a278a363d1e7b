package discord

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/clip"
)

// A thread has the id of the message that it began with. In a forum that message is
// in the thread, and anywhere else it is in the channel that holds the thread.

// nameLimit keeps a thread's name within Discord's 100 even if it counts some characters twice.
const nameLimit = 50

func (c channel) private() bool { return c.Type == discordgo.ChannelTypeGuildPrivateThread }

func (c channel) takesThreads() bool {
	return c.ID != "" && (c.Type == discordgo.ChannelTypeGuildText || c.Type == discordgo.ChannelTypeGuildNews)
}

func (c channel) holdsThreads() bool { return c.takesThreads() || c.holdsOnlyThreads() }

func (c channel) lastUsed() snowflake { return max(parseID(c.ID), parseID(c.LastMessageID)) }

// writtenIn returns the channel that holds m itself, which is not its conversation if a thread was opened for it.
func (a *Adapter) writtenIn(ctx context.Context, m adapters.Message) (string, error) {
	if m.Parent == "" || m.ID != m.Conversation.Channel {
		return m.Conversation.Channel, nil
	}
	parent, err := a.channel(ctx, m.Parent)
	if parent.holdsOnlyThreads() || refused(err) {
		return m.Conversation.Channel, nil
	}
	return m.Parent, err
}

// root returns the message that m's thread began with, or nil.
func (a *Adapter) root(ctx context.Context, m adapters.Message) (*message, error) {
	m.ID = m.Conversation.Channel
	channel, err := a.writtenIn(ctx, m)
	if err != nil {
		return nil, err
	}
	found, err := a.message(ctx, channel, m.ID)
	if found == nil && err == nil && channel == m.ID { // a post keeps its title when its first message is deleted
		found = &message{ID: m.ID, ChannelID: m.ID}
	}
	return found, err
}

// moveToThread opens a thread for the question m, if the config asks for that, and makes it m's
// conversation. A reply to the bot stays with what it continues, and so does m if Discord refuses.
func (r *run) moveToThread(ctx context.Context, in *message, m *adapters.Message, self string) error {
	if !r.cfg.Threads || m.Direct || m.Parent != "" || in.Referenced != nil && in.Referenced.Author.ID == self {
		return nil
	}
	if in.Flags&discordgo.MessageFlagsHasThread == 0 {
		if judge, ok := r.inbox.(chat.Judge); ok && !judge.IsQuestion(*m) {
			return nil
		}
		name := cmp.Or(clip.Line(m.Text, nameLimit), clip.Line(m.From.Name, nameLimit), "?")
		path := messages(in.ChannelID) + "/" + in.ID + "/threads"
		err := r.rest.await(ctx, request{method: http.MethodPost, path: path, body: map[string]string{"name": name}}, nil)
		switch {
		case err == nil || hasCode(err, discordgo.ErrCodeThreadAlreadyCreatedForThisMessage): // as by another replica
		case refused(err):
			r.log.Warn("cannot open a thread, so the answer goes in the channel; check the Create Public Threads permission",
				"channel", in.ChannelID, "error", err)
			return nil
		default:
			return err
		}
	}
	m.Parent, m.Conversation.Channel = in.ChannelID, in.ID
	return nil
}

// publicThreads lists the threads of a channel that have been used since then, the last used first.
// listed is zero, or the time before which the list may lack some.
func (a *Adapter) publicThreads(ctx context.Context, home channel, since time.Time) (threads []channel, listed time.Time, err error) {
	var active, archived struct {
		Threads []channel `json:"threads"`
		HasMore bool      `json:"has_more"`
	}
	if err := a.rest.get(ctx, "guilds/"+home.GuildID+"/threads/active", &active); err != nil {
		return nil, listed, err
	}
	if err := a.rest.get(ctx, "channels/"+home.ID+"/threads/archived/public?limit=100", &archived); err != nil {
		return nil, listed, err
	}
	if n := len(archived.Threads); archived.HasMore && n > 0 {
		listed = archived.Threads[n-1].Metadata.Archived
	}
	for _, thread := range slices.Concat(active.Threads, archived.Threads) {
		if thread.ParentID == home.ID && !thread.private() && thread.lastUsed() >= idAt(since) {
			a.remember(thread)
			threads = append(threads, thread)
		}
	}
	slices.SortFunc(threads, func(c, d channel) int { return cmp.Compare(d.lastUsed(), c.lastUsed()) })
	return threads, listed, nil
}

// postsAfter yields the first message of each of a forum's posts that is newer than id, oldest first.
func (a *Adapter) postsAfter(ctx context.Context, forum place, id snowflake) iter.Seq2[*message, error] {
	return func(yield func(*message, error) bool) {
		posts, _, err := a.publicThreads(ctx, channel{ID: forum.Channel, GuildID: forum.Guild}, id.time())
		if err != nil {
			yield(nil, err)
			return
		}
		posts = slices.DeleteFunc(posts, func(post channel) bool { return parseID(post.ID) <= id })
		slices.SortFunc(posts, func(c, d channel) int { return cmp.Compare(parseID(c.ID), parseID(d.ID)) })
		for _, post := range posts {
			first, err := a.message(ctx, post.ID, post.ID)
			if (first != nil || err != nil) && !hasCode(err, discordgo.ErrCodeUnknownChannel) && !yield(first, err) {
				return
			}
		}
	}
}
