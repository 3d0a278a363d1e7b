package learned

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/expert/approval"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
)

// unavailable says that the database cannot be reached, and logs the cause. It returns any other error.
func unavailable(ctx context.Context, d Database, err error) (state, error) {
	if !errors.Is(err, database.ErrUnavailable) {
		return state{}, err
	}
	slog.WarnContext(ctx, "database unavailable", "database", d.Name(), "error", err)
	return saying(notice.LessonUntried.Text(ctx), notice.DatabaseUnavailable.Text(ctx, d.Name())), nil
}

// A trial is a lesson, compiled.
type trial struct {
	set     *definitions.Set
	catalog *metrics.Catalog
	request metrics.Request
	// before is zero if the metric is new.
	before, after metrics.Query
}

// measure runs the metric with and without the lesson, and writes the proposal.
func (e *expert) measure(ctx context.Context, s state) (state, error) {
	d, open := e.database(ctx, s.Lesson.Database)
	if !open {
		return saying(notice.LessonNotHere.Text(ctx)), nil
	}
	about, err := study(ctx, d)
	if err != nil {
		return unavailable(ctx, d, err)
	}
	t, err := about.compile(ctx, s.Lesson)
	if err == nil && len(d.Approvers) > 0 {
		action := notice.ApproveQuery.Text(ctx, d.Name()) + "\n\n" +
			markdown.Code("sql", strings.TrimPrefix(t.before.SQL+";\n\n"+t.after.SQL, ";\n\n"))
		if err := approval.Ask(ctx, t.before.SQL+t.after.SQL, action, d.Approvers); errors.Is(err, graph.ErrPaused) {
			return s, err
		} else if err != nil {
			return saying(notice.LessonUntried.Text(ctx)), ctx.Err()
		}
	}
	if err == nil {
		s.Effect, err = about.effect(ctx, t)
	}
	switch {
	case errors.Is(err, database.ErrUnavailable) || ctx.Err() != nil:
		return unavailable(ctx, d, cmp.Or(ctx.Err(), err))
	case err != nil:
		s.Problem = err.Error()
		return s, nil
	}
	parts := []string{notice.LessonProposed.Text(ctx, markdown.Escape(s.Lesson.Metric()), markdown.Escape(s.Lesson.Statement)), s.Effect}
	if kept := about.builtOn(s.Lesson.Metric()); kept != "" {
		parts = append(parts, notice.LessonOthersStay.Text(ctx, markdown.Escape(kept)))
	}
	s.Proposal = strings.Join(append(parts, markdown.Code("toml", t.set.Since(about.set, t.catalog.Set))), "\n\n")
	return s, nil
}

func (s *subject) compile(ctx context.Context, l lessons.Lesson) (t trial, err error) {
	if err := s.keepsToItsSubject(l); err != nil {
		return t, err
	}
	if t.set, err = s.set.Amend(l); err != nil {
		return t, err
	}
	t.catalog, err = metrics.New(s.DB, s.schema, t.set)
	m := t.catalog.Metric(l.Metric())
	if !slices.Contains(t.catalog.Metrics, m) {
		return t, ownProblems(err, l)
	}
	t.request.Metrics = []string{m.Name}
	old := s.catalog.Metric(m.Name)
	hadOne := slices.Contains(s.catalog.Metrics, old)
	if s.last != nil && t.catalog.Dated(m) && (!hadOne || s.catalog.Dated(old)) {
		if spans := period.Find(s.last.Question, s.last.Time.In(s.Zone())); len(spans) > 0 {
			t.request.Periods = []metrics.Period{{First: spans[0].First, Last: spans[0].Last}}
		}
	}
	if hadOne {
		if t.before, err = s.catalog.Compile(ctx, t.request); err != nil {
			return t, err
		}
	}
	t.after, err = t.catalog.Compile(ctx, t.request)
	return t, err
}

// keepsToItsSubject refuses a draft that redefines any metric but its last, or whose last is none of those that the person named.
func (s *subject) keepsToItsSubject(l lessons.Lesson) error {
	for _, c := range l.Changes {
		m := s.set.Metric(c.Name)
		switch {
		case m == nil:
		case c.Name != l.Metric():
			return fmt.Errorf("%s is defined already: use it as it is, and list only the metric that changes", m.Name)
		case namesMetric(s.set, l.Statement) && !isNamedIn(m, l.Statement):
			return fmt.Errorf("the message is not about %s", m.Name)
		}
	}
	return nil
}

// ownProblems keeps what is said of a lesson's own metrics. The rest is about the operator's files, and may name what is hidden.
func ownProblems(err error, l lessons.Lesson) error {
	var own []string
	for line := range strings.Lines(cmp.Or(err, errors.New("")).Error()) {
		if problem, ok := strings.CutPrefix(line, definitions.OriginOf(l)+": "); ok && !strings.Contains(problem, "hidden") {
			own = append(own, strings.TrimSpace(problem))
		}
	}
	return errors.New(cmp.Or(strings.Join(own, "; "), "it reads a table or a column that is not in the schema"))
}

// effect says, in Markdown, what the figure is before and after.
func (s *subject) effect(ctx context.Context, t trial) (string, error) {
	after, err := s.figure(ctx, t.after)
	if err != nil {
		return "", err
	}
	name, covers := markdown.Escape(t.request.Metrics[0]), notice.LessonAllTime.Text(ctx)
	if len(t.request.Periods) > 0 {
		covers = t.request.Periods[0].String()
	}
	if t.before.SQL != "" {
		before, err := s.figure(ctx, t.before)
		text := notice.LessonBeforeAfter.Text(ctx, name, covers, before, after)
		if before == after {
			text += " " + notice.LessonNoEffect.Text(ctx)
		}
		return text, err
	}
	text := notice.LessonAfter.Text(ctx, name, covers, after)
	if s.last == nil || s.last.Count != 1 || len(s.last.Columns) != 1 {
		return text, nil
	}
	if kept, err := s.last.Load(ctx); err == nil {
		text += " " + notice.LessonLastAnswer.Text(ctx, markdown.Escape(s.last.Question), cellOf(kept.Queries[0]))
	}
	return text, nil
}

// figure runs a query of one cell. The caller has had it approved, if it must be.
func (s *subject) figure(ctx context.Context, q metrics.Query) (string, error) {
	r, err := s.Query(database.Approved(ctx, q.SQL), q.SQL)
	if err != nil {
		return "", err
	}
	if len(r.Rows) != 1 {
		return "", errors.New("sql: want one aggregate over the table's rows")
	}
	unit := q.Columns[0].Unit
	text := cellOf(agents.Query{Columns: r.Columns, Rows: r.Rows, Meanings: []agents.Meaning{{Unit: unit, Scale: 1}}})
	if r.Rows[0][0] == nil {
		return text, nil
	}
	return strings.TrimSpace(text + " " + markdown.Escape(unit)), nil
}

func cellOf(q agents.Query) string {
	text, _ := figures.Amount(q, 0, 0)
	return markdown.Escape(text)
}

// builtOn lists the metrics whose formulas use the named one.
func (s *subject) builtOn(name string) string {
	var names []string
	for _, m := range s.catalog.Metrics {
		if slices.ContainsFunc(definitions.Names(m.Formula), func(t definitions.Token) bool { return strings.EqualFold(t.Column, name) }) {
			names = append(names, m.Name)
		}
	}
	return strings.Join(names, ", ")
}
