package router

import (
	"context"
	_ "embed"

	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/router_reply.tmpl
	replyText   string
	replyPrompt = prompt.New[replyData]("router_reply", replyText)
)

type replyData struct{ Question, AskedBack, Message string }

// Answers reports whether message answers what an expert asked back about
// question. It does unless it is plainly a new question.
func (r *Router) Answers(ctx context.Context, question, askedBack, message string) bool {
	if _, _, ok := r.prefix(message); ok {
		return false
	}
	const most = 400
	text, err := replyPrompt.Render(ctx, replyData{clip.Line(question, most), clip.Line(askedBack, most), clip.Line(message, most)})
	if err != nil {
		return true
	}
	verdict, err := model.Structured[struct {
		NewQuestion bool `json:"new_question"`
	}](ctx, r.cfg.Model, model.Request{Purpose: routerNode, Messages: []model.Message{{Role: model.User, Text: text}}})
	return err != nil || !verdict.NewQuestion
}
