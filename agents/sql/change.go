package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/change"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
)

const (
	changeTool = "explain_change"
	// mostSplits bounds the dimensions of one breakdown, each of which is a query.
	mostSplits = 12
)

type changeCall struct {
	addressed
	Metric  string         `json:"metric"`
	Period  string         `json:"period,omitempty" jsonschema:"in words, such as: last month"`
	Against string         `json:"against,omitempty" jsonschema:"the earlier period, unless it is the one just before"`
	Where   []metricFilter `json:"where,omitempty"`
}

var (
	asksWhy = lazy.AnyCase(`\bwhy\b|\bwhat(?:'s| is| was)? (?:drove|drives|driving|caused|causing|explains|behind)\b|\bexplain\b|` +
		`(?:왜|이유|원인)\S*(?:\s*(?:뭐|무엇|알려|설명)\S*)*`)
	asksHowMuch = lazy.AnyCase(`\b(?:by )?how (?:much|far) (?:did|has|have)\b|얼마나`)
	movement    = lazy.AnyCase(`\b(?:(?:go|went|gone) )?(?:drop|dropped|f[ae]ll|fallen|(?:declin|decreas|increas|chang|spik)(?:e|ed|ing)|` +
		`dip|r[io]se|risen|gr[oe]wn?|growth|jump|jumped|down|up|lower|higher|so much)\b|` +
		`(?:줄[었어은]|준 |감소|떨어|하락|늘[었어은]|증가|올[라랐]|오른|상승|변[했한화])\S*`)
	comparing  = lazy.AnyCase(`\b(?:compared (?:to|with)|than|vs|versus)\b|대비|보다`)
	onLastYear = lazy.AnyCase(`\b(?:from|on) (last year)\b`)
)

// aboutAChange returns a question without its words for "why did it fall" or "how much did it fall", and which of the two it asks.
// The words that compare stay, since they say what a period stands for.
func aboutAChange(text string) (rest string, why, howMuch bool) {
	why = asksWhy().MatchString(text) && (movement().MatchString(text) || comparing().MatchString(text))
	howMuch = asksHowMuch().MatchString(text) && movement().MatchString(text)
	if !why && !howMuch {
		return text, false, false
	}
	text = onLastYear().ReplaceAllString(text, "vs $1") // "down on last year"
	for _, words := range []*regexp.Regexp{asksWhy(), asksHowMuch(), movement()} {
		text = words.ReplaceAllString(text, " ")
	}
	return text, why, howMuch
}

// A breakdown is the statements that explain one change: first the whole, then one for each dimension.
type breakdown struct {
	change.Comparison
	settled    asked.Settled
	dimensions []string
	queries    []metrics.Query
	skipped    []string
}

// periods adds the call's periods to those that its question has settled. A baseline that is alone is compared with the present.
func (call changeCall) periods(periods []metrics.Period, question string, now time.Time) ([]metrics.Period, error) {
	for _, words := range []string{call.Period, call.Against} {
		spans := period.Find("in "+words, now)
		switch {
		case words == "":
			continue
		case len(spans) != 1:
			return nil, fmt.Errorf("the period %q is not understood; write it as 2026-01-01 to 2026-01-31", words)
		case len(periods) == 1:
			spans[0] = spans[0].Beside(periods[0].First, periods[0].Last)
		}
		periods = append(periods, metrics.Period{First: spans[0].First, Last: spans[0].Last})
	}
	if len(periods) != 1 {
		return periods, nil
	}
	p := periods[0]
	span, named := soleSpan(question, p, now)
	if named && !span.ToFirst.IsZero() { // a change "from May to June" is one between the two
		return []metrics.Period{{First: p.First, Last: span.FromLast}, {First: span.ToFirst, Last: p.Last}}, nil
	}
	if present, ok := change.Present(p, now); ok && (call.Against != "" || span.Baseline) {
		periods = append(periods, present)
	}
	return periods, nil
}

// soleSpan returns the question's words for p, if that is the only period that it names.
func soleSpan(question string, p metrics.Period, now time.Time) (_ period.Span, named bool) {
	spans := period.Find(question, now)
	if len(spans) != 1 || !spans[0].First.Equal(p.First) || !spans[0].Last.Equal(p.Last) {
		return period.Span{}, false
	}
	return spans[0], true
}

// withPresent compares a baseline that is alone, as in "revenue vs last year", with the present.
func withPresent(periods []metrics.Period, question string, now time.Time) (_ change.Comparison, ok bool) {
	if len(periods) != 1 {
		return change.Comparison{}, false
	}
	span, _ := soleSpan(question, periods[0], now)
	present, ok := change.Present(periods[0], now)
	if !ok || !span.Baseline {
		return change.Comparison{}, false
	}
	c, err := change.Compare([]metrics.Period{periods[0], present}, now)
	return c, err == nil
}

