package agents

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/model"
)

const outOfSteps = "No more tools can be used. Answer now with what you found, and say what you did not find."

// brief joins what the expert always has with what it has for this question.
func (l *loop) brief(ctx context.Context, q Question, tokens int) (brief Brief, err error) {
	if l.Brief != nil {
		if brief, err = l.Brief(ctx, q, tokens*2/5); err != nil {
			return brief, err
		}
	}
	brief.Instructions = strings.TrimSpace(l.Instructions + "\n\n" + brief.Instructions)
	scope := ScopeOf(ctx)
	brief.Tools = slices.Concat(brief.Tools, l.Tools, commonTools(), scope.Tools[l.Name])
	// Under review, a question back would reach the asker unreviewed.
	if l.NeverAsks || len(scope.Reviewers) > 0 {
		brief.Tools = slices.DeleteFunc(brief.Tools, func(t Tool) bool { return t.Name == "ask_user" })
	}
	return brief, nil
}

// An outcome is one step: what code settled, the model's reply unless code
// settled all, and the evidence of what the model was shown.
type outcome struct {
	move     Move
	reply    model.Reply
	evidence Evidence
}

// call takes the next step. A server that finds the request too long is
// believed, and gets a shorter one.
func (l *loop) call(ctx context.Context, s state, show func(Progress)) (out outcome, err error) {
	if l.Steer != nil {
		out.move = l.Steer(ctx, s.Work, s.Steps >= l.MaxSteps)
	}
	if out.move.Answer != "" {
		return out, nil
	}
	m := ScopeOf(ctx).ModelOr(l.Model)
	if out.move.Call != nil {
		brief, err := l.brief(ctx, s.Question, room(m))
		out.reply.Message = model.Message{Role: model.Assistant, Calls: []model.ToolCall{*out.move.Call}}
		out.evidence = brief.Evidence.without(s.Evidence)
		return out, err
	}
	if out.move.Afresh {
		s.Messages = nil
	}
	if out.move.Vet != nil {
		show = func(Progress) {}
	}
	for tokens, try := room(m), 0; try < 4; try++ {
		var req model.Request
		req, out.evidence, err = l.prepare(ctx, s, out.move, m, tokens)
		if err != nil {
			return out, err
		}
		out.reply, err = stream(ctx, m, req, l.filling(s.Work, show))
		if !errors.Is(err, model.ErrContextOverflow) {
			break
		}
		tokens = req.Tokens() * 2 / 3
	}
	return out, err
}

// prepare writes the request for a step, in the given number of tokens.
func (l *loop) prepare(
	ctx context.Context, s state, move Move, m model.Model, tokens int,
) (req model.Request, evidence Evidence, err error) {
	brief, err := l.brief(ctx, s.Question, tokens)
	if err != nil {
		return req, evidence, err
	}
	brief.Tools = slices.DeleteFunc(brief.Tools, func(t Tool) bool {
		return slices.Contains(move.Without, t.Name) || t.Usable != nil && !t.Usable(ctx, s.Work)
	})
	choice := ""
	switch {
	case l.spent(s, move):
		choice = "none"
		s.Messages = append(slices.Clip(s.Messages), model.Message{Role: model.User, Text: outOfSteps})
	case move.MustCall, s.Steps == 0 && brief.MustCall:
		choice = "required"
	}
	req, err = request(ctx, s.Work, brief, tokens)
	if err != nil {
		return req, evidence, err
	}
	req.Purpose, req.ToolChoice, req.Varied = l.Name, choice, move.Varied
	if m.Info().Held {
		req.Schema = brief.Schema
	}
	evidence.Add(brief.Evidence.without(s.Evidence))
	if m.Info().Vision {
		asked := &req.Messages[len(req.Messages)-len(s.Messages)-1]
		err = attachImages(ctx, s.Question, asked, &evidence)
	}
	return req, evidence, err
}

// attachImages adds the images that came with q to its message.
func attachImages(ctx context.Context, q Question, to *model.Message, evidence *Evidence) error {
	for _, upload := range ScopeOf(ctx).Uploads {
		if upload.Kind != Image || !slices.Contains(q.Uploads, upload.ID) {
			continue
		}
		image, err := upload.Read(ctx)
		if err != nil {
			return err
		}
		to.Images = append(to.Images, image)
		evidence.Private, evidence.Seen = true, append(evidence.Seen, upload.ID)
	}
	return nil
}
