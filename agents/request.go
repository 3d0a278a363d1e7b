package agents

import (
	"context"
	_ "embed"
	"slices"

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
	req.System, err = systemPrompt.Render(ctx, systemData{brief.Instructions, scope.Tone, scope.Audience, scope.Instructions,
		quoted(scope.Summary, tokens/6)})
	if err != nil {
		return req, err
	}
	data := questionData{Context: quoted(q.Context, tokens/4), Hints: brief.Hints, Speaker: q.Speaker, Text: q.Text}
	if !brief.Timeless {
		data.When = q.When()
	}
	asked, err := questionPrompt.Render(ctx, data)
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
	past := brief.Past
	if past == nil || (model.Request{Messages: past}).Tokens() > spare {
		past = history(scope.History, spare)
	}
	req.Messages = slices.Concat(past, req.Messages)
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
		kept = []Turn{{Speaker: t.Speaker, Question: clip.Tokens(t.Question, each), Answer: clip.Tokens(t.Answer, each),
			Note: clip.Tokens(t.Note, each)}}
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