func (e *expert) planChange(ctx context.Context, t target, c *metrics.Catalog, w agents.Work, call changeCall) (b breakdown, err error) {
	now, trust := askedAt(w.Question, t.DB.Zone()), asked.Deliberate
	if e.held(ctx) {
		trust = asked.Small
	}
	written, _ := metricsCall{Metrics: []string{call.Metric}, Where: call.Where}.request(now) // it has no period to misread
	w.Question.Text, _, _ = aboutAChange(w.Question.Text)
	question := t.read(ctx, c, w)
	if question.listed {
		return b, errors.New("a change cannot be broken down for an uploaded list; use query_metrics with on_a_list")
	}
	b.settled = question.Settle(written, trust)
	if b.settled.Periods, err = call.periods(b.settled.Periods, w.Question.Text, now); err != nil {
		return b, err
	}
	if b.Comparison, err = change.Compare(b.settled.Periods, now); err != nil {
		return b, err
	}
	b.settled.Request = metrics.Request{Metrics: b.settled.Metrics[:1], Where: b.settled.Where, Periods: []metrics.Period{b.Before, b.After}}
	whole, err := c.Compile(ctx, b.settled.Request)
	if err != nil {
		return b, err
	}
	b.dimensions, b.queries = []string{""}, []metrics.Query{whole}
	for _, d := range c.Dimensions {
		if !c.Splits(c.Metric(b.settled.Metrics[0]), d) {
			continue
		}
		split := b.settled.Request
		split.By = []string{d.Name}
		if query, err := c.Compile(ctx, split); err == nil && len(b.queries) <= mostSplits {
			b.dimensions, b.queries = append(b.dimensions, d.Name), append(b.queries, query)
		} else {
			b.skipped = append(b.skipped, d.Name)
		}
	}
	return b, nil
}

func (e *expert) explainChange(ctx context.Context, t target, w agents.Work, call changeCall) (result agents.Result, err error) {
	c, err := t.metricsOf(ctx)
	if err != nil {
		return result, err
	}
	b, err := e.planChange(ctx, t, c, w, call)
	if err != nil {
		return result, err
	}
	var statements []string
	for _, q := range b.queries {
		statements = append(statements, q.SQL)
	}
	if _, err := t.approve(ctx, notice.ApproveQuery, strings.Join(statements, ";\n\n")); err != nil {
		return result, err
	}
	agents.Status(ctx, "%s", notice.Querying.Text(ctx, t.name))
	checking := t.startCheck(ctx, w.Question, statements[0], true)
	defer checking.stop()
	runs := make([]run, len(statements))
	if runs[0] = t.run(database.Approved(ctx, statements[0]), statements[0]); runs[0].err != nil {
		return result, runs[0].err
	}
	var running errgroup.Group
	running.SetLimit(3)
	for i := 1; i < len(runs); i++ {
		running.Go(func() error {
			runs[i] = t.run(database.Approved(ctx, statements[i]), statements[i])
			return nil
		})
	}
	if err := errors.Join(running.Wait(), ctx.Err()); err != nil {
		return result, err
	}
	result = t.metricsResult(ctx, c, b.settled, b.queries[0], runs[0], true)
	attach(&result, checking.report(ctx, runs[0]), w)
	b.report(ctx, runs, &result)
	return result, nil
}

// report adds the ranking to the result of the whole. Its account in words is the last of the result's facts.
func (b breakdown) report(ctx context.Context, runs []run, result *agents.Result) {
	total := result.Queries[0]
	whole := append(b.Parts("", total.Rows), change.Part{})[0]
	var (
		splits  [][]change.Part
		queries []agents.Query
		loose   []string
	)
	for i, r := range runs[1:] {
		dimension := b.dimensions[i+1]
		total.ScannedBytes += r.Scanned // not every split is kept
		if r.err != nil || r.Truncated {
			b.skipped = append(b.skipped, dimension)
			continue
		}
		splits = append(splits, b.Parts(dimension, r.Rows))
		queries = append(queries, agents.Query{Database: total.Database, SQL: r.sql, Columns: r.Columns, Rows: r.Rows, Aside: true,
			Meanings: slices.Insert(slices.Clone(total.Meanings), 1, agents.Meaning{})})
		if !change.AddUp(splits[len(splits)-1], whole) {
			loose = append(loose, dimension)
		}
	}
	ranking := b.ranking(ctx, total, whole, change.Rank(splits, whole))
	note := func(applies bool, id notice.ID, args ...any) {
		if applies {
			result.Notes = append(result.Notes, id.Text(ctx, args...))
		}
	}
	note(b.Assumed, notice.ChangePeriodAssumed)
	note(b.Unfinished, notice.ChangePeriodUnfinished)
	note(len(ranking.Rows) > 1, notice.ChangeOverlap)
	note(loose != nil, notice.ChangeDoesNotAddUp, strings.Join(loose, ", "))
	note(b.skipped != nil, notice.ChangeSkipped, strings.Join(b.skipped, ", "))

	rows, _ := table(database.Result{Columns: ranking.Columns, Rows: ranking.Rows})
	result.Text = "The first row is the whole; the rest are what contributed most. Rows of different dimensions overlap."
	result.Data = rows + "\n\n" + strings.Join(result.Notes, "\n")
	for _, warning := range result.Warnings {
		result.Data += "\n" + warning.Text
	}
	result.Queries = slices.Concat(queries, []agents.Query{total, ranking})
	result.Facts = append(result.Facts, b.inWords(ctx, ranking, whole))
}

