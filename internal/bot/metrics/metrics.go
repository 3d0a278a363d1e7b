// Package metrics is the operator's HTTP surface: /healthz, /readyz and /metrics.
package metrics

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/dispatch"
	"github.com/switchboard/switchboard/memory"
)

const probeTimeout = 3 * time.Second

// Metrics counts what one process has done.
type Metrics struct {
	registry          *prometheus.Registry
	questions, tokens *prometheus.CounterVec
	firstWord         prometheus.Histogram
}

// New returns metrics that also report the depth of store's queue.
func New(store *memory.Store) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "switchboard_queue_depth",
		Help: "Messages waiting or being answered, over all replicas."}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		_, total, err := store.Waiting(ctx, "")
		if err != nil {
			return math.NaN()
		}
		return float64(total)
	})
	return &Metrics{
		registry: registry,
		questions: add.NewCounterVec(prometheus.CounterOpts{Name: "switchboard_questions_total", Help: "Finished messages."},
			[]string{"platform", "route", "outcome"}),
		tokens: add.NewCounterVec(prometheus.CounterOpts{Name: "switchboard_tokens_total", Help: "Tokens spent on answers."},
			[]string{"model", "direction"}),
		firstWord: add.NewHistogram(prometheus.HistogramOpts{Name: "switchboard_first_word_seconds",
			Help:    "From the start of work on a question to the first word of its draft.",
			Buckets: prometheus.ExponentialBuckets(0.125, 2, 10)}),
	}
}

// Count records a finished message.
func (m *Metrics) Count(msg adapters.Message, r dispatch.Report) {
	m.questions.WithLabelValues(msg.Conversation.Platform, r.Trace.Route, string(r.Outcome)).Inc()
	if r.Trace.FirstWord > 0 {
		m.firstWord.Observe(float64(r.Trace.FirstWord) / 1000)
	}
	for _, step := range r.Trace.Steps {
		if step.Model != "" {
			m.tokens.WithLabelValues(step.Model, "input").Add(float64(step.Input))
			m.tokens.WithLabelValues(step.Model, "output").Add(float64(step.Output))
		}
	}
}

// Mount adds the three routes. ready says why the bot cannot take questions, or returns nil.
func (m *Metrics) Mount(mux *http.ServeMux, ready func(context.Context) error) {
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
		defer cancel()
		if err := ready(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}
