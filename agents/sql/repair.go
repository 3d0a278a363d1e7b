package sql

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/sql_repair.tmpl
	repairText string
	repair     = prompt.New[struct{}]("sql_repair", repairText)
)

// repairHint recalls the columns of the tables that a failed statement names,
// or else the tables that exist, and where to find what the error speaks of.
func (t target) repairHint(failed run) string {
	schema := t.db.Cached()
	if schema == nil {
		return ""
	}
	written := identifiers(failed.sql)
	blamed := slices.DeleteFunc(identifiers(failed.err.Error()), func(word string) bool { return !slices.Contains(written, word) })
	var named, same, similar []string
	for i, name := range schema.Names() {
		table := schema.Tables[i]
		for _, c := range table.Columns {
			if slices.Contains(blamed, strings.ToLower(c.Name)) {
				same = append(same, name+"."+c.Name)
			} else if slices.ContainsFunc(blamed, func(word string) bool { return resembles(word, table, c) }) {
				similar = append(similar, name+"."+c.Name)
			}
		}
		if strings.Contains(strings.ToLower(failed.sql), strings.ToLower(table.Name)) {
			named = append(named, outline(name, columnNames(table)))
		}
	}
	if len(named) == 0 {
		named = schema.Names()
	}
	hint := fmt.Sprintf("\nThe dialect is %s. Tables: %s", t.db.Dialect(), clip.Tokens(strings.Join(named, ", "), 300))
	if near := slices.Concat(same, similar); len(near) > 0 {
		hint += "\nThese columns exist: " + strings.Join(near[:min(len(near), 4)], ", ")
	}
	return hint
}

var identifier = regexp.MustCompile(`[\pL\pN_]+`)

func identifiers(text string) []string { return identifier.FindAllString(strings.ToLower(text), -1) }

// resembles reports whether word is the column's name with its table's added, or with a part left out.
func resembles(word string, table database.Table, c database.Column) bool {
	fold := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "") }
	word = fold(word)
	return len(word) > 3 && (word == fold(table.Name+c.Name) || strings.Contains(fold(c.Name), word))
}

// tries counts the steps in which the model sent a query.
func tries(w agents.Work) (n int) {
	for _, m := range w.Messages {
		if slices.ContainsFunc(m.Calls, func(c model.ToolCall) bool { return c.Name == "run_sql" }) {
			n++
		}
	}
	return n
}

// gaveUp objects when the model answers straight after its first query has
// failed, as small models do. A query that people rejected is not pressed.
func (e *expert) gaveUp(ctx context.Context, w agents.Work) (objection string) {
	if tries(w) == 1 && len(w.Queries) == 0 && !slices.ContainsFunc(e.sources(ctx), (*source).needsApproval) {
		objection, _ = repair.Render(ctx, struct{}{})
	}
	return objection
}
