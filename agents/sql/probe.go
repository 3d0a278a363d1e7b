package sql

import (
	"context"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A checking is the probing of a statement, which goes on while the statement runs.
type checking struct {
	request probe.Request
	check   *probe.Check // nil if the statement cannot be checked
	why     notice.ID    // it cannot
}

// startCheck begins to check a statement that is about to run. Call stop when done.
func (t target) startCheck(ctx context.Context, q agents.Question, sql string, compiled bool) *checking {
	if t.bound != nil { // a probe is a variant of the statement, and has no lists
		return &checking{why: notice.ListUnchecked}
	}
	schema := t.db.Cached()
	if schema == nil {
		schema, _ = t.db.Schema(ctx)
	}
	if schema == nil {
		return &checking{why: notice.ProbeUnread}
	}
	request := probe.Request{
		DB: t.db, Schema: schema, Definitions: t.defined(schema), Profile: t.Profile.Profile(ctx),
		Question: q.Text, SQL: sql, Compiled: compiled,
	}
	return &checking{request: request, check: probe.Start(ctx, request)}
}

func (c *checking) stop() {
	if c.check != nil {
		c.check.Stop()
	}
}

// report returns what was found of the statement that ran, which may be a correction of the one that was begun with.
func (c *checking) report(ctx context.Context, r run) probe.Report {
	if c.check == nil {
		return probe.Report{Unchecked: c.why.Text(ctx)}
	}
	if r.sql != c.request.SQL {
		c.stop()
		c.request.SQL = r.sql
		c.check = probe.Start(ctx, c.request)
	}
	return c.check.Wait(r.Result)
}

// mendable words for the model the findings that another query could settle.
func mendable(report probe.Report) (doubts []string) {
	for _, f := range report.Findings {
		if f.Fix != "" {
			doubts = append(doubts, f.Text+" "+f.Fix)
		}
	}
	return doubts
}

// attach adds a report to the result of a tool that ran one query, and so to the
// run's log and the answer. The model is also told what it cannot mend.
func attach(result *agents.Result, report probe.Report, w agents.Work) {
	doubts := &agents.Doubts{Seen: len(w.Queries), Raised: strings.Contains(result.Text, inDoubt)}
	for _, f := range report.Findings {
		doubts.Texts = append(doubts.Texts, f.Text)
		result.Add(agents.Evidence{Warnings: []agents.Warning{{Kind: string(f.Kind), Text: f.Text}}, Facts: []string{f.Text}})
		if f.Fix == "" {
			result.Data += "\n\n" + f.Text
		}
	}
	if report.Unchecked != "" {
		doubts.Texts = append(doubts.Texts, report.Unchecked)
		result.Notes = append(result.Notes, report.Unchecked)
	}
	result.Queries[0].Doubts = doubts
}

// dropCorrected takes from an answer what was said only of queries that it does not rest on.
func dropCorrected(ctx context.Context, q agents.Question, a *agents.Answer) {
	var dropped, standing []string
	for i, query := range a.Queries {
		switch {
		case query.Doubts == nil || len(query.Doubts.Texts) == 0 && !query.Doubts.Raised:
		case corrected(a.Queries, i) && !quotes(ctx, q, *a, i):
			withdraw(a, i)
			dropped = append(dropped, query.Doubts.Texts...)
		default:
			standing = append(standing, query.Doubts.Texts...)
		}
	}
	gone := func(text string) bool { return slices.Contains(dropped, text) && !slices.Contains(standing, text) }
	a.Warnings = slices.DeleteFunc(slices.Clone(a.Warnings), func(w agents.Warning) bool { return gone(w.Text) })
	a.Notes = slices.DeleteFunc(slices.Clone(a.Notes), gone)
}

// withdraw marks query i, in a copy: the run's state holds the same queries.
func withdraw(a *agents.Answer, i int) {
	doubts := *a.Queries[i].Doubts
	doubts.Withdrawn = true
	a.Queries = slices.Clone(a.Queries)
	a.Queries[i].Doubts = &doubts
}

// corrected reports whether, having seen query i, the model wrote another in its place.
func corrected(queries []agents.Query, i int) bool {
	old := queries[i]
	return slices.ContainsFunc(queries[i+1:], func(next agents.Query) bool {
		sideBySide := next.Doubts != nil && next.Doubts.Seen <= i
		return next.Database == old.Database && !sideBySide && (slices.Equal(next.Columns, old.Columns) || probe.Revises(next.SQL, old.SQL))
	})
}

// quotes reports whether an answer states something that only query i supports.
func quotes(ctx context.Context, q agents.Question, a agents.Answer, i int) bool {
	unsupported := func(queries []agents.Query) int {
		return len(figures.Unsupported(a.Text, figures.SupportFor(agents.ScopeOf(ctx), q, agents.Evidence{Queries: queries})))
	}
	return unsupported(slices.Delete(slices.Clone(a.Queries), i, i+1)) > unsupported(a.Queries)
}
