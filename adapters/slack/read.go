package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	maxMessages = pageSize * maxPages
	// maxThreads leaves some of a minute's 50 readings to other questions.
	maxThreads = 35
)

// Before returns the start of m's thread and its latest replies or, outside a
// thread, the latest of the channel. The start counts towards limit. A mention
// that begins a thread has nothing before it, and costs no call.
func (a *Adapter) Before(ctx context.Context, m adapters.Message, after time.Time, limit int) ([]chat.Entry, bool, error) {
	in := m.Conversation
	if in.Thread != "" && in.Thread == m.ID {
		return nil, false, nil
	}
	self, err := a.identify(ctx)
	if err != nil {
		return nil, false, explain(ctx, err)
	}
	enough := limit
	if in.Thread != "" { // its newest come last
		enough = maxMessages
	}
	found, err := a.read(ctx, span{in: in, after: formatTS(after), before: placeOf(m)}, enough)
	if err != nil {
		return nil, false, explain(ctx, err)
	}
	messages, start := inOrder(found.items), 0
	if len(messages) > 0 && messages[0].Timestamp == in.Thread {
		start = 1
	}
	surplus := max(0, len(messages)-max(limit, start))
	return a.entries(ctx, self, m, slices.Delete(messages, start, start+surplus)), found.more || surplus > 0, nil
}

// placeOf returns m's place in its channel, or "" for a command, a click or a schedule, which have none.
func placeOf(m adapters.Message) string {
	if m.Kind != "" || formatTS(parseTS(m.ID)) != m.ID {
		return ""
	}
	return m.ID
}

// Channel returns the latest 2,000 messages since then, and the replies in the
// threads that were last written in. Slack lists a thread under the day that it
// began, so of those that began earlier, only one page of messages is searched.
func (a *Adapter) Channel(ctx context.Context, m adapters.Message, since time.Time) ([]chat.Entry, time.Time, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return nil, time.Time{}, explain(ctx, err)
	}
	s := span{in: adapters.Conversation{Channel: m.Conversation.Channel}, after: formatTS(since), before: placeOf(m)}
	found, err := a.read(ctx, s, maxMessages)
	if err != nil {
		return nil, time.Time{}, explain(ctx, err)
	}
	messages, roots, reached := found.items, slices.Clone(found.items), ""
	if found.more && len(messages) > 0 {
		reached = messages[len(messages)-1].Timestamp
	} else if s.after != "" {
		earlier, _ := a.read(ctx, span{in: s.in, before: s.after}, 1) // without them, the period's own threads are still whole
		roots = append(roots, earlier.items...)
	}
	replies, unread := a.replies(ctx, s, roots)
	entries := a.entries(ctx, self, m, inOrder(append(messages, replies...)))
	if reached = max(reached, unread); reached != "" {
		return entries, parseTS(reached), nil
	}
	return entries, since, nil
}

// replies reads the threads under roots, the last written in first. unread is the id of the newest reply that it left.
func (a *Adapter) replies(ctx context.Context, s span, roots []message) (replies []message, unread string) {
	last := func(root message) string { return cmp.Or(root.LatestReply, root.Timestamp) }
	roots = slices.DeleteFunc(roots, func(root message) bool { return root.ReplyCount == 0 || last(root) <= s.after })
	slices.SortFunc(roots, func(x, y message) int { return cmp.Compare(last(y), last(x)) })
	for i, root := range roots {
		if i == maxThreads {
			return replies, last(root)
		}
		s.in.Thread = root.Timestamp
		thread, err := a.read(ctx, s, maxMessages)
		replies = append(replies, thread.items...)
		if thread.more || err != nil && !refused(err, "thread_not_found") {
			return replies, last(root)
		}
	}
	return replies, ""
}

// inOrder puts messages in order, once each, without Slack's own notices.
func inOrder(messages []message) []message {
	messages = slices.DeleteFunc(messages, func(m message) bool { return !m.written() })
	slices.SortFunc(messages, func(x, y message) int { return cmp.Compare(x.Timestamp, y.Timestamp) })
	return slices.CompactFunc(messages, func(x, y message) bool { return x.Timestamp == y.Timestamp })
}

