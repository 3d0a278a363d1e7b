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
func (l *loop) call(ctx context.Context, s *state, show func(Progress)) (out *outcome, err error) {
	out = &outcome{}
	if l.Steer != nil {
		out.move = l.Steer(ctx, s.Work, s.Steps >= l.MaxSteps)
	}
	if out.move.Answer != "" {
		return out, nil
	}
	m := ScopeOf(ctx).ModelOr(l.Model)
	if out.move.Call != nil {
		return out, l.dictate(ctx, s, out, room(m))
	}
	if out.move.Vet != nil {
		show = func(Progress) {}
	}
	for tokens, try := room(m), 0; try < 4; try++ {
		var req *model.Request
		req, err = l.prepare(ctx, s, out, m, tokens)
		if err != nil {
			return out, err
		}
		out.reply, err = stream(ctx, m, *req, l.filling(&s.Work, show))
		if !errors.Is(err, model.ErrContextOverflow) {
			break
		}
		tokens = req.Tokens() * 2 / 3
	}
	return out, err
}

// dictate puts the call that code has settled in the place of the model's reply.
func (l *loop) dictate(ctx context.Context, s *state, out *outcome, tokens int) error {
	brief, err := l.brief(ctx, s.Question, tokens)
	out.reply.Message = model.Message{Role: model.Assistant, Calls: []model.ToolCall{*out.move.Call}}
	out.evidence = brief.Evidence.without(s.Evidence)
	return err
}

// prepare writes the request for out's move, in the given number of tokens, and sets out's evidence.
func (l *loop) prepare(ctx context.Context, saved *state, out *outcome, m model.Model, tokens int) (*model.Request, error) {
	s, move := *saved, out.move
	if move.Afresh {
		s.Messages = nil
	}
	brief, err := l.brief(ctx, s.Question, tokens)
	if err != nil {
		return nil, err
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
	req, err := request(ctx, s.Work, brief, tokens)
	if err != nil {
		return nil, err
	}
	req.Purpose, req.ToolChoice, req.Varied = l.Name, choice, move.Varied
	if m.Info().Held {
		req.Schema = brief.Schema
	}
	out.evidence = Evidence{}
	out.evidence.Add(brief.Evidence.without(s.Evidence))
	if m.Info().Vision {
		asked := &req.Messages[len(req.Messages)-len(s.Messages)-1]
		err = attachImages(ctx, s.Question, asked, &out.evidence)
	}
	return &req, err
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
