package agents

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/expert.tmpl
	systemText   string
	systemPrompt = prompt.New[systemData]("expert", systemText)

	//go:embed prompts/question.tmpl
	questionText   string
	questionPrompt = prompt.New[questionData]("question", questionText)
)

type systemData struct{ Expert, Tone, Audience, Instructions, Summary string }

type questionData struct{ Context, Hints, When, Speaker, Text string }

const (
	outOfSteps = "No more tools can be used. Answer now with what you found, and say what you did not find."
	answerNow  = "With what was found above, and inventing no facts, answer in %s: %s"
	callFirst  = "(Do not answer yet. Reply with a tool call that finds this out.)"
)

// room is how many tokens a request may take and still leave space for the reply.
func room(m model.Model) int {
	window := m.Info().ContextTokens
	return window - min(window/5, 8192)
}

// Request lays out a question for m: the instructions with the conversation's
// own, as much of the history as fits, and the question, with hints beside it.
// It is for experts made by [FromGraph]; the loop does the same by itself.
func Request(ctx context.Context, m model.Model, q Question, instructions, hints string) (model.Request, error) {
	return request(ctx, Work{Question: q}, Brief{Instructions: instructions, Hints: hints}, room(m))
}

func request(ctx context.Context, w Work, brief Brief, tokens int) (req model.Request, err error) {
	scope, q := ScopeOf(ctx), w.Question
	quoted := func(text string, tokens int) string {
		if text == "" {
			return ""
		}
		return prompt.Quote(clip.Tokens(text, tokens))
	}
	req.System, err = systemPrompt.Render(ctx, systemData{brief.Instructions, scope.Tone, scope.Audience, scope.Instructions, quoted(scope.Summary, tokens/6)})
	if err != nil {
		return req, err
	}
	asked, err := questionPrompt.Render(ctx, questionData{quoted(q.Context, tokens/4), brief.Hints, q.When(), q.Speaker, q.Text})
	if err != nil {
		return req, err
	}
	for _, tool := range brief.Tools {
		req.Tools = append(req.Tools, tool.Tool)
	}
	req.Messages = append([]model.Message{{Role: model.User, Text: asked}}, w.Messages...)

	// The last turn is what a follow-up refers to, so it gives way only to the question.
	reserved := 0
	if n := len(scope.History); n > 0 {
		reserved = min(turnTokens(scope.History[n-1]), tokens/4)
	}
	shrinkResults(&req, tokens-reserved)
	spare := tokens - req.Tokens()
	if spare < 0 {
		return req, model.ErrContextOverflow
	}
	req.Messages = append(history(scope.History, spare), req.Messages...)
	return req, nil
}

// shrinkResults cuts the longest tool results until req fits, if that can do it.
func shrinkResults(req *model.Request, tokens int) {
	const least = 60
	for over := req.Tokens() - tokens; over > 0; over = req.Tokens() - tokens {
		longest, size := -1, 2*least
		for i, m := range req.Messages {
			if n := model.Tokens(m.Text); m.Role == model.ToolResult && n > size {
				longest, size = i, n
			}
		}
		if longest < 0 {
			return
		}
		text := clip.Tokens(req.Messages[longest].Text, max(size-over-least, size/3))
		req.Messages[longest].Text = prompt.Close(text) + "\n(Cut to fit: this result is partial.)"
	}
}

// perTurn allows for the roles, the speaker's name and the note's delimiters.
const perTurn = 40

func turnTokens(t Turn) int {
	return model.Tokens(t.Question) + model.Tokens(t.Answer) + model.Tokens(t.Note) + perTurn
}

// history renders the newest turns that fit, cutting the last if even it does not.
func history(turns []Turn, tokens int) (messages []model.Message) {
	from := len(turns)
	for spare := tokens; from > 0; from-- {
		if spare -= turnTokens(turns[from-1]); spare < 0 {
			break
		}
	}
	kept := turns[from:]
	if each := (tokens - perTurn) / 3; len(kept) == 0 && from > 0 && each > 10 {
		t := turns[from-1]
		kept = []Turn{{Speaker: t.Speaker, Question: clip.Tokens(t.Question, each), Answer: clip.Tokens(t.Answer, each), Note: clip.Tokens(t.Note, each)}}
	}
	for _, t := range kept {
		if t.Speaker != "" {
			t.Question = t.Speaker + ": " + t.Question
		}
		// The note stands beside the question, since models copy what they find in their own answers.
		if t.Note != "" {
			t.Question += "\n\n(Used for the answer:\n" + prompt.Quote(t.Note) + ")"
		}
		messages = append(messages, model.Message{Role: model.User, Text: t.Question}, model.Message{Role: model.Assistant, Text: t.Answer})
	}
	return messages
}

