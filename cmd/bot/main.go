// Command bot is Switchboard: a Slack and Discord bot that routes each question
// to a SQL, search or general expert, and shows the evidence for its answers.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/memory"
)

func main() { os.Exit(execute()) }

func execute() int {
	c := &cli{}
	root := &cobra.Command{Use: "bot", Short: "Switchboard answers a team's questions in Slack, Discord and the terminal",
		Version: currentVersion(), SilenceUsage: true, SilenceErrors: true,
		PersistentPreRun: func(*cobra.Command, []string) { c.called = true }}
	root.PersistentFlags().StringVar(&c.path, "config", "", "config `file` (default "+config.DefaultFile+", if there is one)")
	root.AddCommand(c.run(), c.chat(), c.ask(), c.initialize(), c.doctor(), c.manifest(), c.index(), c.definitions(),
		c.eval(), c.graph(), c.prompts(), c.trace(), c.report(), c.approvals(), c.export(), c.forget(), c.backup(), c.copy(), versionCommand())

	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "bot:", err)
	if !c.called {
		fmt.Fprintf(os.Stderr, "Run `%s --help` for how to call it.\n", cmd.CommandPath())
	}
	if _, wrong := errors.AsType[wrongCall](err); wrong || !c.called {
		return 2
	}
	return 1
}

// A wrongCall is a mistake in the arguments or the config, for exit code 2.
type wrongCall struct{ error }

// cli holds what every command shares.
type cli struct {
	path string
	// called is set once the flags and arguments have been accepted.
	called bool
}

// A session is one command's config, log and lifetime.
type session struct {
	ctx context.Context
	cfg *config.Config
	log *slog.Logger
}

type action = func(*cobra.Command, []string) error

// untilSignal returns a context that the first signal ends. A second signal ends the process.
func untilSignal(ctx context.Context) (_ context.Context, stop func()) {
	ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// configured runs fn with the config, until a signal.
func (c *cli) configured(fn func(s session, args []string) error) action {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load(c.path)
		if err != nil {
			return wrongCall{err}
		}
		if strings.EqualFold(cfg.Log.Level, "info") { // routine lines are in the way of a person at the terminal
			cfg.Log.Level = "warn"
		}
		log := app.Logger(cfg.Log, nil)
		slog.SetDefault(log)
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		return fn(session{ctx, cfg, log}, args)
	}
}

// withApp is configured for a command that needs the experts and their sources.
func (c *cli) withApp(fn func(s session, a *app.App, args []string) error) action {
	return c.configured(func(s session, args []string) error { return s.withApp(fn, args) })
}

func (s session) withApp(fn func(s session, a *app.App, args []string) error, args []string) error {
	a, err := app.New(s.cfg, s.log, app.Additions{})
	if err != nil {
		return wrongCall{err}
	}
	defer a.Close()
	s.ctx = a.Context(s.ctx)
	return fn(s, a, args)
}

// withStore is configured for a command that reads an existing memory.
func (c *cli) withStore(fn func(s session, store *memory.Store, args []string) error) action {
	return c.configured(func(s session, args []string) error {
		if _, err := os.Stat(s.cfg.Memory.URL); err != nil && !memory.IsPostgres(s.cfg.Memory.URL) {
			return fmt.Errorf("memory.url: there is no memory yet: %w", err)
		}
		store, err := s.open()
		if err != nil {
			return err
		}
		defer store.Close()
		return fn(s, store, args)
	})
}

func (s session) open() (*memory.Store, error) {
	store, err := memory.Open(s.ctx, memory.Config{URL: s.cfg.Memory.URL, Logger: s.log})
	if err != nil {
		return nil, fmt.Errorf("memory.url: %w", err)
	}
	return store, nil
}
