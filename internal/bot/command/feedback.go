package command

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/question"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

const (
	// feedbackWindow is how long after a thumbs down a message that begins with "feedback" is about it.
	feedbackWindow = time.Hour
	feedbackRunes  = 2000
	// reasonButton starts the value of each button under "What was wrong?".
	reasonButton = "reason"
)

// A reason is one of those buttons. Its word is stored.
type reason struct {
	word  string
	label notice.ID
}

var reasons = []reason{
	{"wrong", notice.ReasonWrong}, {"misunderstood", notice.ReasonMisunderstood}, {"incomplete", notice.ReasonIncomplete},
	{"unclear", notice.ReasonUnclear},
}

// askWhy follows a thumbs down.
func askWhy(ctx context.Context, r *handler.Request, number int64, voted handler.Result, said string) (handler.Result, error) {
	f, err := record.FeedbackOn(ctx, r.Store, r.Job, number)
	if err != nil {
		return voted, err
	}
	if f == nil {
		f = &record.Feedback{Question: number, Asker: r.From.ID, Channel: r.Job.Key.Channel}
	}
	prompt := adapters.Reply{Text: said + " " + notice.WhatWasWrong.Text(ctx)}
	for _, why := range reasons {
		value := fmt.Sprintf("%s:%d:%s", reasonButton, number, why.word)
		prompt.Buttons = append(prompt.Buttons, adapters.Button{Label: why.label.Text(ctx), Value: value})
	}
	return keepFeedback(ctx, r, f, voted, prompt)
}

// giveReason takes a press on a reason, whose argument is "QUESTION:WORD".
func giveReason(ctx context.Context, r *handler.Request, argument string) (handler.Result, error) {
	digits, word, _ := strings.Cut(argument, ":")
	number, _ := strconv.ParseInt(digits, 10, 64) // no question has the number 0
	f, err := record.FeedbackOn(ctx, r.Store, r.Job, number)
	if f == nil || !slices.ContainsFunc(reasons, func(why reason) bool { return why.word == word }) {
		return say(notice.NoLongerOpen.Text(ctx)), err
	}
	f.Reason = word
	return keepFeedback(ctx, r, f, handler.Result{}, adapters.Reply{Text: notice.FeedbackNoted.Text(ctx)})
}

// anyWords accepts every argument, since only the store can tell feedback from a question about feedback.
func anyWords(*handler.Snapshot, string) bool { return true }

// giveFeedback adds a person's words to their last thumbs down in the channel.
func giveFeedback(ctx context.Context, r *handler.Request, words string) (handler.Result, error) {
	f, err := record.LatestFeedback(ctx, r.Store, r.Job)
	switch {
	case err != nil:
		return handler.Result{}, err
	case words != "" && r.Kind != adapters.Slash && (f == nil || r.Time.Sub(f.Time) > feedbackWindow): // "feedback scores by month"
		return question.Ask(ctx, r)
	case words == "" || f == nil:
		return say(notice.HowToGiveFeedback.Text(ctx)), nil
	}
	all, thanks := strings.TrimSpace(f.Text+"\n"+words), notice.FeedbackNoted.Text(ctx)
	if f.Text = clip.Runes(all, feedbackRunes); f.Text != all {
		thanks += " " + notice.FeedbackCut.Text(ctx, notice.Grouped(feedbackRunes))
	}
	return keepFeedback(ctx, r, f, handler.Result{}, adapters.Reply{Text: thanks})
}

// withdrawFeedback follows a thumbs up that may replace a thumbs down.
func withdrawFeedback(ctx context.Context, r *handler.Request, number int64, voted handler.Result) (handler.Result, error) {
	f, err := record.FeedbackOn(ctx, r.Store, r.Job, number)
	if f == nil {
		return voted, err
	}
	if f.Told != nil {
		f.Told.Text = notice.FeedbackWithdrawn.Text(ctx, number)
		voted.Edits = []adapters.Post{*f.Told}
	}
	item, err := f.Item(r.Job, r.Job.Key)
	voted.Remove = append(voted.Remove, item)
	return voted, err
}

