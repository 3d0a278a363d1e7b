package app

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/dispatch"
)

// A Live is the App in force, which a reload replaces. It is safe for concurrent use.
type Live struct {
	file string
	// retiring counts the replaced Apps that still have a message under way.
	retiring sync.WaitGroup

	mu     sync.Mutex
	app    *App
	closed bool
	// use, while the bot is serving, puts an App to work, and returns how to wait until the last one is idle.
	use func(*App) (idle func())
}

// NewLive takes over an App whose config was loaded from file.
func NewLive(a *App, file string) *Live {
	// A file that goes missing must not leave the environment alone in force, with no access rules.
	if _, err := os.Stat(config.DefaultFile); file == "" && err == nil {
		file = config.DefaultFile
	}
	return &Live{app: a, file: file}
}

// Runnable returns the platforms to serve, or why the config is not enough for that.
func (a *App) Runnable() ([]adapters.Adapter, error) {
	platforms, err := a.Platforms()
	if err == nil && len(platforms) == 0 {
		err = errors.New("no platform is configured: add [slack] or [discord], or try `bot init` or `bot chat`")
	}
	return platforms, errors.Join(err, a.Config.NeedModel())
}

func (a *App) warnOfIDs() {
	if err := a.checkIDs(context.Background()); err != nil {
		for problem := range strings.SplitSeq(err.Error(), "\n") {
			a.Logger.Warn("the config holds an entry that matches nothing", "problem", problem)
		}
	}
}

// App returns the one in force.
func (l *Live) App() *App {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.app
}

// attach gives the dispatcher each App from now on, and keeps that App's documents up to date.
func (l *Live) attach(ctx context.Context, d *dispatch.Dispatcher) (detach func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	d.Use(l.app.Snapshot()) // it may have been replaced while the bot stood by
	stopIndexing := l.app.WatchIndex(l.app.Context(ctx))
	l.use = func(next *App) func() {
		idle := d.Replace(next.Snapshot())
		stopIndexing() // both write to one file
		stopIndexing = next.WatchIndex(next.Context(ctx))
		return idle
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.use = nil
		stopIndexing()
	}
}

// Reload builds an App from the file as it is now, and closes the old one once its last message has
// ended. On an error nothing changes. restart names the changed keys that keep their old values.
func (l *Live) Reload() (restart []string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("the bot has stopped")
	}
	old := l.app
	cfg, err := config.Load(l.file)
	if err != nil {
		return nil, err
	}
	// What the next start would refuse is refused now, a file that is only half written included.
	if _, err := (&App{Config: cfg, Logger: old.Logger, added: old.added}).Runnable(); err != nil {
		return nil, err
	}
	restart = cfg.KeepFixed(old.Config)
	next, err := New(cfg, old.Logger, old.added)
	if err != nil {
		return nil, err
	}
	next.warnOfIDs()
	idle := func() {}
	if l.app = next; l.use != nil {
		idle = l.use(next)
	}
	l.retiring.Go(func() {
		idle()
		if err := old.Close(); err != nil {
			old.Logger.Warn("could not release all that the earlier config held", "error", err)
		}
		old.Logger.Debug("the earlier config is no longer in use")
	})
	return restart, nil
}

// Close releases all that the Apps hold. Serve must have returned.
func (l *Live) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.retiring.Wait()
	return l.app.Close()
}
