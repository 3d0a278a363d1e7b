package discordsim

import (
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
)

type user struct {
	id, name string
	roles    []string
	locale   string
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
	CreateThreads
)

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

// Role makes a role with some of Discord's permission bits, and returns its id.
func (s *Server) Role(name string, permissions int) (id string) {
	s.do(func() {
		id = s.newID()
		role := object{"id": id, "name": name, "permissions": strconv.Itoa(permissions)}
		s.roles = append(s.roles, role)
		s.broadcast(&channel{}, "GUILD_ROLE_CREATE", intentGuilds, func(bool) object { return object{"guild_id": GuildID, "role": role} })
	})
	return id
}

// SetLocale sets the language of a person's app, such as "ko". Discord tells it only with a command or a click.
func (s *Server) SetLocale(user, locale string) { s.do(func() { s.users[user].locale = locale }) }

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
	// Embeds are Discord's embed objects, and Extra holds other fields of a message that need
	// the intent to be seen, such as "components" or "poll".
	Embeds []map[string]any
	Extra  map[string]any
	// Forward is the id of a message to forward.
	Forward string
	// At, if set, puts the message in the history at that time, with no event.
	At time.Time
}

// Post writes in p and returns the message's id.
func (s *Server) Post(p *testserver.Place, user string, post Post) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.compose(s.channels[p.Channel], user, post)
	if post.At.IsZero() {
		s.add(m)
	} else {
		s.backdate(m, post.At)
	}
	return m.id
}

func (s *Server) compose(c *channel, user string, post Post) *message {
	m := &message{
		channel: c, author: s.users[user], kind: post.Type, content: post.Text, files: post.Files, embeds: post.Embeds, extra: post.Extra,
		replyTo: s.messages[post.ReplyTo], forward: s.messages[post.Forward], quiet: post.Quiet,
	}
	if post.NewLayout {
		m.rows = []component{{Type: 17}}
	}
	return m
}

// Link returns what "Copy Message Link" gives for a message.
func (s *Server) Link(id string) (link string) {
	s.do(func() {
		c, guild := s.messages[id].channel, GuildID
		if c.kind == typeDM {
			guild = "@me"
		}
		link = "https://discord.com/channels/" + guild + "/" + c.id + "/" + id
	})
	return link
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
