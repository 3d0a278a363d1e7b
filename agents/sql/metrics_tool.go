package sql

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/model"
)

const metricsTool = "query_metrics"

type metricsCall struct {
	addressed
	Metrics []string       `json:"metrics"`
	By      []string       `json:"by,omitempty"`
	Where   []metricFilter `json:"where,omitempty"`
	Period  string         `json:"period,omitempty"`
	From    string         `json:"from,omitempty"`
	To      string         `json:"to,omitempty"`
	Order   string         `json:"order,omitempty"`
	Limit   int            `json:"limit,omitempty"`
	OnAList *onAList       `json:"on_a_list,omitempty"`
}

type metricFilter struct {
	Dimension string `json:"dimension"`
	Op        string `json:"op,omitempty"`
	Values    []any  `json:"values,omitempty"`
}

// offerMetrics returns the tool with the sources' names of metrics and dimensions in its schema, if they have any.
func (t toolbox) offerMetrics(sources []*source) []agents.Tool {
	var measures, dimensions []string
	defined := false
	for _, s := range sources {
		c := s.measured()
		if c == nil {
			// A run that resumes while its database is down may have a call to finish.
			defined = defined || s.Definitions != nil && len(s.Definitions.Metrics) > 0 && s.DB.Cached() == nil
			continue
		}
		defined, measures, dimensions = true, append(measures, c.MetricNames()...), append(dimensions, c.DimensionNames()...)
	}
	if !defined {
		return nil
	}
	one := func(names []string) *jsonschema.Schema {
		choice := &jsonschema.Schema{Type: "string"}
		for _, name := range names {
			if !slices.Contains(choice.Enum, any(name)) {
				choice.Enum = append(choice.Enum, name)
			}
		}
		return choice
	}
	list := func(of *jsonschema.Schema) *jsonschema.Schema { return &jsonschema.Schema{Type: "array", Items: of} }
	text := func(description string) *jsonschema.Schema {
		return &jsonschema.Schema{Type: "string", Description: description}
	}
	filter := &jsonschema.Schema{Type: "object", Required: []string{"dimension", "op", "values"},
		PropertyOrder: []string{"dimension", "op", "values"},
		Properties:    map[string]*jsonschema.Schema{"dimension": one(dimensions), "op": one(metrics.Ops), "values": list(text(""))}}
	schema := &jsonschema.Schema{Type: "object", Required: []string{"metrics"},
		PropertyOrder: []string{"metrics", "by", "where", "period", "from", "to", "order", "limit"},
		Properties: map[string]*jsonschema.Schema{
			"metrics": list(one(measures)), "by": list(one(slices.Concat(dimensions, definitions.Grains))), "where": list(filter),
			"period": text("in words, such as: last month"), "from": text("YYYY-MM-DD"), "to": text("YYYY-MM-DD, included"),
			"order": text("a name, then asc or desc"), "limit": {Type: "integer"},
		}}
	schema.Properties["metrics"].MinItems = new(1)
	if slices.ContainsFunc(sources, func(s *source) bool { return s.DB == nil }) {
		schema.Properties["on_a_list"] = &jsonschema.Schema{Type: "object", Required: []string{"column", "list"},
			Properties: map[string]*jsonschema.Schema{
				"column": text("table.column in the database"), "list": text("table.column of an upload, whose values it must have")}}
	}
	tool := t.metrics
	tool.Parameters, _ = json.Marshal(schema) // the schema is the package's own
	return []agents.Tool{tool, t.change}
}

// request reads a call. Its error is about the period, and the rest is good even then.
func (c metricsCall) request(now time.Time) (metrics.Request, error) {
	r := metrics.Request{Metrics: c.Metrics, By: c.By, Order: c.Order, Limit: c.Limit}
	for _, f := range c.Where {
		filter := metrics.Filter{Dimension: f.Dimension, Op: f.Op}
		for _, value := range f.Values {
			text, isText := value.(string)
			if !isText {
				number, _ := json.Marshal(value) // it came from JSON
				text = string(number)
			}
			filter.Values = append(filter.Values, text)
		}
		r.Where = append(r.Where, filter)
	}
	if c.From+c.To != "" {
		first, last := period.Find("in "+c.From, now), period.Find("in "+c.To, now)
		if c.From != "" && len(first) != 1 || c.To != "" && len(last) != 1 {
			return r, errors.New("from and to are dates such as 2026-01-31")
		}
		first, last = append(first, period.Span{}), append(last, period.Span{})
		r.Periods = []metrics.Period{{First: first[0].First, Last: last[0].Last}}
		return r, nil
	}
	words := strings.ReplaceAll(c.Period, "_", " ")
	for _, span := range period.Find("in "+words, now) {
		r.Periods = append(r.Periods, metrics.Period{First: span.First, Last: span.Last})
	}
	if r.Periods == nil && !slices.Contains([]string{"", "all", "all time"}, strings.ToLower(words)) {
		return r, fmt.Errorf("the period %q is not understood; give from and to", c.Period)
	}
	return r, nil
}

