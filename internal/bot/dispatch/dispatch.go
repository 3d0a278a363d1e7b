// Package dispatch takes each message from the inbox to its one reply. It knows
// no platform, no expert and no command: it takes a message, picks a handler,
// and commits the value that the handler returns.
//
// A message is stored by intake.go or, for a schedule or an expired pause, by
// clock.go. It then waits in its conversation's lane, which lane.go drains in
// order. attempt.go picks the handler and decides how the message ends,
// commit.go carries out the handler's Result, and watch.go runs the slow part of
// it, showing progress until it ends or is stopped.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/memory"
)

// Config is what a Dispatcher works with.
type Config struct {
	// Snapshot is the config in force until [Dispatcher.Use] gives another.
	Snapshot *handler.Snapshot
	Store    *memory.Store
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
	Outcome record.Outcome
	// Answer is the text that was shown, with the evidence behind it.
	Answer agents.Answer
	Trace  trace.Trace
	// Err is why a question failed.
	Err error
}

// A Dispatcher runs the bot.
type Dispatcher struct {
	cfg       Config
	snapshot  atomic.Pointer[handler.Snapshot]
	platforms map[string]adapters.Adapter
	pick      func(context.Context, *handler.Request) handler.Func

	connected   sync.Map // platform name → bool
	running     sync.Map // job number → context.CancelCauseFunc
	folding     sync.Map // memory.Key → struct{}
	refusals    refusals
	holders     holders
	stopWanted  chan struct{} // a job may have been told to stop
	suspectSlot chan struct{} // held by the one suspect message that may run

	// closing ends when no more work may begin, and alive when all work must end.
	closing, alive context.Context
	background     sync.WaitGroup
}

// New returns a Dispatcher that is ready to Run.
func New(cfg Config) *Dispatcher {
	d := &Dispatcher{
		cfg:         cfg,
		platforms:   map[string]adapters.Adapter{},
		pick:        pick,
		stopWanted:  make(chan struct{}, 1),
		suspectSlot: make(chan struct{}, 1),
	}
	for _, a := range cfg.Adapters {
		d.platforms[a.Name()] = a
	}
	d.Use(cfg.Snapshot)
	d.cfg.Snapshot = nil // so that it can be freed once it is replaced
	return d
}

// Use puts a config in force for the messages that are taken up from now on.
// Those under way keep theirs, and limits.concurrent_runs stays as Run found
// it. Use may be called at any time.
func (d *Dispatcher) Use(s *handler.Snapshot) { d.snapshot.Store(s) }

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
	for _, a := range d.cfg.Adapters {
		group.Go(func() error {
			defer stop()
			return a.Run(closing, inbox{d, a})
		})
	}
	group.Go(func() error {
		defer stop()
		return d.cfg.Store.Work(closing, d.snapshot.Load().Config.Limits.ConcurrentRuns, d.drain)
	})
	var clocks sync.WaitGroup
	clocks.Go(func() { d.keepTime(closing) })
	clocks.Go(func() { d.watchStops(alive) })

	<-closing.Done()
	giveUp := func() { abort(errShutdown) }
	if d.cfg.Only != nil { // nobody is left to read an answer, but a summary may still be finished
		defer context.AfterFunc(ctx, giveUp)()
	}
	grace := time.AfterFunc(d.snapshot.Load().Config.Limits.ShutdownTimeout.Duration, giveUp)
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
	for name := range d.platforms {
		if up, _ := d.connected.Load(name); up != true {
			return errors.New(name + " is not connected")
		}
	}
	if d.cfg.Store.Ping(ctx) != nil {
		return memory.ErrUnavailable
	}
	return nil
}

// policy returns the access rules of one snapshot, for one platform.
func (d *Dispatcher) policy(s *handler.Snapshot, platform adapters.Adapter) access.Policy {
	keeper, ok := platform.(adapters.RoleKeeper)
	return access.Policy{Config: s.Config, Operator: d.cfg.Only != nil, Roles: ok && keeper.HasRoles()}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
