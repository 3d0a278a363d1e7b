package plan

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/cite"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/plan_report.tmpl
	reportText   string
	reportPrompt = prompt.New[struct{}]("plan_report", reportText)
)

// stepsKey carries the steps to the reporter, which would otherwise save a second copy of them.
type stepsKey struct{}

func stepsOf(ctx context.Context) []step { return ctx.Value(stepsKey{}).([]step) }

// newReporter runs on the tool loop, so that it can calculate a comparison and be corrected.
func newReporter(m model.Model) (*agents.Expert, error) {
	return agents.New(agents.Config{
		Profile: agents.Profile{Name: name}, Model: m, MaxSteps: 4, NeverAsks: true,
		Brief: func(ctx context.Context, _ agents.Question, tokens int) (agents.Brief, error) {
			instructions, err := reportPrompt.Render(ctx, struct{}{})
			return agents.Brief{Instructions: instructions, Hints: findings(stepsOf(ctx), tokens)}, err
		},
		Check: func(ctx context.Context, w agents.Work, answer string) (objection string) {
			if found := unsupported(ctx, w.Question, w.Evidence, answer); len(found) > 0 {
				// Without an objection the figures go straight to being marked, which is safe.
				objection, _ = figures.Correction(ctx, found)
			}
			return objection
		},
	})
}

func (p *planner) report(ctx context.Context, s state) (update, error) {
	agents.Status(ctx, "%s", notice.WritingReport.Text(ctx))
	ctx = context.WithValue(ctx, stepsKey{}, s.Steps)
	written, err := p.reporter.Ask(ctx, s.Question)
	if err != nil {
		return update{}, err
	}
	answer := agents.Answer{Text: written.Text, Evidence: merged(ctx, s.Steps)}
	answer.Add(written.Evidence)
	figures.Flag(ctx, &answer, unsupported(ctx, s.Question, written.Evidence, answer.Text))
	resolveCitations(&answer, s.Question)
	return update{Answer: &answer}, nil
}

func unsupported(ctx context.Context, q agents.Question, own agents.Evidence, report string) []figures.Figure {
	steps := stepsOf(ctx)
	evidence := merged(ctx, steps)
	evidence.Add(own)
	support := figures.SupportFor(agents.ScopeOf(ctx), q, evidence)
	for _, st := range steps {
		if st.Answer != nil {
			support.Texts = append(support.Texts, st.Answer.Text)
		}
	}
	return figures.Unsupported(report, support)
}

// findings lays out the steps in about the given tokens, citing the sources by their numbers in [merged].
func findings(steps []step, tokens int) string {
	var parts []string
	sources := 0
	for i, st := range steps {
		found := "Not run, because a step that it needs failed."
		if st.Failed {
			found = "Failed."
		} else if a := st.Answer; a != nil {
			found = cite.Shift(a.Text, sources) + firstRows(a.Queries)
			sources += len(a.Sources)
		}
		part := fmt.Sprintf("Step %d (%s): %s\n%s", i+1, st.Expert, clip.Line(st.Question, 200), found)
		parts = append(parts, clip.Tokens(part, tokens/(len(steps)-i)))
		tokens -= model.Tokens(parts[i])
	}
	return prompt.Quote(strings.Join(parts, "\n\n"))
}

// merged joins the evidence of the steps, in their order.
func merged(ctx context.Context, steps []step) (all agents.Evidence) {
	for _, st := range steps {
		if st.Answer != nil {
			all.Add(st.Answer.Evidence)
		} else if st.Failed {
			all.Notes = append(all.Notes, notice.PlanStepFailed.Text(ctx, st.Expert, clip.Line(st.Question, 120)))
		}
	}
	// The steps' texts are not shown, so only the report's own figures can be unchecked.
	all.Warnings = slices.DeleteFunc(all.Warnings, func(w agents.Warning) bool { return w.Kind == figures.Kind })
	all.Unchecked = false
	for i, file := range all.Files {
		if slices.ContainsFunc(all.Files[:i], func(f agents.File) bool { return f.Name == file.Name }) {
			ext := path.Ext(file.Name)
			all.Files[i].Name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(file.Name, ext), i+1, ext)
		}
	}
	return all
}
