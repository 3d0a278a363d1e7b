package sql

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/expert/figures"
)

// asAsked returns a result that is no longer partial if its LIMIT is the number
// of rows that the question asks for, or one that it follows on from.
func asAsked(ctx context.Context, q agents.Question, r database.Result) database.Result {
	const mostTurns = 3
	asked, history := []string{q.Text, q.Original}, agents.ScopeOf(ctx).History
	for _, turn := range history[max(0, len(history)-mostTurns):] {
		asked = append(asked, turn.Question)
	}
	if r.Limited && slices.ContainsFunc(asked, func(text string) bool { return figures.AsksFor(text, len(r.Rows)) }) {
		r.Truncated = false
	}
	return r
}

// meanings says what is known of the columns of a statement that the model wrote.
func (t target) meanings(ctx context.Context, r run) []agents.Meaning {
	schema, err := t.db.Schema(ctx)
	if err != nil {
		return nil
	}
	defined := t.defined(schema)
	outputs := probe.Outputs(schema, defined, r.sql)
	if len(outputs) != len(r.Columns) {
		outputs = make([]probe.Output, len(r.Columns))
	}
	meanings := make([]agents.Meaning, len(outputs))
	for i, o := range outputs {
		o.Typed = o.Typed || o.Table == "" && isSpeltOut(r, i)
		meanings[i] = meaningOf(o, schema, defined)
		if metric := defined.Metric(r.Columns[i]); metric != nil {
			meanings[i].Names = metric.Synonyms
		}
	}
	return meanings
}

// isSpeltOut reports whether the statement holds each of a column's numbers, as CASE … THEN 1250 does.
// One or two digits may be there by chance.
func isSpeltOut(r run, column int) bool {
	literals := strings.FieldsFunc(r.sql, func(c rune) bool { return c != '.' && c != '\'' && !unicode.IsDigit(c) })
	long := false
	for _, row := range r.Rows {
		n, ok := row[column].(json.Number)
		if !ok || !slices.Contains(literals, n.String()) {
			return false
		}
		long = long || len(strings.TrimRight(n.String(), "0")) > 2
	}
	return long
}

func meaningOf(o probe.Output, schema *database.Schema, defined *definitions.Set) agents.Meaning {
	if o.Table == "" || o.Factor <= 0 {
		return agents.Meaning{Typed: o.Typed}
	}
	column := defined.Column(o.Table, o.Column)
	if column.Unit == "" && column.Scale == 0 {
		column.Unit = figures.StoredUnit(o.Column, column.Description+" "+commentOf(schema, o))
		if column.Unit == "" {
			return agents.Meaning{}
		}
	}
	return agents.Meaning{Unit: column.Unit, Scale: cmp.Or(column.Scale, 1) / o.Factor}
}

func commentOf(schema *database.Schema, o probe.Output) string {
	for _, table := range schema.Tables {
		for _, column := range table.Columns {
			if column.Name == o.Column && table.Name == definitions.BareName(o.Table) {
				return column.Comment
			}
		}
	}
	return ""
}

// addSchemas lets an answer repeat what the model was told of the databases.
func (e *expert) addSchemas(ctx context.Context, support *figures.Support) {
	var written string // of a large catalog, only the tables in the queries count
	for _, q := range support.Queries {
		written += strings.ToLower(q.SQL)
	}
	for _, s := range e.sources(ctx) {
		support.Texts = append(support.Texts, s.Glossary)
		support.Words = append(support.Words, s.name, s.description)
		schema := s.cached()
		if schema == nil {
			continue
		}
		defined := s.defined(schema)
		var widths []int
		for _, table := range schema.Tables {
			widths = append(widths, len(table.Columns))
			if schema.Large() && !strings.Contains(written, strings.ToLower(table.Name)) {
				continue
			}
			support.Words = append(support.Words, table.Name, table.Comment)
			for _, column := range table.Columns {
				support.Words = append(support.Words, column.Name, column.Comment, defined.Column(table.Name, column.Name).Description)
			}
		}
		support.Schemas = append(support.Schemas, widths)
	}
}

// fill prints the cells and expressions that an answer cites.
func fill(w agents.Work, text string) (string, agents.Evidence) {
	text, calculations := figures.Fill(text, w.Question.Text, w.Queries)
	return text, agents.Evidence{Calculations: calculations}
}
