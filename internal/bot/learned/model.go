package learned

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/learn.tmpl
	learnText   string
	learnPrompt = prompt.New[learnData]("learn", learnText)
)

type learnData struct{ Dialect, Tables, Metrics, Last string }

const draftSchema = `{"type":"object","properties":{"metrics":{"type":"array","maxItems":3,"items":{"type":"object","properties":{` +
	`"name":{"type":"string"},"table":{"type":"string"},"sql":{"type":"string"},"filter":{"type":"string"},"time":{"type":"string"},` +
	`"formula":{"type":"string"}},"required":["name","table","sql","filter","time","formula"],"additionalProperties":false}}},` +
	`"required":["metrics"],"additionalProperties":false}`

type reply struct {
	Metrics []lessons.Change `json:"metrics"`
}

// ask has the model draft a statement's changes. problem, if set, is why the failed ones would not do.
func (s *subject) ask(ctx context.Context, m model.Model, statement string, failed []lessons.Change, problem string) (
	[]lessons.Change, error,
) {
	instructions, err := learnPrompt.Render(ctx, s.describe(statement, min(m.Info().ContextTokens/6, 4000)))
	if err != nil {
		return nil, err
	}
	req := model.Request{Purpose: Name, System: instructions, Schema: []byte(draftSchema),
		Messages: []model.Message{{Role: model.User, Text: statement}}}
	if problem != "" {
		written, _ := json.Marshal(reply{failed}) // it holds only strings
		req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: string(written)},
			model.Message{Role: model.User, Text: "That does not run. Correct it.\n" + prompt.Quote(problem)})
	}
	r, err := model.Structured[reply](ctx, m, req)
	if errors.Is(err, model.ErrMalformed) {
		return nil, nil
	}
	for i := range r.Metrics {
		s.tidy(&r.Metrics[i])
	}
	return r.Metrics, err
}

// describe gives the model what the statement touches, in about twice the tokens.
func (s *subject) describe(statement string, tokens int) learnData {
	data, topic := learnData{Dialect: s.Dialect()}, statement
	if s.last != nil {
		data.Last = prompt.Quote(clip.Tokens(s.last.Question+"\n"+s.last.SQL, tokens/3))
		topic += "\n" + s.last.Question + "\n" + s.last.SQL
	}
	var lines []string
	touched := asked.Touched(s.catalog, statement)
	for _, m := range touched {
		lines = append(lines, m.Name+" = "+s.catalog.Explain(m))
	}
	topic += "\n" + strings.Join(lines, "\n")
	for _, m := range s.catalog.Metrics {
		if !slices.Contains(touched, m) {
			lines = append(lines, strings.TrimSuffix(m.Name+": "+m.Description, ": "))
		}
	}
	if len(lines) > 0 {
		data.Metrics = prompt.Quote(clip.Tokens(strings.Join(lines, "\n"), tokens/2))
	}
	tables, _, _ := s.schema.Pick(topic, tokens, model.Tokens)
	data.Tables = prompt.Quote(strings.TrimSpace(tables))
	return data
}

// tidy settles what a model leaves open or writes twice over.
func (s *subject) tidy(c *lessons.Change) {
	c.Name = strings.Join(strings.Fields(strings.ToLower(c.Name)), "_")
	if m := s.only(func(m *definitions.Metric) bool { return isCalled(namesOf(m), c.Name) }); m != nil {
		c.Name = m.Name
	}
	switch {
	case c.SQL != "" && c.Table != "" && (c.Formula == "" || strings.Contains(c.Formula, ".")):
		c.Formula = ""
	case c.Formula != "":
		*c = lessons.Change{Name: c.Name, Formula: c.Formula}
	case c.SQL == "":
		*c = lessons.Change{Name: c.Name, Filter: c.Filter}
	}
	if t := s.catalog.Table(c.Table); t != nil && t.Time != "" {
		c.Time = ""
	}
}
