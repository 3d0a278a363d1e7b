package sql

import (
	"context"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database/change"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// metricsResult tells the model and the person what was computed, and what is
// in doubt. The model is asked to mend that, unless it has been asked before.
func (t target) metricsResult(ctx context.Context, c *metrics.Catalog, s asked.Settled, q metrics.Query, r run,
	again bool) agents.Result {
	rows, shown := table(r.Result)
	query := t.query(r)
	var notes []string
	for _, column := range q.Columns {
		meaning := agents.Meaning{Names: column.Synonyms}
		if column.Unit != "" {
			meaning.Unit, meaning.Scale = column.Unit, 1
		}
		query.Meanings = append(query.Meanings, meaning)
		if column.Metric {
			notes = append(notes, definitionOf(ctx, c, column))
		}
	}
	if covered := parts(metrics.Request{Periods: s.Periods, Where: s.Where}); covered != "" {
		notes = append(notes, notice.MetricCovers.Text(ctx, notice.Span(covered)))
		query.Title = titleOf(ctx, query) + " (" + covered + ")"
	}
	// A period that code worked out is no news beside the note above.
	if taken := parts(metrics.Request{Metrics: s.Taken.Metrics, By: s.Taken.By, Where: s.Taken.Where}); taken != "" {
		notes = append(notes, notice.MetricTaken.Text(ctx, taken))
	}
	warnings, mendable := metricWarnings(ctx, s, q)
	warnings = append(warnings, splitSpellings(ctx, q, r.Rows)...)

	result := agents.Result{Text: account(r, shown), Data: rows + "\n\n" + strings.Join(notes, "\n")}
	for _, w := range warnings {
		result.Data += "\n" + w.Text
	}
	if mendable && !again {
		result.Text += " " + inDoubt + " read what follows the rows. If it matters, correct the request, or use run_sql for what metrics cannot do."
	}
	result.Evidence = agents.Evidence{Queries: []agents.Query{query}, Warnings: warnings, Facts: notes}
	result.Notes = slices.Concat(notes, r.Notes)
	result.Add(t.caveats(ctx, r.sql))
	return result
}

// definitionOf says what a metric means, in the team's words or else in SQL.
func definitionOf(ctx context.Context, c *metrics.Catalog, column metrics.Column) string {
	const mostRunes = 200
	m, name := c.Metric(column.Name), column.Name
	if column.Unit != "" {
		name += " (" + column.Unit + ")"
	}
	meaning := m.Description
	if meaning == "" {
		meaning = c.Explain(m)
	}
	return notice.MetricUsed.Text(ctx, name, strings.TrimSuffix(clip.Line(meaning, mostRunes), "."))
}

// parts lists a request's parts, in words that suit any language.
func parts(r metrics.Request) string {
	list := slices.Concat(r.Metrics, r.By)
	for _, p := range r.Periods {
		list = append(list, p.Label())
	}
	for _, f := range r.Where {
		list = append(list, asked.Describe(f))
	}
	return strings.Join(list, "; ")
}

// metricWarnings words the doubts, and says whether another query could settle any.
func metricWarnings(ctx context.Context, s asked.Settled, q metrics.Query) (warnings []agents.Warning, mendable bool) {
	const mostRunes = 80
	texts := []notice.ID{asked.Missing: notice.MetricMissing, asked.Ambiguous: notice.MetricAmbiguous,
		asked.Unknown: notice.MetricUnknown, asked.Unasked: notice.MetricUnasked}
	for kind, text := range texts {
		var quoted []string
		for _, d := range s.Doubts {
			if d.Kind == asked.DoubtKind(kind) {
				quoted = append(quoted, "“"+clip.Line(d.Words, mostRunes)+"”")
				mendable = mendable || d.Kind == asked.Missing || d.Kind == asked.Ambiguous
			}
		}
		if quoted != nil {
			warnings = append(warnings, agents.Warning{Kind: "question", Text: text.Text(ctx, strings.Join(quoted, ", "))})
		}
	}
	if p := s.Periods; len(p) == 2 && change.Unequal(p[0], p[1]) {
		text := notice.ChangePeriodsUnequal.Text(ctx, notice.Span(p[0].Label()), notice.Span(p[1].Label()))
		warnings = append(warnings, agents.Warning{Kind: "question", Text: text})
	}
	for _, u := range q.Unmatched {
		text := notice.MetricNoValue.Text(ctx, u.Dimension, clip.Line(u.Value, mostRunes))
		if len(u.Others) > 0 {
			text = notice.MetricOtherValues.Text(ctx, u.Dimension, clip.Line(u.Value, mostRunes),
				clip.Line(strings.Join(u.Others, ", "), 3*mostRunes))
		}
		warnings, mendable = append(warnings, agents.Warning{Kind: "spelling", Text: text}), true
	}
	return warnings, mendable
}

// splitSpellings warns where a breakdown has two spellings of one value in rows of their own.
func splitSpellings(ctx context.Context, q metrics.Query, rows [][]any) (warnings []agents.Warning) {
	for i, column := range q.Columns {
		seen := map[string]string{}
		for _, row := range rows {
			value, isText := row[i].(string)
			other, twice := seen[metrics.Key(value)]
			if isText && twice && other != value {
				warnings = append(warnings, agents.Warning{Kind: "spelling",
					Text: notice.MetricSplitValue.Text(ctx, column.Name, other, value)})
				break
			}
			if isText {
				seen[metrics.Key(value)] = value
			}
		}
	}
	return warnings
}

// dropMended takes back what was said of a request for metrics that the model
// was asked to mend, once it has run another query.
func dropMended(ctx context.Context, w agents.Work, a *agents.Answer) {
	var doubt, later string
	metric := map[string]bool{} // by the id of each query's call
	for _, m := range w.Messages {
		for _, c := range m.Calls {
			metric[c.ID] = c.Name == metricsTool
		}
		switch own, _, _ := strings.Cut(m.Text, "<data>"); {
		case m.Role == model.Assistant && doubt != "":
			later += "\n"
		case m.Role != model.ToolResult:
		case later != "":
			later += m.Text
		case metric[m.CallID] && strings.Contains(own, inDoubt):
			doubt = m.Text
		}
	}
	i := slices.IndexFunc(a.Queries, func(q agents.Query) bool { return q.Doubts != nil && q.Doubts.Raised })
	if doubt == "" || i < 0 || i == len(a.Queries)-1 || quotes(ctx, w.Question, *a, i) {
		return
	}
	withdraw(a, i)
	gone := func(text string) bool { return strings.Contains(doubt, text) && !strings.Contains(later, text) }
	a.Warnings = slices.DeleteFunc(slices.Clone(a.Warnings), func(w agents.Warning) bool { return gone(w.Text) })
	a.Notes = slices.DeleteFunc(slices.Clone(a.Notes), gone)
}
