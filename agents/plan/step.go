package plan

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
	"github.com/switchboard/switchboard/internal/expert/cite"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A task is a step that can run, with all that it is given.
type task struct {
	Number, Of int
	Expert     string
	Question   agents.Question
}

func readyTasks(s state) (tasks []task) {
	for i, st := range s.Steps {
		waiting := slices.ContainsFunc(st.Needs, func(n int) bool { return s.Steps[n-1].Answer == nil })
		if st.outcome == (outcome{}) && !waiting {
			tasks = append(tasks, task{i + 1, len(s.Steps), st.Expert, s.questionFor(st)})
		}
	}
	return tasks
}

func (s state) questionFor(st step) agents.Question {
	q := s.Question
	q.Text, q.Original, q.Private = st.Question, cmp.Or(q.Original, q.Text), q.Private || st.Private
	var known []string
	for _, n := range st.Needs {
		needed := s.Steps[n-1]
		// Its citations would be taken for the next expert's own.
		text, _ := cite.Resolve(needed.Answer.Text, nil, func(string) bool { return true })
		known = append(known, text+firstRows(needed.Answer.Queries))
		q.Private = q.Private || needed.holdsPrivate()
	}
	q.Context = strings.TrimSpace(strings.Join(append(known, q.Context), "\n\n"))
	return q
}

// firstRows writes out the start of the last result, which an answer's text seldom repeats.
func firstRows(queries []agents.Query) string {
	const most = 12
	if len(queries) == 0 {
		return ""
	}
	q := queries[len(queries)-1]
	lines := []string{"", strings.Join(q.Columns, " | ")}
	for _, row := range q.Rows[:min(most, len(q.Rows))] {
		var cells []string
		for _, cell := range row {
			cells = append(cells, clip.Line(fmt.Sprint(cmp.Or(cell, any("NULL"))), 80))
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	if q.Truncated || len(q.Rows) > most {
		lines = append(lines, "(These rows are partial.)")
	}
	return strings.Join(lines, "\n")
}

// execute runs one step. Its failure is an outcome, not an error, so that the others go on.
func (p *planner) execute(ctx context.Context, t task) (update, error) {
	agents.Status(ctx, "%s", notice.PlanStep.Text(ctx, t.Number, t.Of, clip.Line(t.Question.Text, 120)))
	answer, err := p.ask(ctx, t)
	switch {
	case errors.Is(err, graph.ErrPaused):
		return update{}, err
	case ctx.Err() != nil:
		return update{}, ctx.Err()
	case err != nil:
		slog.WarnContext(ctx, "a step of a plan failed", "expert", t.Expert, "error", err)
		return update{Ran: t.Number, Outcome: outcome{Failed: true}}, nil
	}
	// Not every expert checks itself, and the report trusts what is left unmarked.
	if len(answer.Queries) == 0 {
		figures.Flag(ctx, &answer, figures.Unsupported(answer.Text, figures.SupportFor(agents.ScopeOf(ctx), t.Question, answer.Evidence)))
	}
	resolveCitations(&answer, t.Question)
	answer.Private = answer.Private || t.Question.Private
	return update{Ran: t.Number, Outcome: outcome{Answer: &answer}}, nil
}

func (p *planner) ask(ctx context.Context, t task) (agents.Answer, error) {
	// A run that resumes has the rights of that moment.
	for _, m := range p.open(ctx) {
		if m.Name == t.Expert {
			return m.Ask(agents.Quiet(ctx), t.Question)
		}
	}
	return agents.Answer{}, errors.New("the expert is closed to this conversation")
}

// resolveCitations keeps the sources that a cites, or all of them if it cites none.
func resolveCitations(a *agents.Answer, q agents.Question) {
	text, cited := cite.Resolve(a.Text, a.Sources, func(url string) bool {
		return strings.Contains(cmp.Or(q.Original, q.Text), url)
	})
	if a.Text = text; len(cited) > 0 {
		a.Sources = cited
	}
}
