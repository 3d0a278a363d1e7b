package discord

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
)

const (
	// catchUpWidth is how many idle channels are read at once. It keeps a catch-up
	// well under the bot's rate limit.
	catchUpWidth = 3
	// catchUpTries is how often a channel's history may fail before its live messages go first.
	catchUpTries = 5
	// catchUpOverheard is how many messages of a channel's catch-up may be overheard. Each
	// costs a request for its writer's roles, and a reply to the bot comes early.
	catchUpOverheard = 25
	// turnWait is how long a command or click waits behind its channel's earlier
	// messages. Discord wants it acknowledged within three seconds.
	turnWait = 250 * time.Millisecond
)

// A run is one call of Run. It takes events from the gateway to the inbox, in
// order within a channel and with channels side by side.
type run struct {
	*Adapter
	inbox adapters.Inbox
	// listener is the inbox, if it wants what is not addressed to the bot and Discord shows that.
	listener chat.Listener
	ledger   *ledger
	login    string
	tasks    sync.WaitGroup
	slots    chan struct{} // one for each channel being caught up in the background
	// resumes counts the tries since the gateway was last up. Only stayConnected's goroutine uses it.
	resumes int

	mu    sync.Mutex
	lanes map[string][]func() // the waiting jobs of each channel that has a worker
}

// Run connects to the gateway and hands the inbox every message for the bot. It
// returns nil once ctx ends, leaving the session open for the next process, and
// an error if Discord refuses the token, the intents or the shard.
func (a *Adapter) Run(ctx context.Context, inbox adapters.Inbox) error {
	login := sha256.Sum256(fmt.Append(nil, a.cfg.APIURL, a.intents(), a.cfg.Token))
	r := &run{
		Adapter: a, inbox: inbox, login: fmt.Sprintf("%x", login[:8]),
		ledger: newLedger(inbox, fmt.Sprintf("discord/%d-of-%d/", a.cfg.ShardID, a.cfg.ShardCount), a.cfg.Replica),
		slots:  make(chan struct{}, catchUpWidth), lanes: map[string][]func(){},
	}
	if a.cfg.MessageContent {
		r.listener, _ = inbox.(chat.Listener)
	}
	if a.persist(ctx, "load the session", func() error { return r.ledger.restore(ctx, r.login) }) != nil {
		return nil // only the end of ctx stops the attempts
	}
	if s := r.ledger.current(); s.ID != "" {
		a.self.Store(&s.Self)
	}

	work, stop := context.WithCancel(ctx)
	unsaved := func(err error) { a.log.Warn("cannot save the session", "error", err) }
	r.tasks.Go(func() { r.ledger.keep(work, unsaved) })
	r.tasks.Go(func() { a.register(work) })
	r.tasks.Go(func() { r.sweep(work) })
	err := r.stayConnected(work)
	stop()
	r.tasks.Wait()

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := r.ledger.save(last); err != nil {
		unsaved(err)
	}
	a.rest.transport.CloseIdleConnections()
	return err
}

// dispatch handles one event without blocking, so that heartbeats are still read.
func (r *run) dispatch(ctx context.Context, f frame) {
	var (
		seen snowflake
		err  error
	)
	switch f.Name {
	case "MESSAGE_CREATE":
		var m message
		self := r.ledger.current().Self
		if err = json.Unmarshal(f.Data, &m); err == nil && m.byPerson() && (r.listener != nil || r.mayCall(&m, self)) {
			if m.calls(self) { // the session may end before its turn comes
				r.ledger.visit(m.GuildID, m.ChannelID, m.ID)
			}
			r.accept(ctx, m.ChannelID, func() error { return r.take(ctx, &m, self, r.listener) })
		}
		seen = parseID(m.ID)
	case "INTERACTION_CREATE":
		var in interaction
		err = json.Unmarshal(f.Data, &in)
		if err == nil && (in.Type == discordgo.InteractionApplicationCommand || in.Type == discordgo.InteractionMessageComponent) {
			store := r.accept(ctx, in.ChannelID, func() error { return r.takeInteraction(ctx, &in) })
			r.tasks.Go(func() {
				if sleep(ctx, turnWait) == nil {
					store()
				}
			})
		}
	case "GUILD_CREATE":
		r.roles.Purge() // a bot that is invited again gets a new role
	case "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE", "CHANNEL_UPDATE", "THREAD_UPDATE":
		err = r.forget(f.Data)
	}
	if err != nil {
		r.log.Warn("cannot decode an event", "event", f.Name, "error", err)
	}
	r.ledger.advance(f.Seq, seen)
}

