package sql

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// dictated returns a call that code makes in the model's place.
func dictated(tool string, args any) *model.ToolCall {
	arguments, _ := json.Marshal(args) // the arguments are the package's own types
	return &model.ToolCall{ID: "call_" + tool, Name: tool, Arguments: string(arguments)}
}

// outcome returns what a tool last said for this question, and whether it was called at all.
func outcome(w agents.Work, tool string) (said string, called bool) {
	id := ""
	for _, m := range w.Messages {
		for _, c := range m.Calls {
			if c.Name == tool {
				id, called = c.ID, true
			}
		}
		if called && m.Role == model.ToolResult && m.CallID == id {
			said = m.Text
		}
	}
	return said, called
}

func failed(said string) bool { return strings.HasPrefix(said, "Error:") }

// grant takes the next step for a message that only asks for a kept result in
// another form, such as "as a chart". No model is asked, unless a step fails.
func grant(ctx context.Context, w agents.Work) (move agents.Move, granted bool) {
	wish := results.ReadWish(w.Question.Text)
	subject, found := wish.Subject(ctx)
	if !found {
		return move, false
	}
	name := subject.Name
	if wish.Top != 0 {
		switch said, called := outcome(w, joinTool); {
		case !called && len(w.Messages) == 0:
			move.Call = ranking(ctx, subject, wish.Top)
			return move, move.Call != nil
		case !called || failed(said):
			return move, false
		}
		name = ""
	}
	if move.Call = nextForm(w, wish, name); move.Call != nil {
		return move, true
	}
	if len(w.Queries) == 0 {
		return move, false
	}
	last := w.Queries[len(w.Queries)-1]
	if move.Answer = "**" + markdown.Escape(last.Title) + "**"; wish.Top != 0 {
		move.Answer = fromRows(ctx, last)
	}
	return move, true
}

// nextForm returns the next call that a wish takes for the named result, or nil.
func nextForm(w agents.Work, wish results.Wish, name string) *model.ToolCall {
	if _, called := outcome(w, chartTool); wish.Chart && !called {
		return dictated(chartTool, drawing{ofResult: ofResult{name}, Kind: wish.Kind})
	}
	if said, called := outcome(w, pivotTool); wish.Pivot && !called {
		return dictated(pivotTool, pivoting{ofResult: ofResult{name}})
	} else if called && !failed(said) {
		name = ""
	}
	if _, called := outcome(w, exportTool); wish.Export != "" && !called {
		return dictated(exportTool, exporting{ofResult{name}, wish.Export})
	}
	return nil
}

// noteUngranted says what code asked of a tool and did not get, since no model was there to say it.
func noteUngranted(ctx context.Context, w agents.Work, a *agents.Answer) {
	for _, m := range w.Messages {
		tool := strings.TrimPrefix(m.CallID, "call_")
		if said, _ := outcome(w, tool); failed(m.Text) && said == m.Text && slices.Contains([]string{chartTool, pivotTool, exportTool}, tool) {
			reason := strings.TrimSuffix(strings.TrimPrefix(m.Text, "Error:\n<data>\n"), "\n</data>")
			a.Notes = append(a.Notes, notice.FileNotMade.Text(ctx, reason))
		}
	}
}

var ownLimit = lazy.AnyCase(`\b(?:limit|fetch (?:first|next))\s+(\d+)`)

// ranking returns the call that keeps a result's top rows or, for a negative n, its
// lowest. It is nil unless the rows at hand are sure to hold those, by one plain measure.
func ranking(ctx context.Context, subject results.Result, n int) *model.ToolCall {
	loaded, err := subject.Load(ctx)
	if err != nil || subject.Truncated || subject.Count < 2 {
		return nil
	}
	q := loaded.Queries[0]
	var amounts, falling []int
	for i := range q.Columns {
		if isAmount(q, i) {
			amounts = append(amounts, i)
			if slices.IsSortedFunc(q.Rows, func(a, b []any) int { return cmp.Compare(floatOf(b[i]), floatOf(a[i])) }) {
				falling = append(falling, i)
			}
		}
	}
	if len(amounts) > 1 {
		amounts = falling
	}
	if len(amounts) != 1 {
		return nil
	}
	cut := slices.ContainsFunc(ownLimit().FindAllStringSubmatch(q.SQL, -1), func(m []string) bool { return m[1] == strconv.Itoa(len(q.Rows)) })
	if cut && (n < 0 || n > len(q.Rows) || len(falling) == 0) {
		return nil
	}
	column, way, title := database.DistinctNames(q.Columns)[amounts[0]], "DESC", notice.ResultTop
	if n < 0 {
		n, way, title = -n, "NULLS LAST", notice.ResultBottom
	}
	sql := fmt.Sprintf(`SELECT * FROM %s ORDER BY "%s" %s LIMIT %d`, q.Name, strings.ReplaceAll(column, `"`, `""`), way, n)
	return dictated(joinTool, joining{Query: sql, Title: title.Text(ctx, n, q.Title)})
}

func floatOf(cell any) float64 {
	number, _ := cell.(json.Number)
	value, _ := number.Float64() // NULL counts as nothing
	return value
}
