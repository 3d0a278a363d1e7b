package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/dispatch"
	"github.com/switchboard/switchboard/internal/bot/metrics"
	"github.com/switchboard/switchboard/memory"
)

// Serve answers on the platforms until ctx ends or one of them does. Beside
// that it serves the HTTP routes and brings the documents up to date.
func (l *Live) Serve(ctx context.Context, platforms []adapters.Adapter) error {
	a := l.App()
	ctx = a.Context(ctx)
	a.warnOfIDs()
	store, err := memory.Open(ctx, memory.Config{URL: a.Config.Memory.URL, Serve: true, Logger: a.Logger})
	if errors.Is(err, context.Canceled) { // while standing by
		return nil
	}
	if err != nil {
		return fmt.Errorf("memory.url: %w", err)
	}
	defer store.Close()

	counts := metrics.New(store)
	d := dispatch.New(dispatch.Config{
		Snapshot: a.Snapshot(), Store: store, Adapters: platforms, Pace: time.Second, Finished: counts.Count, Logger: a.Logger,
	})
	if a.Config.HTTP.Listen != "" {
		mux := eventRoutes(platforms)
		counts.Mount(mux, d.Ready)
		server, err := a.listen(mux)
		if err != nil {
			return err
		}
		defer server.Close()
	}
	defer l.attach(ctx, d)()
	return d.Run(ctx)
}

// eventRoutes serves the platforms that take their events over HTTP.
func eventRoutes(platforms []adapters.Adapter) *http.ServeMux {
	mux := http.NewServeMux()
	for _, p := range platforms {
		if events, ok := p.(http.Handler); ok {
			mux.Handle("POST /"+p.Name()+"/events", events)
		}
	}
	return mux
}

func (a *App) listen(routes http.Handler) (*http.Server, error) {
	listener, err := net.Listen("tcp", a.Config.HTTP.Listen)
	if err != nil {
		return nil, fmt.Errorf("http.listen: %w", err)
	}
	server := &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	a.Logger.Info("listening", "address", listener.Addr())
	return server, nil
}
