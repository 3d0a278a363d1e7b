// Package dispatch takes each message from the inbox to its one reply. Order,
// access, limits and commands are written here once, for every platform.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
	"github.com/switchboard/switchboard/router"
)

// Config is what a Dispatcher works with.
type Config struct {
	Settings *config.Config
	Store    *memory.Store
	Router   *router.Router
	// Models are the configured ones, by name.
	Models   map[string]model.Model
	Adapters []adapters.Adapter
	// Only, if set, is the one conversation of a process at the operator's terminal.
	Only *adapters.Conversation
	// Pace is the least time between two drafts of a reply.
	Pace time.Duration
	// Finished, if set, is called once a message has been dealt with for good.
	Finished func(adapters.Message, Report)
	Logger   *slog.Logger
}

// A Report says how a message ended.
type Report struct {
	Outcome Outcome
	// Answer is the text that was shown, with the evidence behind it.
	Answer agents.Answer
	Trace  trace.Trace
	// Err is why a question Failed.
	Err error
}

// An Outcome is a word for how a message ended. Traces and metrics show it.
type Outcome string

// The outcomes.
const (
	Answered      Outcome = "answered"
	Paused        Outcome = "paused"
	Refused       Outcome = "refused"
	Failed        Outcome = "failed"
	Stopped       Outcome = "stopped"
	Rejected      Outcome = "rejected"
	Expired       Outcome = "expired"
	SetAside      Outcome = "set_aside"
	Undeliverable Outcome = "undeliverable"
	Handled       Outcome = "command"
)

// A Dispatcher runs the bot.
type Dispatcher struct {
	Config
	policy   access.Policy
	adapters map[string]adapters.Adapter
	zone     *time.Location

	connected sync.Map      // platform name → bool
	running   sync.Map      // job number → context.CancelCauseFunc
	folding   sync.Map      // memory.Key → struct{}
	nudge     chan struct{} // a job may have been told to stop
	alone     chan struct{} // held by the one suspect message that may run

	// closing ends when no more work may begin, and alive when all work must end.
	closing, alive context.Context
	background     sync.WaitGroup
}

// New returns a Dispatcher that is ready to Run.
func New(cfg Config) (*Dispatcher, error) {
	zone, err := time.LoadLocation(cfg.Settings.Bot.TimeZone)
	d := &Dispatcher{Config: cfg, zone: zone, policy: access.Policy{Config: cfg.Settings, Operator: cfg.Only != nil},
		adapters: map[string]adapters.Adapter{}, nudge: make(chan struct{}, 1), alone: make(chan struct{}, 1)}
	for _, a := range cfg.Adapters {
		d.adapters[a.Name()] = a
	}
	return d, err
}

var errShutdown = errors.New("the bot is shutting down")

// Run answers until ctx ends or an adapter does. It then takes no new work and
// waits for the answers under way; those that outlast the shutdown timeout are
// left to resume at the next start.
func (d *Dispatcher) Run(ctx context.Context) error {
	alive, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	closing, stop := context.WithCancel(ctx)
	defer stop()
	d.closing, d.alive = closing, alive

	var group errgroup.Group
	for _, a := range d.Adapters {
		group.Go(func() error {
			defer stop()
			return a.Run(closing, inbox{d, a.Name()})
		})
	}
	group.Go(func() error {
		defer stop()
		return d.Store.Work(closing, d.Settings.Limits.ConcurrentRuns, d.drain)
	})
	var clocks sync.WaitGroup
	clocks.Go(func() { d.keepTime(closing) })
	clocks.Go(func() { d.watchStops(alive) })

	<-closing.Done()
	if d.Only != nil { // nobody is left to read an answer, but a summary may still be finished
		defer context.AfterFunc(ctx, func() { abort(errShutdown) })()
	}
	grace := time.AfterFunc(d.Settings.Limits.ShutdownTimeout.Duration, func() { abort(errShutdown) })
	defer grace.Stop()
	err := group.Wait()
	d.background.Wait()
	abort(nil)
	clocks.Wait()
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// Ready reports why the bot cannot take questions now, or nil.
func (d *Dispatcher) Ready(ctx context.Context) error {
	for name := range d.adapters {
		if up, _ := d.connected.Load(name); up != true {
			return errors.New(name + " is not connected")
		}
	}
	if d.Store.Ping(ctx) != nil {
		return memory.ErrUnavailable
	}
	return nil
}

// keyOf names a conversation in the store.
func keyOf(c adapters.Conversation) memory.Key {
	return memory.Key{Channel: c.Platform + "/" + c.Workspace + "/" + c.Channel, Thread: c.Thread}
}

// askerOf names a person in the store. Ids are unique on a platform.
func askerOf(m adapters.Message) string { return m.Conversation.Platform + "/" + m.From.ID }

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
