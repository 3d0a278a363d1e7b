package sql

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// label names a tool's new results, and gives a title to each that has none.
func label(ctx context.Context, w agents.Work, queries []agents.Query) {
	last := 0
	for _, r := range results.From(ctx) {
		last = max(last, results.Number(r.Name))
	}
	for _, q := range w.Queries {
		last = max(last, results.Number(q.Name))
	}
	for i := range queries {
		if q := &queries[i]; q.Name == "" {
			last++
			q.Name, q.Title = results.Name(last), clip.Line(cmp.Or(q.Title, titleOf(ctx, *q)), mostTitleRunes)
		}
	}
}

const mostTitleRunes = 80

// titleOf describes a result by its columns: "revenue by channel".
func titleOf(ctx context.Context, q agents.Query) string {
	var amounts, keys []string
	for i, column := range q.Columns {
		if isAmount(q, i) {
			amounts = append(amounts, column)
		} else {
			keys = append(keys, column)
		}
	}
	if amounts == nil || keys == nil || len(keys) > 2 {
		return strings.Join(q.Columns, ", ")
	}
	return notice.ResultTitledBy.Text(ctx, strings.Join(amounts, ", "), strings.Join(keys, ", "))
}

// isAmount reports whether a column holds numbers that measure something, and not ids or dates.
func isAmount(q agents.Query, column int) bool {
	words := strings.FieldsFunc(strings.ToLower(q.Columns[column]), func(r rune) bool { return r == '_' || r == ' ' })
	if len(words) > 0 && slices.Contains([]string{"id", "code", "no", "zip", "year", "quarter", "month", "week", "day", "hour"},
		words[len(words)-1]) && !slices.Contains(words, "per") {
		return false
	}
	numbers := false
	for _, row := range q.Rows {
		if _, isNumber := row[column].(json.Number); isNumber {
			numbers = true
		} else if row[column] != nil {
			return false
		}
	}
	return numbers
}

// pick finds the result with a name or, for "", the latest: among the question's
// own, or else the conversation's. The evidence is what using it adds to the answer's.
func pick(ctx context.Context, own []agents.Query, name string) (agents.Query, agents.Evidence, error) {
	for _, q := range slices.Backward(own) {
		if strings.EqualFold(q.Name, name) || name == "" && !q.Aside {
			return q, agents.Evidence{}, nil
		}
	}
	kept, found := results.Find(results.From(ctx), name)
	switch {
	case !found && name == "":
		return agents.Query{}, agents.Evidence{}, errors.New("there are no rows yet: run a query first")
	case !found:
		return agents.Query{}, agents.Evidence{}, fmt.Errorf("there is no result %s; run its query again", name)
	}
	loaded, err := kept.Load(ctx)
	if err != nil {
		return agents.Query{}, loaded, err
	}
	return loaded.Queries[0], loaded, nil
}

// keptResults lists the conversation's newest results for the model, and any that the question names.
func keptResults(ctx context.Context, q agents.Question) string {
	const newest = 6
	kept, named := results.From(ctx), results.ReadWish(q.Text).Result
	var lines []string
	for i, r := range kept {
		if i >= len(kept)-newest || r.Name == named {
			lines = append(lines, fmt.Sprintf("%s(%s): %s; %d rows from %s, read %s before the question",
				r.Name, clip.Line(strings.Join(r.Columns, ", "), 200), r.Title, r.Count, r.Database,
				max(0, q.Time.Sub(cmp.Or(r.AsOf, r.Time))).Round(time.Minute)))
		}
	}
	if lines == nil {
		return ""
	}
	return prompt.Quote(strings.Join(lines, "\n"))
}

// namesResult reports whether a question calls a kept result by its name.
func namesResult(ctx context.Context, q agents.Question) bool {
	name := results.ReadWish(q.Text).Result
	_, found := results.Find(results.From(ctx), name)
	return name != "" && found
}
