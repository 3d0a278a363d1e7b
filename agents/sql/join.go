package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const joinTool = "query_results"

// An uploaded is a table of an upload, under its name beside results and other uploads.
type uploaded struct {
	name   string
	source *source
	database.Table
}

// uploadedTables lists them. Where two files have a table of one name, the older one's begins with its source's.
func (e *expert) uploadedTables(ctx context.Context) (tables []uploaded) {
	for _, s := range slices.Backward(e.sources(ctx)) {
		if s.DB != nil {
			continue
		}
		for _, t := range s.tables(ctx) {
			name := t.Name
			if results.Number(name) > 0 || slices.ContainsFunc(tables, func(u uploaded) bool { return strings.EqualFold(u.name, name) }) {
				name = s.name + "_" + name
			}
			tables = append(tables, uploaded{name, s, t})
		}
	}
	return tables
}

// A workspace is a database of the results and uploaded tables that one statement reads.
type workspace struct {
	target
	reads []agents.Query
	// told are the doubts that its tables bring along.
	told agents.Evidence
	// asOf, unless zero, is when the oldest input was read for an earlier answer.
	asOf time.Time
}

// workspaceFor copies what sql reads. own are the question's results so far. Close its db.
func (e *expert) workspaceFor(ctx context.Context, own []agents.Query, sql string) (*workspace, error) {
	ws, uploads := &workspace{}, e.uploadedTables(ctx)
	var lent []database.Lent
	for _, name := range database.TablesInSQLite(sql) {
		if i := slices.IndexFunc(uploads, func(u uploaded) bool { return strings.EqualFold(u.name, name) }); i >= 0 {
			db, release, err := uploads[i].source.open(ctx)
			if err != nil {
				return nil, err
			}
			defer release()
			lent = append(lent, database.Lent{Name: uploads[i].name, From: db, Table: uploads[i].Name})
			ws.copied = append(ws.copied, uploads[i].source.upload.ID)
			ws.told.Add(target{source: uploads[i].source, db: db}.howReadFor(ctx, uploads[i].Name))
			continue
		}
		if results.Number(name) == 0 {
			return nil, fmt.Errorf("%s is no result and no uploaded table; query a database's table with run_sql first", name)
		}
		q, loaded, err := pick(ctx, own, name)
		if err != nil {
			return nil, err
		}
		ws.take(ctx, q, loaded)
		lent = append(lent, database.Lent{Name: q.Name, Columns: q.Columns, Rows: q.Rows})
	}
	if lent == nil {
		return nil, errors.New("the query reads no result and no uploaded table")
	}
	// One row more than a list may have shows that it is too long.
	db, err := database.FromTables(ctx, database.Config{Name: results.Joined, MaxRows: maxList + 1}, lent)
	ws.source, ws.db = &source{name: results.Joined}, db
	return ws, err
}

func (ws *workspace) take(ctx context.Context, q agents.Query, loaded agents.Evidence) {
	ws.reads, loaded.Queries = append(ws.reads, q), nil
	ws.told.Add(loaded)
	if q.Truncated {
		ws.told.Add(agents.Evidence{Warnings: []agents.Warning{{Kind: "partial", Text: notice.ResultPartialInput.Text(ctx, q.Name, len(q.Rows))}}})
	}
	if !q.AsOf.IsZero() && (ws.asOf.IsZero() || q.AsOf.Before(ws.asOf)) {
		ws.asOf = q.AsOf
	}
}

type joining struct {
	Query string `json:"query"`
	Title string `json:"title,omitempty" jsonschema:"a few words on what the rows are"`
}

func (e *expert) queryResults(ctx context.Context, w agents.Work, args joining) (agents.Result, error) {
	ws, err := e.workspaceFor(ctx, w.Queries, unfenced(args.Query))
	if err != nil {
		return agents.Result{}, err
	}
	defer ws.db.Close()
	// The period that the question names was the business of the queries behind the results.
	// A number of rows that it asks for is read from Original too.
	w.Question.Text, w.Question.Original = "", w.Question.Text+"\n"+w.Question.Original
	result, err := e.runSQL(ctx, ws.target, w, statement{Query: args.Query, Title: args.Title})
	if err != nil {
		return result, err
	}
	q := &result.Queries[0]
	q.AsOf = ws.asOf
	ws.passMeanings(ctx, q)
	label(ctx, w, result.Queries)
	result.Add(ws.told)
	return result, nil
}

// passMeanings gives a result's columns the units of the inputs that they come from, so that cents stay cents.
func (ws *workspace) passMeanings(ctx context.Context, q *agents.Query) {
	schema, err := ws.db.Schema(ctx)
	if err != nil {
		return
	}
	outputs := probe.Outputs(schema, ws.defined(schema), q.SQL)
	if len(outputs) != len(q.Meanings) {
		return
	}
	for i, o := range outputs {
		for _, input := range ws.reads {
			column := slices.Index(database.DistinctNames(input.Columns), o.Column)
			if input.Name == o.Table && column >= 0 && column < len(input.Meanings) && o.Factor > 0 {
				q.Meanings[i] = input.Meanings[column]
				q.Meanings[i].Scale /= o.Factor
			}
		}
	}
}
