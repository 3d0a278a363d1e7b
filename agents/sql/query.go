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
	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/expert/approval"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
)

type statement struct {
	addressed
	Query string `json:"query"`
	Title string `json:"title,omitempty" jsonschema:"a few words on what the rows are"`
}

// A run is a statement and how it ended.
type run struct {
	sql string
	database.Result
	err error
}

func (t target) run(ctx context.Context, sql string) run {
	text, lists := t.statement(sql)
	result, err := t.db.QueryWith(ctx, text, lists)
	return run{sql, result, err}
}

// query returns a run as an answer's evidence.
func (t target) query(r run) agents.Query {
	return agents.Query{Database: t.name, SQL: r.sql, Columns: r.Columns, Rows: r.Rows,
		Truncated: r.Truncated, Limited: r.Limited, Inputs: t.inputs(), ScannedBytes: r.Scanned}
}

// caveats are what goes with any query of the source, whoever wrote it.
func (t target) caveats(ctx context.Context, sql string) agents.Evidence {
	e := t.howReadFor(ctx, sql)
	e.Warnings = append(e.Warnings, t.misfitWarnings(ctx)...)
	return e
}

// statement returns sql as the database is given it, and the lists that go beside it.
func (t target) statement(sql string) (string, map[string][]any) {
	if t.bound == nil {
		return sql, nil
	}
	return t.bound.sql, t.bound.values
}

// approve waits for an approver, if the database has any, and returns the context to run sql under.
func (t target) approve(ctx context.Context, asking notice.ID, sql string) (context.Context, error) {
	if !t.needsApproval() {
		return ctx, nil
	}
	sql, _ = t.statement(sql)
	action := asking.Text(ctx, t.name) + "\n\n" + markdown.Code("sql", sql)
	if t.bound != nil {
		action += t.bound.forApprover(ctx)
	}
	if err := approval.Ask(ctx, sql+t.inputs(), action, t.Approvers); err != nil {
		return ctx, err
	}
	return database.Approved(ctx, sql), nil
}

func (e *expert) runSQL(ctx context.Context, t target, w agents.Work, args statement) (result agents.Result, err error) {
	sql := unfenced(args.Query)
	if sql == "" {
		return result, errors.New("the query is empty")
	}
	if t.bound, err = e.bind(ctx, t, w.Queries, sql); err != nil {
		return result, err
	}
	ctx, err = t.allow(ctx, w, sql)
	if err != nil {
		return result, err
	}
	agents.Status(ctx, "%s", notice.Querying.Text(ctx, t.name))
	checking := t.startCheck(ctx, w.Question, sql, false)
	defer checking.stop()
	r := t.run(ctx, sql)
	if e.Candidates > 1 && !t.needsApproval() && !t.db.Billed() && t.bound == nil && t.open != nil && !errors.Is(r.err, database.ErrUnavailable) {
		r = e.vote(ctx, t, w, r)
	}
	if r.err != nil && t.bound == nil {
		r = e.mend(ctx, t, r)
	}
	if r.err != nil {
		return result, r.err
	}

	r.Result = asAsked(ctx, w.Question, r.Result)
	rows, shown := table(r.Result)
	result = agents.Result{Text: account(r, shown), Data: rows}
	if r.sql != sql {
		result.Text += " The query below ran in place of yours, after a correction or a vote."
		result.Data = r.sql + "\n\n" + rows
	}
	report := checking.report(ctx, r)
	if doubts := t.doubts(w.Question, r, report); len(doubts) > 0 {
		result.Text += " " + inDoubt + " read what follows the rows, and correct the query if it applies."
		result.Data += "\n\n" + strings.Join(doubts, "\n")
	}
	result.Queries = []agents.Query{t.query(r)}
	result.Queries[0].Title, result.Queries[0].Meanings = args.Title, t.meanings(ctx, r)
	attach(&result, report, w)
	t.matches(ctx, &result)
	result.Add(t.caveats(ctx, r.sql))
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
	case r.Limited && r.Truncated:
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
	return text
}

// doubts lists what speaks against a statement that ran.
func (t target) doubts(q agents.Question, r run, report probe.Report) []string {
	doubts := mendable(report)
	if t.bound == nil { // or the tables of its lists would be taken for mistakes
		doubts = slices.Concat(t.diagnose(r).Advice, doubts)
	}
	now := askedAt(q, t.db.Zone())
	spans := period.Find(q.Text, now)
	if schema := t.db.Cached(); schema != nil {
		if span, ignored := ignoredPeriod(spans, schema, r.sql); ignored {
			doubts = append(doubts, "The query has no condition on the period. "+bounds(span))
		}
		// Several periods may each get a query, so only the whole answer is judged on them.
		if span, _, lost := lostEnd(spans, schema, now, r.sql); lost && len(spans) == 1 {
			doubts = append(doubts, "The query does not keep to both ends of the period. "+bounds(span))
		}
	}
	if len(report.Findings) == 0 && nothing(r.Rows) && strings.ContainsAny(r.sql, `'"`) {
		doubts = append(doubts, "Nothing matched. A filter may be wrong: check which column holds its value, and how it is spelt.")
	}
	return doubts
}

// unfenced returns a statement without the Markdown that a model may put round it.
func unfenced(query string) string {
	query = strings.TrimSpace(query)
	marks := query[:len(query)-len(strings.TrimLeft(query, "`~"))]
	if marks == "" {
		return query
	}
	query = query[len(marks):]
	if end := strings.LastIndex(query, marks); end >= 0 {
		query = query[:end]
	}
	// What touches the opening marks names the language, unless it opens the statement.
	openers := []string{"select", "with", "values", "explain", "show"}
	if end := strings.IndexAny(query, " \r\n"); end > 0 && !slices.Contains(openers, strings.ToLower(query[:end])) {
		query = query[end:]
	}
	return strings.TrimSpace(query)
}

// nothing reports whether a result is empty, or is what aggregates make of no rows.
func nothing(rows [][]any) bool {
	holdsValue := func(cell any) bool { return cell != nil && cell != json.Number("0") }
	return len(rows) == 0 || len(rows) == 1 && !slices.ContainsFunc(rows[0], holdsValue)
}
