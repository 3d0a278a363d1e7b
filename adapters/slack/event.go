package slack

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
)

// The types of envelope that can carry a message.
const (
	kindEvent = "events_api"
	kindSlash = "slash_commands"
	kindClick = "interactive"
)

// translate returns the message in a payload, if it holds one for the bot.
// The Handle of a command or click is its response URL; that of any other
// message is the writer's team, where that is not the bot's.
func (id *identity) translate(kind string, payload []byte) (m adapters.Message, ok bool) {
	switch kind {
	case kindEvent:
		m, ok = decode[callback](payload).message(id)
	case kindSlash:
		m, ok = decode[command](payload).message(id)
	case kindClick:
		m, ok = decode[click](payload).message(id)
	}
	m.Conversation.Platform, m.Conversation.Workspace = platform, id.workspace()
	return m, ok && m.ID != "" && m.From.ID != "" && m.Conversation.Channel != ""
}

// decode reads what it can. Slack gives one field different types in different
// events, and a field that is left empty only makes the payload be ignored.
func decode[T any](payload []byte) *T {
	v := new(T)
	_ = json.Unmarshal(payload, v)
	return v
}

type callback struct {
	Shared bool `json:"is_ext_shared_channel"`
	Event  struct {
		Type, Subtype, User, Team, Text, Channel, TS string

		Thread      string `json:"thread_ts"`
		ChannelType string `json:"channel_type"`
		UserTeam    string `json:"user_team"`
		BotID       string `json:"bot_id"`
		Edited      *struct{}
		Files       []struct {
			ID, Name string
			Size     int64
			URL      string `json:"url_private_download"`
		}
	}
}

func (c *callback) message(id *identity) (adapters.Message, bool) {
	e := &c.Event
	direct := e.Type == "message" && e.ChannelType == "im"
	written := e.Subtype == "" || e.Subtype == "file_share" || e.Subtype == "thread_broadcast"
	person := e.BotID == "" && e.User != id.user && e.User != "USLACKBOT"
	if !direct && e.Type != "app_mention" || !written || !person || e.Edited != nil {
		return adapters.Message{}, false
	}
	m := adapters.Message{
		ID:           e.TS,
		Conversation: adapters.Conversation{Channel: e.Channel, Thread: e.Thread},
		Direct:       direct,
		From:         adapters.User{ID: e.User},
		Time:         parseTS(e.TS),
		Text:         plainText(e.Text, id.user),
	}
	if e.Thread != e.TS {
		m.ReplyTo = e.Thread
	}
	if !direct && e.Thread == "" {
		m.Conversation.Thread = e.TS
	}
	if team := cmp.Or(e.UserTeam, e.Team); !id.ours(team) {
		m.From.External, m.Handle = c.Shared, team
	}
	for _, f := range e.Files {
		m.Attachments = append(m.Attachments, adapters.Attachment{ID: f.ID, Name: cmp.Or(f.Name, f.ID), Size: f.Size, URL: f.URL})
	}
	return m, true
}

type command struct {
	Command, Text string

	Trigger     string `json:"trigger_id"`
	Team        string `json:"team_id"`
	Enterprise  string `json:"enterprise_id"`
	Channel     string `json:"channel_id"`
	User        string `json:"user_id"`
	ResponseURL string `json:"response_url"`
}

func (c *command) message(id *identity) (adapters.Message, bool) {
	text := cmp.Or(plainText(c.Text, id.user), "help")
	if c.Command == resetCommand {
		text = "reset"
	}
	return adapters.Message{
		ID:           c.Trigger,
		Kind:         adapters.Slash,
		Conversation: adapters.Conversation{Channel: c.Channel},
		Direct:       strings.HasPrefix(c.Channel, "D"),
		From:         adapters.User{ID: c.User, External: !id.ours(c.Team) && !id.ours(c.Enterprise)},
		Time:         time.Now(),
		Text:         text,
		Handle:       c.ResponseURL,
	}, true
}

type click struct {
	Type                      string
	Team, Enterprise, Channel struct{ ID string }
	User                      struct {
		ID   string
		Team string `json:"team_id"`
	}
	Container struct {
		TS     string `json:"message_ts"`
		Thread string `json:"thread_ts"`
	}
	Message struct {
		Thread string `json:"thread_ts"`
	}
	Actions []struct {
		Value string
		TS    string `json:"action_ts"`
	}
	ResponseURL string `json:"response_url"`
}

func (c *click) message(id *identity) (adapters.Message, bool) {
	if c.Type != "block_actions" || len(c.Actions) == 0 {
		return adapters.Message{}, false
	}
	direct := strings.HasPrefix(c.Channel.ID, "D")
	thread := cmp.Or(c.Message.Thread, c.Container.Thread)
	if thread == c.Container.TS {
		thread = "" // the message has grown a thread, but was not posted in one
	}
	team := cmp.Or(c.User.Team, c.Team.ID)
	inside := id.ours(team) || team == c.Team.ID && id.ours(c.Enterprise.ID)
	return adapters.Message{
		ID:           c.Actions[0].TS + "-" + c.User.ID,
		Kind:         adapters.Click,
		Conversation: adapters.Conversation{Channel: c.Channel.ID, Thread: thread},
		Direct:       direct,
		From:         adapters.User{ID: c.User.ID, External: !inside},
		Time:         time.Now(),
		Text:         c.Actions[0].Value,
		ReplyTo:      c.Container.TS,
		Handle:       c.ResponseURL,
	}, true
}

// parseTS returns the time in a message's id, or the epoch if it holds none.
func parseTS(ts string) time.Time {
	seconds, micros, _ := strings.Cut(ts, ".")
	s, _ := strconv.ParseUint(seconds, 10, 36)
	us, _ := strconv.ParseUint(micros, 10, 20)
	return time.Unix(int64(s), int64(us)*1000).UTC()
}

// formatTS is the id that a message written at t would have, or "" for the zero time.
func formatTS(t time.Time) string {
	if t.Unix() <= 0 {
		return ""
	}
	return strconv.FormatInt(t.Unix(), 10) + t.Format(".000000")
}
