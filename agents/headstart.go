package agents

import (
	"context"
	"sync"

	"github.com/switchboard/switchboard/internal/panics"
)

// A headStart is an expert's first model call, begun before it was asked.
type headStart struct {
	loop *loop
	done chan struct{}
	out  *outcome
	err  error

	mu    sync.Mutex
	spent bool           // adopted or abandoned
	held  []byte         // the draft so far, until adopted
	show  func(Progress) // set once adopted
}

type headStartKey struct{}

// HeadStart begins the expert's first model call for q at once. If the expert
// is then asked q under the returned context, it takes that call over. Until
// then nothing is shown, saved or executed. abandon cancels the call and waits
// for it; it must be called, and may be called again.
func (e *Expert) HeadStart(ctx context.Context, q Question) (_ context.Context, abandon func()) {
	if e.loop == nil {
		return ctx, func() {}
	}
	h := &headStart{loop: e.loop, done: make(chan struct{})}
	callCtx, cancel := context.WithCancel(ctx)
	go func() {
		defer close(h.done)
		h.err = panics.Catch(func() (err error) {
			h.out, err = e.loop.call(callCtx, &state{Work: Work{Question: q}}, h.progress)
			return err
		})
	}()
	return context.WithValue(ctx, headStartKey{}, h), func() {
		cancel()
		<-h.done
		h.adopt(nil)
	}
}

func (h *headStart) progress(p Progress) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.show != nil:
		h.show(p)
	case p.Restart:
		h.held = append(h.held[:0], p.Text...)
	default:
		h.held = append(h.held, p.Text...)
	}
}

// adopt sends the draft to show from here on. Only the first call succeeds.
func (h *headStart) adopt(show func(Progress)) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spent {
		return false
	}
	h.spent, h.show = true, show
	if show != nil && len(h.held) > 0 {
		show(Progress{Restart: true, Text: string(h.held)})
	}
	h.held = nil
	return true
}

func (l *loop) callOrAdopt(ctx context.Context, s *state) (*outcome, error) {
	h, _ := ctx.Value(headStartKey{}).(*headStart)
	if h == nil || h.loop != l || s.Steps > 0 || !h.adopt(drafter(ctx)) {
		return l.call(ctx, s, drafter(ctx))
	}
	select {
	case <-h.done:
		return h.out, h.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
