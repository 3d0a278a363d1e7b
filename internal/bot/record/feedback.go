package record

import (
	"context"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/memory"
)

const feedbackKind = "feedback"

// A Feedback is what someone who gave an answer a thumbs down has said was wrong with it.
type Feedback struct {
	Question int64  `json:"question"`
	Asker    string `json:"asker"`
	// Channel is that of the answer's [memory.Key], and Time when they last pressed or wrote.
	Channel string    `json:"channel"`
	Time    time.Time `json:"time"`
	// Reason is the word behind the button that they pressed, and Text their own words.
	Reason string `json:"reason,omitempty"`
	Text   string `json:"text,omitempty"`
	// Told is the post in the feedback channel, without its words.
	Told *adapters.Post `json:"told,omitempty"`
}

func feedbackID(job *memory.Job, question int64) string { return fmt.Sprint(job.Asker, "/", question) }

// Item keeps the feedback of a job's asker with the answer's conversation, so that a reset there erases it.
func (f *Feedback) Item(job *memory.Job, answer memory.Key) (memory.Item, error) {
	return holding(memory.Item{Kind: feedbackKind, ID: feedbackID(job, f.Question), Key: answer}, f)
}

// FeedbackOn returns what a job's asker has said of the answer to a question, or nil.
func FeedbackOn(ctx context.Context, store Reader, job *memory.Job, question int64) (*Feedback, error) {
	return get[Feedback](ctx, store, feedbackKind, feedbackID(job, question))
}

// LatestFeedback returns the last that a job's asker gave in its channel, or nil.
func LatestFeedback(ctx context.Context, store Reader, job *memory.Job) (latest *Feedback, err error) {
	all, err := list[Feedback](ctx, store, feedbackKind, job.Asker+"/")
	for _, f := range all {
		if f.Channel == job.Key.Channel && (latest == nil || !f.Time.Before(latest.Time)) {
			latest = &f
		}
	}
	return latest, err
}

// Thumbs are all that was said of one answer.
type Thumbs struct {
	Up, Down int
	Feedback []Feedback
}

// AllThumbs returns the thumbs on every answer, by the number of its question.
func AllThumbs(ctx context.Context, store Reader) (map[int64]Thumbs, error) {
	votes, err := store.List(ctx, VoteKind, "")
	if err != nil {
		return nil, err
	}
	all := map[int64]Thumbs{}
	for _, it := range votes {
		question, _ := Voter(it)
		t := all[question]
		if string(it.Value) == Yes {
			t.Up++
		} else {
			t.Down++
		}
		all[question] = t
	}
	given, err := list[Feedback](ctx, store, feedbackKind, "")
	for _, f := range given {
		t := all[f.Question]
		t.Feedback = append(t.Feedback, f)
		all[f.Question] = t
	}
	return all, err
}
