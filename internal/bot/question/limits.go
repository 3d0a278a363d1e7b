package question

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// overLimit says which limit the question has reached and when it lifts, or returns "".
func overLimit(ctx context.Context, r *handler.Request) (refusal string, err error) {
	if r.Policy.Operator {
		return "", nil
	}
	if r.Job.Attempt > 1 { // a question that was let in, and perhaps answered, stays in
		steps, err := r.Job.Log(r.Job.Number).Load(ctx, "")
		if err != nil || len(steps) > 0 {
			return "", err
		}
	}
	refusal, err = overRate(ctx, r)
	if err != nil || refusal != "" {
		return refusal, err
	}
	return overBudget(ctx, r)
}

func overRate(ctx context.Context, r *handler.Request) (string, error) {
	perMinute := r.Config.Limits.QuestionsPerUserPerMinute
	if perMinute == 0 || r.Schedule != "" {
		return "", nil
	}
	oldest, err := r.Job.Earlier(ctx, perMinute, time.Minute)
	if err != nil || oldest.IsZero() {
		return "", err
	}
	seconds := max(int(time.Until(oldest.Add(time.Minute)).Seconds())+1, 1)
	return notice.TooManyQuestions.Text(ctx, notice.Questions.Text(ctx, perMinute), notice.Seconds.Text(ctx, seconds)), nil
}

func overBudget(ctx context.Context, r *handler.Request) (string, error) {
	perUser, perChannel := r.Config.Limits.TokensPerUserPerDay, r.Config.Limits.TokensPerChannelPerDay
	if perUser == 0 && perChannel == 0 {
		return "", nil
	}
	midnight := r.Midnight()
	byAsker, inChannel, err := r.Store.Usage(ctx, r.Job.Asker, r.Job.Key.Channel, midnight)
	if err != nil {
		return "", err
	}
	left := time.Until(midnight.AddDate(0, 0, 1)).Round(time.Minute).String()
	switch {
	case perUser > 0 && byAsker.Tokens >= perUser:
		return notice.UserBudgetSpent.Text(ctx, perUser, r.Zone.String(), left), nil
	case perChannel > 0 && inChannel.Tokens >= perChannel:
		return notice.ChannelBudgetSpent.Text(ctx, perChannel, r.Zone.String(), left), nil
	}
	return "", nil
}
