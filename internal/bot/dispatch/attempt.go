package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/question"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

// An attempt is one try at one message. Only commit.go adds to what it will leave behind.
type attempt struct {
	d        *Dispatcher
	request  *handler.Request
	courier  *present.Courier
	recorder *trace.Recorder
	// target is where the reply goes.
	target present.Target
	ledger
}

var errNoPlatform = errors.New("the message's platform is not configured")

// platformWait is how long a message waits for a process that has its platform.
const platformWait = 24 * time.Hour

// attempt finishes a job, or returns why it must be tried again.
func (d *Dispatcher) attempt(ctx context.Context, job *memory.Job) error {
	request, err := d.requestFor(job)
	if errors.Is(err, errNoPlatform) && time.Since(job.Sent) < platformWait {
		return err
	}
	a := &attempt{d: d, request: request}
	a.question, a.ending.Runs = request.Text, []int64{job.Number}
	ctx, a.recorder = trace.Begin(prompt.With(ctx, request.Prompts))
	if err != nil {
		a.undeliverable(err)
		return a.finish(ctx)
	}
	leave, err := d.isolate(ctx, job)
	if err != nil {
		return err
	}
	defer leave()

	ctx = speaking(ctx, request)
	a.courier = present.NewCourier(request.Platform, job, job.Receipt, job.Attempt > 1, d.cfg.Logger)
	if completer, ok := request.Platform.(chat.Completer); ok {
		done := request.Waiting(ctx)
		request.Message = completer.Complete(ctx, request.Message)
		done()
	}
	a.target = present.Target{To: request.Message, Name: job.Key.Channel + "/" + job.ID}
	err = panics.Catch(func() error { return a.handle(ctx) })
	if err != nil && !mustRetry(ctx, err) && !errors.Is(err, adapters.ErrUndeliverable) {
		cause := err
		err = panics.Catch(func() error { return a.apologise(ctx, cause) })
	}
	if err != nil && mustRetry(ctx, err) {
		return err
	}
	if err != nil {
		a.undeliverable(err)
	}
	return a.finish(ctx)
}

// requestFor takes the snapshot that the job is handled on. Even with an error, it returns what it could read.
func (d *Dispatcher) requestFor(job *memory.Job) (*handler.Request, error) {
	r := &handler.Request{Snapshot: d.snapshot.Load(), Store: d.cfg.Store, Job: job}
	if err := json.Unmarshal(job.Payload, &r.Envelope); err != nil {
		return r, fmt.Errorf("read the message: %w", err)
	}
	r.Platform = d.platforms[r.Conversation.Platform]
	if r.Platform == nil {
		return r, errNoPlatform
	}
	r.Policy = d.policy(r.Snapshot, r.Platform)
	r.Schedules = d.schedules(r)
	return r, nil
}

// pick chooses the handler for a message.
func pick(ctx context.Context, r *handler.Request) handler.Func {
	refusal := r.Policy.Refusal(r.Message)
	switch {
	case r.Job.Stalls >= giveUpAt:
		return saying(record.SetAside, notice.SetAside.Text(ctx))
	case r.Notice != "" && (refusal == "" || r.Schedule != ""): // someone who is refused cannot have one for each message
		return saying(r.Outcome, r.Notice)
	case r.Pause != "":
		return question.Resume
	case r.Schedule != "":
		return question.AskScheduled
	}
	call, isCommand := command.Parse(r.Snapshot, r.Message)
	if refusal != "" && (!isCommand || !call.ForAnyone()) {
		return refusing(refusal)
	}
	if isCommand && !r.Overheard {
		return call.Handle
	}
	return question.Ask
}

func saying(outcome record.Outcome, text string) handler.Func {
	return func(context.Context, *handler.Request) (handler.Result, error) {
		return handler.Say(outcome, text), nil
	}
}

// handle does what the message asks, and delivers the reply.
func (a *attempt) handle(ctx context.Context) error {
	first, err := a.begin(ctx)
	if err != nil || first.Next == nil {
		return err
	}
	last, err := a.watch(ctx, first.Next, first.Unseen)
	if err != nil {
		return err
	}
	return a.commit(ctx, last)
}

// begin calls the message's handler, and commits what it returns at once.
func (a *attempt) begin(ctx context.Context) (*handler.Result, error) {
	result, err := a.d.pick(ctx, a.request)(ctx, a.request)
	if err != nil {
		return nil, err
	}
	a.d.refusals.hush(a.request, &result)
	return &result, a.commit(ctx, &result)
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

// apologise tells the person why there is no answer.
func (a *attempt) apologise(ctx context.Context, cause error) error {
	apology := explain(ctx, a.request, cause)
	a.abandon(apology.Outcome, cause)
	return a.commit(ctx, &apology)
}

func explain(ctx context.Context, r *handler.Request, err error) handler.Result {
	failed := notice.Failed
	switch {
	case errors.Is(err, memory.Cancelled):
		return handler.Say(record.Stopped, notice.Stopped.Text(ctx))
	case errors.Is(err, memory.Erased):
		return handler.Say(record.Stopped, notice.StoppedByReset.Text(ctx))
	case errors.Is(err, errTimeout):
		return handler.Say(record.Failed, notice.TimedOut.Text(ctx, r.Config.Limits.RunTimeout.Duration, r.Job.Number))
	case errors.Is(err, model.ErrOutputLimit):
		failed = notice.ModelRanOut
	case errors.Is(err, model.ErrUnavailable):
		failed = notice.ModelUnavailable
	case errors.Is(err, model.ErrContextOverflow):
		failed = notice.TooLongForModel
	}
	return handler.Say(record.Failed, failed.Text(ctx, r.Job.Number))
}
