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

// vote records a thumb, whose argument is "QUESTION:yes" or "QUESTION:no". A
// reviewer's also verifies the answer's SQL as an example, or takes that back.
func vote(ctx context.Context, r *handler.Request, argument string) (handler.Result, error) {
	number, value, _ := strings.Cut(argument, ":")
	voted := handler.Result{Put: []memory.Item{record.VoteItem(r.Job, number, value)}}
	example, err := record.Candidate(ctx, r.Store, number)
	if err != nil {
		return voted, err
	}
	if example == nil || !r.Policy.Among(r.From, r.Policy.Reviewers(example.Database)) {
		return voted.Saying(record.Handled, notice.ThanksForVote.Text(ctx)), nil
	}
	verified, err := example.VerifiedItem(number)
	if err != nil {
		return voted, err
	}
	var text string
	switch reach := r.Policy.Reach(example.Needs); {
	case value != record.Yes:
		voted.Remove, text = []memory.Item{verified}, notice.NotAnExample.Text(ctx)
	case reach == access.OneConversation:
		text = notice.ExampleHoldsUpload.Text(ctx)
	case reach == access.SomePlaces:
		voted.Put, text = append(voted.Put, verified), notice.ExampleSavedForSome.Text(ctx, example.Database)
	default:
		voted.Put, text = append(voted.Put, verified), notice.ExampleSaved.Text(ctx, example.Database)
	}
	return voted.Saying(record.Handled, text), nil
}
