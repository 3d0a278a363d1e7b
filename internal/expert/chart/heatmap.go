package chart

import (
	"errors"
	"math"
	"slices"

	"github.com/go-analyze/charts"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// fitHeatmap leaves a row for each series. Several y columns stay columns, as in the table that they came from.
func fitHeatmap(d *data) error {
	if d.byName == "" {
		if len(d.series) < 2 {
			return errors.New("a heatmap needs series for its rows and x for its columns, or several y columns")
		}
		d.transpose()
	} else if d.at != nil {
		d.keep(ascending(d.at))
	}
	if len(d.series) > maxCategories {
		d.note(notice.ChartFirstRowsOnly, maxCategories, len(d.series))
		d.series = d.series[:maxCategories]
	}
	if err := d.limitLabels(maxCategories); err != nil {
		return err
	}
	values := d.values()
	d.key = []string{notice.ChartShades.Text(d.ctx, valueLabel(slices.Min(values)), valueLabel(slices.Max(values)))}
	return nil
}

func (d *data) transpose() {
	rows := make([]series, len(d.labels))
	for i, name := range d.labels {
		rows[i].name = name
		for _, s := range d.series {
			rows[i].values = append(rows[i].values, s.values[i])
		}
	}
	d.labels, d.series, d.at, d.byName, d.xName = d.names(), rows, nil, d.xName, ""
}

func paintHeatmap(c *canvas, d *data) error {
	rows, columns := c.fitAll(d.names(), width/4), c.fitAll(d.labels, width/6)
	cell, figures := (room-c.widest(rows)-2*lineHeight)/len(columns), c.widestValue(d.values())
	const narrowest = 44 // below this, the library's labels drift from their columns
	c.wider, cell = max(0, narrowest-cell)*len(columns), max(cell, narrowest)
	size := min(textSize, math.Floor(float64(textSize*(cell-6))/float64(figures)))
	height := len(rows)*min(60, max(lineHeight+4, plotHeight/len(rows))) + 2*lineHeight
	edge := func(title string, labels []string) charts.HeatMapAxis {
		return charts.HeatMapAxis{Title: c.fit(title, textSize, min(height, room)/2), TitleFontStyle: c.style(textSize, muted),
			Labels: labels, LabelCount: len(labels), LabelFontStyle: c.style(textSize, ink)}
	}
	// The library pales this colour towards the least value, and dark figures can be read on all its shades.
	o := charts.HeatMapOption{Theme: theme().WithSeriesColors([]charts.Color{charts.ColorFromHex("#3C9BE0")}),
		Padding: charts.NewBox(margin, gap, margin, gap), XAxis: edge("", columns), YAxis: edge(d.byName, rows),
		ValuesLabel: charts.SeriesLabel{Show: new(size >= 9), ValueFormatter: valueLabel, FontStyle: c.style(size, ink),
			Distance: -figures * int(size) / textSize / 2}}
	if c.widest(columns)+gap/2 > cell {
		o.XAxis.LabelRotation = math.Pi / 2
		height += c.widest(columns)
	}
	// The library takes a range of almost nothing for one from 0 to 1.
	if values := d.values(); slices.Min(values) == slices.Max(values) {
		o.ScaleMinValue = new(values[0] - max(1, math.Abs(values[0])))
	}
	for _, s := range d.series {
		o.Values = append(o.Values, s.values)
	}
	c.caption = d.xName
	plot, err := c.begin(nil, height)
	if err != nil {
		return err
	}
	return plot.HeatMapChart(o)
}
