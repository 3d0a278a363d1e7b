package think

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/think_propose.tmpl
	proposeText   string
	proposePrompt = prompt.New[struct{}]("think_propose", proposeText)

	//go:embed prompts/think_step.tmpl
	stepText   string
	stepPrompt = prompt.New[stepData]("think_step", stepText)

	//go:embed prompts/think_score.tmpl
	scoreText   string
	scorePrompt = prompt.New[struct{}]("think_score", scoreText)

	//go:embed prompts/think_answer.tmpl
	answerText   string
	answerPrompt = prompt.New[struct{}]("think_answer", answerText)
)

type stepData struct {
	Reasoning string
	Approach  int
}

// A branch is one line of reasoning to be written.
type branch struct {
	Question agents.Question
	Best     []string
	Approach int
}

func (t thinker) branches(s state) (branches []branch) {
	for approach := range t.Breadth {
		branches = append(branches, branch{s.Question, s.Best, approach})
	}
	return branches
}

// propose lets a call fail, since its siblings may do. If the model is down, answer says so.
func (t thinker) propose(ctx context.Context, b branch) (update, error) {
	m := agents.ScopeOf(ctx).ModelOr(t.Model)
	if b.Approach == 0 {
		agents.Status(ctx, "%s", notice.ExploringLines.Text(ctx, t.Breadth, len(b.Best)+1, t.Depth))
	}
	hints, err := stepPrompt.Render(ctx, stepData{reasoning(m, b.Best), b.Approach})
	if err != nil {
		return update{}, err
	}
	req, err := request(ctx, m, b.Question, proposePrompt, hints)
	if err != nil {
		return update{}, err
	}
	req.Varied = true
	reply, err := model.Complete(ctx, m, req)
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "going on without a line of reasoning", "error", err)
	}
	return update{Thought: strings.TrimSpace(reply.Text), Calls: 1}, ctx.Err()
}

type verdict struct {
	Scores []float64 `json:"scores"`
}

// score has all the candidates judged in one call: scored apart, most would get the same mark.
func (t thinker) score(ctx context.Context, s state) (update, error) {
	if len(s.Candidates) == 1 {
		return update{Winner: new(0)}, nil
	}
	agents.Status(ctx, "%s", notice.ScoringLines.Text(ctx, len(s.Candidates)))
	m := agents.ScopeOf(ctx).ModelOr(t.Model)
	hints := reasoning(m, s.Best)
	for i, thought := range s.Candidates {
		hints += fmt.Sprintf("\nLine %d\n%s", i+1, prompt.Quote(clip.Tokens(thought, share(m)/len(s.Candidates))))
	}
	req, err := request(ctx, m, s.Question, scorePrompt, strings.TrimSpace(hints))
	if err != nil {
		return update{}, err
	}
	v, err := model.Structured[verdict](ctx, m, req)
	if ctx.Err() != nil {
		return update{}, ctx.Err()
	}
	if err != nil || len(v.Scores) != len(s.Candidates) {
		slog.WarnContext(ctx, "going on without scores", "scores", len(v.Scores), "error", err)
		return update{Winner: new(0), Unscored: true, Calls: 1}, nil
	}
	return update{Winner: new(slices.Index(v.Scores, slices.Max(v.Scores))), Calls: 1}, nil
}

func (t thinker) answer(ctx context.Context, s state) (update, error) {
	agents.Status(ctx, "%s", notice.WritingAnswer.Text(ctx))
	m := agents.ScopeOf(ctx).ModelOr(t.Model)
	req, err := request(ctx, m, s.Question, answerPrompt, reasoning(m, s.Best))
	if err != nil {
		return update{}, err
	}
	reply, err := agents.Write(ctx, m, req)
	if err != nil {
		return update{}, err
	}
	a := agents.Answer{Text: strings.TrimSpace(reply.Text)}
	if a.Text == "" {
		return update{}, errors.New("the model's answer is empty")
	}
	a.Notes = []string{notice.LinesExplored.Text(ctx, s.Explored, s.Calls+1, (t.Breadth+1)*t.Depth+1)}
	if s.Unscored {
		a.Notes = append(a.Notes, notice.LinesUnscored.Text(ctx))
	}
	if reply.CutOff {
		a.Notes = append(a.Notes, notice.AnswerCutOff.Text(ctx))
	}
	return update{Answer: &a, Calls: 1}, nil
}

func request(ctx context.Context, m model.Model, q agents.Question, role prompt.Template[struct{}], hints string) (model.Request, error) {
	instructions, err := role.Render(ctx, struct{}{})
	if err != nil {
		return model.Request{}, err
	}
	req, err := agents.Request(ctx, m, q, instructions, hints)
	req.Purpose = name
	return req, err
}

// share is the tokens that the reasoning so far may take, and so may a round's candidates.
func share(m model.Model) int { return m.Info().ContextTokens / 5 }

func reasoning(m model.Model, best []string) string {
	if len(best) == 0 {
		return ""
	}
	var steps []string
	for _, thought := range best {
		steps = append(steps, clip.Tokens(thought, share(m)/len(best)))
	}
	return prompt.Quote(strings.Join(steps, "\n\n"))
}
