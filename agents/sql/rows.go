package sql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// fromRows writes the answer where a result is all that was asked for. It uses
// only the result's own words, so it suits a question in any language. The whole
// table is shown under it.
func fromRows(ctx context.Context, q agents.Query) string {
	const mostItems, mostColumns = 10, 6
	var items []string
	switch {
	case len(q.Rows) == 0:
		return notice.NoRows.Text(ctx)
	case len(q.Rows) == 1 && !slices.ContainsFunc(q.Rows[0], func(cell any) bool { return cell != nil }):
		return notice.NoValue.Text(ctx)
	case len(q.Columns) == 1 && len(q.Rows) == 1:
		return "**" + cellText(q, 0, 0) + "**"
	case len(q.Rows) == 1:
		for i, name := range q.Columns[:min(len(q.Columns), mostColumns)] {
			items = append(items, markdown.Escape(name)+": **"+cellText(q, 0, i)+"**")
		}
		return strings.Join(items, " · ")
	}
	keys, amounts := leadColumns(q)
	if keys == nil {
		return notice.ResultRowsOf.Text(ctx, notice.Grouped(len(q.Rows)), markdown.Escape(clip.Line(strings.Join(q.Columns, ", "), 120)))
	}
	shown := min(len(q.Rows), mostItems/max(1, len(amounts)))
	for row := range shown {
		var names, values []string
		for _, i := range keys {
			names = append(names, cellText(q, row, i))
		}
		for _, i := range amounts {
			value := cellText(q, row, i)
			if len(amounts) > 1 {
				value = markdown.Escape(q.Columns[i]) + ": " + value
			}
			values = append(values, value)
		}
		item := "**" + strings.Join(names, " · ") + "**"
		if values != nil {
			item += " (" + strings.Join(values, " · ") + ")"
		}
		items = append(items, item)
	}
	if len(q.Rows) > shown {
		items = append(items, "…")
	}
	return strings.Join(items, ", ")
}

// leadColumns returns the columns that name a row in the answer, and those that follow in brackets.
// It returns none if a few words cannot tell the rows apart.
func leadColumns(q agents.Query) (keys, amounts []int) {
	const mostKeys, mostAmounts = 3, 3
	if len(q.Columns) <= 2 {
		return []int{0}, []int{1}[:len(q.Columns)-1]
	}
	for i := range q.Columns {
		if isAmount(q, i) {
			amounts = append(amounts, i)
		} else {
			keys = append(keys, i)
		}
	}
	if len(keys) <= mostKeys && len(amounts) <= mostAmounts {
		return keys, amounts
	}
	seen := map[string]bool{}
	for _, row := range q.Rows {
		name, isText := row[0].(string)
		if !isText || seen[name] {
			return nil, nil
		}
		seen[name] = true
	}
	return []int{0}, nil
}

func cellText(q agents.Query, row, column int) string {
	const mostRunes = 60
	if amount, isMoney := figures.Amount(q, row, column); isMoney && q.Rows[row][column] != nil {
		return markdown.Escape(amount)
	}
	switch cell := q.Rows[row][column].(type) {
	case nil:
		return "NULL"
	case string:
		if line := clip.Line(cell, mostRunes); line != "" {
			return markdown.Escape(line)
		}
		return `""`
	default:
		return fmt.Sprint(cell)
	}
}
