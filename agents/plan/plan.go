// Package plan is the expert for questions that need several experts. It
// writes a short plan, runs its independent steps side by side, and reports
// once, with the evidence of every step.
package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const (
	name     = "plan"
	maxSteps = 5 // in one plan
	maxPlans = 2 // the first, and one more if a step fails
)

// Config sets up the expert.
type Config struct {
	// Model writes the plan and the report.
	Model model.Model
	// Experts may be given steps, where they are open and have a Description.
	Experts []*agents.Expert
}

type planner struct {
	Config
	reporter *agents.Expert
}

// New returns the expert named "plan". It is open to a conversation that has
// at least two experts other than "general".
func New(cfg Config) (*agents.Expert, error) {
	if cfg.Model == nil {
		return nil, errors.New("expert plan: it needs a model")
	}
	reporter, err := newReporter(cfg.Model)
	if err != nil {
		return nil, err
	}
	cfg.Experts = slices.Clone(cfg.Experts)
	p := &planner{cfg, reporter}

	b := graph.New(reduce)
	b.Node("planner", p.plan)
	graph.FanOut(b, "steps", readyTasks, p.execute)
	b.Node("report", p.report)
	b.Edge(graph.Start, "planner")
	b.Branch("planner", next, "steps", "report")
	b.Edge("steps", "planner")
	b.Edge("report", graph.End)
	g, err := b.Compile(graph.Config{MaxSteps: 2*maxSteps*maxPlans + 4})
	if err != nil {
		return nil, fmt.Errorf("expert plan: %w", err)
	}
	return agents.FromGraph(agents.Profile{
		Name: name, Delegates: true,
		Help:        notice.AboutPlan.Plain,
		Description: "Only for a question that needs both our own figures and outside facts or documents.",
		Examples:    []string{"How does our growth compare with the market's?"},
		Offer: func(ctx context.Context) (agents.Offer, bool) {
			return agents.Offer{}, len(specialists(p.open(ctx))) >= 2
		},
	}, g, func(q agents.Question) update { return update{Question: &q} }, func(s state) agents.Answer { return *s.Answer }), nil
}

// A member is an expert that the conversation may use.
type member struct {
	*agents.Expert
	Detail string
}

func (p *planner) open(ctx context.Context) (team []member) {
	for _, e := range p.Experts {
		if e.Description == "" {
			continue
		}
		if offer, open := e.Open(ctx); open {
			team = append(team, member{e, offer.Detail})
		}
	}
	return team
}

func specialists(team []member) []member {
	return slices.DeleteFunc(slices.Clone(team), func(m member) bool { return m.Name == "general" })
}

// A step is a question for one expert. Steps are numbered from 1, across plans.
type step struct {
	Expert   string `json:"expert"`
	Question string `json:"question"`
	// Needs are the numbers of the earlier steps whose answers it is given.
	Needs []int `json:"needs,omitempty"`
	// Private reports that the model that wrote Question could see private data.
	Private bool `json:"private,omitempty"`
	outcome
}

// An outcome is zero until the step has run.
type outcome struct {
	Answer *agents.Answer `json:"answer,omitempty"`
	Failed bool           `json:"failed,omitempty"`
}

type state struct {
	Question agents.Question `json:"question"`
	Steps    []step          `json:"steps,omitempty"`
	Plans    int             `json:"plans,omitempty"`
	Answer   *agents.Answer  `json:"answer,omitempty"`
}

// An update is saved with the run, so later releases must be able to read it.
type update struct {
	Question *agents.Question `json:"question,omitempty"`
	Planned  bool             `json:"planned,omitempty"`
	Steps    []step           `json:"steps,omitempty"`
	// Ran is the number of the step that ended with Outcome.
	Ran     int            `json:"ran,omitempty"`
	Outcome outcome        `json:"outcome,omitzero"`
	Answer  *agents.Answer `json:"answer,omitempty"`
}

func reduce(s *state, updates []update) error {
	for _, u := range updates {
		switch {
		case u.Question != nil:
			s.Question = *u.Question
		case u.Planned:
			s.Plans++
			s.Steps = append(s.Steps, u.Steps...)
		case u.Ran > 0:
			s.Steps[u.Ran-1].outcome = u.Outcome
		case u.Answer != nil:
			s.Answer = u.Answer
		}
	}
	return nil
}

func next(s state) []string {
	if len(readyTasks(s)) > 0 {
		return []string{"steps"}
	}
	return []string{"report"}
}
