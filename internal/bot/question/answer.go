package question

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/pause"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/router"
)

// conclude turns where the run with the given number ended into what the dispatcher must do.
func (a *asking) conclude(ctx context.Context, run int64, ended *router.Result) (_ *handler.Result, err error) {
	a.noteEarlierFiles()
	var result handler.Result
	switch {
	case ended.Pause != nil:
		result, err = pause.Open(ctx, a.request, a.carried, run, *ended)
	case ended.Rejected:
		result = withNotes(ctx, record.Rejected, notice.NotApproved.Text(ctx), a.carried.Notes)
	case ended.Route == "" && len(a.unread) > 0: // the file would have opened the expert
		why := markdown.Escape(strings.Join(a.unread, "; "))
		result = handler.Say(record.Refused, notice.NeedsTheFile.Text(ctx, why))
	case ended.Route == "":
		result = withNotes(ctx, record.Refused, ended.Answer.Text, a.carried.Notes)
	default:
		result, err = a.answer(ctx, *ended)
	}
	result.Route = ended.Route
	return &result, err
}

func withNotes(ctx context.Context, outcome record.Outcome, text string, notes []string) handler.Result {
	answer := agents.Answer{Text: text, Evidence: agents.Evidence{Notes: notes}}
	return handler.Result{Outcome: outcome, Answer: answer, Posts: []handler.Post{{Reply: present.Render(ctx, answer)}}}
}

func (a *asking) answer(ctx context.Context, ended router.Result) (handler.Result, error) {
	answer := ended.Answer
	answer.Notes = slices.Concat(a.carried.Notes, a.unseenImages(ctx, ended), answer.Notes)
	answer.Sources = slices.Concat(answer.Sources, a.carried.Sources)
	result := handler.Result{Outcome: record.Answered, Turn: a.turn(ended)}
	if err := a.keep(ctx, ended.Question.Text, &answer, result.Turn.Behind, &result); err != nil {
		return result, err
	}

	example := a.example(ended, result.Turn.Used)
	if example != nil {
		candidate, err := example.CandidateItem(a.request.Job)
		if err != nil {
			return result, err
		}
		result.Put = append(result.Put, candidate)
	}
	exports, release, err := a.writeExports(ctx, ended.Question, &answer)
	if err != nil {
		return result, err
	}
	reply := present.Render(ctx, answer)
	result.Answer, result.Release, reply.Files = answer, release, append(reply.Files, exports...)
	reply.Footer = a.footer(ctx, ended)
	if example != nil || !a.request.Policy.Operator { // at the terminal, a vote that verifies nothing has no reader
		reply.Buttons = thumbs(a.request.Job.Number)
	}
	if slices.ContainsFunc(answer.Queries, func(q agents.Query) bool { return q.Aside }) {
		others := adapters.Button{Label: notice.OtherQueries.Text(ctx), Value: fmt.Sprintf("%s:%d", record.ResultKind, a.request.Job.Number)}
		reply.Buttons = append(reply.Buttons, others)
	}
	result.Posts = []handler.Post{{Reply: reply}}
	return result, nil
}

func (a *asking) footer(ctx context.Context, ended router.Result) string {
	switch {
	case a.carried.Schedule != "":
		return notice.ByExpertForSchedule.Text(ctx, ended.Route, a.carried.Schedule, ended.Question.Text)
	case a.carried.Scheduled:
		return notice.ByExpertForASchedule.Text(ctx, ended.Route, ended.Question.Text)
	}
	return notice.ByExpert.Text(ctx, ended.Route)
}

func thumbs(question int64) []adapters.Button {
	vote := fmt.Sprintf("%s:%d:", record.VoteKind, question)
	return []adapters.Button{{Label: "👍", Value: vote + record.Yes}, {Label: "👎", Value: vote + record.No}}
}

// turn is what the conversation remembers of the answer.
func (a *asking) turn(ended router.Result) *handler.Turn {
	r := a.request
	turn := &handler.Turn{Turn: history.NewTurn(ended.Question, ended.Route, ended.Answer)}
	turn.Read = a.readUpTo(ended.Question)
	open, _ := r.Policy.Sources(a.carried.Asked)
	if turn.Private || a.scope.Private { // any open source may be in it, if only by way of an earlier turn
		turn.Behind = open
	}
	turn.Used = a.sourcesUsed(ended.Answer, open)

	m := a.model()
	budget := min(r.Config.Memory.HistoryTokens, m.Info().ContextTokens/3)
	if history.Tokens(a.scope.History...)+history.Tokens(turn.Turn.Turn) > budget {
		turn.FoldWith, turn.Budget = m, budget
	}
	return turn
}
