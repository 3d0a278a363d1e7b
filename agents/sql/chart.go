package sql

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/chart"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const (
	chartTool = "draw_chart"
	chartFile = "chart.png"
	// later is what a tool says when it is called beside the query that it is for.
	later = "It will be attached, made from the rows of the query in this step. Do not link to it."
)

// ofResult is the argument that every tool on a result takes.
type ofResult struct {
	Result string `json:"result,omitempty" jsonschema:"such as r2; the latest if left out"`
}

type drawing struct {
	ofResult
	Kind   string   `json:"kind,omitempty" jsonschema:"bar, stacked, line, pie, scatter or heatmap"`
	X      string   `json:"x,omitempty" jsonschema:"the column of labels or dates"`
	Y      []string `json:"y,omitempty" jsonschema:"the columns of values"`
	Series string   `json:"series,omitempty" jsonschema:"a column to split by; a heatmap's rows"`
	Title  string   `json:"title,omitempty"`
}

// isEarly reports whether a call is for a query of its own step. Calls made together run side by side, so it has no rows yet.
func (r ofResult) isEarly(ctx context.Context, w agents.Work) bool {
	if !slices.ContainsFunc(w.Messages[len(w.Messages)-1].Calls, isQuery) {
		return false
	}
	_, _, err := pick(ctx, w.Queries, r.Result)
	return r.Result == "" || err != nil
}

func (e *expert) drawChart(ctx context.Context, w agents.Work, args drawing) (agents.Result, error) {
	if args.isEarly(ctx, w) {
		return agents.Result{Text: later}, nil
	}
	q, evidence, err := pick(ctx, w.Queries, args.Result)
	if err != nil {
		return agents.Result{}, err
	}
	agents.Status(ctx, "%s", notice.DrawingChart.Text(ctx))
	drawn, err := e.draw(ctx, args, q)
	if err != nil {
		return agents.Result{}, err
	}
	evidence.Add(drawn)
	return agents.Result{Text: "The chart is attached. Do not link to it.", Data: strings.Join(drawn.Notes, "\n"), Evidence: evidence}, nil
}

// draw has code choose whatever the drawing leaves open.
func (e *expert) draw(ctx context.Context, d drawing, q agents.Query) (drawn agents.Evidence, err error) {
	if changes, isRanking := changesOf(q); isRanking {
		q, d = changes, drawing{Kind: d.Kind, Title: cmp.Or(d.Title, changes.Title)}
	}
	rows := figures.InUnits(q)
	spec := chart.Spec{Kind: d.Kind, X: d.X, Y: d.Y, Series: d.Series}
	if d.Kind == "" || d.X == "" || len(d.Y) == 0 {
		if spec, err = chart.Choose(d.Kind, q.Columns, rows); err != nil {
			return drawn, err
		}
		if d.X != "" && len(d.Y) > 0 {
			spec.X, spec.Y, spec.Series = d.X, d.Y, d.Series
		}
	}
	spec.Title, spec.Font = d.Title, e.Font
	png, notes, err := chart.Draw(ctx, spec, q.Columns, rows)
	if err != nil {
		return drawn, err
	}
	return agents.Evidence{Files: []agents.File{{Name: chartFile, Data: png, SQL: q.SQL, Database: q.Database}}, Notes: notes}, nil
}

// makeEarlyFiles makes the charts and exports that were asked for beside their queries.
func (e *expert) makeEarlyFiles(ctx context.Context, w agents.Work, a *agents.Answer) {
	calls := map[string]model.ToolCall{}
	for _, m := range w.Messages {
		for _, c := range m.Calls {
			calls[c.ID] = c
		}
		if m.Role != model.ToolResult || m.Text != later {
			continue
		}
		var args struct {
			drawing
			Format string `json:"format"`
		}
		_ = json.Unmarshal([]byte(calls[m.CallID].Arguments), &args) // code chooses what cannot be read
		var made agents.Evidence
		err := errors.New(notice.NoQueryRan.Text(ctx))
		// Of several queries, a chart's is the latest that has its columns.
		for _, i := range slices.Backward(results.Standing(a.Queries)) {
			if q := a.Queries[i]; args.Result != "" && q.Name != args.Result {
				continue
			} else if calls[m.CallID].Name == chartTool {
				made, err = e.draw(ctx, args.drawing, q)
			} else {
				made, err = e.fileOf(ctx, w.Question, q, args.Format, e.mayRunAgain(ctx, a.Queries, q))
			}
			if err == nil {
				break
			}
		}
		if a.Add(made); err != nil {
			a.Notes = append(a.Notes, notice.FileNotMade.Text(ctx, err.Error()))
		}
	}
}

// settleFiles drops the files of queries that were corrected, and any that repeat.
// If there is no chart, it draws the last result that the answer rests on, when that is a whole time series.
func (e *expert) settleFiles(ctx context.Context, a *agents.Answer) {
	standing := results.Standing(a.Queries)
	var files []agents.File
	for _, f := range a.Files {
		stands := f.SQL == "" || slices.ContainsFunc(standing, func(i int) bool { return results.Shows(f, a.Queries[i]) })
		repeats := slices.ContainsFunc(files, func(kept agents.File) bool {
			same := kept.Name == f.Name && kept.SQL == f.SQL && kept.Database == f.Database
			return same && (f.Name != chartFile || slices.Equal(kept.Data, f.Data))
		})
		if stands && !repeats {
			files = append(files, f)
		}
	}
	shown := slices.DeleteFunc(standing, func(i int) bool { return a.Queries[i].Aside })
	if a.Files = files; len(files) == 0 && len(shown) == 1 {
		q := a.Queries[shown[0]]
		if spec, useful := chart.Suggest(q.Columns, q.Rows); useful && !q.Truncated {
			drawn, _ := e.draw(ctx, drawing{Kind: spec.Kind, X: spec.X, Y: spec.Y}, q) // nobody asked for it, so nobody misses it
			a.Add(drawn)
		}
	}
	seen := map[string]int{}
	for i, f := range a.Files {
		if seen[f.Name]++; seen[f.Name] > 1 {
			format := "." + results.Format(f.Name)
			a.Files[i].Name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(f.Name, format), seen[f.Name], format)
		}
	}
}