// keepFeedback adds to a result the private reply, the record, and the feedback channel's one post about it.
func keepFeedback(ctx context.Context, r *handler.Request, f *record.Feedback, result handler.Result, reply adapters.Reply,
) (handler.Result, error) {
	f.Time = r.Time
	home, news := r.Job.Key, ""
	stored, err := r.Store.TurnOf(ctx, f.Question)
	if stored != nil && stored.Key.Channel == home.Channel {
		home = stored.Key
		news, err = newsOf(ctx, r, f, stored)
	}
	if err != nil {
		return result, err
	}
	item, err := f.Item(r.Job, home)
	if news != "" {
		reply.Text += " " + notice.FeedbackShared.Text(ctx)
	}
	reply.Private = true
	result.Outcome, result.Answer.Text = record.Handled, reply.Text
	result.Put, result.Posts = append(result.Put, item), []handler.Post{{Reply: reply}}
	switch {
	case news == "":
	case f.Told != nil:
		f.Told.Text = news
		result.Edits = []adapters.Post{*f.Told}
	default:
		told := func(parts []adapters.Post) ([]memory.Item, error) {
			f.Told = &adapters.Post{To: parts[0].To, Key: parts[0].Key, ID: parts[0].ID}
			item, err := f.Item(r.Job, home)
			return []memory.Item{item}, err
		}
		result.Posts = append(result.Posts,
			handler.Post{Reply: adapters.Reply{Text: news}, Name: "feedback", To: feedbackChannel(r), Optional: true, Records: told})
	}
	return result, err
}

func feedbackChannel(r *handler.Request) adapters.Message {
	there := r.Conversation
	there.Channel, there.Thread = r.Config.Bot.FeedbackChannel, ""
	return adapters.Message{Conversation: there, Time: r.Time}
}

// newsOf returns what the feedback channel is told, in one part on any platform, or "" if it may not be.
func newsOf(ctx context.Context, r *handler.Request, f *record.Feedback, stored *memory.Turn) (string, error) {
	numeric := func(id string) bool { return strings.Trim(id, "0123456789") == "" } // as one platform's ids are, and another's are not
	if id := r.Config.Bot.FeedbackChannel; id == "" || r.Policy.Operator || numeric(id) != numeric(r.Conversation.Channel) {
		return "", nil
	}
	var turn history.Turn
	if err := json.Unmarshal(stored.Data, &turn); err != nil {
		return "", err
	}
	if may, err := maySee(ctx, r, stored.Key, turn); !may {
		return "", err
	}
	quoted := func(text string, n int) string { return markdown.Escape(clip.Line(text, n)) }
	lines := []string{notice.FeedbackNews.Text(ctx, quoted(r.Writer(ctx).Name, 40), f.Question)}
	if !r.Direct {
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
func maySee(ctx context.Context, r *handler.Request, in memory.Key, turn history.Turn) (bool, error) {
	remembered, err := history.Load(ctx, r.Store, in)
	if err != nil {
		return false, err
	}
	uploads, err := r.Store.In(ctx, in, record.UploadKind)
	if err != nil || len(uploads) > 0 {
		return false, err
	}
	policy, there := access.Policy{Config: r.Config}, feedbackChannel(r)
	open, _ := policy.Sources(there)
	barred := func(source string) bool {
		return !slices.Contains(open, source) ||
			slices.ContainsFunc(r.Config.Databases, func(db config.Database) bool { return db.Name == source && len(db.Approvers) > 0 })
	}
	experts := policy.Channel(there).Experts
	return !slices.ContainsFunc(slices.Concat(remembered.Used, turn.Used), barred) &&
		(len(experts) == 0 || slices.Contains(experts, turn.Route)), nil
}
