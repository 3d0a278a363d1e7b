// Package adapters is the contract between the bot and a chat platform: a
// [Conversation], a [Message] in and a [Post] out. An adapter only translates.
// Order, access, limits, commands, pacing and retries belong to its caller.
package adapters

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// An Adapter connects the bot to one platform. Its methods may be called from
// several goroutines, and all but Run may be called before Run has connected
// and after it has returned.
type Adapter interface {
	// Name is the Platform of the adapter's conversations, such as "slack".
	Name() string

	// Run hands every message addressed to the bot to the inbox, reconnecting
	// as needed. It returns nil once ctx ends or there will be no more input,
	// and an error that names the fix for a fault that waiting cannot cure.
	Run(ctx context.Context, inbox Inbox) error

	// Split divides a reply into parts that each fit one message. The same
	// reply always gives the same parts.
	Split(r Reply) []Reply

	// Put creates the message for one part or, when p.ID is set, replaces it,
	// and returns its id. It tries once. Nothing in the message pings anyone
	// or unfurls. A draft that the adapter cannot afford fails at once with a
	// [*Busy]. After any error but that and [ErrUndeliverable], the message
	// may or may not exist. The caller waits out a Busy and [ErrUnavailable],
	// and repeats a call that failed in any other way only a few times.
	Put(ctx context.Context, p Post) (id string, err error)

	// Find returns the id of the message that an earlier Put with the same To
	// and Key created, perhaps in another process, or "" if there is none or
	// the bot is not allowed to look.
	Find(ctx context.Context, p Post) (id string, err error)

	// Delete removes the message p.ID. One that is already gone is no error.
	Delete(ctx context.Context, p Post) error
}

// An Inbox is the bot as an adapter sees it. It is safe for concurrent use.
type Inbox interface {
	// Receive stores m durably. Acknowledge m to the platform only after a nil
	// result. Receiving the same message again is harmless. Calls for one
	// channel must follow each other in order of arrival; other channels
	// should not wait for them, so that their commits can be shared.
	Receive(ctx context.Context, m Message) error

	// Connected reports that the link to the platform has come up or gone down.
	Connected(up bool)

	// Save keeps a little of the adapter's own state across restarts.
	Save(ctx context.Context, key string, value []byte) error

	// Load returns what was saved under keys that start with prefix.
	Load(ctx context.Context, prefix string) (map[string][]byte, error)
}

// A Typer is an Adapter that can show that work has begun without posting.
type Typer interface {
	// Typing is best effort, and the sign fades by itself. It reports whether
	// there is such a sign where m was written.
	Typing(ctx context.Context, m Message) bool
}

// A Namer is an Adapter whose messages arrive without the writer's profile.
type Namer interface {
	// Profile returns u with what the platform knows of its name and time
	// zone, or unchanged if that cannot be had.
	Profile(ctx context.Context, u User) User
}

// A Roster is an Adapter that can say how a person stands now, for a question
// that is asked long after they wrote it.
type Roster interface {
	// Member returns m's writer with their present roles, or false if they have left.
	Member(ctx context.Context, m Message) (u User, present bool, err error)
}

// A RoleKeeper is an Adapter whose people may have roles. The access rules for
// roles then apply to everyone there, even to someone who has none.
type RoleKeeper interface {
	HasRoles() bool
}

// A Reader is an Adapter that can read what other people wrote. Its errors
// name the missing permission, in words fit for the chat.
type Reader interface {
	// Context returns what m refers to, oldest first: the earlier messages of
	// its thread, or the message it replies to. The bot's own are left out.
	Context(ctx context.Context, m Message) ([]Line, error)

	// History returns what people wrote before m, oldest first: in m's
	// conversation when since is zero, and otherwise in its channel since then.
	// more reports that older lines were left unread.
	History(ctx context.Context, m Message, since time.Time) (lines []Line, more bool, err error)
}

// A Downloader is an Adapter whose messages can carry files.
type Downloader interface {
	// Download returns the content of one of m's files. It refuses more than
	// limit bytes. Its errors are fit for the chat.
	Download(ctx context.Context, m Message, a Attachment, limit int64) ([]byte, error)
}

// ErrUndeliverable marks a Put that cannot succeed however often it is tried:
// the channel is archived, say, or the bot may not write there.
var ErrUndeliverable = errors.New("undeliverable")

// ErrUnavailable marks a call that failed because the platform as a whole is
// down or out of reach. That passes, and no other call would do better meanwhile.
var ErrUnavailable = errors.New("the platform is unavailable")

// ErrGone marks a Put whose message, p.ID, can no longer be edited.
var ErrGone = errors.New("message is gone")

// Busy is the error of a call that had no effect because of a rate limit.
type Busy struct {
	// RetryAfter is how long to wait before the same call.
	RetryAfter time.Duration
}

func (b *Busy) Error() string { return fmt.Sprintf("rate limited for %v", b.RetryAfter) }
