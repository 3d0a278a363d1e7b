package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

// A message under which the process has died suspectAt times in a row, with no
// step saved, runs with no other suspect beside it. So a bystander gets its
// answer, and only the cause reaches giveUpAt.
const (
	suspectAt = 4
	giveUpAt  = 9
)

// A turn is one attempt at one message.
type turn struct {
	*Dispatcher
	envelope
	job      *memory.Job
	adapter  adapters.Adapter
	courier  *present.Courier
	recorder *trace.Recorder

	// target is where the reply goes.
	target present.Target
	// end is saved once the reply has been delivered.
	end    memory.Ending
	report Report
	// then runs once the message is finished.
	then func()
}

// drain deals with a lane's messages, in order.
func (d *Dispatcher) drain(lease context.Context, lane string) {
	ctx, cancel := context.WithCancel(d.alive)
	defer cancel()
	defer context.AfterFunc(lease, cancel)()
	for wait := 100 * time.Millisecond; d.closing.Err() == nil && ctx.Err() == nil; {
		job, err := d.Store.Next(ctx, lane)
		if job == nil && err == nil {
			return
		}
		if err == nil {
			if err = d.attempt(trace.WithID(ctx, job.Number), job); err == nil {
				continue
			}
			release, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
			_ = job.Release(release) // at worst this attempt counts as a stall
			cancel()
		}
		if errors.Is(err, errNoPlatform) { // another replica may have it, or a later start
			sleep(d.closing, time.Second)
			return
		}
		if errors.Is(err, memory.ErrOvertaken) || errors.Is(err, present.ErrNotHeld) || ctx.Err() != nil {
			return
		}
		d.Logger.Error("a conversation is held up; trying again", "conversation", lane, "error", err)
		sleep(d.closing, wait)
		wait = min(2*wait, 10*time.Second)
	}
}

var errNoPlatform = errors.New("the message's platform is not configured")

// attempt finishes a job, or returns why it must be tried again.
func (d *Dispatcher) attempt(ctx context.Context, job *memory.Job) error {
	t := &turn{Dispatcher: d, job: job}
	ctx, t.recorder = trace.Begin(ctx)
	err := json.Unmarshal(job.Payload, &t.envelope)
	if t.adapter = d.adapters[t.Conversation.Platform]; err != nil || t.adapter == nil {
		if err == nil && time.Since(job.Sent) < 24*time.Hour {
			return errNoPlatform
		}
		t.report = Report{Outcome: Undeliverable, Err: cmp.Or(err, errNoPlatform)}
		return t.finish(ctx)
	}
	t.courier = present.NewCourier(t.adapter, job, job.Receipt, job.Attempt > 1, d.Logger)
	t.target = present.Target{To: t.Message, Name: job.Key.Channel + "/" + job.ID}

	if job.Stalls >= suspectAt && job.Stalls < giveUpAt {
		leave, err := t.waitToRunAlone(ctx)
		if err != nil {
			return err
		}
		defer leave()
	}
	err = panics.Catch(func() error { return t.respond(ctx) })
	if err != nil && !mustRetry(ctx, err) && !errors.Is(err, adapters.ErrUndeliverable) {
		// Whatever the run had meant to leave behind, it did not get that far.
		t.end.Turn, t.end.Put, t.then = nil, nil, nil
		apology := t.fail(err)
		err = panics.Catch(func() error { return t.say(ctx, apology) })
	}
	if err != nil && mustRetry(ctx, err) {
		return err
	} else if err != nil {
		t.report.Outcome, t.report.Err, t.end.Turn = Undeliverable, err, nil
	}
	return t.finish(ctx)
}

// waitToRunAlone does not let the wait count against the message.
func (t *turn) waitToRunAlone(ctx context.Context) (leave func(), err error) {
	if err := t.job.Release(ctx); err != nil {
		return nil, err
	}
	select {
	case t.alone <- struct{}{}:
	case <-t.closing.Done():
		return nil, errShutdown
	}
	leave = func() { <-t.alone }
	if err = t.job.Resume(ctx); err != nil {
		leave()
	}
	return leave, err
}

// mustRetry tells the faults of this process or its store from the message's own.
func mustRetry(ctx context.Context, err error) bool {
	for _, passing := range []error{memory.ErrUnavailable, memory.ErrOvertaken, graph.ErrConflict, present.ErrNotHeld} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return ctx.Err() != nil
}

