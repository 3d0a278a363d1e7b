// Package think is the expert behind "think:", a tree of thoughts. In each
// round it proposes several lines of reasoning side by side, scores them, and
// keeps the best for the next round to extend. Then it answers.
package think

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const (
	name       = "think"
	maxBreadth = 5 // the approaches that the think_step prompt knows
	maxDepth   = 5
)

// Config sets up the expert. A question takes (Breadth + 1) × Depth + 1 model
// calls at most, retries aside.
type Config struct {
	Model model.Model
	// Breadth is the lines of reasoning in each round, from 2 to 5. Zero means 3.
	Breadth int
	// Depth is the number of rounds, up to 5. Zero means 2.
	Depth int
}

type state struct {
	Question agents.Question `json:"question"`
	// Best holds the thought that won each round, and Candidates this round's.
	Best       []string      `json:"best,omitempty"`
	Candidates []string      `json:"candidates,omitempty"`
	Explored   int           `json:"explored,omitempty"`
	Calls      int           `json:"calls,omitempty"`
	Unscored   bool          `json:"unscored,omitempty"`
	Answer     agents.Answer `json:"answer,omitzero"`
}

// An update is saved with the run, so later releases must be able to read it.
type update struct {
	Question *agents.Question `json:"question,omitempty"`
	Thought  string           `json:"thought,omitempty"`
	// Winner, an index into the candidates, ends a round.
	Winner   *int           `json:"winner,omitempty"`
	Unscored bool           `json:"unscored,omitempty"`
	Calls    int            `json:"calls,omitempty"`
	Answer   *agents.Answer `json:"answer,omitempty"`
}

type thinker struct{ Config }

// New returns the expert named "think". It has no Description, so the router never picks it.
func New(cfg Config) (*agents.Expert, error) {
	cfg.Breadth, cfg.Depth = cmp.Or(cfg.Breadth, 3), cmp.Or(cfg.Depth, 2)
	switch {
	case cfg.Model == nil:
		return nil, errors.New("expert think: it needs a model")
	case cfg.Breadth < 2 || cfg.Breadth > maxBreadth:
		return nil, fmt.Errorf("expert think: breadth is %d; want 2 to %d", cfg.Breadth, maxBreadth)
	case cfg.Depth < 1 || cfg.Depth > maxDepth:
		return nil, fmt.Errorf("expert think: depth is %d; want 1 to %d", cfg.Depth, maxDepth)
	}
	t := thinker{cfg}

	b := graph.New(reduce)
	graph.FanOut(b, "propose", t.branches, t.propose)
	b.Node("score", t.score)
	b.Node("answer", t.answer)
	b.Edge(graph.Start, "propose")
	b.Branch("propose", afterProposing, "score", "answer")
	b.Branch("score", t.afterScoring, "propose", "answer")
	b.Edge("answer", graph.End)
	g, err := b.Compile(graph.Config{MaxSteps: 2*cfg.Depth + 1})
	if err != nil {
		return nil, fmt.Errorf("expert think: %w", err)
	}
	help := func(ctx context.Context) string { return notice.AboutThink.Text(ctx) }
	return agents.FromGraph(agents.Profile{Name: name, Help: help}, g,
		func(q agents.Question) update { return update{Question: &q} },
		func(s state) agents.Answer { return s.Answer }), nil
}

func reduce(s *state, updates []update) error {
	for _, u := range updates {
		s.Calls, s.Unscored = s.Calls+u.Calls, s.Unscored || u.Unscored
		switch {
		case u.Question != nil:
			s.Question = *u.Question
		case u.Thought != "":
			s.Candidates, s.Explored = append(s.Candidates, u.Thought), s.Explored+1
		case u.Winner != nil:
			s.Best, s.Candidates = append(s.Best, s.Candidates[*u.Winner]), nil
		case u.Answer != nil:
			s.Answer = *u.Answer
		}
	}
	return nil
}

func afterProposing(s state) []string {
	if len(s.Candidates) == 0 {
		return []string{"answer"}
	}
	return []string{"score"}
}

func (t thinker) afterScoring(s state) []string {
	if len(s.Best) < t.Depth {
		return []string{"propose"}
	}
	return []string{"answer"}
}
