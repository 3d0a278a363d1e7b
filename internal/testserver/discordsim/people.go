package discordsim

import (
	"strings"

	"github.com/switchboard/switchboard/internal/testserver"
)

const (
	typeText   = 0
	typeDM     = 1
	typeThread = 11

	category = "900000000000000004"
)

type user struct {
	id, name string
	roles    []string
	bot      bool
}

func (u *user) json() object {
	return object{"id": u.id, "username": u.name, "global_name": nil, "bot": u.bot}
}

func (u *user) member() object {
	return object{"user": u.json(), "nick": nil, "roles": append([]string{}, u.roles...)}
}

// A Permission is something the bot may be denied in a channel.
type Permission int

// The permissions that [Server.Deny] can take away.
const (
	View Permission = 1 << iota
	Send
	Attach
	ReadHistory
)

type channel struct {
	id, parent string
	kind       int
	denied     Permission
	messages   []*message // oldest first, with the deleted
}

func (c *channel) json() object {
	if c.kind == typeDM {
		return object{"id": c.id, "type": c.kind}
	}
	return object{"id": c.id, "type": c.kind, "guild_id": GuildID, "parent_id": c.parent}
}

// User makes a person, whose roles have the given ids.
func (s *Server) User(name string, roles ...string) string {
	return s.addUser(&user{name: name, roles: roles})
}

// Bot makes another bot and returns its id.
func (s *Server) Bot(name string) string { return s.addUser(&user{name: name, bot: true}) }

func (s *Server) addUser(u *user) string {
	s.do(func() {
		u.id = s.newID()
		s.users[u.id] = u
	})
	return u.id
}

// Channel makes a text channel, inside a category.
func (s *Server) Channel() *testserver.Place { return s.open(typeText, category, "CHANNEL_CREATE") }

// Thread makes a thread, which is a channel of its own.
func (s *Server) Thread(in *testserver.Place) *testserver.Place {
	return s.open(typeThread, in.Channel, "THREAD_CREATE")
}

// DM makes a direct channel.
func (s *Server) DM(string) *testserver.Place { return s.open(typeDM, "", "") }

func (s *Server) open(kind int, parent, event string) *testserver.Place {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &channel{id: s.newID(), kind: kind, parent: parent}
	s.channels[c.id] = c
	if event != "" {
		s.broadcast(c, event, intentGuilds, func(bool) object { return c.json() })
	}
	return &testserver.Place{Channel: c.id}
}

// Deny takes permissions in p away from the bot.
func (s *Server) Deny(p *testserver.Place, what Permission) {
	s.do(func() { s.channels[p.Channel].denied |= what })
}

// Close makes p refuse the bot's writes.
func (s *Server) Close(p *testserver.Place) { s.Deny(p, Send) }

// A Post is a person's message, exactly as typed.
type Post struct {
	Text    string
	Files   []testserver.File
	ReplyTo string
	// Quiet switches off a reply's ping.
	Quiet bool
	// Type is Discord's number for a notice, such as 6 for a pin.
	Type int
	// NewLayout adds a component of a kind that older libraries cannot decode.
	NewLayout bool
}

// Post writes in p and returns the message's id.
func (s *Server) Post(p *testserver.Place, user string, post Post) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := &message{
		channel: s.channels[p.Channel], author: s.users[user], kind: post.Type,
		content: post.Text, files: post.Files, replyTo: s.messages[post.ReplyTo], quiet: post.Quiet,
	}
	if post.NewLayout {
		m.rows = []component{{Type: 17}}
	}
	s.add(m)
	return m.id
}

// Say mentions the bot, except in a DM.
func (s *Server) Say(p *testserver.Place, user, text string, files ...testserver.File) string {
	s.do(func() {
		if s.channels[p.Channel].kind != typeDM {
			text = strings.TrimSpace("<@" + BotID + "> " + text)
		}
	})
	return s.Post(p, user, Post{Text: text, Files: files})
}

// Chat writes without mentioning the bot.
func (s *Server) Chat(p *testserver.Place, user, text string) string {
	return s.Post(p, user, Post{Text: text})
}

// Answer replies to m, with the ping on.
func (s *Server) Answer(m testserver.Message, user, text string) string {
	return s.Post(&m.Place, user, Post{Text: text, ReplyTo: m.ID})
}

// Edit changes a person's message.
func (s *Server) Edit(id, text string) {
	s.do(func() {
		s.messages[id].content = text
		s.announce("MESSAGE_UPDATE", s.messages[id])
	})
}

// Remove deletes a message.
func (s *Server) Remove(_ *testserver.Place, id string) { s.do(func() { s.remove(s.messages[id]) }) }

// invisible drops the characters that have no width and join nothing.
var invisible = strings.NewReplacer("\u200b", "", "\u200c", "", "\u2060", "", "\u2063", "")

// Replies lists the bot's messages in p. One that still says "thinking" is Streaming.
func (s *Server) Replies(p *testserver.Place) (replies []testserver.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.channels[p.Channel].messages {
		if m.author.id != BotID || m.deleted {
			continue
		}
		reply := testserver.Message{
			ID: m.id, Place: *p, Text: strings.TrimSpace(invisible.Replace(m.content)), Files: m.files,
			Ephemeral: m.flags&flagEphemeral != 0, Streaming: m.flags&flagLoading != 0,
		}
		for _, row := range m.rows {
			if reply.Buttons == nil {
				reply.Buttons = map[string]string{}
			}
			for _, b := range row.Components {
				reply.Buttons[b.Label] = b.CustomID
			}
		}
		replies = append(replies, reply)
	}
	return replies
}

// RepliesTo returns the id of the message that the message id replies to, or "".
func (s *Server) RepliesTo(id string) (target string) {
	s.do(func() {
		if m := s.messages[id].replyTo; m != nil {
			target = m.id
		}
	})
	return target
}