// respond does what the message asks, and delivers the reply.
func (t *turn) respond(ctx context.Context) error {
	t.end.Runs = []int64{t.job.Number}
	switch {
	case t.job.Stalls >= giveUpAt:
		return t.tell(ctx, SetAside, "Sorry, I crashed again and again while working on this, so I have set it aside. Please put it another way.")
	case t.Notice != "":
		return t.tell(ctx, t.Outcome, t.Notice)
	case t.Pause != "":
		return t.settlePause(ctx)
	}
	if roster, ok := t.adapter.(adapters.Roster); ok && t.Schedule != "" {
		from, member, err := roster.Member(ctx, t.Message)
		if err != nil {
			return fmt.Errorf("look up the schedule's creator: %w", err)
		}
		if t.From = from; !member {
			t.end.Remove = append(t.end.Remove, memory.Item{Kind: schedule.Kind, ID: t.Schedule})
			return t.tell(ctx, Refused, "The creator of schedule "+t.Schedule+" has left, so I have removed it.")
		}
	}
	if refusal := t.policy.Refusal(t.Message); refusal != "" {
		return t.tell(ctx, Refused, refusal)
	}
	if name, argument := t.parse(t.Message); name != "" {
		return t.command(ctx, name, argument)
	}
	return t.question(ctx)
}

// tell delivers a reply that the bot's code wrote.
func (t *turn) tell(ctx context.Context, outcome Outcome, text string) error {
	t.report.Outcome = outcome
	return t.say(ctx, text)
}

func (t *turn) say(ctx context.Context, text string) error {
	t.report.Answer = agents.Answer{Text: text}
	_, err := t.courier.Deliver(ctx, t.target, adapters.Reply{Text: text})
	return err
}

var errTimeout = errors.New("the run reached limits.run_timeout")

// fail records why a question has no answer, and returns what the person is told.
func (t *turn) fail(err error) string {
	t.report.Outcome = Stopped
	switch {
	case errors.Is(err, memory.Cancelled):
		return "Stopped."
	case errors.Is(err, memory.Erased):
		return "The memory here was reset before I could answer, so I dropped this. Please ask again."
	}
	t.report.Outcome, t.report.Err = Failed, err
	what := "something went wrong while I was answering. Please try again"
	switch {
	case errors.Is(err, model.ErrOutputLimit):
		what = "the language model reached its length limit before it could answer. Please try a narrower question"
	case errors.Is(err, model.ErrUnavailable):
		what = "the language model is unavailable right now. Please try again in a moment"
	case errors.Is(err, model.ErrContextOverflow):
		what = "that is too long for the language model. Please try a shorter question"
	case errors.Is(err, errTimeout):
		what = fmt.Sprintf("I could not finish within the limit of %v. Please try a narrower question", t.Settings.Limits.RunTimeout)
	}
	return fmt.Sprintf("Sorry, %s. (Question %d)", what, t.job.Number)
}

// finish takes the message out of the inbox, and accounts for it.
func (t *turn) finish(ctx context.Context) (err error) {
	r, route := &t.report, t.report.Trace.Route
	r.Trace = t.recorder.Trace()
	r.Trace.Route, r.Trace.Question = cmp.Or(route, r.Trace.Route), clip.Line(t.Text, 100)
	if t.job.Attempt > 1 {
		r.Trace.Attempt = t.job.Attempt
	}
	level, usage := slog.LevelInfo, r.Trace.Usage()
	attrs := []any{"outcome", r.Outcome, "route", r.Trace.Route, "conversation", t.Conversation, "user", t.From.ID, "ms", r.Trace.Total, "tokens", usage.Tokens()}
	if r.Err != nil {
		level, attrs, r.Trace.Error = slog.LevelError, append(attrs, "error", r.Err), clip.Line(r.Err.Error(), 300)
	}
	if t.Settings.Log.Text {
		attrs = append(attrs, "text", t.Text, "answer", r.Answer.Text)
	}
	t.end.Outcome, t.end.Tokens = string(r.Outcome), usage.Tokens()
	if t.end.Trace, err = json.Marshal(r.Trace); err != nil {
		return err
	}
	if err := t.job.Finish(ctx, t.end); err != nil {
		return err
	}
	t.Logger.Log(ctx, level, "finished", attrs...)
	if t.then != nil {
		t.then()
	}
	if t.Finished != nil {
		t.Finished(t.Message, *r)
	}
	return nil
}
