package sql

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/chart"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const chartFile = "chart.png"

type drawing struct {
	Kind   string   `json:"kind" jsonschema:"bar, line or pie"`
	X      string   `json:"x" jsonschema:"the column of labels or dates"`
	Y      []string `json:"y" jsonschema:"the columns of values"`
	Series string   `json:"series,omitempty" jsonschema:"a column to split by"`
	Title  string   `json:"title,omitempty"`
}

func (e *expert) drawChart(ctx context.Context, w agents.Work, args drawing) (agents.Result, error) {
	// Calls made together run side by side, so the chart would be of an older query.
	querying := slices.ContainsFunc(w.Messages[len(w.Messages)-1].Calls, func(c model.ToolCall) bool { return c.Name == "run_sql" })
	if len(w.Queries) == 0 || querying {
		return agents.Result{}, errors.New("a chart needs rows: call draw_chart after run_sql has returned them")
	}
	agents.Status(ctx, "%s", notice.DrawingChart.Text(ctx))
	drawn, err := e.draw(ctx, chart.Spec{Kind: args.Kind, Title: args.Title, X: args.X, Y: args.Y, Series: args.Series},
		w.Queries[len(w.Queries)-1])
	return agents.Result{Text: "The chart is attached. Do not link to it.", Data: strings.Join(drawn.Notes, "\n"), Evidence: drawn}, err
}

func (e *expert) draw(ctx context.Context, spec chart.Spec, q agents.Query) (agents.Evidence, error) {
	spec.Font = e.Font
	png, notes, err := chart.Draw(ctx, spec, q.Columns, q.Rows)
	if err != nil {
		return agents.Evidence{}, err
	}
	return agents.Evidence{Files: []agents.File{{Name: chartFile, Data: png}}, Notes: notes}, nil
}

// settleChart keeps the last chart drawn. If there is none, it draws the last
// result when that is a whole time series.
func (e *expert) settleChart(ctx context.Context, a *agents.Answer) {
	isChart := func(f agents.File) bool { return f.Name == chartFile }
	for i, file := range slices.Backward(a.Files) {
		if isChart(file) {
			a.Files = slices.Concat(slices.DeleteFunc(slices.Clone(a.Files[:i]), isChart), a.Files[i:])
			return
		}
	}
	if len(a.Queries) == 0 {
		return
	}
	last := a.Queries[len(a.Queries)-1]
	if spec, useful := chart.Suggest(last.Columns, last.Rows); useful && !last.Truncated {
		drawn, _ := e.draw(ctx, spec, last) // nobody asked for it, so nobody misses it
		a.Add(drawn)
	}
}
