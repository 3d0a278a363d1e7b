package slack

import (
	"context"
	"sync"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/panics"
)

const (
	// maxWaiting bounds the messages that are in memory and not yet stored.
	maxWaiting = 4096
	// maxGreetings bounds the tabs that are being filled.
	maxGreetings = 64
)

// An intake stores messages: in order within a channel, and channels side by side.
type intake struct {
	ctx       context.Context // ends with Run
	a         *Adapter
	inbox     adapters.Inbox
	self      *identity
	slots     chan struct{}
	greetings chan struct{}

	mu      sync.Mutex
	last    map[string]chan struct{} // by channel; closed once its newest message is dealt with
	working sync.WaitGroup
}

func newIntake(ctx context.Context, a *Adapter, inbox adapters.Inbox, self *identity) *intake {
	return &intake{ctx: ctx, a: a, inbox: inbox, self: self,
		slots: make(chan struct{}, maxWaiting), greetings: make(chan struct{}, maxGreetings), last: map[string]chan struct{}{}}
}

// take calls done once, with whether the payload may be acknowledged. It
// blocks only while too many messages are waiting.
func (in *intake) take(kind string, payload []byte, done func(ok bool)) {
	switch m, p := in.self.translate(kind, payload); p {
	case ignored:
		done(true)
	case openedHome, openedMessages:
		done(true)
		in.greet(m, p == openedHome)
	case stopped:
		in.a.doubtSession(m)
		fallthrough
	default:
		in.enqueue(in.a.withTeam(m), p, done)
	}
}

// greet fills a tab in the background. If it cannot, the next opening does.
func (in *intake) greet(m adapters.Message, home bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	host, ok := in.inbox.(chat.Host)
	if !ok || in.ctx.Err() != nil || len(in.greetings) == maxGreetings {
		return
	}
	in.greetings <- struct{}{}
	in.working.Go(func() {
		defer func() { <-in.greetings }()
		err := panics.Catch(func() error { return in.a.greet(in.ctx, host, m, home) })
		if err != nil && in.ctx.Err() == nil {
			in.a.cfg.Logger.Warn("cannot fill the app's tab", "error", err)
		}
	})
}

func (in *intake) enqueue(m adapters.Message, p purpose, done func(ok bool)) {
	in.slots <- struct{}{}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.ctx.Err() != nil {
		<-in.slots
		done(false)
		return
	}
	channel := m.Conversation.Channel
	ahead, turn := in.last[channel], make(chan struct{})
	in.last[channel] = turn
	in.working.Go(func() {
		if ahead != nil {
			<-ahead
		}
		ok := in.store(m, p)
		close(turn)
		done(ok)
		<-in.slots
		in.mu.Lock()
		defer in.mu.Unlock()
		if in.last[channel] == turn {
			delete(in.last, channel)
		}
	})
}

func (in *intake) store(m adapters.Message, p purpose) bool {
	if in.ctx.Err() != nil {
		return false
	}
	var err error
	if p == addressed || p == stopped {
		err = in.inbox.Receive(in.ctx, m)
	} else if listener, ok := in.inbox.(chat.Listener); ok {
		err = listener.Overhear(in.ctx, m, p == aside)
	}
	if err != nil && in.ctx.Err() == nil {
		in.a.cfg.Logger.Error("message not stored, so not acknowledged", "channel", m.Conversation.Channel, "error", err)
	}
	return err == nil
}

// wait returns once nothing is being stored. The context must have ended.
func (in *intake) wait() {
	in.mu.Lock()
	clear(in.last) // under the lock, so that an enqueue that saw a live context has finished
	in.mu.Unlock()
	in.working.Wait()
}
