package router

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/model"
)

// A small model goes by the look of a name, and sends anything technical to
// "sql". So it names the kind of message first, and the route follows from that,
// as it does in the examples, which it sees as earlier turns. It is not shown what
// the experts have, since it would choose whichever has most: code tells it which
// of the message's words they know.

var (
	//go:embed prompts/router_kinds.tmpl
	kindsText   string
	kindsPrompt = prompt.New[[]candidate]("router_kinds", kindsText)

	//go:embed prompts/router_message.tmpl
	messageText   string
	messagePrompt = prompt.New[questionData]("router_message", messageText)
)

// Label is the word for the messages that the candidate takes.
func (c candidate) Label() string { return cmp.Or(c.Kind, c.Name) }

// requestByKind asks a small model.
func requestByKind(ctx context.Context, open []candidate, asked questionData) (req model.Request, err error) {
	first := fallback(open)
	open = slices.Concat(open[first:first+1], open[:first], open[first+1:])
	if req.System, err = kindsPrompt.Render(ctx, open); err != nil {
		return req, err
	}
	ask := func(data questionData) error {
		text, err := messagePrompt.Render(ctx, data)
		req.Messages = append(req.Messages, model.Message{Role: model.User, Text: text})
		return err
	}
	for i := range mostExamples { // in turn, so that no expert has the last word
		for _, c := range open {
			examples := c.shownExamples()
			if i >= len(examples) {
				continue
			}
			example := questionData{Text: examples[i]}
			if i == 1 && len(c.Words) > 0 { // one shows what a match means, and the rest that none is needed
				example.Matches = []match{{c.Name, c.Label(), strings.Join(keywords(example.Text), ", ")}}
			}
			if i == 0 && !c.Fallback && len(examples) > 2 { // and one shows a follow-up
				example = questionData{Turns: []agents.Turn{{Route: c.Name, Question: examples[0]}}, Text: "Which of those came first?"}
			}
			if err := ask(example); err != nil {
				return req, err
			}
			reply := fmt.Sprintf(`{"kind": %q, "route": %q}`, c.Label(), c.Name)
			req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: reply})
		}
	}
	// The prompt keeps them all, so that it stays in the server's cache.
	open = slices.DeleteFunc(open, func(c candidate) bool { return !c.Fallback && c.ruledOut(asked) })
	req.Schema = fmt.Appendf(nil,
		`{"type":"object","properties":{"kind":%s,"route":%s},"required":["kind","route"],"additionalProperties":false}`,
		oneOf(open, candidate.Label), oneOf(open, nameOf))
	asked.Turns = asked.Turns[max(0, len(asked.Turns)-1):]
	err = ask(asked)
	return req, err
}

func nameOf(c candidate) string { return c.Name }

// oneOf is the schema of a string that stands for one of the candidates.
func oneOf(open []candidate, word func(candidate) string) string {
	var words []string
	for _, c := range open {
		if !slices.Contains(words, word(c)) {
			words = append(words, word(c))
		}
	}
	enum, _ := json.Marshal(words) // strings always encode
	return fmt.Sprintf(`{"type":"string","enum":%s}`, enum)
}
