// Package chart draws the rows of a query as a chart in PNG, or pivots them.
//
// Bars start at zero, dates and numbers sit where their values put them, every
// category drawn is labelled, and whatever is left out is said in a note.
package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// A Spec says what to draw. Column names are matched ignoring case.
type Spec struct {
	Kind   string // "bar", "stacked", "line", "pie", "scatter" or "heatmap"
	Title  string
	X      string   // the column of labels, dates or numbers; empty to set one row's Y columns side by side
	Y      []string // the columns of values
	Series string   // optional: a column whose values each get a line, a colour, or a row of a heatmap
	Font   string   // optional: the path of a .ttf file
}

// A kind of chart is made in two steps, since the font depends on the words that the first leaves.
type kind struct {
	// fit trims the data to what the kind can show, with notes, or says why it cannot.
	fit   func(*data) error
	paint func(*canvas, *data) error
}

func kindOf(name string) (kind, error) {
	switch name {
	case "bar", "stacked":
		return kind{fitBars, paintBars}, nil
	case "line":
		return kind{fitLines, paintPoints}, nil
	case "scatter":
		return kind{fitScatter, paintPoints}, nil
	case "pie":
		return kind{fitPie, paintPie}, nil
	case "heatmap":
		return kind{fitHeatmap, paintHeatmap}, nil
	}
	return kind{}, fmt.Errorf("unknown kind %q: use bar, stacked, line, pie, scatter or heatmap", name)
}

// Draw renders rows, whose cells are nil, bool, json.Number or string. The notes are for the reader, in the
// language of ctx; an error tells a model how to correct the Spec or the query. Draw is safe for concurrent use.
func Draw(ctx context.Context, spec Spec, columns []string, rows [][]any) (png []byte, notes []string, err error) {
	d, k, err := prepare(ctx, spec, columns, rows)
	if err != nil {
		return nil, nil, err
	}
	c := &canvas{title: cmp.Or(oneLine(spec.Title), d.title()), footnotes: append(d.key, d.notes...)}
	if d.xName != "" && len(spec.Y) == 1 && !strings.Contains(strings.ToLower(c.title), strings.ToLower(d.yName)) {
		c.subtitle = d.yName // nothing else says what the values are
	}
	font, missing, err := chooseFont(spec.Font, c.title+d.text()+strings.Join(c.footnotes, ""))
	if err != nil {
		return nil, nil, err
	}
	c.font = font
	if err := k.paint(c, d); err != nil {
		return nil, nil, fmt.Errorf("draw chart: %w", err)
	}
	if missing != "" {
		d.note(notice.ChartLettersMissing, missing)
	}
	if png, err = c.encode(); err != nil {
		return nil, nil, fmt.Errorf("encode chart: %w", err)
	}
	return png, d.notes, nil
}

// prepare does all that can fail for a reason in the spec or the rows.
func prepare(ctx context.Context, spec Spec, columns []string, rows [][]any) (*data, kind, error) {
	spec.Kind = strings.ToLower(spec.Kind)
	k, err := kindOf(spec.Kind)
	if err != nil {
		return nil, k, err
	}
	if len(rows) == 0 {
		return nil, k, errors.New("the result has no rows to draw")
	}
	d, err := collect(ctx, spec, columns, rows)
	if err != nil {
		return nil, k, err
	}
	return d, k, k.fit(d)
}
