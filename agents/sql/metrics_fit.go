package sql

import (
	"context"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/model"
)

// fitsMetrics reports whether a question is for a source's metrics, by its words alone.
// If those leave nothing to choose, it also returns the call that answers it.
func (e *expert) fitsMetrics(ctx context.Context, w agents.Work) (call *model.ToolCall, fits bool) {
	for _, s := range e.sources(ctx) {
		if s.Definitions == nil {
			continue
		}
		schema, err := s.schemaSoon(ctx, s.DB)
		if err != nil {
			continue
		}
		own, suits := e.callFor(ctx, s, s.catalog(schema), w)
		switch {
		case suits && fits: // the model must choose between two sources
			return nil, true
		case suits:
			call, fits = own, true
		}
	}
	return call, fits
}

// callFor is fitsMetrics for one source. The call leaves out the period and the ranking, which are taken from the question when it runs.
func (e *expert) callFor(ctx context.Context, s *source, c *metrics.Catalog, w agents.Work) (_ *model.ToolCall, fits bool) {
	rest, why, howMuch := aboutAChange(w.Question.Text)
	read := func(text string) reading {
		return s.read(ctx, c, agents.Work{Question: agents.Question{Text: text, Time: w.Question.Time}, Evidence: w.Evidence})
	}
	if why || howMuch {
		q := read(rest)
		r, fit := q.Suggest()
		// "How much did it grow by channel?" wants every channel, and a breakdown has only the parts that moved most.
		if fit == asked.Exact && len(r.Metrics) == 1 && !q.listed && (len(r.By) == 0 || why) {
			return dictated(changeTool, changeCall{addressed: addressed{s.name}, Metric: r.Metrics[0], Where: filtersOf(r)}), true
		}
	}
	q := read(w.Question.Text)
	r, fit := q.Suggest()
	if fit == asked.None {
		return nil, false
	}
	call := metricsCall{addressed: addressed{s.name}, Metrics: r.Metrics, By: r.By, Where: filtersOf(r)}
	if q.listed {
		if call.OnAList = e.listFor(ctx, s, c, r); call.OnAList == nil {
			return nil, false
		}
	} else if fit != asked.Exact || w.Question.Context != "" || len(w.Question.Uploads) > 0 {
		return nil, true
	}
	return dictated(metricsTool, call), true
}

func filtersOf(r metrics.Request) (filters []metricFilter) {
	for _, f := range r.Where {
		filter := metricFilter{Dimension: f.Dimension, Op: f.Op}
		for _, value := range f.Values {
			filter.Values = append(filter.Values, value)
		}
		filters = append(filters, filter)
	}
	return filters
}

// claims reports whether every word of a question is about one source's metrics.
func (e *expert) claims(ctx context.Context, q agents.Question) bool {
	call, _ := e.fitsMetrics(ctx, agents.Work{Question: q})
	return call != nil
}
