package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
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
	return keepFeedback(ctx, r, cmp.Or(f, newFeedback(r, number)), voted, whatWasWrong(ctx, number, said))
}

func newFeedback(r *handler.Request, number int64) *record.Feedback {
	return &record.Feedback{Question: number, Asker: r.From.ID, Channel: r.Job.Key.Channel}
}

func whatWasWrong(ctx context.Context, number int64, said string) adapters.Reply {
	prompt := adapters.Reply{Text: strings.TrimSpace(said + " " + notice.WhatWasWrong.Text(ctx))}
	for _, why := range reasons {
		value := fmt.Sprintf("%s:%d:%s", reasonButton, number, why.word)
		prompt.Buttons = append(prompt.Buttons, adapters.Button{Label: why.label.Text(ctx), Value: value})
	}
	return prompt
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

// giveFeedback adds a person's words to their last thumbs down in the channel or, if
// they have had an answer since, gives that answer a thumbs down with those words.
func giveFeedback(ctx context.Context, r *handler.Request, words string) (result handler.Result, err error) {
	f, err := record.LatestFeedback(ctx, r.Store, r.Job)
	if err != nil {
		return result, err
	}
	last, err := r.Store.LastTurn(ctx, r.Job.Key, r.Kind == adapters.Slash, r.Job.Asker)
	if err != nil {
		return result, err
	}
	answeredSince := last != nil && (f == nil || last.Sent.After(f.Time))
	awaited := f != nil && !answeredSince && r.Time.Sub(f.Time) < feedbackWindow
	switch {
	case words != "" && r.Kind != adapters.Slash && !awaited: // "feedback scores by month"
		return question.Ask(ctx, r)
	case answeredSince:
		f = newFeedback(r, last.Number)
		vote := record.VoteItem(r.Job, fmt.Sprint(last.Number), record.No)
		vote.Key = last.Key
		result.Put = []memory.Item{vote}
	case f == nil:
		return say(notice.HowToGiveFeedback.Text(ctx)), nil
	}
	result.Question = "feedback" // the words go when the feedback does, so the trace must not hold them
	about, err := subjectOf(ctx, r, f)
	if err != nil {
		return result, err
	}
	if words == "" {
		return keepFeedback(ctx, r, f, result, whatWasWrong(ctx, f.Question, about))
	}
	all, thanks := strings.TrimSpace(f.Text+"\n"+words), strings.TrimSpace(about+" "+notice.FeedbackNoted.Text(ctx))
	if f.Text = clip.Runes(all, feedbackRunes); f.Text != all {
		thanks += " " + notice.FeedbackCut.Text(ctx, notice.Grouped(feedbackRunes))
	}
	return keepFeedback(ctx, r, f, result, adapters.Reply{Text: thanks})
}

// subjectOf says which question some feedback is taken to be about, if that is remembered.
func subjectOf(ctx context.Context, r *handler.Request, f *record.Feedback) (string, error) {
	_, turn, err := answerTo(ctx, r, f)
	if turn == nil {
		return "", err
	}
	return notice.FeedbackIsOn.Text(ctx, quoted(turn.Question, 80)), nil
}

// answerTo returns the turn that some feedback is about, or nil, and the conversation that the feedback belongs with.
func answerTo(ctx context.Context, r *handler.Request, f *record.Feedback) (memory.Key, *history.Turn, error) {
	stored, err := r.Store.TurnOf(ctx, f.Question)
	if stored == nil || stored.Key.Channel != r.Job.Key.Channel {
		return r.Job.Key, nil, err
	}
	var turn history.Turn
	if err := json.Unmarshal(stored.Data, &turn); err != nil {
		return stored.Key, nil, fmt.Errorf("read turn %d: %w", stored.ID, err)
	}
	return stored.Key, &turn, nil
}

func quoted(text string, n int) string { return markdown.Escape(clip.Line(text, n)) }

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
	var news string
	home, turn, err := answerTo(ctx, r, f)
	if turn != nil {
		news, err = newsOf(ctx, r, f, home, turn)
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
