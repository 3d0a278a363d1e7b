package question

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// How many of the messages before a question, the newest, go with it. Most of
// a thread bears on the question, and most of a channel does not.
const (
	maxThreadTalk  = 50
	maxChannelTalk = 20
)

// rootOf returns the id of the message whose thread m continues, or "".
func rootOf(m adapters.Message) string {
	switch {
	case m.Conversation.Thread != "":
		return m.ReplyTo
	case m.Parent != "" && m.ID != m.Conversation.Channel: // a thread that is a channel has its first message's id
		return m.Conversation.Channel
	}
	return ""
}

// targetOf returns the id of the one message that m replies to, or "".
func targetOf(m adapters.Message) string {
	if m.Conversation.Thread != "" {
		return ""
	}
	return m.ReplyTo
}

// followsTalk reports whether the question is one message in the flow of a conversation, as no command or schedule is.
func (a *asking) followsTalk() bool { return a.carried.Asked.Kind == "" && !a.carried.Scheduled }

// readUpTo returns up to when a question has caught up on the talk, or zero if it has not.
func (a *asking) readUpTo(q agents.Question) time.Time {
	if !a.followsTalk() {
		return time.Time{}
	}
	return q.Time
}

// catchUp reads the message that the question replies to, and what others have written since the bot's last turn.
func (s *sight) catchUp(ctx context.Context) (err error) {
	if !s.followsTalk() {
		return nil
	}
	m := s.request.Message
	root, target := rootOf(m), targetOf(m)
	if s.bringBack(target) {
		target = ""
	}
	after, limit := s.memory.Read, maxChannelTalk
	switch {
	case root != "": // all of it, since a file from before the last turn may be needed only now
		limit = maxThreadTalk
		if after, err = s.request.Job.ErasedAt(ctx); err != nil {
			return err
		}
	case !m.Direct && !after.IsZero():
	case target != "":
		after = m.Time
	default:
		return nil
	}
	from := after
	if start := s.recentFrom(); root != "" && start.After(from) {
		from = start
	}
	entries, more, err := s.browser.Before(ctx, m, from, limit)
	if err != nil && root+target != "" {
		s.note(notice.TalkUnread.Text(ctx, err.Error()))
	}
	entries = slices.DeleteFunc(entries, func(e chat.Entry) bool { return e.ID != target && !e.Time.After(after) })
	// What was left unread is older than every entry but the root and the target.
	more = more && !slices.ContainsFunc(entries, func(e chat.Entry) bool { return e.ID != root && e.ID != target && !s.isNew(e) })

	news, err := s.sift(ctx, entries, root, target)
	if dropped := s.addTalk(ctx, news, root, target); root != "" && (more || dropped) {
		s.note(notice.OlderUnread.Text(ctx))
	}
	return err
}

// recentFrom returns when the recent part of a long thread begins, or zero for a short one. Slack
// lists a thread from its start, so without this each question would cost more than the last.
func (s *sight) recentFrom() time.Time {
	const turns = maxThreadTalk / 2 // each is two messages
	stored := s.memory.Stored
	if len(stored) < turns && s.memory.Summary == "" {
		return time.Time{}
	}
	for _, turn := range stored[max(0, len(stored)-turns):] {
		if !turn.Read.IsZero() { // a command or a schedule reads no talk
			return turn.Read
		}
	}
	return time.Time{}
}

func (s *sight) isNew(e chat.Entry) bool { return e.Time.After(s.memory.Read) }

// sift takes the entries' files and the bot's own posts into the scope, and returns the talk that the model has not had.
func (s *sight) sift(ctx context.Context, entries []chat.Entry, root, target string) (news []chat.Entry, err error) {
	for _, e := range entries {
		isTarget := e.ID == target
		fresh := isTarget || s.isNew(e)
		known := s.remembers(e.ID)
		if !known && (isTarget || e.ID == root) && (e.Own || e.Addressed) {
			if known, err = s.adopt(ctx, e.ID, e.PostedAs); err != nil {
				return nil, err
			}
			if !known && e.Own && fresh {
				s.note(notice.OwnPostUnread.Text(ctx))
			}
		}
		if e.Own {
			continue
		}
		bears := isTarget || root != ""
		if bears || e.Writer == s.request.From.ID || s.namesFileOf(e) {
			s.offerFiles(ctx, e, fresh && !s.remembers(e.ID), isTarget)
		}
		if fresh && bears {
			s.missed = append(s.missed, e.Unread...)
		}
		if fresh && !known && (e.Text != "" || len(e.Files) > 0) {
			news = append(news, e)
		}
	}
	return news, nil
}

// addTalk adds the root and the target, and as many of the newest other entries as there is room for.
func (s *sight) addTalk(ctx context.Context, entries []chat.Entry, root, target string) (dropped bool) {
	if len(entries) == 0 {
		return false
	}
	zone, room, lines := s.q.Local().Location(), s.room, make([]string, len(entries))
	for i, e := range entries {
		if e.ID == root || e.ID == target {
			lines[i] = s.line(ctx, e, zone, room/2)
			room -= model.Tokens(lines[i])
		}
		if e.ID == target {
			lines[i] = "(The question replies to this:) " + lines[i]
		}
	}
	for i, e := range slices.Backward(entries) {
		if lines[i] != "" {
			continue
		}
		line := s.line(ctx, e, zone, s.room/3)
		if room -= model.Tokens(line); room < 0 {
			dropped = true
			break
		}
		lines[i] = line
	}
	s.add(strings.TrimSpace(strings.Join(lines, "")))
	return dropped
}

// readContext is catchUp for a platform that is only an [adapters.Reader]. It reads the message that
// the question replies to or, while the bot remembers nothing of a thread, the thread since its last reset.
func (s *sight) readContext(ctx context.Context) (err error) {
	m := s.request.Message
	reader, canRead := s.request.Platform.(adapters.Reader)
	if !canRead || !s.followsTalk() {
		return nil
	}
	var since time.Time
	switch {
	case rootOf(m) != "" && len(s.scope.History) == 0:
		if since, err = s.request.Job.ErasedAt(ctx); err != nil {
			return err
		}
	case targetOf(m) != "":
		m.Parent = "" // which leaves the thread unread
	default:
		return nil
	}
	lines, err := reader.Context(ctx, m)
	if err != nil {
		s.note(notice.TalkUnread.Text(ctx, err.Error()))
	}
	lines = slices.DeleteFunc(lines, func(line adapters.Line) bool { return !since.IsZero() && !line.Time.After(since) })
	s.add(strings.TrimSpace(transcript(lines[max(0, len(lines)-maxThreadTalk):], s.q.Local().Location())))
	return nil
}

// talkReader returns an [agents.Scope]'s Talk, which is nil where the platform cannot read.
func talkReader(r *handler.Request, asked adapters.Message) func(context.Context, time.Time) (string, bool, error) {
	reader, canRead := r.Platform.(adapters.Reader)
	if !canRead {
		return nil
	}
	return func(ctx context.Context, since time.Time) (string, bool, error) {
		lines, more, err := reader.History(ctx, asked, since)
		asker := *r
		asker.Message = asked
		clock := agents.Question{Zone: cmp.Or(asker.Writer(ctx).TimeZone, r.Zone.String())}
		return transcript(lines, clock.Local().Location()), more, err
	}
}
