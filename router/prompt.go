package router

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/router.tmpl
	routerText   string
	routerPrompt = prompt.New[routerData]("router", routerText)

	//go:embed prompts/router_examples.tmpl
	examplesText   string
	examplesPrompt = prompt.New[[]exampleData]("router_examples", examplesText)

	//go:embed prompts/router_question.tmpl
	questionText   string
	questionPrompt = prompt.New[questionData]("router_question", questionText)
)

type routerData struct {
	Experts []candidate
	// Today has no clock, so that the prompt can be cached all day.
	Today string
}

type exampleData struct {
	Name     string
	Examples []string
}

type questionData struct {
	Turns         []agents.Turn
	Context, Text string
	Matches       []match
}

// A match is the words of a question that name things which an expert has.
type match struct{ Name, Label, Words string }

// request asks for the route of q. Every question waits for it, so it is kept short.
func (r *Router) request(ctx context.Context, q agents.Question, open []candidate) (req model.Request, err error) {
	info := r.cfg.Model.Info()
	share := min(info.ContextTokens/8, 1000)
	asked := outline(ctx, q, open, share)
	if info.Held {
		req, err = requestByKind(ctx, open, asked)
		req.Purpose = routerNode
		return req, err
	}
	if req.System, err = r.describe(ctx, q, open, share); err != nil {
		return req, err
	}
	text, err := questionPrompt.Render(ctx, asked)
	req.Purpose, req.Messages = routerNode, []model.Message{{Role: model.User, Text: text}}
	req.Schema = fmt.Appendf(nil,
		`{"type":"object","properties":{"route":%s},"required":["route"],"additionalProperties":false}`, oneOf(open, nameOf))
	return req, err
}

// mostExamples bounds each expert's in a prompt. The semantic router uses them all.
const mostExamples = 8

// shownExamples keeps the last, which are the operator's own and matter most.
func (c candidate) shownExamples() (shown []string) {
	for _, example := range c.Examples[max(0, len(c.Examples)-mostExamples):] {
		shown = append(shown, clip.Line(example, 200))
	}
	return shown
}

// describe writes the system message. The examples come first because they are
// the same in every conversation, and so stay in a server's cache.
func (r *Router) describe(ctx context.Context, q agents.Question, open []candidate, share int) (string, error) {
	for i, c := range open {
		open[i].Detail = clip.Tokens(c.Detail, share)
	}
	shown, err := r.listExamples(ctx, open)
	if err != nil {
		return "", err
	}
	today := q.Local().Format("Monday 2006-01-02 ") + q.Local().Location().String()
	task, err := routerPrompt.Render(ctx, routerData{open, today})
	return shown + "\n\n" + task, err
}

// listExamples renders the examples once for each set of experts. A change of prompts comes with a new Router.
func (r *Router) listExamples(ctx context.Context, open []candidate) (string, error) {
	names := oneOf(open, nameOf)
	if list, ok := r.listed.Load(names); ok {
		return list.(string), nil
	}
	examples := make([]exampleData, len(open))
	for i, c := range open {
		examples[i] = exampleData{c.Name, c.shownExamples()}
	}
	list, err := examplesPrompt.Render(ctx, examples)
	if err == nil {
		r.listed.Store(names, list)
	}
	return list, err
}

// outline gathers what the router's model needs of a question.
func outline(ctx context.Context, q agents.Question, open []candidate, share int) questionData {
	const lastTurns = 3
	data := questionData{Text: ends(q.Text)}
	if q.Context != "" {
		data.Context = prompt.Quote(clip.Tokens(q.Context, share/2))
	}
	history := agents.ScopeOf(ctx).History
	for _, t := range history[max(0, len(history)-lastTurns):] {
		data.Turns = append(data.Turns, agents.Turn{Route: t.Route, Question: clip.Line(t.Question, 160), Answer: clip.Line(t.Answer, 120)})
	}
	asked := keywords(data.Text)
	for _, c := range open {
		if found := c.knows(asked); telling(found, min(len(asked), len(strings.Fields(data.Text)))) {
			data.Matches = append(data.Matches, match{c.Name, c.Label(), strings.Join(found, ", ")})
		}
	}
	return data
}

// commonplace holds the words that nearly every schema has.
var commonplace = sync.OnceValue(func() []string { return keywords("name date time year number type code id title") })

// telling reports whether the words that an expert knows of a message are more than chance.
func telling(found []string, words int) bool {
	distinctive := slices.ContainsFunc(found, func(word string) bool { return !slices.Contains(commonplace(), word) })
	return distinctive && 5*len(found) >= words
}

// ends leaves out the middle of a long message: what it asks for stands at its start or its end.
func ends(text string) string {
	const head, tail = 240, 120
	runes := []rune(text)
	if len(runes) <= head+tail {
		return text
	}
	return string(runes[:head]) + " … " + string(runes[len(runes)-tail:])
}

// knows lists, once each, the candidate's words that hold one of the asked keywords.
func (c candidate) knows(asked []string) (found []string) {
	left := slices.Clone(asked)
	for _, word := range c.Words {
		for _, term := range keywordsOfName(word) {
			if i := slices.Index(left, term); i >= 0 {
				found, left = append(found, term), slices.Delete(left, i, i+1)
			}
		}
	}
	return found
}
