package command

import (
	"context"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// vote records a thumb, whose argument is "QUESTION:yes" or "QUESTION:no", and asks what was wrong after a no.
func vote(ctx context.Context, r *handler.Request, argument string) (handler.Result, error) {
	digits, value, _ := strings.Cut(argument, ":")
	item := record.VoteItem(r.Job, digits, value)
	number, _ := record.Voter(item)
	voted := handler.Result{Put: []memory.Item{item}}
	said, err := verify(ctx, r, digits, value == record.Yes, &voted)
	switch {
	case err != nil:
		return voted, err
	case value == record.Yes:
		return withdrawFeedback(ctx, r, number, voted.Saying(record.Handled, said))
	}
	return askWhy(ctx, r, number, voted, said)
}

// verify has a reviewer's thumb verify the answer's SQL as an example, or take that back. It returns what to tell the voter.
func verify(ctx context.Context, r *handler.Request, question string, up bool, voted *handler.Result) (string, error) {
	example, err := record.Candidate(ctx, r.Store, question)
	if example == nil || !r.Policy.Among(r.From, r.Policy.Reviewers(example.Database)) {
		return notice.ThanksForVote.Text(ctx), err
	}
	verified, err := example.VerifiedItem(question)
	saved := notice.ExampleSaved
	switch reach := r.Policy.Reach(example.Needs); {
	case !up:
		voted.Remove = []memory.Item{verified}
		return notice.NotAnExample.Text(ctx), err
	case reach == access.OneConversation:
		return notice.ExampleHoldsUpload.Text(ctx), err
	case reach == access.SomePlaces:
		saved = notice.ExampleSavedForSome
	}
	voted.Put = append(voted.Put, verified)
	return saved.Text(ctx, example.Database), err
}
