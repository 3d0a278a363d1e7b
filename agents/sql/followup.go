package sql

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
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
// then the latest turns, all as the calls that it is to imitate. Their rows are left
// out, since it would copy values from them in place of the conditions. It is nil
// where the examples would mislead: beside other databases, or a partial schema.
func pastSteps(views []*view, history []agents.Turn, tokens int) (past []model.Message) {
	const latest = 3
	if len(views) != 1 || !views[0].Whole || !views[0].coached() {
		return nil
	}
	asCall := func(question, sql string) []model.Message {
		var arguments strings.Builder
		encoder := json.NewEncoder(&arguments)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(sql) // a string always encodes
		call := model.ToolCall{ID: fmt.Sprint("past_", len(past)), Name: "run_sql",
			Arguments: `{"query": ` + strings.TrimSpace(arguments.String()) + `}`}
		return []model.Message{
			{Role: model.User, Text: question},
			{Role: model.Assistant, Calls: []model.ToolCall{call}},
			{Role: model.ToolResult, CallID: call.ID},
		}
	}
	for _, example := range views[0].schema.Worked() {
		past = append(past, asCall(example.Question, example.SQL)...)
	}
	share := tokens / latest / 3
	for _, turn := range history[max(0, len(history)-latest):] {
		question, answer := clip.Tokens(turn.Question, share), clip.Tokens(turn.Answer, min(share, 60))
		if database, sql := lastQuery(turn); database == views[0].Name {
			past = append(past, asCall(question, sql)...)
		} else {
			past = append(past, model.Message{Role: model.User, Text: question}, model.Message{Role: model.Assistant, Text: answer})
		}
	}
	return past
}

// followOn words a follow-up for a model that has the last query among its past
// steps. It does better with the message that is referred to than with a rule.
func (v *view) followOn(q agents.Question, history []agents.Turn) {
	if v.Previous == "" {
		return
	}
	v.Previous = ""
	for _, turn := range slices.Backward(history) {
		if _, sql := lastQuery(turn); sql != "" && refersBack.MatchString(q.Text) {
			v.FollowsOn = clip.Line(turn.Question, 300)
			return
		}
	}
}
