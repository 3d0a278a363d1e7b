package sql

import (
	"context"
	"fmt"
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
	case len(q.Columns) == 1 && len(q.Rows) == 1:
		return "**" + cellText(q, 0, 0) + "**"
	case len(q.Rows) == 1:
		for i, name := range q.Columns[:min(len(q.Columns), mostColumns)] {
			items = append(items, markdown.Escape(name)+": **"+cellText(q, 0, i)+"**")
		}
		return strings.Join(items, " · ")
	}
	for row := range min(len(q.Rows), mostItems) {
		item := "**" + cellText(q, row, 0) + "**"
		if len(q.Columns) == 2 {
			item += " (" + cellText(q, row, 1) + ")"
		}
		items = append(items, item)
	}
	if len(q.Rows) > mostItems {
		items = append(items, "…")
	}
	return strings.Join(items, ", ")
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
