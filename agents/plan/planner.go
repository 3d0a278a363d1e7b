package plan

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/plan.tmpl
	planText   string
	planPrompt = prompt.New[planData]("plan", planText)

	//go:embed prompts/plan_again.tmpl
	againText   string
	againPrompt = prompt.New[againData]("plan_again", againText)
)

type planData struct {
	Experts  []struct{ Name, Description string }
	MaxSteps int
}

type againData struct {
	Findings string
	Next     int
}

// A draft is a plan as the model writes it.
type draft struct {
	Steps []struct {
		Expert   string `json:"expert"`
		Question string `json:"question"`
		Needs    []int  `json:"needs"`
	} `json:"steps"`
}

// plan writes the first plan, and a second once a failure leaves nothing to run.
func (p *planner) plan(ctx context.Context, s state) (update, error) {
	stuck := len(readyTasks(s)) == 0 && slices.ContainsFunc(s.Steps, func(st step) bool { return st.Failed })
	if s.Plans == maxPlans || s.Plans > 0 && !stuck {
		return update{}, nil
	}
	agents.Status(ctx, "%s", notice.Planning.Text(ctx))
	team := p.open(ctx)
	d, err := p.draft(ctx, s, team)
	switch {
	case err == nil:
	case ctx.Err() != nil, s.Plans == 0 && !errors.Is(err, model.ErrMalformed):
		return update{}, err
	default:
		slog.WarnContext(ctx, "going on without a plan", "error", err)
	}
	steps := d.steps(s, agents.ScopeOf(ctx).Private)
	if len(steps) == 0 && s.Plans == 0 {
		steps = unplanned(s.Question, team)
	}
	return update{Planned: true, Steps: steps}, nil
}

func (p *planner) draft(ctx context.Context, s state, team []member) (d draft, err error) {
	m := agents.ScopeOf(ctx).ModelOr(p.Model)
	share := m.Info().ContextTokens / 5
	data := planData{MaxSteps: maxSteps}
	for _, e := range team {
		about := clip.Tokens(strings.TrimSpace(e.Description+" "+e.Detail), share/len(team))
		data.Experts = append(data.Experts, struct{ Name, Description string }{e.Name, about})
	}
	instructions, err := planPrompt.Render(ctx, data)
	if err != nil {
		return d, err
	}
	var hints string
	if s.Plans > 0 {
		if hints, err = againPrompt.Render(ctx, againData{findings(s.Steps, share), len(s.Steps) + 1}); err != nil {
			return d, err
		}
	}
	req, err := agents.Request(ctx, m, s.Question, instructions, hints)
	if err != nil {
		return d, err
	}
	if req.Schema, err = draftSchema(team); err != nil {
		return d, err
	}
	req.Purpose = name
	return model.Structured[draft](ctx, m, req)
}

// draftSchema lets a step name only a member of the team.
func draftSchema(team []member) (json.RawMessage, error) {
	schema, err := jsonschema.For[draft](nil)
	if err != nil {
		return nil, err
	}
	steps := schema.Properties["steps"]
	for _, list := range []*jsonschema.Schema{steps, steps.Items.Properties["needs"]} {
		list.Type, list.Types, list.MaxItems = "array", nil, new(maxSteps)
	}
	expert := steps.Items.Properties["expert"]
	for _, m := range team {
		expert.Enum = append(expert.Enum, m.Name)
	}
	return json.Marshal(schema)
}

// steps makes a draft safe to run after those of s: a step can wait only for
// an earlier one that has an answer or may yet get one.
func (d draft) steps(s state, privateMemory bool) (steps []step) {
	private := privateMemory || s.Question.Private || slices.ContainsFunc(s.Steps, step.holdsPrivate)
	for i, written := range d.Steps {
		st := step{Expert: written.Expert, Question: strings.TrimSpace(written.Question), Private: private}
		if st.Question == "" {
			st.Question = s.Question.Text
		}
		for _, n := range written.Needs {
			if n >= 1 && n <= len(s.Steps)+i && (n > len(s.Steps) || s.Steps[n-1].Answer != nil) && !slices.Contains(st.Needs, n) {
				st.Needs = append(st.Needs, n)
			}
		}
		steps = append(steps, st)
	}
	return steps
}

func (st step) holdsPrivate() bool { return st.Private || st.Answer != nil && st.Answer.Private }

// unplanned puts the question as it is to the first few specialists.
func unplanned(q agents.Question, team []member) (steps []step) {
	const most = 3
	for _, m := range specialists(team) {
		if len(steps) < most {
			steps = append(steps, step{Expert: m.Name, Question: q.Text})
		}
	}
	return steps
}