// accept queues an event, and keeps the saved position before it until it is
// stored. Calling store does that ahead of the event's turn.
func (r *run) accept(ctx context.Context, channel string, take func() error) (store func()) {
	release := r.ledger.hold()
	store = sync.OnceFunc(func() {
		if r.deliver(ctx, take) == nil {
			release()
		}
	})
	r.enqueue(ctx, channel, store)
	return store
}

// enqueue runs job after the channel's earlier jobs and any catch-up that it is
// owed by then. Once ctx has ended, no job runs.
func (r *run) enqueue(ctx context.Context, channel string, job func()) {
	jobs := []func(){job}
	if _, owed := r.ledger.debt(channel); owed {
		jobs = []func(){func() { r.catchUp(ctx, channel) }, job}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	waiting, working := r.lanes[channel]
	r.lanes[channel] = append(waiting, jobs...)
	if working {
		return
	}
	r.tasks.Go(func() {
		for job := r.next(channel); job != nil && ctx.Err() == nil; job = r.next(channel) {
			job()
		}
	})
}

func (r *run) next(channel string) func() {
	r.mu.Lock()
	defer r.mu.Unlock()
	waiting := r.lanes[channel]
	if len(waiting) == 0 {
		delete(r.lanes, channel)
		return nil
	}
	r.lanes[channel] = waiting[1:]
	return waiting[0]
}

// deliver stores one message, however long that takes. It fails only when ctx ends.
func (r *run) deliver(ctx context.Context, take func() error) error {
	err := r.persist(ctx, "store a message", take)
	if refused(err) {
		r.log.Warn("ignored a message whose channel or author Discord will not show", "error", err)
		return nil
	}
	return err
}

func (r *run) receive(ctx context.Context, m adapters.Message) error {
	r.ledger.visit(m.Conversation.Workspace, m.Conversation.Channel, m.ID)
	return r.inbox.Receive(ctx, m)
}

// sweep catches up on the channels that no live message has prompted.
func (r *run) sweep(ctx context.Context) {
	for _, channel := range r.ledger.behind() {
		select {
		case r.slots <- struct{}{}:
			r.enqueue(ctx, channel, func() { <-r.slots })
		case <-ctx.Done():
			return
		}
	}
}

// catchUp delivers what was said in a channel while the bot had no session. If
// the history cannot be read, it stays owed until the channel's next message.
func (r *run) catchUp(ctx context.Context, channel string) {
	d, ok := r.ledger.debt(channel)
	if !ok {
		return
	}
	for failures := 1; ; failures++ {
		err := r.readDebt(ctx, &d)
		if err == nil || refused(err) {
			r.ledger.settle(d, hasCode(err, discordgo.ErrCodeUnknownChannel))
			return
		}
		if ctx.Err() != nil {
			return
		}
		if failures >= catchUpTries && !r.rest.down(ctx) {
			r.log.Error("cannot read what was said while the bot was away; will try again later", "channel", channel, "error", err)
			return
		}
		r.log.Warn("will try again", "step", "catch up", "error", err)
		if sleep(ctx, backoff(failures, 10*time.Second)) != nil {
			return
		}
	}
}

// readDebt delivers d's messages, and moves d past each.
func (r *run) readDebt(ctx context.Context, d *debt) error {
	self, err := r.selfID(ctx)
	if err != nil {
		return err
	}
	missed := r.after(ctx, d.Channel, d.after)
	if slices.Contains(r.cfg.Forums, d.Channel) {
		missed = r.postsAfter(ctx, d.place, d.after)
	}
	listener, read := r.listener, 0
	for m, err := range missed {
		if err != nil {
			return err
		}
		m.GuildID = d.Guild
		if read++; read > catchUpOverheard {
			listener = nil
		}
		if m.byPerson() && (listener != nil || r.mayCall(m, self)) {
			if err := r.deliver(ctx, func() error { return r.take(ctx, m, self, listener) }); err != nil {
				return err
			}
		}
		d.after = parseID(m.ID)
	}
	return nil
}
