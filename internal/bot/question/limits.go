package question

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/text/notice"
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
	perUser, perChannel := r.Config.Limits.TokensPerUserPerDay, r.Config.Limits.TokensPerChannelPerDay
	if perUser == 0 && perChannel == 0 {
		return refusal, nil
	}
	midnight := r.Midnight()
	byAsker, inChannel, err := r.Store.Usage(ctx, r.Job.Asker, r.Job.Key.Channel, midnight)
	if err != nil {
		return refusal, err
	}
	left := time.Until(midnight.AddDate(0, 0, 1)).Round(time.Minute)
	switch {
	case perUser > 0 && byAsker.Tokens >= perUser:
		return handler.Refuse(ctx, notice.UserBudgetSpent, perUser, r.Zone.String(), left), nil
	case perChannel > 0 && inChannel.Tokens >= perChannel:
		return handler.Refuse(ctx, notice.ChannelBudgetSpent, perChannel, r.Zone.String(), left), nil
	}
	return refusal, nil
}
