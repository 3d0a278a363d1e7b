package discordsim

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/testserver"
)

const (
	typeText          = 0
	typeDM            = 1
	typeThread        = 11
	typePrivateThread = 12
	typeForum         = 15

	category = "900000000000000004"

	messageThreadStarter = 21
	flagHasThread        = 1 << 5
)

// Some of Discord's permission bits, for [Server.Role] and [Server.Overwrite]. Everyone has the last two.
const (
	Administrator      = 1 << 3
	ViewChannel        = 1 << 10
	ReadMessageHistory = 1 << 16
)

type channel struct {
	id, parent, name string
	kind             int
	denied           Permission
	overwrites       []object
	members          []string // of a DM or a private thread
	archived         time.Time
	messages         []*message // oldest first, with the deleted
}

func (c *channel) isThread() bool { return c.kind == typeThread || c.kind == typePrivateThread }

func (c *channel) json() object {
	if c.kind == typeDM {
		return object{"id": c.id, "type": c.kind}
	}
	out := object{"id": c.id, "type": c.kind, "guild_id": GuildID, "parent_id": c.parent, "name": c.name, "last_message_id": nil}
	if n := len(c.messages); n > 0 {
		out["last_message_id"] = c.messages[n-1].id
	}
	if c.isThread() {
		out["thread_metadata"] = object{"archived": !c.archived.IsZero(), "archive_timestamp": cmp.Or(c.archived, timeOf(c.id))}
	} else {
		out["permission_overwrites"] = append([]object{}, c.overwrites...)
	}
	return out
}

// Channel makes a text channel, inside a category.
func (s *Server) Channel() *testserver.Place {
	return s.open(&channel{kind: typeText, parent: category, name: "general"})
}

// Forum makes a channel that holds only posts.
func (s *Server) Forum() *testserver.Place {
	return s.open(&channel{kind: typeForum, parent: category, name: "help"})
}

// Thread makes a thread, which is a channel of its own.
func (s *Server) Thread(in *testserver.Place) *testserver.Place {
	return s.open(&channel{kind: typeThread, parent: in.Channel, name: "thread"})
}

// PrivateThread makes a thread that only the bot and its members can see.
func (s *Server) PrivateThread(in *testserver.Place, members ...string) *testserver.Place {
	return s.open(&channel{kind: typePrivateThread, parent: in.Channel, name: "private", members: members})
}

// ThreadOn starts a thread from a message.
func (s *Server) ThreadOn(id string) (p *testserver.Place) {
	s.do(func() { p = &testserver.Place{Channel: s.threadOn(s.messages[id], "thread").id} })
	return p
}

func (s *Server) threadOn(m *message, name string) *channel {
	c := s.addChannel(&channel{id: m.id, kind: typeThread, parent: m.channel.id, name: name})
	m.flags |= flagHasThread
	s.add(&message{channel: c, author: m.author, kind: messageThreadStarter, replyTo: m, quiet: true})
	return c
}

// ForumPost opens a post. Its Channel is also the id of its first message.
func (s *Server) ForumPost(forum *testserver.Place, user, title string, post Post) (p *testserver.Place) {
	s.do(func() {
		c := s.addChannel(&channel{kind: typeThread, parent: forum.Channel, name: title})
		m := s.compose(c, user, post)
		m.id, p = c.id, &testserver.Place{Channel: c.id}
		s.add(m)
	})
	return p
}

// DM makes a direct channel.
func (s *Server) DM(user string) *testserver.Place {
	return s.open(&channel{kind: typeDM, members: []string{user}})
}

// DMWith returns the direct channel that the bot gets if it asks for one with user: the latest, or a new one.
func (s *Server) DMWith(user string) (p *testserver.Place) {
	s.do(func() { p = &testserver.Place{Channel: s.dmWith(user).id} })
	return p
}

func (s *Server) dmWith(user string) *channel {
	if found := s.channelsThat(func(c *channel) bool { return c.kind == typeDM && c.members[0] == user }); len(found) > 0 {
		return found[0]
	}
	return s.addChannel(&channel{kind: typeDM, members: []string{user}})
}

// channelsThat lists channels, newest first.
func (s *Server) channelsThat(match func(*channel) bool) []*channel {
	found := slices.DeleteFunc(slices.Collect(maps.Values(s.channels)), func(c *channel) bool { return !match(c) })
	slices.SortFunc(found, func(c, d *channel) int { return cmp.Compare(number(d.id), number(c.id)) })
	return found
}

