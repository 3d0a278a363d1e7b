package question

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// A sight gathers what the asker can see around a question: the messages that it
// links to (links.go), those of the channel that it asks about (lookback.go),
// the talk since the bot's last turn (talk.go), the bot's own posts (posts.go)
// and the files among all these (earlier.go).
type sight struct {
	*asking
	q       *agents.Question
	browser chat.Browser
	// room is how many more tokens of all this the model can be given.
	room int
	// seen is for the model, and missed names for the person what could not be turned into text.
	seen, missed []string
}

// see adds to q what surrounds it, and notes what could not be read.
func (a *asking) see(ctx context.Context, q *agents.Question) (err error) {
	r := a.request
	s := sight{asking: a, q: q, room: a.model().Info().ContextTokens / 6, missed: slices.Clone(r.Unread)}
	if len(r.Unread) > 0 {
		s.add("These parts of the message could not be read: " + strings.Join(r.Unread, ", "))
	}
	done := r.Waiting(ctx)
	if s.browser, _ = r.Platform.(chat.Browser); s.browser == nil {
		err = s.readContext(ctx)
	} else if err = s.openLinks(ctx); err == nil {
		s.lookBack(ctx)
		err = s.catchUp(ctx)
	}
	done()
	s.perceiveFiles(ctx)
	if len(s.missed) > 0 {
		a.note(partsUnread(ctx, s.missed))
	}
	q.Context = strings.TrimSpace(strings.Join(append(s.seen, q.Context), "\n"))
	return err
}

// model returns the one that answers here, unless an expert has its own.
func (a *asking) model() model.Model {
	return a.scope.ModelOr(a.request.Models[a.request.Config.Model.Name])
}

// nothingAsked is the reply to a message with no words and no files.
func nothingAsked(ctx context.Context, m adapters.Message) string {
	if len(m.Unread) > 0 {
		return partsUnread(ctx, m.Unread)
	}
	return notice.NoQuestion.Text(ctx)
}

// partsUnread names each part once.
func partsUnread(ctx context.Context, parts []string) string {
	return notice.PartsUnread.Text(ctx, strings.Join(slices.Compact(slices.Sorted(slices.Values(parts))), "; "))
}

func (s *sight) add(text string) {
	s.seen, s.room = append(s.seen, text), s.room-model.Tokens(text)
}

// line writes an entry out in at most so many tokens, on the asker's clock.
func (s *sight) line(ctx context.Context, e chat.Entry, zone *time.Location, tokens int) string {
	text := clip.Tokens(e.Text, tokens)
	if text != e.Text {
		s.missed = append(s.missed, notice.EndOfLongMessage.Text(ctx))
	}
	for _, f := range e.Files {
		if !strings.Contains(text, f.Name) {
			text += " [file: " + f.Name + "]"
		}
	}
	if len(e.Unread) > 0 {
		text += " [could not be read: " + strings.Join(e.Unread, ", ") + "]"
	}
	e.Text = strings.TrimSpace(text)
	return transcript([]adapters.Line{e.Line}, zone)
}

// picksExpert reports whether the question begins with an expert's name and a colon.
func (s *sight) picksExpert() bool {
	name, _, found := strings.Cut(s.q.Text, ":")
	name = strings.TrimSpace(name)
	return found && slices.ContainsFunc(s.request.Experts, func(e *agents.Expert) bool { return strings.EqualFold(e.Name, name) })
}

func transcript(lines []adapters.Line, zone *time.Location) string {
	var b strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&b, "[%s] %s: %s\n", line.Time.In(zone).Format("Jan 2 15:04"), line.Speaker, line.Text)
	}
	return b.String()
}
