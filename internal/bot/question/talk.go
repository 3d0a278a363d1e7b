package question

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// maxTalk is how many of the messages around a question, the newest, go with it.
const maxTalk = 50

// surroundingTalk reads the message that the question replies to or, while the
// bot remembers nothing of a thread, the thread since its last reset.
func (a *asking) surroundingTalk(ctx context.Context) (string, error) {
	r, m := a.request, a.request.Message
	reader, canRead := r.Platform.(adapters.Reader)
	if !canRead || m.Kind != "" || a.carried.Scheduled {
		return "", nil
	}
	var since time.Time
	inThread := m.Parent != "" || m.Conversation.Thread != "" && m.ReplyTo != ""
	switch {
	case inThread && len(a.scope.History) == 0:
		erasedAt, err := r.Job.ErasedAt(ctx)
		if err != nil {
			return "", err
		}
		since = erasedAt
	case m.ReplyTo != "" && m.Conversation.Thread == "":
		m.Parent = "" // which leaves the thread unread
	default:
		return "", nil
	}
	lines, err := reader.Context(ctx, m)
	if err != nil {
		a.note(notice.TalkUnread.Text(ctx, err.Error()))
	}
	lines = slices.DeleteFunc(lines, func(line adapters.Line) bool { return !since.IsZero() && !line.Time.After(since) })
	return transcript(lines[max(0, len(lines)-maxTalk):], r.Zone), nil
}

// talkReader returns an [agents.Scope]'s Talk, which is nil where the platform cannot read.
func talkReader(r *handler.Request, asked adapters.Message) func(context.Context, time.Time) (string, bool, error) {
	reader, canRead := r.Platform.(adapters.Reader)
	if !canRead {
		return nil
	}
	return func(ctx context.Context, since time.Time) (string, bool, error) {
		lines, more, err := reader.History(ctx, asked, since)
		return transcript(lines, r.Zone), more, err
	}
}

func transcript(lines []adapters.Line, zone *time.Location) string {
	var b strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&b, "[%s] %s: %s\n", line.Time.In(zone).Format("Jan 2 15:04"), line.Speaker, line.Text)
	}
	return b.String()
}