// entries turns the messages of at's channel into text. Other apps' are kept: a thread often hangs from an alert.
func (a *Adapter) entries(ctx context.Context, self *identity, at adapters.Message, messages []message) (entries []chat.Entry) {
	var people []string
	for i := range messages {
		m := &messages[i]
		r := self.see(m)
		e := chat.Entry{
			Line: adapters.Line{Time: parseTS(m.Timestamp), Text: r.text}, ID: m.Timestamp, Writer: cmp.Or(m.User, m.BotID),
			Link: self.link(at.Conversation.Channel, m.Thread, m.Timestamp), Files: r.files, Unread: texts(ctx, r.unread),
			Own: r.own, Addressed: self.person(m) && (at.Direct || self.mentionedIn(m)),
		}
		if r.own {
			e.PostedAs = prefixed(responsePrefix, m.key())
		}
		switch {
		case e.Text == "" && len(e.Files)+len(e.Unread) == 0:
			continue
		case m.BotProfile != nil || m.User == "":
			e.Speaker = cmp.Or(m.Username, m.botName(), m.BotID)
		default:
			people = append(people, m.User)
		}
		entries, people = append(entries, e), append(people, mentioned(e.Text)...)
	}
	a.lookUp(ctx, people...)
	ctx, cancel := context.WithTimeout(ctx, lookUpWait)
	defer cancel()
	for i := range entries {
		e := &entries[i]
		e.Text, e.Files = a.named(ctx, at.Conversation, e.Text, e.Files)
		if e.Speaker == "" {
			e.Speaker = cmp.Or(a.nameOf(ctx, at.Conversation, "@"+e.Writer), e.Writer)
		}
	}
	return entries
}

func (m *message) botName() string {
	if m.BotProfile == nil {
		return ""
	}
	return m.BotProfile.Name
}

func texts(ctx context.Context, ids []notice.ID) (all []string) {
	for _, id := range ids {
		all = append(all, id.Text(ctx))
	}
	return all
}

// Context returns the earlier messages of m's thread, if it continues one.
func (a *Adapter) Context(ctx context.Context, m adapters.Message) ([]adapters.Line, error) {
	if m.Conversation.Thread == "" {
		return nil, nil
	}
	entries, _, err := a.Before(ctx, m, time.Time{}, maxMessages)
	return linesOf(entries), err
}

// History returns what others wrote before m. A channel is read along with its
// latest threads, and stands in for the empty thread that a mention begins.
func (a *Adapter) History(ctx context.Context, m adapters.Message, since time.Time) (lines []adapters.Line, more bool, err error) {
	if thread := m.Conversation.Thread; since.IsZero() && thread != "" && thread != m.ID {
		entries, more, err := a.Before(ctx, m, since, maxMessages)
		return linesOf(entries), more, err
	}
	entries, reached, err := a.Channel(ctx, m, since)
	return linesOf(entries), reached.After(since), err
}

// linesOf leaves out the bot's own, and names in the text what a line has no field for.
func linesOf(entries []chat.Entry) (lines []adapters.Line) {
	for _, e := range entries {
		if e.Own {
			continue
		}
		for _, f := range e.Files {
			e.Text = join("\n", e.Text, "[file: "+f.Name+"]")
		}
		if len(e.Unread) > 0 {
			e.Text = join("\n", e.Text, "[not read: "+strings.Join(e.Unread, ", ")+"]")
		}
		lines = append(lines, e.Line)
	}
	return lines
}

// explain words a failed reading for the chat.
func explain(ctx context.Context, err error) error {
	e, _ := errors.AsType[slackgo.SlackErrorResponse](err)
	switch {
	case busy(err):
		return notice.ReadingTooOften.Err(ctx)
	case e.Err == "missing_scope":
		return notice.NeedsScope.Err(ctx, cmp.Or(e.Needed, "channels:history"))
	case e.Err == "not_in_channel" || e.Err == "channel_not_found":
		return notice.NotInChannel.Err(ctx)
	case e.Err != "":
		return notice.ReadRefused.Err(ctx, e.Err)
	}
	return notice.Unreachable.Err(ctx, "Slack")
}
