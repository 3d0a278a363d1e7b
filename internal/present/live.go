package present

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/panics"
)

const (
	// An answer that is quicker than signDelay needs no sign of work.
	signDelay = 150 * time.Millisecond
	// gather lets the first few words go out together.
	gather = 15 * time.Millisecond
	// signEvery renews a typing sign before it fades.
	signEvery = 8 * time.Second
)

// Live shows a run's progress while it lasts.
type Live struct {
	changed, stop, stopped chan struct{}

	mu     sync.Mutex
	text   []byte
	status string
}

// Watch shows progress at t, with at least pace between edits, until Close.
// The courier must not be used meanwhile.
func (c *Courier) Watch(ctx context.Context, t Target, pace time.Duration) *Live {
	l := &Live{changed: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(l.stopped)
		if err := panics.Catch(func() error { return l.run(ctx, c, t, pace) }); err != nil {
			c.log.WarnContext(ctx, "progress is no longer shown", "error", err)
		}
	}()
	return l
}

// Show never blocks.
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
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// Close waits for any edit under way, whose outcome must be known.
func (l *Live) Close() {
	close(l.stop)
	<-l.stopped
}

func (l *Live) draft() adapters.Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	return adapters.Reply{Text: strings.TrimSpace(string(l.text)), Status: l.status}
}

func (l *Live) writing() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.text) > 0
}

// wait sleeps for d or, if early is set, until there is text. It reports false on Close.
func (l *Live) wait(d time.Duration, early bool) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	for changed := l.changed; ; {
		if !early {
			changed = nil
		} else if l.writing() {
			timer.Reset(gather)
			early, changed = false, nil
		}
		select {
		case <-changed:
		case <-timer.C:
			return true
		case <-l.stop:
			return false
		}
	}
}

func (l *Live) run(ctx context.Context, c *Courier, t Target, pace time.Duration) error {
	var (
		shown           adapters.Reply
		signed          time.Time
		typing, written bool
	)
	sign := func() {
		if typer, ok := c.adapter.(adapters.Typer); ok && shown.Text == "" && time.Since(signed) > signEvery {
			signed, typing = time.Now(), typer.Typing(ctx, t.To)
		}
	}
	// Until the first words, they cut any wait short.
	for delay := signDelay; l.wait(delay, !written); {
		delay = pace
		if !l.writing() {
			sign()
		}
		written = written || l.writing()
		draft := l.draft()
		if draft.Text == "" && (!typing || shown.Text != "") {
			draft.Status = cmp.Or(draft.Status, "Thinking…")
		}
		if draft.Text+draft.Status == "" || draft.Text == shown.Text && draft.Status == shown.Status {
			continue
		}
		err := c.Draft(ctx, t, draft)
		switch busy, _ := errors.AsType[*adapters.Busy](err); {
		case err == nil:
			shown = draft
		case busy != nil:
			delay = max(pace, min(busy.RetryAfter, signEvery))
			sign()
		case errors.Is(err, adapters.ErrUndeliverable):
			return err
		default:
			c.log.DebugContext(ctx, "dropped a draft", "error", err)
		}
	}
	return nil
}
