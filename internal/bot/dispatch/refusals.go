package dispatch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
)

func refusing(why notice.ID) handler.Func {
	return func(ctx context.Context, _ *handler.Request) (handler.Result, error) {
		return handler.Refuse(ctx, why), nil
	}
}

// refusals remembers what this process has lately refused people, so that nobody
// can make the bot fill a channel with it. The zero value is ready for use.
type refusals struct {
	mu    sync.Mutex
	told  map[string][]refusal // by asker
	swept time.Time
}

type refusal struct {
	why   notice.ID
	until time.Time
	// job is the message that was answered with it, and still is if it is tried again.
	job int64
}

// hush takes the reply out of a refusal that its asker has just been given. A
// command or a click is always answered, since the platform waits for that, but privately.
func (f *refusals) hush(r *handler.Request, result *handler.Result) {
	why := result.Refusal
	if why == "" && r.Outcome == record.Refused { // intake turned it away, and left only the words
		why = notice.ID(r.Notice)
	}
	if why == "" || r.Policy.Operator || r.Schedule != "" { // a run that is skipped must not pass for one with no news
		return
	}
	window := r.Config.Limits.RefusalWindow.Duration
	if why == notice.TooManyQuestions || result.Refusal == "" { // those limits lift sooner, and meeting one again is news
		window = min(window, time.Minute)
	}
	if r.Kind != "" {
		result.Confide()
	} else if now := time.Now(); !f.tell(r.Job.Asker, refusal{why, now.Add(window), r.Job.Number}, now) {
		result.Posts = nil
	}
}

// tell reports whether the asker is to hear of a refusal, and if so notes that they have.
func (f *refusals) tell(asker string, next refusal, now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.swept) > time.Minute {
		f.swept = now
		maps.DeleteFunc(f.told, func(asker string, _ []refusal) bool { return len(f.current(asker, now)) == 0 })
	}
	told := f.current(asker, now)
	if i := slices.IndexFunc(told, func(old refusal) bool { return old.why == next.why }); i >= 0 {
		return told[i].job == next.job
	}
	if f.told == nil {
		f.told = map[string][]refusal{}
	}
	f.told[asker] = append(told, next)
	return true
}

func (f *refusals) current(asker string, now time.Time) []refusal {
	return slices.DeleteFunc(slices.Clone(f.told[asker]), func(old refusal) bool { return !now.Before(old.until) })
}

// IsQuestion implements [chat.Judge]. Someone who has just met a limit is taken to be over it still.
func (in inbox) IsQuestion(m adapters.Message) bool {
	snapshot := in.d.snapshot.Load()
	if _, isCommand := command.Parse(snapshot, m); isCommand || m.Text == "" && len(m.Attachments) == 0 {
		return false
	}
	limits := []notice.ID{notice.TooManyQuestions, notice.UserBudgetSpent, notice.ChannelBudgetSpent, notice.BudgetSpent}
	f := &in.d.refusals
	f.mu.Lock()
	told := f.current(record.AskerOf(m), time.Now())
	f.mu.Unlock()
	return in.d.policy(snapshot, in.platform).Refusal(m) == "" &&
		!slices.ContainsFunc(told, func(r refusal) bool { return slices.Contains(limits, r.why) })
}
