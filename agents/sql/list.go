package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// maxList bounds the values that one subquery may pass to a database.
const maxList = 10_000

// A binding is a statement whose subqueries on results and uploads have been run.
// Their values go to the database beside it, so no model retypes them.
type binding struct {
	sql    string // with ":list1" in place of each subquery
	lists  []list
	values map[string][]any
	told   agents.Evidence
}

type list struct {
	database.Membership
	origin string // such as "people.email"
}

// bind returns the binding of a statement for t, or nil if it reads only t's own tables.
func (e *expert) bind(ctx context.Context, t target, own []agents.Query, sql string) (*binding, error) {
	isWorkspace := t.open == nil
	if isWorkspace || len(own)+len(results.From(ctx))+len(spreadsheets(ctx)) == 0 {
		return nil, nil
	}
	schema, err := t.db.Schema(ctx)
	if err != nil {
		return nil, err
	}
	foreign := func(table string) bool {
		return results.Number(table) > 0 || slices.ContainsFunc(e.uploadedTables(ctx), func(u uploaded) bool {
			return strings.EqualFold(u.name, table) && u.source.name != t.name
		})
	}
	withLists, found := schema.Memberships(sql, foreign)
	for _, table := range t.db.TablesIn(withLists) {
		isOwn := slices.ContainsFunc(schema.Tables, func(own database.Table) bool { return strings.EqualFold(own.Name, table) })
		if !isOwn && foreign(table) {
			return nil, fmt.Errorf("%s is not in %s. To keep to its values, write: column IN (SELECT column FROM %[1]s). "+
				"To join it, query %[2]s first, and then use %[3]s", table, t.name, joinTool)
		}
	}
	if found == nil {
		return nil, nil
	}
	b := &binding{sql: withLists, values: map[string][]any{}}
	for _, m := range found {
		if err := e.readList(ctx, own, m, b); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (e *expert) readList(ctx context.Context, own []agents.Query, m database.Membership, b *binding) error {
	ws, err := e.workspaceFor(ctx, own, m.Subquery)
	if err != nil {
		return err
	}
	defer ws.db.Close()
	origin, seen := strings.Join(database.TablesInSQLite(m.Subquery), ", "), map[any]bool{}
	var values []any
	errTooMany := fmt.Errorf("%s has more than %d different values, the most that can be passed to a database; tell the person so", origin, maxList)
	_, err = ws.db.Stream(ctx, m.Subquery, nil, defaultExportRows, ws.db.Timeout(), func(columns []string, row []any) error {
		switch {
		case len(row) != 1:
			return errors.New("a subquery after IN must have one column")
		case row[0] == nil || seen[row[0]]:
			return nil
		case len(values) == maxList:
			return errTooMany
		case values == nil:
			origin += "." + clip.Line(columns[0], 60)
		}
		seen[row[0]], values = true, append(values, row[0])
		return nil
	})
	if err == nil && values == nil {
		err = fmt.Errorf("the subquery on %s gives no values", origin)
	}
	b.lists, b.values[m.List] = append(b.lists, list{m, origin}), values
	b.told.Add(ws.told)
	return err
}

// lookup is the statement that finds which of a list's values are stored, or "".
func (l list) lookup() string {
	if l.Operand == "" {
		return ""
	}
	return fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %[1]s IN (:%[3]s)", l.Operand, l.From, l.List)
}

// forApprover describes what runs beside the statement.
func (b *binding) forApprover(ctx context.Context) (text string) {
	for _, l := range b.lists {
		if lookup := l.lookup(); lookup != "" {
			text += "\n\n" + markdown.Code("sql", lookup)
		}
		text += "\n\n" + markdown.Escape(notice.ListStandsFor.Text(ctx, ":"+l.List, len(b.values[l.List]), l.origin))
	}
	return text
}

// matches tells the model and the person how many of each list's values the database has.
func (t target) matches(ctx context.Context, result *agents.Result) {
	if t.bound == nil {
		return
	}
	result.Add(t.bound.told)
	for _, l := range t.bound.lists {
		values := t.bound.values[l.List]
		missing, err := t.absent(ctx, l.lookup(), l.List, values, func(text string) string { return text })
		note := notice.ListMatched.Text(ctx, notice.Grouped(len(values)-len(missing)), notice.Grouped(len(values)), l.origin, l.Column)
		switch {
		case err != nil:
			note = notice.ListUncounted.Text(ctx, notice.Grouped(len(values)), l.origin)
		case len(missing) > 0:
			note += " " + notice.ListUnmatched.Text(ctx, someOf(missing))
			t.otherCase(ctx, l, missing, result)
		}
		result.Data += "\n\n" + note
		result.Notes = append(result.Notes, note)
		result.Facts = append(result.Facts, note)
	}
}

// absent returns the values that a lookup does not find, comparing them as fold writes them.
func (t target) absent(ctx context.Context, lookup, name string, values []any, fold func(string) string) ([]any, error) {
	if lookup == "" {
		return nil, errors.New("the operand is no stored column")
	}
	folded := make([]any, len(values))
	for i, value := range values {
		if folded[i] = value; fold(fmt.Sprint(value)) != fmt.Sprint(value) {
			folded[i] = fold(fmt.Sprint(value))
		}
	}
	// MySQL matches without regard to case, so there the spelling that comes back may be another.
	key := func(value any) string { return fmt.Sprint(value) }
	if t.db.Dialect() == "MySQL" {
		key = func(value any) string { return strings.ToLower(fmt.Sprint(value)) }
	}
	stored := map[string]bool{}
	_, err := t.db.Stream(database.Unasked(database.Approved(ctx, lookup)), lookup, map[string][]any{name: folded},
		defaultExportRows, t.db.Timeout(), func(_ []string, row []any) error {
			stored[key(row[0])] = true
			return nil
		})
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool { return stored[key(fold(fmt.Sprint(value)))] }), err
}

// otherCase warns of missing values that are stored with other capitals or spaces.
func (t target) otherCase(ctx context.Context, l list, missing []any, result *agents.Result) {
	if _, isText := missing[0].(string); !isText || t.needsApproval() {
		return
	}
	loosely := l
	loosely.Operand = "lower(trim(" + l.Operand + "))"
	still, err := t.absent(ctx, loosely.lookup(), l.List, missing, func(text string) string { return strings.ToLower(strings.TrimSpace(text)) })
	if err != nil || len(still) == len(missing) {
		return
	}
	text := notice.ListInOtherCase.Text(ctx, notice.Grouped(len(missing)-len(still)), l.origin, l.Column)
	result.Data += "\n\n" + text + " To include them, compare lower(trim(…)) on both sides."
	result.Warnings = append(result.Warnings, agents.Warning{Kind: "spelling", Text: text})
	if doubts := result.Queries[0].Doubts; doubts != nil {
		doubts.Texts = append(doubts.Texts, text)
	}
}

func someOf(values []any) string {
	const most = 3
	var some []string
	for _, value := range values[:min(len(values), most)] {
		some = append(some, cmp.Or(clip.Line(fmt.Sprint(value), 60), `""`))
	}
	if len(values) > most {
		some = append(some, "…")
	}
	return strings.Join(some, ", ")
}