// A reading is a question in the words of a source's metrics.
type reading struct {
	*asked.Question
	// listed says that it, or a question that it follows on from, is about the things on an uploaded list.
	listed bool
	// outside says that it is about those that are not on the list.
	outside bool
}

// read reads the question, and the conversation that it follows on from, in a catalog's words.
func (s *source) read(ctx context.Context, c *metrics.Catalog, w agents.Work) reading {
	const mostTurns = 4
	history := agents.ScopeOf(ctx).History
	var earlier []string
	for _, turn := range history[max(0, len(history)-mostTurns):] {
		switch wish := results.ReadWish(turn.Question); {
		case wish.Alone && (wish.Top == 0 || strings.Contains(turn.Note, "SQL on "+results.Joined+": ")):
		case strings.Contains(turn.Note, "SQL on "+s.name+": "):
			earlier = append(earlier, wish.Rest)
		case !isCourtesy(turn.Question):
			earlier = nil
		}
	}
	own := strings.Join(append([]string{results.ReadWish(w.Question.Text).Rest}, w.Heard...), "\n")
	texts := slices.Concat(earlier, []string{own})
	lastListed, outside := -1, false
	for i, text := range texts {
		if len(spreadsheets(ctx)) > 0 && listPhrase().MatchString(text) {
			lastListed = i
			texts[i], outside = withoutList(c, text)
		}
	}
	q := asked.Read(ctx, c, texts[len(earlier)], texts[:len(earlier)], askedAt(w.Question, s.DB.Zone()))
	return reading{q, lastListed >= len(earlier)-q.Follows(), outside}
}

// trust says how far the model's request is taken at its word. A capable model
// that sends several queries, together or in turn, means each of them.
func (e *expert) trust(ctx context.Context, w agents.Work) asked.Trust {
	if e.held(ctx) {
		return asked.Small
	}
	calls := 0
	for _, m := range w.Messages {
		if len(m.Calls) > 0 {
			calls = len(slices.DeleteFunc(slices.Clone(m.Calls), func(c model.ToolCall) bool { return !isQuery(c) }))
		}
	}
	if calls > 1 || len(w.Queries) > 0 && !doubted(w) {
		return asked.Deliberate
	}
	return asked.Capable
}

// metricsOf returns the database's catalog, if that has metrics.
func (t target) metricsOf(ctx context.Context) (*metrics.Catalog, error) {
	schema, err := t.db.Schema(ctx)
	if err != nil {
		return nil, err
	}
	c := t.catalog(schema)
	if len(c.Metrics) == 0 {
		return nil, fmt.Errorf("%s has no metrics; use run_sql", t.name)
	}
	return c, nil
}

func (e *expert) queryMetrics(ctx context.Context, t target, w agents.Work, call metricsCall) (result agents.Result, err error) {
	c, err := t.metricsOf(ctx)
	if err != nil {
		return result, err
	}
	now := askedAt(w.Question, t.DB.Zone())
	written, badPeriod := call.request(now)
	trust, question := e.trust(ctx, w), t.read(ctx, c, w)
	settled := question.Settle(written, trust)
	if badPeriod != nil && settled.Periods == nil && trust != asked.Small {
		return result, badPeriod
	}
	compared, lone := withPresent(settled.Periods, w.Question.Text, now)
	if lone = lone && trust != asked.Deliberate; lone {
		settled.Periods = []metrics.Period{compared.Before, compared.After}
	}
	if question.listed && trust != asked.Deliberate {
		if call.OnAList == nil {
			call.OnAList = e.listFor(ctx, t.source, c, settled.Request)
		}
		if call.OnAList == nil {
			return result, errors.New("the question is about an uploaded list, so give on_a_list")
		}
		call.OnAList.outside = question.outside
	}
	query, err := t.compileFor(ctx, c, settled.Request, call.OnAList)
	if err == nil && call.OnAList != nil {
		t.bound, err = e.bind(ctx, t, w.Queries, query.SQL)
	}
	if err != nil {
		return result, err
	}
	ctx, err = t.allow(ctx, w, query.SQL)
	if err != nil {
		return result, err
	}
	agents.Status(ctx, "%s", notice.Querying.Text(ctx, t.name))
	checking := t.startCheck(ctx, w.Question, query.SQL, true)
	defer checking.stop()
	r := t.run(ctx, query.SQL)
	if r.err != nil {
		return result, r.err
	}
	r.Result = asAsked(ctx, w.Question, r.Result)
	result = t.metricsResult(ctx, c, settled, query, r, doubted(w))
	if lone && compared.Unfinished {
		result.Notes = append(result.Notes, notice.ChangePeriodUnfinished.Text(ctx))
	}
	attach(&result, checking.report(ctx, r), w)
	t.matches(ctx, &result)
	if call.OnAList == nil {
		result.Queries[0].Metric, _ = json.Marshal(settled.Request) // it holds only strings, numbers and times
	} else if call.OnAList.outside {
		note := notice.ListLeftOut.Text(ctx, call.OnAList.Column, call.OnAList.List)
		result.Data, result.Notes = result.Data+"\n\n"+note, append(result.Notes, note)
	}
	return result, nil
}