func (s *Server) open(c *channel) *testserver.Place {
	s.do(func() { s.addChannel(c) })
	return &testserver.Place{Channel: c.id}
}

func (s *Server) addChannel(c *channel) *channel {
	if c.id == "" {
		c.id = s.newID()
	}
	s.channels[c.id] = c
	s.announceChannel(c, "CREATE")
	return c
}

func (s *Server) announceChannel(c *channel, change string) {
	event := "CHANNEL_"
	if c.isThread() {
		event = "THREAD_"
	}
	if c.kind != typeDM {
		s.broadcast(c, event+change, intentGuilds, func(bool) object { return c.json() })
	}
}

func (s *Server) update(p *testserver.Place, change func(*channel)) {
	s.do(func() {
		change(s.channels[p.Channel])
		s.announceChannel(s.channels[p.Channel], "UPDATE")
	})
}

// Rename names a channel or a thread.
func (s *Server) Rename(p *testserver.Place, name string) {
	s.update(p, func(c *channel) { c.name = name })
}

// Archive takes a thread off the list of active ones.
func (s *Server) Archive(p *testserver.Place) {
	s.update(p, func(c *channel) { c.archived = time.Now() })
}

// Overwrite sets the permissions of a user or role in a channel. [GuildID] is the
// role of everyone. It is only reported: [Server.Deny] is what binds the bot.
func (s *Server) Overwrite(p *testserver.Place, id string, allow, deny int) {
	s.update(p, func(c *channel) {
		o := object{"id": id, "type": 0, "allow": strconv.Itoa(allow), "deny": strconv.Itoa(deny)}
		if s.users[id] != nil {
			o["type"] = 1
		}
		c.overwrites = append(c.overwrites, o)
	})
}

// Hide makes a channel private to the bot and to some users or roles.
func (s *Server) Hide(p *testserver.Place, except ...string) {
	s.Overwrite(p, GuildID, 0, ViewChannel)
	for _, id := range append([]string{RoleID}, except...) {
		s.Overwrite(p, id, ViewChannel, 0)
	}
}

// Threads returns the names of the threads in p, by their ids.
func (s *Server) Threads(p *testserver.Place) map[string]string {
	names := map[string]string{}
	s.do(func() {
		for _, c := range s.channelsThat(func(c *channel) bool { return c.parent == p.Channel }) {
			names[c.id] = c.name
		}
	})
	return names
}

func (s *Server) startThread(c *call) *response {
	var body struct {
		Name string `json:"name"`
	}
	switch m := s.messages[c.PathValue("message")]; {
	case !c.decode(&body) || body.Name == "" || s.over("thread name", utf8.RuneCountInString(body.Name), 100):
		return invalidBody
	case c.channel.kind != typeText:
		return wrongChannel
	case c.channel.denied&CreateThreads != 0:
		return noPermission
	case m == nil || m.deleted || m.channel != c.channel:
		return unknownMessage
	case m.flags&flagHasThread != 0:
		return failure(http.StatusBadRequest, 160004, "A thread has already been created for this message")
	default:
		return &response{http.StatusCreated, s.threadOn(m, body.Name).json()}
	}
}

func threadList(threads []*channel, more bool) *response {
	list := []object{}
	for _, c := range threads {
		list = append(list, c.json())
	}
	return ok(object{"threads": list, "members": []object{}, "has_more": more})
}

func (s *Server) activeThreads(*call) *response {
	return threadList(s.channelsThat(func(c *channel) bool { return c.isThread() && c.archived.IsZero() }), false)
}

func (s *Server) archivedThreads(c *call) *response {
	if c.channel.denied&ReadHistory != 0 {
		return noAccess
	}
	found := s.channelsThat(func(t *channel) bool { return t.kind == typeThread && t.parent == c.channel.id && !t.archived.IsZero() })
	slices.SortFunc(found, func(t, u *channel) int { return u.archived.Compare(t.archived) })
	limit := int(cmp.Or(number(c.URL.Query().Get("limit")), 50))
	return threadList(found[:min(len(found), limit)], len(found) > limit)
}

func (s *Server) threadMember(c *call) *response {
	if !slices.Contains(c.channel.members, c.PathValue("user")) {
		return unknownMember
	}
	return ok(object{"id": c.channel.id, "user_id": c.PathValue("user")})
}

func (s *Server) createDM(c *call) *response {
	var body struct {
		Recipient string `json:"recipient_id"`
	}
	if !c.decode(&body) || s.users[body.Recipient] == nil {
		return invalidBody
	}
	return ok(s.dmWith(body.Recipient).json())
}
