package sql

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
)

type statement struct {
	Query string `json:"query"`
}

// A run is a statement and how it ended.
type run struct {
	sql string
	database.Result
	err error
}

func (t target) run(ctx context.Context, sql string) run {
	result, err := t.db.Query(ctx, sql)
	return run{sql, result, err}
}

func (e *expert) runSQL(ctx context.Context, t target, w agents.Work, args statement) (result agents.Result, err error) {
	sql := strings.TrimSpace(args.Query)
	if sql == "" {
		return result, errors.New("the query is empty")
	}
	if t.needsApproval() {
		if err := agents.Approve(ctx, fmt.Sprintf("Run this query on %s?\n\n%s", t.name, markdown.Code("sql", sql)), t.Approvers); err != nil {
			return result, err
		}
		ctx = database.Approved(ctx, sql)
	}
	agents.Status(ctx, "Querying %s…", t.name)
	r := t.run(ctx, sql)
	if e.Candidates > 1 && !t.needsApproval() && !errors.Is(r.err, database.ErrUnavailable) {
		r = e.vote(ctx, t, w, r)
	}
	if r.err != nil {
		return result, fmt.Errorf("%w%s", r.err, t.repairHint(r))
	}

	rows, shown := table(r.Result)
	result = agents.Result{Text: account(r, shown), Data: rows}
	if r.sql != sql {
		result.Text += " A vote chose the query below in place of yours."
		result.Data = r.sql + "\n\n" + rows
	}
	result.Queries = []agents.Query{{Database: t.name, SQL: r.sql, Columns: r.Columns, Rows: r.Rows, Truncated: r.Truncated}}
	result.Add(t.howReadFor(r.sql))
	result.Notes = append(result.Notes, r.Notes...)
	return result, nil
}

// What the model is shown of one result. The person gets all of it.
const (
	maxShownRows  = 60
	maxShownBytes = 6000
	maxCellRunes  = 300
)

// table writes the start of a result as CSV, and says how many rows that is.
func table(r database.Result) (text string, shown int) {
	var b strings.Builder
	w := csv.NewWriter(&b)
	write := func(record []string) {
		_ = w.Write(record) // a Builder takes everything
		w.Flush()
	}
	write(r.Columns)
	for _, row := range r.Rows {
		if shown == maxShownRows || shown > 0 && b.Len() > maxShownBytes {
			break
		}
		record := make([]string, len(row))
		for i, cell := range row {
			if record[i] = clip.Runes(fmt.Sprint(cell), maxCellRunes); cell == nil {
				record[i] = "NULL"
			}
		}
		write(record)
		shown++
	}
	return strings.TrimSuffix(b.String(), "\n"), shown
}

// account tells the model how far a result can be relied on.
func account(r run, shown int) string {
	text := fmt.Sprintf("%d rows.", len(r.Rows))
	switch {
	case r.Limited:
		text = fmt.Sprintf("Partial: the first %d of the rows, as the query's LIMIT asked. More may match, so this is not a count.", len(r.Rows))
	case r.Truncated:
		text = fmt.Sprintf("Partial: more than %d rows match. Say so, or count and sum in SQL.", len(r.Rows))
	case len(r.Rows) == 0:
		text = "No rows."
	case len(r.Rows) == 1:
		text = "One row."
	}
	if shown < len(r.Rows) {
		text += fmt.Sprintf(" You see the first %d; the person gets the rest too.", shown)
	}
	if nothing(r.Rows) && strings.ContainsAny(r.sql, `'"`) {
		text += " Nothing matched. A filter may be wrong: check how its value or date is stored, and try again. If it is right, say that nothing matched."
	}
	return text
}

// nothing reports whether a result is empty, or is what aggregates make of no rows.
func nothing(rows [][]any) bool {
	return len(rows) == 0 || len(rows) == 1 && !slices.ContainsFunc(rows[0], func(cell any) bool { return cell != nil && cell != json.Number("0") })
}
