package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/question"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// showResults lists the conversation's results, or shows the one that is named.
func showResults(ctx context.Context, r *handler.Request, name string) (handler.Result, error) {
	kept, err := question.Results(ctx, r)
	switch {
	case err != nil:
		return handler.Result{}, err
	case name != "":
		kept = slices.DeleteFunc(kept, func(result *record.Result) bool { return !strings.EqualFold(result.Name, name) })
		if len(kept) == 0 {
			return say(notice.NoSuchResult.Text(ctx, markdown.Escape(name), record.MaxResults, record.MaxResultBytes>>20)), nil
		}
		return showRows(ctx, kept)
	case len(kept) == 0:
		return say(notice.NoResultsKept.Text(ctx)), nil
	}
	var list strings.Builder
	for _, result := range kept {
		rows := notice.RowsFrom.Text(ctx, result.Count, markdown.Escape(result.Database))
		age := results.Age(ctx, time.Since(cmp.Or(result.AsOf, result.Time)))
		list.WriteString("- " + notice.ResultListed.Text(ctx, result.Name, markdown.Escape(result.Title), rows, age) + "\n")
	}
	return say(list.String() + "\n" + notice.ResultsHowToUse.Text(ctx, kept[len(kept)-1].Name)), nil
}

// showOtherQueries shows the results that the answer to a message, given by its number, set aside.
func showOtherQueries(ctx context.Context, r *handler.Request, message string) (handler.Result, error) {
	kept, err := question.Results(ctx, r)
	if err != nil {
		return handler.Result{}, err
	}
	kept = slices.DeleteFunc(kept, func(result *record.Result) bool { return !result.Aside || fmt.Sprint(result.Message) != message })
	if len(kept) == 0 {
		return say(notice.NoLongerOpen.Text(ctx)), nil
	}
	return showRows(ctx, kept)
}

func showRows(ctx context.Context, kept []*record.Result) (handler.Result, error) {
	var answer agents.Answer
	for _, result := range kept {
		loaded, err := result.Load(ctx)
		if err != nil {
			return handler.Result{}, err
		}
		answer.Add(loaded)
	}
	if len(kept) == 1 {
		answer.Text = "**" + markdown.Escape(kept[0].Title) + "**"
	}
	return handler.Result{Outcome: record.Handled, Answer: answer, Posts: []handler.Post{{Reply: present.Render(ctx, answer)}}}, nil
}
