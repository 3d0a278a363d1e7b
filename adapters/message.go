package adapters

import "time"

// A Conversation is a place with a memory of its own.
type Conversation struct {
	Platform  string `json:"platform"`
	Workspace string `json:"workspace,omitempty"` // a Slack installation or a Discord guild
	Channel   string `json:"channel"`             // on Discord a thread is a channel
	Thread    string `json:"thread,omitempty"`
}

// String returns the conversation's key, platform/workspace/channel/thread.
func (c Conversation) String() string {
	return c.Platform + "/" + c.Workspace + "/" + c.Channel + "/" + c.Thread
}

// A User is a person on a platform.
type User struct {
	ID       string   `json:"id"`
	Name     string   `json:"name,omitempty"`
	Roles    []string `json:"roles,omitempty"`
	External bool     `json:"external,omitempty"` // from another organisation
	TimeZone string   `json:"time_zone,omitempty"`
	Locale   string   `json:"locale,omitempty"` // a BCP 47 tag, such as "ko-KR"
}

// A Kind says how a person addressed the bot.
type Kind string

// The kinds of message. The zero Kind is a mention, a reply or a DM.
const (
	// Slash is a slash command. Text is the command's name, with no slash, and its arguments.
	Slash Kind = "slash"
	// Click is a press on a [Button]. Text is the button's Value.
	Click Kind = "click"
)

// A Message is something a person addressed to the bot. It is stored as JSON,
// and holds all that its adapter needs to answer it from another process.
//
// A Message with no ID stands for the conversation itself: a post to it is
// not a reply to anything.
type Message struct {
	// ID is unique in the channel, and the same in every delivery.
	ID           string       `json:"id,omitempty"`
	Kind         Kind         `json:"kind,omitempty"`
	Conversation Conversation `json:"conversation"`
	// Parent is the channel whose access rules a Discord thread follows.
	Parent string    `json:"parent,omitempty"`
	Direct bool      `json:"direct,omitempty"`
	From   User      `json:"from"`
	Time   time.Time `json:"time"`
	// Text is plain text without the mention of the bot. It is empty when the
	// person wrote nothing else or the platform withheld it.
	Text        string       `json:"text,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Unread names the parts that could not be turned into text, such as "a canvas".
	Unread []string `json:"unread,omitempty"`
	// ReplyTo is the id of the message that this one replies to, whose thread
	// it continues, or whose button was clicked.
	ReplyTo string `json:"reply_to,omitempty"`
	// Handle is the adapter's own, such as a response URL. It may be secret.
	Handle string `json:"handle,omitempty"`
}

// An Attachment is a file that came with a message and is yet to be downloaded.
type Attachment struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	Size int64  `json:"size,omitempty"`
	URL  string `json:"url,omitempty"`
	// Content is all of a file that the adapter made from the message, such as a
	// pasted table as CSV. Such a file is not downloaded.
	Content string `json:"content,omitempty"`
}

// A Line is one message of other people's talk.
type Line struct {
	Speaker string
	Time    time.Time
	Text    string
}

// A Command describes a slash command, for a platform to register. Each takes
// one optional text argument if Argument, its description, is set.
type Command struct {
	Name, Description, Argument string
	// Private marks a command whose replies are all [Reply.Private].
	Private bool
}
