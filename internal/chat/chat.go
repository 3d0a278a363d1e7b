// Package chat holds the parts of the contract between the bot and a platform
// that are not public: optional interfaces of an [adapters.Adapter], and those
// that an adapter may look for in its [adapters.Inbox].
package chat

import (
	"context"
	"errors"
	"time"

	"github.com/switchboard/switchboard/adapters"
)

// ErrNotShared marks a Put that failed before the step that shows its file, so there is nothing to look for.
var ErrNotShared = errors.New("the file was not shared")

// An Entry is one message as a reader sees it.
type Entry struct {
	adapters.Line
	// ID is as in [adapters.Message], and Writer is the id of who wrote it.
	ID, Writer string
	// PostedAs is what Put may have returned in place of ID, for a post of the bot's whose id the platform did not tell.
	PostedAs string
	// Link opens the message. It is empty if the platform has none.
	Link string
	// Own marks the bot's posts, and Addressed the messages that the bot was handed as questions.
	Own, Addressed bool
	// Files can be downloaded with the message that the entry was read for.
	Files []adapters.Attachment
	// Unread names the parts that could not be turned into text, such as "a canvas".
	Unread []string
}

// A Browser is an Adapter that shows the bot what people see. Its errors name
// the missing permission, in words fit for the chat.
type Browser interface {
	// Before returns, oldest first, the message that m replies to or whose thread it
	// continues, whatever its age, and then the newest of those written in m's
	// conversation after the given time and before m: at most limit. more reports
	// that some between them were left unread.
	Before(ctx context.Context, m adapters.Message, after time.Time, limit int) (entries []Entry, more bool, err error)

	// Channel returns what was written in m's channel since then and before m,
	// replies in threads included, oldest first, as far as the platform's limits
	// allow. reached is since if all was read, and otherwise how far back it got.
	Channel(ctx context.Context, m adapters.Message, since time.Time) (entries []Entry, reached time.Time, err error)

	// Links returns the links to this platform's messages that a text holds.
	Links(text string) []string

	// Open reads a linked message, if m's writer may read it and so may
	// everyone who will see the answer to m. in is where it was written, with the
	// Parent of a thread, so that the caller can apply the access rules too.
	Open(ctx context.Context, m adapters.Message, link string) (e Entry, in adapters.Message, err error)
}

// A Guide is an Adapter that can lead a person from one place to another.
type Guide interface {
	// Direct returns the DM with a user of m's workspace, as a message with no ID.
	Direct(ctx context.Context, m adapters.Message, user string) (adapters.Message, error)
	// Link returns the address of m or, if it has none, of its conversation; or "".
	Link(ctx context.Context, m adapters.Message) string
	// ChannelName returns the name of m's channel as plain text, such as "#sales", or its id.
	ChannelName(ctx context.Context, m adapters.Message) string
}

// A Completer is an Adapter whose messages arrive with gaps that take a call to
// fill, for which their acknowledgement could not wait.
type Completer interface {
	// Complete returns m with names in place of ids, its writer's standing settled
	// and Unread in the language of ctx. It makes no call if there is no gap.
	Complete(ctx context.Context, m adapters.Message) adapters.Message
}

// A FileLimiter is an Adapter whose platform bounds the size of a file.
type FileLimiter interface {
	// MaxFileBytes is the size of the largest file that can be posted in answer to m.
	MaxFileBytes(m adapters.Message) int64
}

// A Listener is an Inbox that may want what is written in a thread without a mention.
type Listener interface {
	// Overhear is given a person's message in a thread or channel that is not
	// addressed to the bot. toOthers says that it mentions or replies to someone
	// else. It stores m only if the bot is to answer it, and is otherwise as Receive.
	// It is called for much of a channel's talk, so it is quick to say no.
	Overhear(ctx context.Context, m adapters.Message, toOthers bool) error
}

// A Host is an Inbox that can greet a person who has asked nothing yet.
type Host interface {
	// Welcome says what the writer of m, a DM with no ID, can ask, in their language.
	Welcome(ctx context.Context, m adapters.Message) (Welcome, error)
}

// A Welcome is the content of a home page.
type Welcome struct {
	// Text is Markdown: what this person can ask, and their schedules. It is empty for one who is refused.
	Text string
	// Prompts are up to four questions that the open sources can answer.
	Prompts []string
}

// A Judge is an Inbox that can say beforehand what it will make of a message.
type Judge interface {
	// IsQuestion is false for a command, and for a message that is sure to be refused. It does not block.
	IsQuestion(m adapters.Message) bool
}

// A Parser is an Inbox that knows the commands, in every language.
type Parser interface {
	// IsCommand is false for a question, even one that begins with a command's name. It does not block.
	IsCommand(m adapters.Message) bool
}
