package slack

import (
	"context"
	"log/slog"
	"sync"

	"github.com/switchboard/switchboard/adapters"
)

// maxWaiting bounds the messages that are in memory and not yet stored.
const maxWaiting = 4096

// An intake stores messages: in order within a channel, and channels side by side.
type intake struct {
	ctx   context.Context // ends with Run
	inbox adapters.Inbox
	self  *identity
	log   *slog.Logger
	slots chan struct{}

	mu      sync.Mutex
	last    map[string]chan struct{} // by channel; closed once its newest message is dealt with
	working sync.WaitGroup
}

func newIntake(ctx context.Context, inbox adapters.Inbox, self *identity, log *slog.Logger) *intake {
	return &intake{ctx: ctx, inbox: inbox, self: self, log: log,
		slots: make(chan struct{}, maxWaiting), last: map[string]chan struct{}{}}
}

// take calls done once, with whether the payload may be acknowledged. It
// blocks only while too many messages are waiting.
func (in *intake) take(kind string, payload []byte, done func(ok bool)) {
	if m, ok := in.self.translate(kind, payload); ok {
		in.enqueue(m, done)
	} else {
		done(true)
	}
}

func (in *intake) enqueue(m adapters.Message, done func(ok bool)) {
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
		ok := in.store(m)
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

func (in *intake) store(m adapters.Message) bool {
	if in.ctx.Err() != nil {
		return false
	}
	err := in.inbox.Receive(in.ctx, m)
	if err != nil && in.ctx.Err() == nil {
		in.log.Error("message not stored, so not acknowledged", "channel", m.Conversation.Channel, "error", err)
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
