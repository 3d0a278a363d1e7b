package standing

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/expert/chart"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// formOf returns the chart or the file that a request for a pin names, or else the one that the last answer was asked for in.
// A request that turns a form down inherits none.
func formOf(request string, history []agents.Turn) schedule.Form {
	form := func(w results.Wish) schedule.Form {
		return schedule.Form{Chart: w.Chart, Kind: w.Kind, Export: w.Export}
	}
	if w := results.ReadWish(request); w.Declines || form(w) != (schedule.Form{}) {
		return form(w)
	}
	for _, turn := range slices.Backward(history) {
		if ranSQL(turn) {
			return form(results.ReadWish(turn.Question))
		}
	}
	return schedule.Form{}
}

// formNotes say what each post will have attached.
func formNotes(ctx context.Context, form schedule.Form) (notes []string) {
	if form.Chart {
		notes = append(notes, notice.PinHasChart.Text(ctx))
	}
	if form.Export != "" {
		notes = append(notes, notice.PinHasFile.Text(ctx, form.Export))
	}
	return notes
}

// attach adds a report's files to its answer, or says why one could not be made.
func (d Due) attach(ctx context.Context, r run, a *agents.Answer) {
	for _, makeFile := range []func(context.Context, run) (agents.Evidence, error){d.chart, d.export} {
		made, err := makeFile(ctx, r)
		if err != nil {
			made = agents.Evidence{Notes: []string{notice.FileNotMade.Text(ctx, err.Error())}}
		}
		a.Add(made)
	}
}

// chart draws the chart that was asked for, or one of a whole time series.
func (d Due) chart(ctx context.Context, r run) (made agents.Evidence, err error) {
	rows := figures.InUnits(r.Query)
	spec, useful := chart.Suggest(r.Columns, rows)
	if d.Pin.Form.Chart {
		spec, err = chart.Choose(d.Pin.Form.Kind, r.Columns, rows)
	} else if !useful || r.Truncated {
		return made, nil
	}
	if err != nil {
		return made, err
	}
	spec.Font = d.Font
	png, notes, err := chart.Draw(ctx, spec, r.Columns, rows)
	return agents.Evidence{Files: []agents.File{{Name: "chart.png", Data: png, SQL: r.SQL, Database: r.Database}}, Notes: notes}, err
}

// export makes the file that was asked for. One of more rows than a result holds is left
// for the bot to stream, unless the pin needed approval, which covers only the result.
func (d Due) export(ctx context.Context, r run) (made agents.Evidence, err error) {
	format := d.Pin.Form.Export
	if format == "" {
		return made, nil
	}
	r.Title = d.Title
	made.Files = []agents.File{{Name: results.FileName(r.Query, format), SQL: r.SQL, Database: r.Database}}
	remark := ""
	if r.Truncated {
		if !d.Pin.Approved {
			return made, nil
		}
		remark = notice.ExportCutAtRows.Text(ctx, made.Files[0].Name, notice.Grouped(len(r.Rows)))
		made.Warnings = []agents.Warning{{Kind: "partial", Text: remark}}
	}
	made.Files[0].Data, made.Notes, err = results.Write(ctx, r.Query, format, results.About(r.Query, d.Title, r.now), remark)
	return made, err
}
