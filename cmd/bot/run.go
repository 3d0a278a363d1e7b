package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/bot/dispatch"
	"github.com/switchboard/switchboard/internal/bot/metrics"
)

func (c *cli) run() *cobra.Command {
	return &cobra.Command{Use: "run", Short: "Answer on each configured platform until SIGINT or SIGTERM", Args: cobra.NoArgs, RunE: c.withApp(serve)}
}

func serve(s session, a *app.App, _ []string) error {
	platforms, err := a.Platforms()
	if err == nil && len(platforms) == 0 {
		err = errors.New("no platform is configured: add [slack] or [discord], or try `bot init` or `bot chat`")
	}
	if err = errors.Join(err, s.cfg.NeedModel()); err != nil {
		return wrongCall{err}
	}
	store, err := s.open(true)
	if errors.Is(err, context.Canceled) { // while standing by
		return nil
	} else if err != nil {
		return err
	}
	defer store.Close()

	mux, counts := http.NewServeMux(), metrics.New(store)
	cfg := dispatch.Config{Settings: s.cfg, Store: store, Router: a.Router, Models: a.Models, Pace: time.Second, Finished: counts.Count, Logger: s.log}
	for _, p := range platforms {
		cfg.Adapters = append(cfg.Adapters, p)
		if events, ok := p.(http.Handler); ok {
			mux.Handle("POST /"+p.Name()+"/events", events)
		}
	}
	d, err := dispatch.New(cfg)
	if err != nil {
		return err
	}
	if address := s.cfg.HTTP.Listen; address != "" {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return fmt.Errorf("http.listen: %w", err)
		}
		counts.Mount(mux, d.Ready)
		server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
		defer server.Close()
		go server.Serve(listener) //nolint:errcheck // it ends with Close
		s.log.Info("listening", "address", listener.Addr())
	}
	defer indexInBackground(s, a)()
	return d.Run(s.ctx)
}

// indexInBackground brings the documents up to date while questions are answered.
func indexInBackground(s session, a *app.App) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	var indexing sync.WaitGroup
	if a.Index != nil {
		indexing.Go(func() { logIndex(ctx, a) })
	}
	return func() {
		cancel()
		indexing.Wait()
	}
}
