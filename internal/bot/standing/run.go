package standing

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
)

// An alert's state is empty while it is clear, and otherwise begins with one of these.
const (
	stateMet     = "met"
	stateUnknown = "unknown"
	stateFailing = "failing"
)

// A run is one result of a pin.
type run struct {
	agents.Query
	now     time.Time
	covered []period.Span
	notes   []string
}

func execute(ctx context.Context, databases schedule.Databases, pin *schedule.Pin, now time.Time) (r run, err error) {
	zone := databases.Zone(pin.Database)
	if zone == nil {
		return r, notice.WatchDatabaseClosed.Err(ctx)
	}
	r.now = now.In(zone)
	sql, covered, err := statement(pin, r.now)
	if err != nil {
		return r, err
	}
	r.Query, r.notes, err = databases.Query(ctx, pin.Database, sql, pin.Approved)
	if pin.Ranked && r.Limited {
		r.Truncated = false
	}
	if r.covered = covered; len(r.Columns) == len(pin.Meanings) {
		r.Meanings = pin.Meanings
	}
	return r, err
}

func unfinished(span period.Span, now time.Time) bool {
	return span.Last.IsZero() || span.Last.AddDate(0, 0, 1).After(now)
}

// answer lays the result out under a text.
func (r run) answer(ctx context.Context, pin *schedule.Pin, text string) *agents.Answer {
	for _, span := range r.covered {
		covers := notice.WatchCovers
		if unfinished(span, r.now) {
			covers = notice.WatchCoversSoFar
		}
		text += "\n\n" + covers.Text(ctx, notice.Span(span.String()), markdown.Escape(span.Text))
	}
	evidence := agents.Evidence{Queries: []agents.Query{r.Query}, Notes: r.notes, Private: true}
	for _, w := range pin.Warnings { // they were measured on the data of that day
		w.Text = notice.WatchWarnedThen.Text(ctx, w.Text)
		evidence.Warnings = append(evidence.Warnings, w)
	}
	return &agents.Answer{Text: text, Evidence: evidence}
}

// A Due is a pin whose time has come.
type Due struct {
	Pin              *schedule.Pin
	ID, Title, Owner string
	Time             time.Time
	// State is that of the alert's last [Report], or "".
	State     string
	Databases schedule.Databases
	// Font is the path of a font for charts, or "".
	Font string
}

// A Report is what a run of a pin comes to.
type Report struct {
	// Answer is nil if there is nothing to say.
	Answer *agents.Answer `json:"answer,omitempty"`
	// Failed reports that the statement could not be run, or its result not be tested.
	Failed bool `json:"failed,omitempty"`
	// State is an alert's, for its next run.
	State string `json:"state,omitempty"`
}

// Run runs the statement, if the [agents.Scope] that ctx carries still allows that. It asks no model.
func (d Due) Run(ctx context.Context) Report {
	scope := agents.ScopeOf(ctx)
	switch {
	case !scope.Allows(d.Pin.Database), scope.Experts != nil && !slices.Contains(scope.Experts, Name):
		return d.failed(ctx, notice.WatchDatabaseClosed.Text(ctx))
	case len(scope.Reviewers) > 0:
		return d.failed(ctx, notice.WatchUnderReview.Text(ctx))
	}
	r, err := execute(ctx, d.Databases, d.Pin, d.Time)
	if err != nil {
		return d.failed(ctx, err.Error())
	}
	if d.Pin.Condition != nil {
		return d.alert(ctx, r)
	}
	a := r.answer(ctx, d.Pin, "**"+markdown.Escape(d.Title)+"**")
	d.attach(ctx, r, a)
	return Report{Answer: a}
}

// failed tells of an alert's failure once, and of a report's in place of each post.
func (d Due) failed(ctx context.Context, why string) Report {
	report, text := Report{Failed: true}, notice.PinFailed
	if d.Pin.Condition != nil {
		report.State, text = stateFailing, notice.AlertFailed
	}
	if d.State != stateFailing {
		report.Answer = &agents.Answer{Text: text.Text(ctx, markdown.Escape(d.Owner), d.ID, markdown.Escape(d.Title)),
			Evidence: agents.Evidence{Notes: []string{why}, Private: true}}
	}
	return report
}

func (d Due) alert(ctx context.Context, r run) Report {
	column := slices.Index(r.Columns, d.Pin.Condition.Column)
	switch {
	case column < 0:
		return d.failed(ctx, notice.AlertNeedsNumber.Text(ctx))
	case r.Truncated:
		return d.failed(ctx, notice.AlertTooManyRows.Text(ctx))
	}
	v := test(d.Pin.Condition, r.Query, column)
	report := Report{State: v.state()}
	if report.State == d.State {
		return report
	}
	news := notice.AlertWorksAgain
	switch {
	case len(v.met) > 0:
		news = notice.AlertMet
	case v.unknown():
		news = notice.AlertUnknown
	case strings.HasPrefix(d.State, stateMet):
		news = notice.AlertCleared
	}
	report.Answer = r.answer(ctx, d.Pin, news.Text(ctx, d.ID, markdown.Escape(d.Title), v.figures(ctx)))
	return report
}
