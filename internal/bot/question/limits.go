package question

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// overLimit returns the refusal that says which limit the question has reached and when it lifts, or a zero Result.
func overLimit(ctx context.Context, r *handler.Request) (refusal handler.Result, err error) {
	if r.Policy.Operator {
		return refusal, nil
	}
	if r.Job.Attempt > 1 { // a question that was let in, and perhaps answered, stays in
		steps, err := r.Job.Log(r.Job.Number).Load(ctx, "")
		if err != nil || len(steps) > 0 {
			return refusal, err
		}
	}
	refusal, err = overRate(ctx, r)
	if err != nil || refusal.Refusal != "" {
		return refusal, err
	}
	return overBudget(ctx, r)
}

func overRate(ctx context.Context, r *handler.Request) (refusal handler.Result, err error) {
	perMinute := r.Config.Limits.QuestionsPerUserPerMinute
	if perMinute == 0 || r.Schedule != "" {
		return refusal, nil
	}
	oldest, err := r.Job.Earlier(ctx, perMinute, time.Minute)
	if err != nil || oldest.IsZero() {
		return refusal, err
	}
	seconds := max(int(time.Until(oldest.Add(time.Minute)).Seconds())+1, 1)
	return handler.Refuse(ctx, notice.TooManyQuestions, notice.Questions.Text(ctx, perMinute), notice.Seconds.Text(ctx, seconds)), nil
}

func overBudget(ctx context.Context, r *handler.Request) (refusal handler.Result, err error) {
	limits := r.Config.Limits
	var byAsker, inChannel, total memory.Usage
	if limits.TokensPerUserPerDay > 0 || limits.TokensPerChannelPerDay > 0 {
		byAsker, inChannel, err = r.UsageToday(ctx)
	}
	if limits.TokensPerDay > 0 && err == nil {
		total, err = r.Store.TotalUsage(ctx, r.Midnight())
	}
	if err != nil {
		return refusal, err
	}
	for _, budget := range []struct {
		limit, used int
		spent       notice.ID
	}{
		{limits.TokensPerUserPerDay, byAsker.Tokens, notice.UserBudgetSpent},
		{limits.TokensPerDay, total.Tokens, notice.BudgetSpent},
		{limits.TokensPerChannelPerDay, inChannel.Tokens, notice.ChannelBudgetSpent},
	} {
		if budget.limit > 0 && budget.used >= budget.limit {
			left := time.Until(r.Midnight().AddDate(0, 0, 1)).Round(time.Minute)
			return handler.Refuse(ctx, budget.spent, budget.limit, r.Zone.String(), left), nil
		}
	}
	return refusal, nil
}
