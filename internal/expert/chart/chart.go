// Package chart draws the rows of a query as a bar, line or pie chart in PNG.
//
// Bars start at zero, dates and numbers sit where their values put them, every
// category drawn is labelled, and whatever is left out is said in a note.
package chart

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Spec says what to draw. Column names are matched ignoring case.
type Spec struct {
	Kind   string // "bar", "line" or "pie"
	Title  string
	X      string   // the column of labels, dates or numbers
	Y      []string // the columns of values
	Series string   // optional: a column whose values each get a line or colour
	Font   string   // optional: the path of a .ttf file
}

// Draw renders rows, whose cells are nil, bool, json.Number or string. The notes
// are for the reader; an error says how to correct the Spec or the query. Draw
// may be called from several goroutines.
func Draw(spec Spec, columns []string, rows [][]any) (png []byte, notes []string, err error) {
	draw, ok := map[string]func(*canvas, *data) error{
		"bar": drawBars, "line": drawLines, "pie": drawPie,
	}[strings.ToLower(spec.Kind)]
	if !ok {
		return nil, nil, fmt.Errorf("unknown kind %q: use bar, line or pie", spec.Kind)
	}
	if len(rows) == 0 {
		return nil, nil, errors.New("the result has no rows to draw")
	}
	d, err := collect(spec, columns, rows)
	if err != nil {
		return nil, nil, err
	}
	c := &canvas{title: cmp.Or(oneLine(spec.Title), d.yName+" by "+d.xName)}
	font, missing, err := chooseFont(spec.Font, c.title+d.text())
	if err != nil {
		return nil, nil, err
	}
	c.font = font
	if err := draw(c, d); err != nil {
		return nil, nil, err
	}
	if missing != "" {
		c.notes = append(c.notes, fmt.Sprintf("Some characters (%s) cannot be drawn: install a TrueType font that has them, such as NanumGothic for Korean.", missing))
	}
	if png, err = c.Bytes(); err != nil {
		return nil, nil, fmt.Errorf("encode chart: %w", err)
	}
	return png, c.notes, nil
}

// Suggest returns a line chart if the rows are plainly a time series: six or
// more distinct dates in order, beside one to three measures of like size.
func Suggest(columns []string, rows [][]any) (Spec, bool) {
	const minPoints, maxMeasures = 6, 3
	if len(rows) < minPoints || len(columns) < 2 || len(columns) > 1+maxMeasures {
		return Spec{}, false
	}
	spec := Spec{Kind: "line", X: columns[0], Y: slices.Clone(columns[1:])}
	d, err := collect(spec, columns, rows)
	if err != nil || !d.dated || d.reordered || d.lopsided() || slices.ContainsFunc(spec.Y, identifier.MatchString) {
		return Spec{}, false
	}
	for _, s := range d.series {
		if len(known(s.values)) < minPoints {
			return Spec{}, false
		}
	}
	return spec, true
}