// The columns of a ranking.
const (
	rankedDimension = iota
	rankedValue
	rankedBefore
	rankedAfter
	rankedChange
	rankedPercent
	rankedShare
)

const (
	shareColumn = "share_of_change_pct"
	// wholeDimension marks the row of a ranking that holds the whole change.
	wholeDimension = "*"
)

func (b breakdown) ranking(ctx context.Context, total agents.Query, whole change.Part, ranked []change.Part) agents.Query {
	const decimals = 6
	metric, amount, percent := total.Columns[1], total.Meanings[1], agents.Meaning{Unit: "%", Scale: 1}
	q := agents.Query{Database: total.Database, Derived: true, Title: notice.ChangeTitle.Text(ctx, metric),
		SQL:      "-- " + parts(b.settled.Request),
		Columns:  []string{"dimension", "value", b.Before.Label(), b.After.Label(), "change", "change_pct", shareColumn},
		Meanings: []agents.Meaning{{}, {}, amount, amount, amount, percent, percent}}
	whole.Dimension, whole.Value, whole.Adds = wholeDimension, metric, true
	for _, p := range slices.Insert(ranked, 0, whole) {
		var share any
		if p.Adds {
			share = change.Percent(p.Change(), whole.Change())
		}
		q.Rows = append(q.Rows, []any{p.Dimension, p.Value, change.Number(p.Before, decimals), change.Number(p.After, decimals),
			change.Number(p.Change(), decimals), change.Percent(p.Change(), new(big.Rat).Abs(cmp.Or(p.Before, new(big.Rat)))), share})
	}
	return q
}

// changesOf returns what a chart of a ranking shows: the change of each part, without the whole. It is false for any other result.
func changesOf(q agents.Query) (_ agents.Query, isRanking bool) {
	if len(q.Columns) != rankedShare+1 || q.Columns[rankedShare] != shareColumn || len(q.Meanings) != len(q.Columns) {
		return q, false
	}
	changes := q
	changes.Title += " (" + q.Columns[rankedBefore] + " → " + q.Columns[rankedAfter] + ")"
	changes.Columns = []string{q.Columns[rankedValue], q.Columns[rankedChange]}
	changes.Meanings, changes.Rows = []agents.Meaning{{}, q.Meanings[rankedChange]}, nil
	for _, row := range q.Rows {
		if row[rankedDimension] != wholeDimension {
			part := fmt.Sprintf("%v: %v", row[rankedDimension], cmp.Or(row[rankedValue], any("NULL")))
			changes.Rows = append(changes.Rows, []any{part, row[rankedChange]})
		}
	}
	return changes, true
}

// inWords is the answer for a model that is not asked to write one.
func (b breakdown) inWords(ctx context.Context, ranking agents.Query, whole change.Part) string {
	const mostNamed = 3
	amount := func(row, column int) string {
		text, _ := figures.Amount(ranking, row, column)
		return strings.TrimSpace(text + " " + ranking.Meanings[column].Unit)
	}
	percent := func(row int) string {
		if cell := ranking.Rows[row][rankedPercent]; cell != nil {
			return fmt.Sprintf(" (%v%%)", cell)
		}
		return ""
	}
	metric := markdown.Escape(fmt.Sprint(ranking.Rows[0][rankedValue]))
	before, after := notice.Span(b.Before.Label()), notice.Span(b.After.Label())
	if whole.Before == nil || whole.After == nil {
		return notice.ChangeUnknown.Text(ctx, metric, before, after)
	}
	text := notice.ChangeNone.Text(ctx, metric, amount(0, rankedBefore), before, after)
	if way, moved := map[int]notice.ID{1: notice.ChangeRose, -1: notice.ChangeFell}[whole.Change().Sign()]; moved {
		text = way.Text(ctx, metric, strings.TrimPrefix(amount(0, rankedChange), "-"), percent(0),
			amount(0, rankedBefore), before, amount(0, rankedAfter), after)
	}
	if len(ranking.Rows) > 1 {
		text += " " + notice.ChangeDrivers.Text(ctx) + "\n"
	}
	for row := 1; row < min(len(ranking.Rows), 1+mostNamed); row++ {
		text += fmt.Sprintf("\n- %s **%s**: %s%s", markdown.Escape(clip.Line(fmt.Sprint(ranking.Rows[row][rankedDimension]), 60)),
			cellText(ranking, row, rankedValue), amount(row, rankedChange), percent(row))
	}
	return text
}
