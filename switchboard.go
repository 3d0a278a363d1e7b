// Package switchboard is the whole bot as a library. [New] builds it from a
// config file and the program's own experts, tools and platforms, and [Bot.Run]
// answers until it is told to stop:
//
//	bot, err := switchboard.New(switchboard.Config{File: "config.toml", Experts: []switchboard.Expert{primes}})
//	if err != nil {
//		return err
//	}
//	return bot.Run(ctx)
//
// What a program adds gets the durable inbox, the access rules, the limits, the
// commands and the memory that the built-in parts have. Package agents says how
// to write an expert or a tool, and package adapters how to write a platform.
package switchboard

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/model"
)

// Config says what a [Bot] is made of. The zero Config is what `bot run` uses.
type Config struct {
	// File is the path of the TOML config. Empty means config.toml in the
	// working directory or, if there is none, the environment alone.
	File string
	// Experts join those of the file, which can name them wherever it names an
	// expert. One with the name of a built-in expert takes its place.
	Experts []Expert
	// Tools go to the general expert, and to each of the file's [[experts]]
	// that lists them by name.
	Tools []agents.Tool
	// Adapters run beside the file's platforms. No two may share a name. One
	// that is an [net/http.Handler] is served at POST /NAME/events.
	Adapters []adapters.Adapter
	// Logger receives the bot's log. Nil means standard error, as [log] sets it up.
	Logger *slog.Logger
}

// An Expert makes one of a program's own experts. [New] calls it once, with the
// model of the file's [model] section, fallbacks included.
type Expert = func(m model.Model) (*agents.Expert, error)

// A Bot answers questions on its platforms.
type Bot struct {
	live      *app.Live
	platforms []adapters.Adapter
	started   atomic.Bool
}

// New reads the config and builds the bot, without calling any server. Its
// errors name the config key or the part at fault.
func New(cfg Config) (*Bot, error) {
	settings, err := config.Load(cfg.File)
	if err != nil {
		return nil, err
	}
	log := app.Logger(settings.Log, cfg.Logger)
	a, err := app.New(settings, log, app.Additions{Experts: cfg.Experts, Tools: cfg.Tools, Adapters: cfg.Adapters})
	if err != nil {
		return nil, err
	}
	platforms, err := a.Runnable()
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return &Bot{live: app.NewLive(a, cfg.File), platforms: platforms}, nil
}

// Logger returns the logger that the bot writes to.
func (b *Bot) Logger() *slog.Logger { return b.live.App().Logger }

// Reload reads the config file again and puts it in force, while the answers under
// way finish on the old one. It calls each [Expert] again. If the file is wrong, it
// returns why and nothing changes. restart names the keys that have changed but
// keep their old values until the next start. It may be called at any time.
func (b *Bot) Reload() (restart []string, err error) { return b.live.Reload() }

// Run answers until ctx ends or one of the adapters returns. It then takes no
// new work, and gives the answers under way limits.shutdown_timeout to finish;
// the rest resume at the next start. It returns nil after an orderly stop.
// Run releases all that the Bot holds, so it can be called once.
func (b *Bot) Run(ctx context.Context) error {
	if b.started.Swap(true) {
		return errors.New("this Bot has already run; call New for another")
	}
	defer b.live.Close()
	return b.live.Serve(ctx, b.platforms)
}
