package sql

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	exportTool        = "export_result"
	defaultExportRows = 1_000_000
	// exportPatience is how many times a query's time limit an export gets, since it also writes the file.
	exportPatience = 10
)

type exporting struct {
	ofResult
	Format string `json:"format,omitempty" jsonschema:"xlsx, or csv"`
}

func (e *expert) exportResult(ctx context.Context, w agents.Work, args exporting) (agents.Result, error) {
	if args.isEarly(ctx, w) {
		return agents.Result{Text: later}, nil
	}
	q, evidence, err := pick(ctx, w.Queries, args.Result)
	if err != nil {
		return agents.Result{}, err
	}
	afresh := e.hasMore(ctx, w.Queries, q)
	if afresh && e.isGuarded(ctx, q) { // an approver has allowed only the rows that were returned
		t, release, err := e.targetOf(ctx, w.Queries, q)
		if err != nil {
			return agents.Result{}, err
		}
		defer release()
		if _, err := t.approve(ctx, notice.ApproveExport, q.SQL); err != nil {
			return agents.Result{}, err
		}
	}
	made, err := e.fileOf(ctx, w.Question, q, args.Format, afresh)
	evidence.Add(made)
	return agents.Result{Text: "The file is attached. Do not link to it, and do not say how many rows it has.", Evidence: evidence}, err
}

// hasMore reports whether running a partial result's query again would give the rest of its rows.
// It would not if the limit is the statement's own, or if an upload that it read has been replaced.
func (e *expert) hasMore(ctx context.Context, own []agents.Query, q agents.Query) bool {
	if !q.Truncated || q.Limited || !results.Keeping(ctx) {
		return false
	}
	if q.Inputs == "" {
		return true
	}
	t, release, err := e.targetOf(ctx, own, q)
	if err != nil {
		return false
	}
	defer release()
	return t.inputs() == q.Inputs
}

func (e *expert) isGuarded(ctx context.Context, q agents.Query) bool {
	return slices.ContainsFunc(e.sources(ctx), func(s *source) bool { return s.name == q.Database && s.needsApproval() })
}

// mayRunAgain reports whether the rest of a partial result can be had without anyone's approval.
func (e *expert) mayRunAgain(ctx context.Context, own []agents.Query, q agents.Query) bool {
	return !e.isGuarded(ctx, q) && e.hasMore(ctx, own, q)
}

// fileOf makes a file of a result. With afresh it leaves the writing to the bot, which calls [expert.stream] for all the rows.
func (e *expert) fileOf(ctx context.Context, asked agents.Question, q agents.Query, format string, afresh bool) (made agents.Evidence, err error) {
	if format = strings.ToLower(format); format != "csv" {
		format = "xlsx"
	}
	file := agents.File{Name: results.FileName(q, format), SQL: q.SQL, Database: q.Database}
	if afresh {
		made.Warnings = e.tooCostlyToExport(ctx, q)
	}
	if !afresh || made.Warnings != nil {
		remark, question := "", asked.Text
		if q.Truncated {
			remark = notice.ExportCutAtRows.Text(ctx, file.Name, notice.Grouped(len(q.Rows)))
			made.Warnings = append(made.Warnings, agents.Warning{Kind: "partial", Text: remark})
		}
		if kept, found := results.Find(results.From(ctx), q.Name); found && kept.SQL == q.SQL {
			question = kept.Question
		}
		file.Data, made.Notes, err = results.Write(ctx, q, format, results.About(q, question, asked.Local()), remark)
	}
	if err == nil {
		made.Files = []agents.File{file}
	}
	return made, err
}

// targetOf opens what a query ran on, with any lists that it takes.
func (e *expert) targetOf(ctx context.Context, own []agents.Query, q agents.Query) (t target, release func(), err error) {
	if q.Database == results.Joined && !hasName(e.sources(ctx), q.Database) {
		ws, err := e.workspaceFor(ctx, own, q.SQL)
		if err != nil {
			return t, nil, err
		}
		return ws.target, func() { _ = ws.db.Close() }, nil // the folder's janitor deletes what is left
	}
	if t.source, err = e.source(ctx, q.Database); err != nil {
		return t, nil, err
	}
	if t.db, release, err = t.open(ctx); err != nil {
		return t, nil, err
	}
	if t.bound, err = e.bind(ctx, t, own, q.SQL); err != nil {
		release()
	}
	return t, release, err
}

// stream is the expert's [agents.Profile.Stream]. The export's tool has had any approval that this needs.
func (e *expert) stream(ctx context.Context, queries []agents.Query, i int, row func([]string, []any) error) (cut bool, err error) {
	t, release, err := e.targetOf(ctx, queries, queries[i])
	if err != nil {
		return false, err
	}
	defer release()
	sql, lists := t.statement(queries[i].SQL)
	cut, err = t.db.Stream(database.Approved(ctx, sql), sql, lists, cmp.Or(t.MaxExportRows, defaultExportRows), exportPatience*t.db.Timeout(), row)
	if errors.Is(err, database.ErrUnavailable) {
		err = unavailable(ctx, t.source, err)
	}
	return cut, err
}

// exportIfForgotten attaches the file that a question asks for, if the model has not.
func (e *expert) exportIfForgotten(ctx context.Context, w agents.Work, a *agents.Answer) {
	format := results.ReadWish(w.Question.Text).Export
	if _, called := outcome(w, exportTool); called || format == "" {
		return
	}
	for _, i := range slices.Backward(results.Standing(a.Queries)) {
		if q := a.Queries[i]; !q.Aside {
			made, err := e.fileOf(ctx, w.Question, q, format, e.mayRunAgain(ctx, a.Queries, q))
			if a.Add(made); err != nil {
				a.Notes = append(a.Notes, notice.FileNotMade.Text(ctx, err.Error()))
			}
			return
		}
	}
}
