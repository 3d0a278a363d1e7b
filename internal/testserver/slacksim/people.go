package slacksim

import (
	"cmp"
	"strings"

	"github.com/switchboard/switchboard/internal/testserver"
)

type user struct {
	name, team string
	app, guest bool
	dm, locale string
	home       []any // the blocks of their Home tab
	prompts    []string
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

const mention = "<@" + BotUser + ">"

func (s *Server) addUser(u *user) (id string) {
	s.do(func() {
		id = s.id("U")
		s.users[id] = u
	})
	return id
}

// User makes a member of the workspace, in the time zone Asia/Seoul. Slack has no roles.
func (s *Server) User(name string, _ ...string) string {
	return s.addUser(&user{name: name, team: Team})
}

// Outsider makes a person from another organisation, who writes through Slack Connect.
func (s *Server) Outsider(name string) string { return s.addUser(&user{name: name, team: otherTeam}) }

// App makes another bot.
func (s *Server) App(name string) string { return s.addUser(&user{name: name, team: Team, app: true}) }

// user returns a member even for an id that the caller made up.
func (s *Server) user(id string) *user {
	if s.users[id] == nil {
		s.users[id] = &user{name: id, team: Team}
	}
	return s.users[id]
}

func (s *Server) addChannel(prefix string) string {
	id := s.id(prefix)
	s.channels[id] = &channel{id: id, name: strings.ToLower(id), members: map[string]bool{}, sessions: map[string]string{},
		byTS: map[string]*message{}, threads: map[string][]*message{}}
	return id
}

// Channel makes a channel that the bot is in.
func (s *Server) Channel() (p *testserver.Place) {
	s.do(func() { p = &testserver.Place{Channel: s.addChannel("C")} })
	return p
}

// Thread makes a place whose first message begins another thread. In a DM, the
// thread hangs from a message that the bot is not told of.
func (s *Server) Thread(in *testserver.Place) (p *testserver.Place) {
	s.do(func() {
		p = &testserver.Place{Channel: in.Channel}
		if c := s.channels[in.Channel]; c.direct() {
			p.Thread = c.add(&message{ts: s.timestamp(), user: c.with}).ts
		}
	})
	return p
}

// DM returns the place where a person and the bot talk alone.
func (s *Server) DM(id string) (p *testserver.Place) {
	s.do(func() { p = &testserver.Place{Channel: s.dm(id).id} })
	return p
}

func (s *Server) dm(id string) *channel {
	u := s.user(id)
	if u.dm == "" {
		u.dm = s.addChannel("D")
		s.channels[u.dm].with = id
	}
	return s.channels[u.dm]
}

// Say addresses the bot. The text is escaped as Slack escapes what people type.
func (s *Server) Say(p *testserver.Place, user, text string, files ...testserver.File) string {
	return s.SayMarkup(p, user, addressed(p, text), files...)
}

// Chat is Say without the mention.
func (s *Server) Chat(p *testserver.Place, user, text string) string {
	return s.SayMarkup(p, user, escaper.Replace(text))
}

// SayMarkup writes a message in Slack's own markup, adding nothing to it.
func (s *Server) SayMarkup(p *testserver.Place, user, markup string, files ...testserver.File) string {
	return s.Write(p, user, markup, nil, files...)
}

// Write is SayMarkup with more fields, such as blocks or attachments, which events and the API show as they are.
func (s *Server) Write(p *testserver.Place, user, markup string, fields map[string]any, files ...testserver.File) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.channels[p.Channel]
	m := &message{ts: s.timestamp(), thread: p.Thread, user: user, text: markup, extra: fields}
	c.members[user] = true
	for _, f := range files {
		m.files = append(m.files, s.addFile(f, len(f.Data)))
	}
	if p.Thread == "" && (!c.direct() || s.agent) {
		p.Thread = m.ts
	}
	s.announce(c.add(m))
	return m.ts
}

// Answer addresses the bot in m's thread, or in a new one under m.
func (s *Server) Answer(m testserver.Message, user, text string) string {
	return s.Say(&testserver.Place{Channel: m.Channel, Thread: cmp.Or(m.Thread, m.ID)}, user, text)
}

// Edit changes a person's message. One that mentions the bot raises app_mention again.
func (s *Server) Edit(p *testserver.Place, id, markup string) {
	s.do(func() {
		m := s.channels[p.Channel].byTS[id]
		m.text, m.edited = markup, s.timestamp()
		s.announceChange(m)
		s.announceMention(m)
	})
}

// Decorate gives a message more fields, such as an app's attachments, which the API then shows as they are.
func (s *Server) Decorate(p *testserver.Place, id string, fields map[string]any) {
	s.do(func() { s.channels[p.Channel].byTS[id].extra = fields })
}

// Remove deletes a message.
func (s *Server) Remove(p *testserver.Place, id string) {
	s.do(func() {
		if m := s.channels[p.Channel].get(id); m != nil {
			m.deleted = true
			s.announceChange(m)
		}
	})
}

// Close archives a channel.
func (s *Server) Close(p *testserver.Place) {
	s.do(func() { s.channels[p.Channel].refusal = "is_archived" })
}

// Kick removes the bot from a channel. Slash commands still reach it from there.
func (s *Server) Kick(p *testserver.Place) {
	s.do(func() { s.channels[p.Channel].refusal = "not_in_channel" })
}

// Slash runs "reset" as /reset, and any other command as /switchboard COMMAND.
func (s *Server) Slash(p *testserver.Place, user, command string) bool {
	name, text := "/switchboard", escaper.Replace(command)
	if command == "reset" {
		name, text = "/reset", ""
	}
	s.do(func() {
		s.deliver(&envelope{kind: slashCommand, payload: object{
			"command": name, "text": text, "team_id": s.user(user).team, "api_app_id": appID, "channel_id": p.Channel,
			"user_id": user, "trigger_id": s.id("trigger."), "response_url": s.newResponseURL(p.Channel, nil)}})
	})
	return true
}

// Click presses the button with this label, as m showed it.
func (s *Server) Click(m testserver.Message, user, label string) {
	s.do(func() {
		clicked := s.channels[m.Channel].byTS[m.ID]
		payload := object{
			"type": "block_actions", "api_app_id": appID, "trigger_id": s.id("trigger."),
			"team": object{"id": Team}, "channel": object{"id": m.Channel}, "user": object{"id": user, "team_id": s.user(user).team},
			"container":    object{"type": "message", "message_ts": m.ID, "channel_id": m.Channel, "is_ephemeral": m.Ephemeral},
			"actions":      []object{{"type": "button", "value": m.Buttons[label], "action_ts": s.timestamp()}},
			"response_url": s.newResponseURL(m.Channel, clicked),
		}
		if m.Thread != "" {
			as[object](payload["container"])["thread_ts"] = m.Thread
		}
		if !m.Ephemeral {
			payload["message"] = s.render(clicked, false)
		}
		s.deliver(&envelope{kind: interactive, payload: payload})
	})
}

// Replies lists the bot's messages in p's thread and those outside any thread,
// where answers to slash commands go. A channel with no thread yet, or a Place
// made with the channel alone, stands for the whole channel.
func (s *Server) Replies(p *testserver.Place) (replies []testserver.Message) {
	s.do(func() {
		c := s.channels[p.Channel]
		for _, m := range c.messages {
			here := m.thread == p.Thread || (!c.direct() || s.agent) && (m.thread == "" || p.Thread == "")
			if here && m.user == BotUser && !m.deleted {
				replies = append(replies, s.view(m))
			}
		}
	})
	return replies
}
