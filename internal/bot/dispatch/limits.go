package dispatch

import (
	"context"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/internal/bot/present"
)

// overLimit says which limit the question has reached and when it lifts, or returns "".
func (t *turn) overLimit(ctx context.Context) (string, error) {
	limits := t.Settings.Limits
	if t.policy.Operator {
		return "", nil
	}
	if t.job.Attempt > 1 { // a question that was let in, and perhaps answered, stays in
		if steps, err := t.job.Log(t.job.Number).Load(ctx, ""); len(steps) > 0 || err != nil {
			return "", err
		}
	}
	if n := limits.QuestionsPerUserPerMinute; n > 0 && t.Schedule == "" {
		earlier, err := t.job.Earlier(ctx, n, time.Minute)
		if err != nil {
			return "", err
		}
		if !earlier.IsZero() {
			seconds := max(int(time.Until(earlier.Add(time.Minute)).Seconds())+1, 1)
			return fmt.Sprintf("Sorry, you have reached the limit of %s a minute. It lifts in %s.", present.Count(n, "question"), present.Count(seconds, "second")), nil
		}
	}
	if limits.TokensPerUserPerDay+limits.TokensPerChannelPerDay == 0 {
		return "", nil
	}
	today := t.today()
	byAsker, inChannel, err := t.Store.Usage(ctx, t.job.Asker, t.job.Key.Channel, today)
	const spent = "Sorry, %s reached the limit of %d tokens a day. It lifts at midnight, %s time, in %v."
	left := time.Until(today.AddDate(0, 0, 1)).Round(time.Minute)
	switch {
	case exceeds(byAsker.Tokens+1, limits.TokensPerUserPerDay):
		return fmt.Sprintf(spent, "you have", limits.TokensPerUserPerDay, t.zone, left), err
	case exceeds(inChannel.Tokens+1, limits.TokensPerChannelPerDay):
		return fmt.Sprintf(spent, "this channel has", limits.TokensPerChannelPerDay, t.zone, left), err
	}
	return "", err
}

func (d *Dispatcher) today() time.Time {
	year, month, day := time.Now().In(d.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, d.zone)
}

func (t *turn) usage(ctx context.Context, _ string) (string, error) {
	byAsker, inChannel, err := t.Store.Usage(ctx, t.job.Asker, t.job.Key.Channel, t.today())
	line := func(who string, questions, tokens, limit int) string {
		text := fmt.Sprintf("- %s: %s, %s", who, present.Count(questions, "question"), present.Count(tokens, "token"))
		if limit > 0 {
			text += fmt.Sprintf(" of %d", limit)
		}
		return text
	}
	limits := t.Settings.Limits
	return fmt.Sprintf("Since midnight, %s time:\n%s\n%s", t.zone,
		line("You", byAsker.Questions, byAsker.Tokens, limits.TokensPerUserPerDay),
		line("This channel", inChannel.Questions, inChannel.Tokens, limits.TokensPerChannelPerDay)), err
}
