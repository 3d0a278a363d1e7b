package slack

import (
	"cmp"
	"context"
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

// A purpose is why a payload matters to the bot.
type purpose int

const (
	ignored purpose = iota
	addressed
	// stopped is a press on the agent view's stop button.
	stopped
	// overheard is talk in a thread, and aside is such talk that mentions someone else.
	overheard
	aside
	// The opening of one of the app's tabs is a DM with no ID.
	openedHome
	openedMessages
)

// translate returns the message in a payload, and what it is to the bot.
// The Handle of a command or click is its response URL; that of any other
// message is the writer's team, where that is known and is not the bot's.
func (id *identity) translate(kind string, payload []byte) (m adapters.Message, p purpose) {
	switch kind {
	case kindEvent:
		m, p = decode[callback](payload).message(id)
	case kindSlash:
		m, p = decode[command](payload).message(id), addressed
	case kindClick:
		m, p = decode[click](payload).message(id)
	}
	m.Conversation.Platform, m.Conversation.Workspace = platform, id.workspace()
	if m.ID == "" && p < openedHome || m.From.ID == "" || m.Conversation.Channel == "" {
		return m, ignored
	}
	return m, p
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
	Event  event
}

type event struct {
	message
	Type, Team, Channel, Tab string

	At          string `json:"event_ts"`
	ChannelType string `json:"channel_type"`
	UserTeam    string `json:"user_team"`
	Edited      *struct{ TS string }
}

// editLife is how long after a message an edit can make it a question. Slack
// announces a mention again at each edit, and only the inbox, which remembers a
// message for a little longer than this, knows whether it was answered.
const editLife = 30 * 24 * time.Hour

func (e *event) purpose(id *identity) purpose {
	switch {
	case !id.person(&e.message) || !e.written():
		return ignored
	case e.Type == "app_mention":
		if e.Edited != nil && parseTS(e.Edited.TS).Sub(parseTS(e.Timestamp)) > editLife {
			return ignored
		}
		return addressed
	case e.Type == "agent_session_stopped":
		return stopped
	case e.Type == "app_home_opened" && e.Tab == "home":
		return openedHome
	case e.Type == "app_home_opened" && e.Tab == "messages":
		return openedMessages
	case e.Type != "message" || e.Edited != nil:
		return ignored
	case e.ChannelType == "im":
		return addressed
	case id.mentionedIn(&e.message):
		if len(e.Files) > 0 || len(e.Attachments) > 0 { // a forward is reported to raise no app_mention
			return addressed
		}
		return ignored // app_mention brings it
	case e.Thread == "" || e.Thread == e.Timestamp:
		return ignored
	case ping.MatchString(e.Text):
		return aside
	}
	return overheard
}

func (c *callback) message(id *identity) (adapters.Message, purpose) {
	e := &c.Event
	p := e.purpose(id)
	m := adapters.Message{
		Conversation: adapters.Conversation{Channel: e.Channel, Thread: e.Thread},
		Direct:       e.ChannelType == "im" || e.Type != "message" && strings.HasPrefix(e.Channel, "D"),
		From:         adapters.User{ID: e.User},
	}
	if team := cmp.Or(e.UserTeam, e.Team); !id.ours(team) {
		m.From.External, m.Handle = c.Shared, team
	}
	switch p {
	case ignored:
		return m, p
	case openedHome, openedMessages:
		m.Time = time.Now()
		return m, p
	case stopped:
		m.ID, m.Time, m.Text = e.At, parseTS(e.At), "stop"
		return m, p
	}
	r := id.see(&e.message)
	m.ID, m.Time, m.Text, m.Attachments = e.Timestamp, parseTS(e.Timestamp), r.text, r.files
	m.Unread = texts(context.Background(), r.unread)
	if e.Edited != nil && e.Edited.TS > e.Timestamp { // it was asked then
		m.Time = parseTS(e.Edited.TS)
	}
	if e.Thread != e.Timestamp {
		m.ReplyTo = e.Thread
	}
	if e.Thread == "" && (!m.Direct || id.threadsDMs) {
		m.Conversation.Thread = e.Timestamp
	}
	return m, p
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

func (c *command) message(id *identity) adapters.Message {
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
	}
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

func (c *click) message(id *identity) (adapters.Message, purpose) {
	if c.Type != "block_actions" || len(c.Actions) == 0 {
		return adapters.Message{}, ignored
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
	}, addressed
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
