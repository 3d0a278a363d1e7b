package present

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/panics"
)

// A patience bounds the repeats of one call.
type patience struct {
	// limit is the time after which no further try begins.
	limit time.Duration
	// failures is how many tries may fail. A rate limit is not counted.
	failures int
	// outlasts says that an outage is not counted either.
	outlasts bool
}

var (
	// forAnswers is the only patience that holds a conversation up for long.
	// Its six failures take about six seconds.
	forAnswers = patience{limit: 6 * time.Hour, failures: 6, outlasts: true}
	// forEdits is short, since the answer can be posted afresh instead.
	forEdits = patience{limit: 6 * time.Second, failures: 5}
	// forExtras is for what an answer can do without.
	forExtras    = patience{limit: 8 * time.Second, failures: 4}
	inBackground = patience{limit: 5 * time.Minute, failures: 6, outlasts: true}
	once         = patience{limit: 2 * time.Second, failures: 1}
)

// How long a conversation waits for tidying up, which then goes on without it.
const (
	withdrawWait = 3 * time.Second
	amendWait    = time.Second
)

// lookWait is how long a reply waits out a rate limit to see whether its files arrived. Slack's limits are by the minute.
const lookWait = time.Minute

func patienceFor(t Target) patience {
	if t.To.Kind == adapters.Click { // the reply is only an acknowledgement
		return forExtras
	}
	return forAnswers
}

// timeout bounds one try at creating p.
func (w patience) timeout(p adapters.Post) time.Duration {
	timeout := extraTimeout
	if w.outlasts {
		timeout = callTimeout
	}
	for _, f := range p.Files {
		size := int64(len(f.Data))
		if info, err := os.Stat(f.Path); err == nil {
			size = info.Size()
		}
		timeout += time.Duration(size/slowestUpload) * time.Second
	}
	return timeout
}

// retryAfter is how long a rate-limited call must wait, and zero after any other outcome.
func retryAfter(err error) time.Duration {
	if busy, ok := errors.AsType[*adapters.Busy](err); ok {
		return max(busy.RetryAfter, time.Millisecond)
	}
	return 0
}

// passes reports whether waiting is known to cure err.
func passes(err error) bool { return retryAfter(err) > 0 || errors.Is(err, adapters.ErrUnavailable) }

// final reports whether repeating the call is known not to cure err.
func final(err error) bool {
	_, unrecorded := errors.AsType[ledgerError](err)
	return unrecorded || errors.Is(err, ErrNotHeld) ||
		errors.Is(err, adapters.ErrUndeliverable) || errors.Is(err, adapters.ErrGone)
}

// slowCall is how long a call may take before the platform is what holds the message up.
const slowCall = 100 * time.Millisecond

// persist repeats try until it works or never can. It fails with
// [adapters.ErrUndeliverable] when its patience runs out.
func (c *Courier) persist(ctx context.Context, wait patience, try func() error) error {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 30 * time.Second,
	}
	deadline := time.Now().Add(wait.limit)
	for failures := 0; ; {
		// An adapter may wait out a crowded limit inside the call.
		slow := time.AfterFunc(slowCall, func() { _ = c.ledger.Acquit(ctx) })
		err := try()
		slow.Stop()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case final(err):
			return err
		}
		pause := retryAfter(err)
		if pause == 0 {
			c.log.WarnContext(ctx, "a call to the platform failed", "error", err)
			pause = pauses.NextBackOff()
			if !wait.outlasts || !passes(err) {
				failures++
			}
		}
		if failures == wait.failures || time.Until(deadline) < pause {
			return fmt.Errorf("%w: gave up: %w", adapters.ErrUndeliverable, err)
		}
		_ = c.ledger.Acquit(ctx) // the platform is what holds it up; at worst a kill now counts against it
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// aside runs a chore, and waits for it no longer than it is told. The chore
// outlives ctx, so it must end by itself and must not touch the book.
func (c *Courier) aside(ctx context.Context, failure string, wait time.Duration, chore func(context.Context) error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx := context.WithoutCancel(ctx)
		if err := panics.Catch(func() error { return chore(ctx) }); err != nil {
			c.log.WarnContext(ctx, failure, "error", err)
		}
	}()
	select {
	case <-done:
	case <-time.After(wait):
	case <-ctx.Done():
	}
}
