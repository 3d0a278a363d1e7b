// Package testserver is the contract of the simulated chat platforms, so that
// one test can run against each. Its subpackages are loopback servers that
// stand in for Slack, Discord, a model and the search providers.
package testserver

import (
	"encoding/json"
	"net/http"
	"time"
)

// A Platform is a chat service, from the side of the people who use it. It is
// safe for concurrent use.
type Platform interface {
	// Name is "slack" or "discord".
	Name() string
	// Config is the platform's section of a config file, ending in a newline.
	Config() string
	// Connections counts the bot's sockets that are now being sent events.
	Connections() int

	// User makes a person and returns their id.
	User(name string, roles ...string) string
	// Channel makes a channel that the bot is in.
	Channel() *Place
	// Thread makes another conversation within a channel.
	Thread(in *Place) *Place
	DM(user string) *Place

	// Say addresses the bot and returns the message's id. On Slack, the first
	// message in a Place outside a DM makes that Place its thread.
	Say(p *Place, user, text string, files ...File) string
	// Chat is Say without addressing the bot.
	Chat(p *Place, user, text string) string
	// Answer addresses the bot in reply to m, or in the thread under it.
	Answer(m Message, user, text string) string
	// Slash runs a command such as "summarize day", as each platform spells it.
	// It reports false while the bot has not registered the command.
	Slash(p *Place, user, command string) bool
	// Click presses the button with this label, as m showed it.
	Click(m Message, user, label string)
	// Remove deletes a person's message.
	Remove(p *Place, id string)
	// Close makes a channel refuse the bot's writes for good.
	Close(p *Place)

	// Replies lists the bot's messages that can be seen in p now, oldest first.
	Replies(p *Place) []Message
	// Violations lists each live ping, each link that could unfurl and each
	// size limit that the bot ran into, in any version of any message.
	Violations() []string

	// Drop cuts the bot's sockets without warning.
	Drop()
	// SetFault has fn decide the fate of each request that posts, edits or
	// uploads. text is the request's body. A nil fn ends the faults.
	SetFault(fn func(text string) Fault)
}

// A Place is somewhere to talk.
type Place struct {
	Channel, Thread string
}

// A File is attached to a message.
type File struct {
	Name string
	Data []byte
}

// A Message is one of the bot's messages as people see it.
type Message struct {
	ID string
	Place
	// Text is all that can be read: the body, any status and the footer.
	Text    string
	Files   []File
	Buttons map[string]string // values by label
	// Ephemeral messages are seen by one person. Streaming ones are still open.
	Ephemeral, Streaming bool
}

// A Fault is a way for one write to go wrong. The zero Fault is none.
type Fault struct {
	// RetryAfter refuses the write with a 429.
	RetryAfter time.Duration
	// Status refuses the write with this HTTP status.
	Status int
	// Code refuses the write with one of the platform's own errors: a name on Slack, a number on Discord.
	Code string
	// Hang leaves the write undone and unanswered until the bot gives up.
	Hang bool
	// Lose carries out the write and then breaks the connection.
	Lose bool
	// After, if set, runs once the write is carried out and before the bot hears so.
	After func()
}

// WriteJSON answers a request with v.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // a client that has left is no fault of the server's
}
