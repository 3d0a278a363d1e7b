package sql

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

// previousQuery finds the conversation's latest query, if it was made of late.
func previousQuery(history []agents.Turn) (database, sql string) {
	const recent = 2 // a "thanks" may stand between
	for _, turn := range slices.Backward(history[max(0, len(history)-recent):]) {
		if database, sql = lastQuery(turn); sql != "" {
			return database, sql
		}
	}
	return "", ""
}

// lastQuery reads a turn's last query from the note that memory keeps beside its answer.
func lastQuery(turn agents.Turn) (database, sql string) {
	for _, line := range slices.Backward(strings.Split(turn.Note, "\n")) {
		if query, ok := strings.CutPrefix(line, "SQL on "); ok {
			database, sql, _ = strings.Cut(query, ": ")
			return database, sql
		}
	}
	return "", ""
}

// pastSteps is what a small model sees before the question: worked examples, and
// then the latest turns, all as the calls that it is to imitate. It is nil where
// the examples would mislead: beside other databases, or a partial schema.
func pastSteps(views []*view, history []agents.Turn, tokens int) (past []model.Message) {
	const latest = 3
	if len(views) != 1 || !views[0].Whole || !views[0].coached() {
		return nil
	}
	asCall := func(question, sql, result string) []model.Message {
		var arguments strings.Builder
		encoder := json.NewEncoder(&arguments)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(sql) // a string always encodes
		call := model.ToolCall{ID: fmt.Sprint("past_", len(past)), Name: "run_sql",
			Arguments: `{"query": ` + strings.TrimSpace(arguments.String()) + `}`}
		return []model.Message{
			{Role: model.User, Text: question},
			{Role: model.Assistant, Calls: []model.ToolCall{call}},
			{Role: model.ToolResult, CallID: call.ID, Text: result},
		}
	}
	for _, example := range views[0].schema.Worked() {
		past = append(past, asCall(example.Question, example.SQL, "")...)
	}
	share := tokens / latest / 3
	for _, turn := range history[max(0, len(history)-latest):] {
		question, answer := clip.Tokens(turn.Question, share), clip.Tokens(turn.Answer, min(share, 60))
		if database, sql := lastQuery(turn); database == views[0].Name {
			past = append(past, asCall(question, sql, prompt.Quote(answer))...)
		} else {
			past = append(past, model.Message{Role: model.User, Text: question}, model.Message{Role: model.Assistant, Text: answer})
		}
	}
	return past
}
