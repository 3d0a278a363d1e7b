package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/chart"
	"github.com/switchboard/switchboard/internal/text/clip"
)

const pivotTool = "pivot_result"

type pivoting struct {
	ofResult
	Rows    string `json:"rows,omitempty" jsonschema:"the column whose values go down the side"`
	Columns string `json:"columns,omitempty" jsonschema:"the column whose values go across the top"`
	Value   string `json:"value,omitempty"`
}

func pivotResult(ctx context.Context, w agents.Work, args pivoting) (agents.Result, error) {
	if args.isEarly(ctx, w) {
		return agents.Result{}, errors.New("call it again now that the query has returned its rows")
	}
	long, evidence, err := pick(ctx, w.Queries, args.Result)
	if err != nil {
		return agents.Result{}, err
	}
	if long.Truncated {
		return agents.Result{}, fmt.Errorf("%s is partial, so cells would be missing; sum in SQL first", long.Name)
	}
	wide := agents.Query{Database: long.Database, Title: long.Title, AsOf: long.AsOf, Derived: true}
	if wide.Columns, wide.Rows, err = chart.Pivot(long.Columns, long.Rows, args.Rows, args.Columns, args.Value); err != nil {
		return agents.Result{}, err
	}
	wide.SQL = "-- ↳ " + clip.Line(strings.Join(wide.Columns, " | "), 80) + "\n" + long.SQL
	for i, meaning := range long.Meanings {
		if isAmount(long, i) && (args.Value == "" || strings.EqualFold(args.Value, long.Columns[i])) && wide.Meanings == nil {
			wide.Meanings = append([]agents.Meaning{{}}, slices.Repeat([]agents.Meaning{meaning}, len(wide.Columns)-1)...)
		}
	}
	evidence.Queries = []agents.Query{wide}
	label(ctx, w, evidence.Queries)
	rows, _ := table(database.Result{Columns: wide.Columns, Rows: wide.Rows})
	return agents.Result{Data: rows, Evidence: evidence}, nil
}
