package present

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	// An answer that is quicker than signDelay needs no sign of work.
	signDelay = 150 * time.Millisecond
	// gather lets the first few words go out together.
	gather = 15 * time.Millisecond
	// signEvery renews a typing sign before it fades.
	signEvery = 8 * time.Second
	// closeWait is how long the answer waits for a draft that is under way.
	closeWait = 3 * time.Second
	// maxFailedDrafts in a row end the drafts, since each costs calls that answers need.
	maxFailedDrafts = 3
)

// Live shows a run's progress while it lasts. It works from a timer, since a
// goroutine's stack would be a large part of what a waiting answer costs.
type Live struct {
	timer   *time.Timer
	ticking sync.WaitGroup
	cancel  context.CancelFunc

	mu     sync.Mutex
	text   []byte
	status string
	// written is set once there have been words. The first cut any wait short.
	written, hurry, busy, closed bool

	// The rest belongs to the one tick that is under way.
	courier *Courier
	target  Target
	pace    time.Duration
	shown   adapters.Reply
	signed  time.Time
	typing  bool
	failed  int // drafts in a row
}

// Watch shows progress at t, with at least pace between edits, until Close.
// The courier must not be used meanwhile.
func (c *Courier) Watch(ctx context.Context, t Target, pace time.Duration) *Live {
	ctx, cancel := context.WithCancel(ctx)
	l := &Live{courier: c, target: t, pace: pace, cancel: cancel}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(signDelay, func() { l.tick(ctx) })
	return l
}

// Show never waits for the platform.
func (l *Live) Show(p agents.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.Restart {
		l.text = l.text[:0]
	}
	l.text = append(l.text, p.Text...)
	if p.Status != "" || p.Text != "" {
		l.status = p.Status
	}
	if !l.written && strings.TrimSpace(p.Text) != "" {
		l.written, l.hurry = true, true
		l.timer.Reset(gather)
	}
}

// Close waits a little for any edit under way, and then cuts it off.
func (l *Live) Close() {
	l.mu.Lock()
	l.closed = true
	l.timer.Stop()
	l.mu.Unlock()
	defer l.cancel()
	defer time.AfterFunc(closeWait, l.cancel).Stop()
	l.ticking.Wait()
}

func (l *Live) tick(ctx context.Context) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.busy {
		return
	}
	l.busy, l.hurry = true, false
	l.ticking.Add(1)
	defer l.ticking.Done()
	draft, delay := adapters.Reply{Text: strings.TrimSpace(string(l.text)), Status: l.status}, l.pace

	l.mu.Unlock()
	err := panics.Catch(func() error { return l.show(ctx, draft) })
	l.mu.Lock()

	l.busy = false
	switch wait := retryAfter(err); {
	case err == nil:
		l.failed = 0
	case wait > 0:
		delay = max(delay, min(wait, signEvery))
	default:
		l.courier.log.DebugContext(ctx, "dropped a draft", "error", err)
		l.failed++
		l.closed = l.closed || final(err) || l.failed == maxFailedDrafts
	}
	if l.hurry {
		delay = gather
	}
	if !l.closed {
		l.timer.Reset(delay)
	}
}

func (l *Live) show(ctx context.Context, draft adapters.Reply) error {
	if draft.Text == "" {
		if l.sign(ctx); !l.typing || l.shown.Text != "" {
			draft.Status = cmp.Or(draft.Status, notice.Thinking.Text(ctx))
		}
	}
	if draft.Text+draft.Status == "" || draft.Text == l.shown.Text && draft.Status == l.shown.Status {
		return nil
	}
	if err := l.courier.Draft(ctx, l.target, draft); err != nil {
		l.sign(ctx)
		return err
	}
	l.shown = draft
	return nil
}

// sign keeps the platform's typing sign up until words are shown.
func (l *Live) sign(ctx context.Context) {
	if typer, ok := l.courier.adapter.(adapters.Typer); ok && l.shown.Text == "" && time.Since(l.signed) > signEvery {
		l.signed, l.typing = time.Now(), typer.Typing(ctx, l.target.To)
	}
}
