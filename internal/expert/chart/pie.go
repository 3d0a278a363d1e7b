package chart

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-analyze/charts"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// minShare is the smallest part of a pie that is sure of a slice to itself.
const minShare = 0.02

func sum(values []float64) (total float64) {
	for _, v := range known(values) {
		total += v
	}
	return total
}

// fitPie sorts the parts, largest first, and joins the small ones.
func fitPie(d *data) error {
	if len(d.series) > 1 {
		return errors.New("a pie shows one y column and no series; use kind bar")
	}
	values := d.series[0].values
	if i := slices.IndexFunc(values, func(v float64) bool { return v < 0 }); i >= 0 {
		return fmt.Errorf("a pie cannot show the negative value of %.40q; use kind bar", d.labels[i])
	}
	total, empty := sum(values), len(values)-len(known(values))
	if total == 0 {
		return errors.New("a pie cannot show values that are all zero; use kind bar")
	}
	if empty > 0 {
		d.note(notice.ChartLeftOut, empty, d.yName)
	}
	order := ascending(values)[empty:]
	slices.Reverse(order)
	d.keep(order)
	values = d.series[0].values
	keep := 1
	for keep < min(len(values), maxSeries-1) && values[keep] >= minShare*total {
		keep++
	}
	if small := values[keep:]; len(small) > 1 {
		d.labels = append(d.labels[:keep], notice.ChartOthers.Text(d.ctx, len(small)))
		d.series[0].values = slices.Concat(values[:keep], []float64{sum(small)})
		d.note(notice.ChartSmallestJoined, len(small))
	}
	return nil
}

func paintPie(c *canvas, d *data) error {
	const radius = 200
	values := d.series[0].values
	total := sum(values)
	o := charts.PieChartOption{Radius: fmt.Sprint(radius), Padding: charts.NewBoxEqual(gap), Legend: charts.LegendOption{Show: new(false)}}
	figures := make([]string, len(values))
	for i, v := range values {
		share := fmt.Sprintf("%.1f%%", 100*v/total)
		if v > 0 && math.Round(1000*v/total) == 0 {
			share = "<0.1%"
		}
		figures[i] = fmt.Sprintf("  %s (%s)", share, valueLabel(v))
	}
	names := c.fitAll(d.labels, width/4)
	c.wider = max(0, 2*(radius+margin+2*gap+c.widest(names)+c.widest(figures))-width)
	for i, v := range values {
		text := names[i] + figures[i]
		label := charts.SeriesLabel{Show: new(true), FontStyle: c.style(textSize, ink),
			LabelFormatter: func(int, string, float64) (string, *charts.LabelStyle) { return text, nil }}
		o.SeriesList = append(o.SeriesList, charts.PieSeries{Value: v, Label: label})
	}
	plot, err := c.begin(nil, plotHeight)
	if err != nil {
		return err
	}
	return plot.PieChart(o)
}
