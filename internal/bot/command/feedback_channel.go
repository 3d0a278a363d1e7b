package command

import (
	"context"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// feedbackChannel is a message from nobody, so that a source which is for certain users is closed to it.
func feedbackChannel(r *handler.Request) adapters.Message {
	there := r.Conversation
	there.Channel, there.Thread = r.Config.Bot.FeedbackChannel, ""
	return adapters.Message{Conversation: there, Time: r.Time}
}

// newsOf returns what the feedback channel is told, in one part on any platform, or "" if it may not be.
func newsOf(ctx context.Context, r *handler.Request, f *record.Feedback, in memory.Key, turn *history.Turn) (string, error) {
	numeric := func(id string) bool { return strings.Trim(id, "0123456789") == "" } // as one platform's ids are, and another's are not
	if id := r.Config.Bot.FeedbackChannel; id == "" || r.Policy.Operator || numeric(id) != numeric(r.Conversation.Channel) {
		return "", nil
	}
	if may, err := maySee(ctx, r, in, turn); !may {
		return "", err
	}
	lines := []string{notice.FeedbackNews.Text(ctx, quoted(r.Writer(ctx).Name, 40), f.Question)}
	if mayRead(ctx, r, in, turn) {
		lines = append(lines, notice.FeedbackQuestion.Text(ctx, quoted(turn.Question, 200)),
			notice.FeedbackAnswer.Text(ctx, quoted(turn.Answer, 250)))
	}
	if i := slices.IndexFunc(reasons, func(why reason) bool { return why.word == f.Reason }); i >= 0 {
		lines = append(lines, notice.FeedbackReason.Text(ctx, reasons[i].label.Text(ctx)))
	}
	if f.Text != "" {
		lines = append(lines, notice.FeedbackWords.Text(ctx, quoted(f.Text, 350)))
	}
	return strings.Join(lines, "\n- "), nil
}

// maySee reports whether everyone in the feedback channel may see, without an
// approval, all that an answer drew on: by itself, or by way of its conversation.
func maySee(ctx context.Context, r *handler.Request, in memory.Key, turn *history.Turn) (bool, error) {
	items, err := r.Store.In(ctx, in, record.UploadKind, record.ResultKind)
	if err != nil {
		return false, err
	}
	for _, it := range items {
		if it.Kind == record.UploadKind {
			return false, nil
		}
		if kept, err := record.DecodeResult(r.Store, it); err != nil || !kept.Open(r.Config, nil) { // it may hold what is hidden now
			return false, err
		}
	}
	remembered, err := history.Load(ctx, r.Store, in)
	if err != nil {
		return false, err
	}
	used := turn.Used
	if used == nil {
		used = turn.Behind
	}
	policy, there := access.Policy{Config: r.Config}, feedbackChannel(r)
	open, _ := policy.Sources(there)
	barred := func(source string) bool {
		return !slices.Contains(open, source) ||
			slices.ContainsFunc(r.Config.Databases, func(db config.Database) bool { return db.Name == source && len(db.Approvers) > 0 })
	}
	experts := policy.Channel(there).Experts
	return !slices.ContainsFunc(slices.Concat(remembered.Used, used), barred) &&
		(len(experts) == 0 || slices.Contains(experts, turn.Route)), nil
}

// mayRead reports whether everyone in the feedback channel can read the answer where it was posted, as they must for a link to it.
func mayRead(ctx context.Context, r *handler.Request, in memory.Key, turn *history.Turn) bool {
	platform, browses := r.Platform.(interface {
		chat.Guide
		chat.Browser
	})
	if !browses || r.Direct || len(turn.Messages) == 0 {
		return false
	}
	answer := adapters.Message{Conversation: r.Conversation, ID: turn.Messages[len(turn.Messages)-1]}
	answer.Conversation.Thread = in.Thread
	there := feedbackChannel(r)
	there.From = r.From
	_, _, err := platform.Open(ctx, there, platform.Link(ctx, answer))
	return err == nil
}
