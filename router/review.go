package router

import (
	"context"
	_ "embed"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/editor.tmpl
	editorText   string
	editorPrompt = prompt.New[editorData]("editor", editorText)
)

type editorData struct{ Draft, Feedback string }

// review waits for a reviewer to send the draft, reject it or say what to change.
func review(ctx context.Context, s state) (update, error) {
	verdict, err := agents.Await(ctx, agents.Pause{Kind: agents.Review, Draft: &s.Answer, Deciders: agents.ScopeOf(ctx).Reviewers})
	switch {
	case verdict.Approved:
		return update{}, err
	case verdict.Text != "":
		return update{Stage: toEdit, Feedback: verdict.Text}, err
	}
	return update{Stage: rejected}, err
}

func (r *Router) edit(ctx context.Context, s state) (update, error) {
	m := agents.ScopeOf(ctx).ModelOr(r.cfg.Editor)
	task, err := editorPrompt.Render(ctx, editorData{prompt.Quote(s.Answer.Text), s.Feedback})
	if err != nil {
		return update{}, err
	}
	req, err := agents.Request(ctx, m, s.Question, "", task)
	if err != nil {
		return update{}, err
	}
	req.Purpose = "editor"
	reply, err := model.Complete(ctx, m, req)
	s.Answer.Text = strings.TrimSpace(reply.Text)
	return update{Answer: &s.Answer, Stage: toReview}, err
}
