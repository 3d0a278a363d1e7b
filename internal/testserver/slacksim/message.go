package slacksim

import (
	"maps"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
)

const streamLife = 5 * time.Minute

type channel struct {
	id              string
	with            string // the person in a DM
	name            string
	private, shared bool // shared with another organisation
	members         map[string]bool
	sessions        map[string]string // the status of each, by thread
	refusal         string            // the error of every write
	messages        []*message
	byTS            map[string]*message
	threads         map[string][]*message // by the root's ts; "" has those in no thread
}

func (c *channel) direct() bool { return c.with != "" }

// kind is as in the names of scopes and events.
func (c *channel) kind() string {
	switch {
	case c.direct():
		return "im"
	case c.private:
		return "groups"
	}
	return "channels"
}

func (c *channel) add(m *message) *message {
	m.channel, c.byTS[m.ts], c.messages = c, m, append(c.messages, m)
	if !m.ephemeral {
		c.threads[m.thread] = append(c.threads[m.thread], m)
	}
	return m
}

// get returns a message that the Web API can see, or nil.
func (c *channel) get(ts string) *message {
	if m := c.byTS[ts]; m != nil && !m.deleted && !m.ephemeral {
		return m
	}
	return nil
}

// root returns the thread that a reply to ts lands in, which is none if ts is gone.
func (c *channel) root(ts string) string {
	if m := c.get(ts); m != nil {
		return first(m.thread, m.ts)
	}
	return ""
}

type message struct {
	channel          *channel
	ts, thread, user string
	text             string
	blocks           []any
	metadata         object
	files            []*file
	extra            object // fields that the API shows as they are

	edited                     string // when
	deleted, ephemeral, halted bool
	response                   bool // it came through a response URL, so the Web API cannot edit it

	streamed bool      // its text is shown above its blocks
	opened   time.Time // zero unless it is a stream that has not been stopped
	chunked  bool
	cards    []object
}

func (s *Server) streaming(m *message) bool {
	return !m.opened.IsZero() && s.now().Sub(m.opened) < s.scaled(streamLife)
}

var unescaper = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

// view is m as people see it.
func (s *Server) view(m *message) testserver.Message {
	v := testserver.Message{ID: m.ts, Place: testserver.Place{Channel: m.channel.id, Thread: m.thread},
		Ephemeral: m.ephemeral, Streaming: s.streaming(m)}
	var lines []string
	for _, card := range m.cards {
		lines = append(lines, unescaper.Replace(as[string](card["title"])))
	}
	if m.text != "" && (m.streamed || len(m.blocks) == 0) {
		lines = append(lines, unescaper.Replace(m.text))
	}
	walk(m.blocks, func(o object) bool {
		switch text := as[string](o["text"]); o["type"] {
		case "markdown", "mrkdwn":
			lines = append(lines, unescaper.Replace(text))
		case "plain_text", "raw_text":
			lines = append(lines, text)
		case "button":
			if v.Buttons == nil {
				v.Buttons = map[string]string{}
			}
			v.Buttons[textOf(o["text"])] = as[string](o["value"])
			return false
		}
		return true
	})
	v.Text = strings.Join(lines, "\n")
	for _, f := range m.files {
		v.Files = append(v.Files, f.File)
	}
	return v
}

// walk visits blocks and, where visit returns true, what is inside them.
func walk(v any, visit func(object) bool) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			walk(item, visit)
		}
	case object:
		if visit(v) {
			for _, key := range []string{"text", "fields", "elements", "rows", "accessory"} {
				walk(v[key], visit)
			}
		}
	}
}

func textOf(v any) string { return as[string](as[object](v)["text"]) }

// render is m as the API shows it.
func (s *Server) render(m *message, withPayload bool) object {
	u := s.user(m.user)
	out := object{"type": "message", "ts": m.ts, "user": m.user, "team": u.team, "text": m.text}
	if replies := m.channel.threads[m.ts]; m.thread != "" {
		out["thread_ts"] = m.thread
	} else if len(replies) > 0 {
		out["thread_ts"], out["reply_count"], out["latest_reply"] = m.ts, len(replies), replies[len(replies)-1].ts
	}
	if m.user == BotUser {
		out["bot_id"], out["app_id"], out["bot_profile"] = botID, appID, object{"name": "Switchboard"}
	} else if u.app {
		out["bot_id"], out["bot_profile"] = "B"+m.user, object{"name": u.name}
	}
	if m.edited != "" {
		out["edited"] = object{"user": m.user, "ts": m.edited}
	}
	if len(m.blocks) > 0 {
		out["blocks"] = m.blocks
	}
	if withPayload && m.metadata != nil {
		out["metadata"] = m.metadata
	} else if m.metadata != nil {
		out["metadata"] = object{"event_type": m.metadata["event_type"]}
	}
	for _, f := range m.files {
		described := s.describe(f)
		if u.team != Team {
			described = object{"id": f.id, "file_access": "check_file_info"}
		}
		delete(out, "team")
		out["subtype"], out["files"] = "file_share", append(as[[]object](out["files"]), described)
	}
	maps.Copy(out, m.extra)
	return out
}

// hears reports whether the app's manifest subscribes to every message in c, the bot's own included.
func (s *Server) hears(c *channel) bool {
	return c.direct() || !s.oldManifest && c.refusal != "not_in_channel"
}

func (s *Server) announce(m *message) {
	if s.hears(m.channel) {
		s.event(m, s.render(m, true))
	}
	s.announceMention(m)
}

func (s *Server) announceMention(m *message) {
	if !m.channel.direct() && m.channel.refusal != "not_in_channel" && strings.Contains(m.text, mention) {
		event := s.render(m, true)
		event["type"] = "app_mention"
		s.event(m, event)
	}
}

func (s *Server) announceChange(m *message) {
	if !s.hears(m.channel) {
		return
	}
	event := object{"type": "message", "subtype": "message_changed", "hidden": true, "ts": s.timestamp()}
	if m.deleted {
		event["subtype"], event["deleted_ts"] = "message_deleted", m.ts
	} else {
		event["message"] = s.render(m, true)
	}
	s.event(m, event)
}

func (s *Server) event(m *message, event object) {
	team := s.user(m.user).team
	event["channel"], event["event_ts"] = m.channel.id, event["ts"]
	if event["type"] == "message" {
		event["channel_type"] = strings.TrimSuffix(m.channel.kind(), "s")
	}
	if team != Team && len(m.files) == 0 {
		event["user_team"] = team
	}
	s.emit(team, m.channel.shared, event)
}

func (s *Server) emit(team string, shared bool, event object) {
	s.deliver(&envelope{kind: eventsAPI, payload: object{
		"type": "event_callback", "team_id": team, "api_app_id": appID, "event": event, "event_id": s.id("Ev"),
		"is_ext_shared_channel": shared || team != Team,
		"authorizations":        []object{{"team_id": Team, "user_id": BotUser, "is_bot": true}}}})
}

// Emit sends any event, such as one of a type that the bot does not know.
func (s *Server) Emit(event map[string]any) { s.do(func() { s.emit(Team, false, maps.Clone(event)) }) }
