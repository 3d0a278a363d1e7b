package sql

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/sql_verdict.tmpl
	verdictText   string
	verdictPrompt = prompt.New[verdictData]("sql_verdict", verdictText)
)

type verdictData struct{ Question, Answer string }

// vet returns what is said when the model answers although no query has run: its
// own words if they are no guess at the data, and otherwise that there is no answer.
func (e *expert) vet(ctx context.Context, w agents.Work, answer string) string {
	structure := e.structure(ctx)
	switch {
	case len(e.unsupported(ctx, w.Question, w.Evidence, answer)) > 0:
	case isCourtesy(w.Question.Text):
		return answer
	case e.namesData(ctx, w, answer, structure):
	case !needsQuery(w.Question.Text) && tries(w) == 0 && words(strings.Join(structure, " ")).in(answer):
		return answer
	case quotesError(w, answer), !e.claimsData(ctx, w.Question.Text, answer):
		return answer
	}
	return noQuery(ctx, w)
}

// quotesError reports whether an answer repeats why a query failed, and so explains the failure.
func quotesError(w agents.Work, answer string) bool {
	return slices.ContainsFunc(w.Messages, func(m model.Message) bool {
		data, failed := strings.CutPrefix(m.Text, "Error:\n<data>\n")
		reason, _, _ := strings.Cut(data, "\n")
		return failed && m.Role == model.ToolResult && reason != "" && strings.Contains(answer, reason)
	})
}

// noQuery says that there is no answer, and why.
func noQuery(ctx context.Context, w agents.Work) string {
	if tries(w) > 0 {
		return notice.NoQueryWorked.Text(ctx)
	}
	return notice.NoQueryWritten.Text(ctx)
}

// structure lists the names of the open databases, and of their tables and columns.
func (e *expert) structure(ctx context.Context) (names []string) {
	for _, s := range e.sources(ctx) {
		names = append(names, s.name)
		for _, table := range s.tables(ctx) {
			names = append(append(names, table.Name), columnNames(table)...)
		}
	}
	return names
}

// namesData reports whether answer holds a name that can only be a guess at the
// rows: one of the schema's example values, or a proper name, that has not come
// up in the conversation.
func (e *expert) namesData(ctx context.Context, w agents.Work, answer string, structure []string) bool {
	scope := agents.ScopeOf(ctx)
	said := slices.Concat(structure, []string{"Switchboard", w.Question.Text, w.Question.Context, w.Question.Speaker, scope.Summary})
	for _, turn := range scope.History {
		said = append(said, turn.Speaker, turn.Question, turn.Answer, turn.Note)
	}
	for _, m := range w.Messages {
		if m.Role == model.ToolResult {
			said = append(said, m.Text)
		}
	}
	var names []string
	if !quotesError(w, answer) { // an account of a failure may name a product, or whom to ask
		names = properNames(answer)
	}
	for _, s := range e.sources(ctx) {
		said = append(said, s.description, s.Glossary, "SQLite PostgreSQL MySQL ClickHouse Trino BigQuery Snowflake")
		for _, table := range s.tables(ctx) {
			for _, c := range table.Columns {
				// A value in lower case, such as "open", may be a word like any other.
				names = append(names, slices.DeleteFunc(slices.Clone(c.Examples), func(value string) bool {
					return len(value) < 3 || !strings.Contains(answer, value) || unicode.IsLower([]rune(value)[0])
				})...)
			}
		}
	}
	known := strings.ToLower(strings.Join(said, "\n"))
	return slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(known, strings.ToLower(name)) })
}

// properNames lists the capitalised words that follow a word in lower case.
func properNames(text string) (names []string) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(strings.NewReplacer("*", "", "_", " ").Replace(line))
		for i := 1; i < len(fields); i++ {
			before, word := []rune(fields[i-1]), []rune(strings.TrimFunc(fields[i], unicode.IsPunct))
			if len(word) > 2 && unicode.IsUpper(word[0]) && unicode.IsLower(word[1]) && unicode.IsLower(before[len(before)-1]) {
				names = append(names, string(word))
			}
		}
	}
	return names
}

// claimsData asks the model what code cannot tell: whether a reply with no
// figure or name in it explains something, or guesses. In doubt it is a guess.
func (e *expert) claimsData(ctx context.Context, question, answer string) bool {
	const most = 400
	text, err := verdictPrompt.Render(ctx, verdictData{prompt.Quote(clip.Tokens(question, most)), prompt.Quote(clip.Tokens(answer, most))})
	if err != nil {
		return true
	}
	req := model.Request{Purpose: "sql verdict", Messages: []model.Message{{Role: model.User, Text: text}}}
	verdict, err := model.Structured[struct {
		ClaimsData bool `json:"claims_data"`
	}](ctx, agents.ScopeOf(ctx).ModelOr(e.Model), req)
	return err != nil || verdict.ClaimsData
}
