package standing

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
)

// A draft is a pin that waits to be confirmed.
type draft struct {
	Pin   schedule.Pin `json:"pin"`
	Title string       `json:"title"`
	// Text is the Markdown that describes it, but for its times.
	Text string `json:"text"`
}

func (d *draft) describe(ctx context.Context, when cadence) (string, error) {
	due, err := schedule.Next(when.cron(), when.Zone, time.Now())
	if err != nil {
		return "", err
	}
	times, err := schedule.Times(ctx, when.cron(), when.Zone, due)
	return d.Text + "\n\n" + markdown.Escape(times), err
}

// draft finds the query, and works out what is to be confirmed.
func (e *expert) draft(ctx context.Context, s state) (state, error) {
	r, instead, err := e.source(ctx, s)
	if err != nil || instead != nil {
		return state{Answer: instead}, err
	}
	zone := e.Databases.Zone(r.Database)
	if zone == nil || r.Inputs != "" {
		return s.saying(notice.WatchNeedsDatabase.Text(ctx)), nil
	}
	if onlyComments().MatchString(r.SQL) { // as for the ranking of a change
		return s.saying(notice.WatchWorkedOut.Text(ctx)), nil
	}
	b, lost := bind(r.SQL, r.Question, earlier(ctx, r), cmp.Or(r.AsOf, r.Time).In(zone))
	if lost != "" {
		return s.saying(notice.WatchPeriodLost.Text(ctx, markdown.Escape(lost))), nil
	}
	d := &draft{Title: titleOf(r, b), Pin: schedule.Pin{
		Database: r.Database, SQL: r.SQL, Slots: b.slots, Periods: b.periods, Meanings: r.Meanings, Warnings: r.Warnings,
		Ranked: r.Limited && !r.Truncated,
	}}
	s.Draft = d
	now := cmp.Or(s.Question.Time, time.Now()).In(zone)
	shown := run{Query: r.Query, now: cmp.Or(r.AsOf, r.Time).In(zone)}
	if r.Derived && len(e.Approvers[r.Database]) == 0 { // its rows are old, and it may not run by itself
		shown, err = execute(ctx, e.Databases, &d.Pin, now)
	} else {
		_, shown.covered, err = statement(&d.Pin, shown.now)
	}
	if err != nil {
		return s.saying(notice.WatchQueryFails.Text(ctx, markdown.Escape(err.Error()))), ctx.Err()
	}
	a := agents.Answer{Evidence: agents.Evidence{Warnings: r.Warnings, Notes: b.notes(ctx, r.SQL, shown)}}
	if s.Wish.Op == "" {
		a.Text = notice.PinProposed.Text(ctx, markdown.Escape(d.Title))
		d.Pin.Form = formOf(s.Question.Text, agents.ScopeOf(ctx).History)
		a.Notes = append(a.Notes, formNotes(ctx, d.Pin.Form)...)
	} else if refusal := d.watch(ctx, s.Wish, shown, &a); refusal != "" {
		return s.saying(refusal.Text(ctx)), nil
	}
	a.Text += "\n\n" + notice.WatchRuns.Text(ctx, markdown.Escape(r.Database)) + "\n\n" + markdown.Code("sql", shown.SQL)
	d.Text = present.Render(ctx, a).Text
	return s, nil
}

// source returns the query to pin: the SQL expert's for a subject, or else the last
// answer's. If there is none, it returns what to say instead.
func (e *expert) source(ctx context.Context, s state) (r results.Result, instead *agents.Answer, err error) {
	if s.Wish.Subject == "" {
		r, found := results.Find(results.From(ctx), "")
		if !found {
			return r, &agents.Answer{Text: notice.WatchNothing.Text(ctx)}, nil
		}
		kept, err := r.Load(ctx)
		if err == nil {
			r.Query = kept.Queries[0]
		}
		return r, nil, err
	}
	q := agents.Question{Text: s.Wish.Subject, Original: s.Question.Text, Speaker: s.Question.Speaker, Time: s.Question.Time,
		Zone: s.Question.Zone}
	a, err := e.SQL.Ask(agents.Quiet(ctx), q)
	for _, query := range slices.Backward(a.Queries) {
		if !query.Aside && (query.Doubts == nil || !query.Doubts.Withdrawn) {
			// The answer's own words are not shown, so neither is a doubt about them.
			warnings := slices.DeleteFunc(a.Warnings, func(w agents.Warning) bool { return w.Kind == figures.Kind })
			return results.Result{Query: query, Question: q.Text, Time: cmp.Or(q.Time, time.Now()), Warnings: warnings}, nil, err
		}
	}
	a.Notes = append(a.Notes, notice.WatchNoQuery.Text(ctx))
	return r, &a, err
}

// earlier lists, newest first, the texts other than its question that a result's period may have come from.
func earlier(ctx context.Context, r results.Result) []string {
	const mostTurns = 6
	var request struct{ Period string }
	_ = json.Unmarshal(r.Metric, &request) // most results have none
	var texts []string
	history := agents.ScopeOf(ctx).History
	for _, turn := range slices.Backward(history[max(0, len(history)-mostTurns):]) {
		texts = append(texts, turn.Question)
	}
	return append(texts, strings.ReplaceAll(request.Period, "_", " "))
}

var (
	onlyComments = lazy.AnyCase(`^(?:--.*(?:\n|$))+$`)
	followsOn    = lazy.AnyCase(`^(?:and|but|now|only|just|same|(?:what|how) about)\b|\b(?:that|it|those|them|instead)\b|^(?:그럼|그러면|그리고|그중)`)
)

// titleOf prefers the person's own words, unless they only follow on from others, as "and by channel?" and "as a pivot table" do.
func titleOf(r results.Result, b binding) string {
	const fewWords, mostRunes = 3, 200
	dated := slices.ContainsFunc(b.periods, func(words string) bool { return strings.Contains(r.Question, words) })
	whole := dated || len(b.periods) == 0 && len(strings.Fields(r.Question)) > fewWords
	if whole && !followsOn().MatchString(r.Question) && !results.ReadWish(r.Question).Alone || len(r.Columns) == 0 {
		return clip.Line(r.Question, mostRunes)
	}
	title := r.Title
	if len(b.periods) > 0 { // a title's dates would not move with the period
		title, _, _ = strings.Cut(title, " (")
		if len(period.Find(title, r.Time)) > 0 {
			title = ""
		}
	}
	title = cmp.Or(title, strings.Join(r.Columns, ", "))
	return clip.Line(strings.Join(append([]string{title}, b.periods...), ", "), mostRunes)
}

// notes say which dates of a statement move, and which do not.
func (b binding) notes(ctx context.Context, sql string, shown run) (notes []string) {
	for _, span := range shown.covered {
		notes = append(notes, notice.WatchPeriodMoves.Text(ctx, span.Text, notice.Span(span.String())))
		if unfinished(span, shown.now) {
			notes = append(notes, notice.WatchPeriodRunning.Text(ctx, span.Text))
		}
	}
	switch {
	case len(b.fixed) > 0:
		notes = append(notes, notice.WatchDatesFixed.Text(ctx, strings.Join(b.fixed, ", ")))
	case len(notes) == 0 && readsClock().MatchString(sql):
		notes = append(notes, notice.WatchByClock.Text(ctx))
	case len(notes) == 0:
		notes = append(notes, notice.WatchNoPeriod.Text(ctx))
	}
	return notes
}
