package slack

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// How much one reading takes from Slack.
const (
	pageSize   = 200
	maxPages   = 10
	maxThreads = 20
)

// A message has only the fields that are used, since other apps put anything in the rest.
type message struct {
	Timestamp                     string `json:"ts"`
	SubType, User, Username, Text string

	Thread      string                 `json:"thread_ts"`
	ReplyCount  int                    `json:"reply_count"`
	BotID       string                 `json:"bot_id"`
	BotProfile  *struct{ Name string } `json:"bot_profile"`
	Attachments []struct{ Title, Text, Fallback string }
	Files       []struct{ ID, Name string }
	Blocks      []block
	Metadata    struct {
		Type    string               `json:"event_type"`
		Payload struct{ Key string } `json:"event_payload"`
	}
}

type block struct {
	ID string `json:"block_id"`
}

type page struct {
	messages []message
	more     bool
}

// pages yields the messages between two ids, either of which may be empty: a
// thread from its start, which always comes first, or a channel from its end.
func (a *Adapter) pages(ctx context.Context, in adapters.Conversation, after, before string) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		cursor := ""
		for range maxPages {
			messages, next, err := a.fetch(ctx, in, after, before, cursor)
			if !yield(page{messages, next != ""}, err) || err != nil || next == "" {
				return
			}
			cursor = next
		}
	}
}

// fetch returns one page, and the cursor of the next.
func (a *Adapter) fetch(ctx context.Context, in adapters.Conversation, after, before, cursor string) ([]message, string, error) {
	method := readThread
	if in.Thread == "" {
		method = "conversations.history"
	}
	var result struct {
		Messages []message
		More     struct {
			Cursor string `json:"next_cursor"`
		} `json:"response_metadata"`
	}
	err := a.invoke(ctx, method, args{"channel": in.Channel, "ts": in.Thread, "oldest": after, "latest": before,
		"cursor": cursor, "limit": pageSize, "include_all_metadata": true}, &result)
	return result.Messages, result.More.Cursor, err
}

// read gathers pages. It fails only if it could read nothing.
func (a *Adapter) read(ctx context.Context, in adapters.Conversation, after, before string) (all page, _ error) {
	for p, err := range a.pages(ctx, in, after, before) {
		if err != nil && len(all.messages) == 0 {
			return all, err
		}
		all = page{append(all.messages, p.messages...), p.more || err != nil}
	}
	return all, nil
}

// Context returns the earlier messages of m's thread, if it continues one.
func (a *Adapter) Context(ctx context.Context, m adapters.Message) ([]adapters.Line, error) {
	if m.Conversation.Thread == "" || m.Conversation.Thread == m.ID {
		return nil, nil
	}
	lines, _, err := a.History(ctx, m, time.Time{})
	return lines, err
}

// History returns what others wrote before m. A channel is read along with its
// latest threads, and stands in for the empty thread that a mention begins.
func (a *Adapter) History(ctx context.Context, m adapters.Message, since time.Time) (lines []adapters.Line, more bool, err error) {
	self, err := a.identify(ctx)
	if err != nil {
		return nil, false, explain(ctx, err)
	}
	in, after, before := m.Conversation, formatTS(since), ""
	if !since.IsZero() || in.Thread == m.ID {
		in.Thread = ""
	}
	if m.Kind == "" {
		before = m.ID
	}
	found, err := a.read(ctx, in, after, before)
	if err != nil {
		return nil, false, explain(ctx, err)
	}
	if in.Thread == "" {
		found = a.withThreads(ctx, found, in, before)
	}
	return a.lines(ctx, self, found.messages), found.more, nil
}

func (a *Adapter) withThreads(ctx context.Context, found page, in adapters.Conversation, before string) page {
	threads := 0
	for _, root := range found.messages {
		if root.ReplyCount == 0 {
			continue
		}
		if threads++; threads > maxThreads {
			return page{found.messages, true}
		}
		in.Thread = root.Timestamp
		thread, err := a.read(ctx, in, "", before)
		found = page{append(found.messages, thread.messages...), found.more || thread.more || err != nil}
	}
	return found
}

// lines puts messages in order, once each, without the bot's own and without
// notices. Other apps' are kept: a thread often hangs from an alert.
func (a *Adapter) lines(ctx context.Context, self *identity, messages []message) (lines []adapters.Line) {
	slices.SortFunc(messages, func(x, y message) int { return cmp.Compare(x.Timestamp, y.Timestamp) })
	for _, m := range slices.CompactFunc(messages, func(x, y message) bool { return x.Timestamp == y.Timestamp }) {
		if self.wrote(&m) || !slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message", "bot_message"}, m.SubType) {
			continue
		}
		parts := []string{m.Text}
		for _, card := range m.Attachments {
			parts = append(parts, card.Title, cmp.Or(card.Text, card.Fallback))
		}
		for _, f := range m.Files {
			parts = append(parts, "[file: "+f.Name+"]")
		}
		parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
		if text := plainText(strings.Join(parts, "\n"), self.user); text != "" {
			lines = append(lines, adapters.Line{Speaker: a.speaker(ctx, &m), Time: parseTS(m.Timestamp), Text: text})
		}
	}
	return lines
}

func (a *Adapter) speaker(ctx context.Context, m *message) string {
	switch {
	case m.BotProfile != nil:
		return m.BotProfile.Name
	case m.User == "":
		return cmp.Or(m.Username, m.BotID)
	}
	return cmp.Or(a.Profile(ctx, adapters.User{ID: m.User}).Name, m.User)
}

// explain words a failed reading for the chat.
func explain(ctx context.Context, err error) error {
	e, _ := errors.AsType[slackgo.SlackErrorResponse](err)
	switch {
	case busy(err):
		return errors.New(notice.ReadingTooOften.Text(ctx))
	case e.Err == "missing_scope":
		return errors.New(notice.NeedsScope.Text(ctx, cmp.Or(e.Needed, "channels:history")))
	case e.Err == "not_in_channel" || e.Err == "channel_not_found":
		return errors.New(notice.NotInChannel.Text(ctx))
	case e.Err != "":
		return errors.New(notice.ReadRefused.Text(ctx, e.Err))
	}
	return errors.New(notice.Unreachable.Text(ctx, "Slack"))
}
