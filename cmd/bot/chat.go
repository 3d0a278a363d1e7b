package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/terminal"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/dispatch"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/trace"
)

func terminalFlags(cmd *cobra.Command, cfg *terminal.Config, thread string) *cobra.Command {
	cmd.Flags().StringVar(&cfg.Thread, "thread", thread, "calls with the same `name` share memory")
	cmd.Flags().StringVar(&cfg.FilesDir, "files", ".", "`folder` for charts and CSV files")
	return cmd
}

func (c *cli) chat() *cobra.Command {
	var cfg terminal.Config
	return terminalFlags(&cobra.Command{Use: "chat", Short: "Talk to the bot in the terminal", Args: cobra.NoArgs,
		RunE: c.withApp(func(s session, a *app.App, _ []string) error {
			_, err := converse(s, a, cfg, func(dispatch.Report) {})
			return err
		})}, &cfg, "chat")
}

func (c *cli) ask() *cobra.Command {
	var cfg terminal.Config
	cmd := &cobra.Command{Use: "ask QUESTION", Short: "Ask one question", Args: cobra.MinimumNArgs(1),
		RunE: c.withApp(func(s session, a *app.App, args []string) error {
			if cfg.Question = strings.TrimSpace(strings.Join(args, " ")); cfg.Question == "" {
				return wrongCall{errors.New("the question is empty")}
			}
			cfg.Thread = cmp.Or(cfg.Thread, "once-"+strings.ToLower(rand.Text()[:10]))
			var report dispatch.Report
			files, err := converse(s, a, cfg, func(r dispatch.Report) { report = r })
			if err == nil && cfg.Quiet {
				err = printAnswer(report, files)
			}
			switch report.Outcome {
			case record.Answered, record.Paused, record.Handled:
				return err
			}
			return cmp.Or(err, errors.New("no answer: "+string(cmp.Or(report.Outcome, record.Stopped))))
		})}
	cmd.Flags().BoolVar(&cfg.Quiet, "json", false, "print one JSON object")
	cmd.Flags().StringArrayVar(&cfg.Attach, "attach", nil, "a `file` to send with the question; may be repeated")
	return terminalFlags(cmd, &cfg, "")
}

// converse runs the bot on the terminal alone, and returns the files that it saved.
func converse(s session, a *app.App, cfg terminal.Config, finished func(dispatch.Report)) (files []string, err error) {
	if err := s.cfg.NeedModel(); err != nil {
		return nil, wrongCall{err}
	}
	store, err := s.open()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	a.UpdateIndex(s.ctx)
	if cfg.Question == "" {
		defer a.WatchIndex(s.ctx)()
	}
	cfg.Commands = command.Describe(s.ctx)
	console := terminal.New(cfg)
	d := dispatch.New(dispatch.Config{Snapshot: a.Snapshot(), Store: store, Logger: s.log,
		Adapters: []adapters.Adapter{console}, Only: new(console.Conversation()), Pace: 50 * time.Millisecond,
		Finished: func(m adapters.Message, r dispatch.Report) {
			finished(r)
			console.Finished(m)
		}})
	ctx := s.ctx
	if cfg.Question == "" && term.IsTerminal(int(os.Stdin.Fd())) {
		// In a chat, Ctrl-C is the adapter's: it stops the answer, not the bot.
		var stop func()
		ctx, stop = signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
	}
	err = d.Run(ctx)
	return console.Saved(), err
}

func printAnswer(r dispatch.Report, files []string) error {
	for i, s := range r.Answer.Sources {
		r.Answer.Sources[i] = agents.Source{Title: s.Title, URL: cmp.Or(s.URL, s.Link), Quote: s.Quote}
	}
	var ran, derived []agents.Query
	for _, q := range r.Answer.Queries {
		q.Meanings, q.Doubts, q.Metric, q.Limited, q.Inputs = nil, nil, nil, false, ""
		if q.Derived {
			derived = append(derived, q)
		} else {
			ran = append(ran, q)
		}
	}
	return printJSON(struct {
		Answer   string           `json:"answer"`
		Route    string           `json:"route,omitempty"`
		Outcome  record.Outcome   `json:"outcome,omitempty"`
		Queries  []agents.Query   `json:"queries,omitempty"`
		Results  []agents.Query   `json:"results,omitempty"`
		Sources  []agents.Source  `json:"sources,omitempty"`
		Files    []string         `json:"files,omitempty"`
		Notes    []string         `json:"notes,omitempty"`
		Warnings []agents.Warning `json:"warnings,omitempty"`
		Usage    trace.Usage      `json:"usage"`
	}{r.Answer.Text, r.Trace.Route, r.Outcome, ran, derived, r.Answer.Sources, files,
		r.Answer.Notes, r.Answer.Warnings, r.Trace.Usage()})
}

func printJSON(v any) error {
	e := json.NewEncoder(os.Stdout)
	e.SetEscapeHTML(false)
	return e.Encode(v)
}