// brief joins what the expert always has with what it has for this question.
func (l *loop) brief(ctx context.Context, q Question, tokens int) (brief Brief, err error) {
	if l.Brief != nil {
		if brief, err = l.Brief(ctx, q, tokens*2/5); err != nil {
			return brief, err
		}
	}
	brief.Instructions = strings.TrimSpace(l.Instructions + "\n\n" + brief.Instructions)
	scope := ScopeOf(ctx)
	brief.Tools = slices.Concat(brief.Tools, l.Tools, l.common, scope.Tools[l.Name])
	// Under review, a question back would reach the asker unreviewed.
	if l.NeverAsks || len(scope.Reviewers) > 0 {
		brief.Tools = slices.DeleteFunc(brief.Tools, func(t Tool) bool { return t.Name == "ask_user" })
	}
	return brief, nil
}

// An outcome is a model's reply, and the evidence of what it was shown.
type outcome struct {
	reply    model.Reply
	evidence Evidence
	// defiant is set if the model had to call a tool or had to answer, and did not.
	defiant bool
}

// call asks the model for its next step. A server that finds the request too
// long is believed, and gets a shorter one.
func (l *loop) call(ctx context.Context, s state, show func(Progress)) (out outcome, err error) {
	m := ScopeOf(ctx).ModelOr(l.Model)
	for tokens, try := room(m), 0; try < 4; try++ {
		var req model.Request
		if req, out.evidence, err = l.prepare(ctx, s, m, tokens); err != nil {
			return out, err
		}
		if out.reply, err = stream(ctx, m, req, show); !errors.Is(err, model.ErrContextOverflow) {
			out.defiant = err == nil && (req.ToolChoice == "required" && len(out.reply.Calls) == 0 ||
				req.ToolChoice == "none" && strings.TrimSpace(out.reply.Text) == "")
			break
		}
		tokens = req.Tokens() * 2 / 3
	}
	return out, err
}

func (l *loop) prepare(ctx context.Context, s state, m model.Model, tokens int) (req model.Request, evidence Evidence, err error) {
	brief, err := l.brief(ctx, s.Question, tokens)
	if err != nil {
		return req, evidence, err
	}
	choice := ""
	switch {
	case l.spent(s):
		choice = "none"
		s.Messages = append(slices.Clip(s.Messages), model.Message{Role: model.User, Text: lastWord(s, brief)})
	case s.Steps == 0 && brief.MustCall:
		choice = "required"
		if s.insist {
			s.Question.Text += "\n\n" + callFirst
		}
	}
	if req, err = request(ctx, s.Work, brief, tokens); err != nil {
		return req, evidence, err
	}
	req.Purpose, req.ToolChoice = l.Name, choice
	evidence.Add(brief.Evidence.without(s.Evidence))
	at := len(req.Messages) - len(s.Messages) - 1
	if s.insist && choice == "none" {
		hideTools(&req, at)
		req.Schema = brief.Schema
	}
	asked := &req.Messages[at]
	for _, upload := range ScopeOf(ctx).Uploads {
		if upload.Kind != Image || !slices.Contains(s.Question.Uploads, upload.ID) || !m.Info().Vision {
			continue
		}
		image, err := upload.Read(ctx)
		if err != nil {
			return req, evidence, err
		}
		asked.Images, evidence.Private = append(asked.Images, image), true
		evidence.Seen = append(evidence.Seen, upload.ID)
	}
	return req, evidence, nil
}

// lastWord tells the model to answer now.
func lastWord(s state, brief Brief) string {
	if !s.insist {
		return outOfSteps
	}
	form := "plain sentences"
	if brief.Schema != nil {
		form = "JSON"
	}
	return fmt.Sprintf(answerNow, form, clip.Tokens(s.Question.Text, 200))
}

// hideTools leaves the model no call to imitate: what followed the question,
// which is message at, becomes part of its text.
func hideTools(req *model.Request, at int) {
	asked, arguments := &req.Messages[at], map[string]string{}
	for _, m := range req.Messages[at+1:] {
		for _, call := range m.Calls {
			arguments[call.ID] = call.Arguments
		}
		if m.Role == model.ToolResult {
			m.Text = "Found with " + arguments[m.CallID] + ":\n" + m.Text
		}
		if m.Role != model.Assistant {
			asked.Text += "\n\n" + m.Text
		}
	}
	req.Messages, req.Tools = req.Messages[:at+1], nil
}
