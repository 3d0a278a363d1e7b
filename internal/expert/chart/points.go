package chart

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-analyze/charts"
	"github.com/go-analyze/charts/chartdraw"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// maxDots is the most points of a line that are each marked.
const maxDots = 60

func fitLines(d *data) error {
	if d.at == nil && len(d.labels) > maxCategories {
		return fmt.Errorf("x: %d labels are too many (at most %d); return dates as YYYY-MM-DD or YYYY-MM, or fewer rows", len(d.labels),
			maxCategories)
	}
	d.limitSeries()
	d.arrange()
	if len(d.values()) == 0 || len(d.labels) < 2 || d.at != nil && d.at[0] == d.at[len(d.at)-1] {
		return errors.New("a line needs values at two or more points; use kind bar")
	}
	if y := valueAxis(d.values()); y.lo > 0 || y.hi < 0 {
		d.note(notice.ChartNotFromZero)
	}
	d.noteValues()
	return nil
}

func fitScatter(d *data) error {
	if d.at == nil {
		return errors.New("x: a scatter chart needs a column of numbers or dates; use kind bar")
	}
	empty := len(d.labels) * len(d.series)
	if d.byName != "" {
		empty = len(d.labels)
	}
	if empty -= len(d.values()); empty > 0 {
		d.note(notice.ChartLeftOut, empty, d.yName)
	}
	d.limitSeries()
	if d.arrange(); len(d.values()) == 0 {
		return errors.New("no row has both an x and a y")
	}
	return nil
}

// arrange puts the points in the order of their positions, dropping those that have none.
func (d *data) arrange() {
	if d.at == nil {
		return
	}
	nowhere := len(d.at) - len(known(d.at))
	if d.keep(ascending(d.at)[nowhere:]); nowhere > 0 {
		d.note(notice.ChartLeftOut, nowhere, d.xName)
	}
}

// valueAxis takes in zero unless that would flatten the values.
func valueAxis(values []float64) axis {
	lo, hi := slices.Min(values), slices.Max(values)
	if lo > 0 && (lo < hi*0.6 || lo == hi) || hi < 0 && (hi > lo*0.6 || lo == hi) {
		lo, hi = min(lo, 0), max(hi, 0)
	}
	return numberAxis(lo, hi, allMultiples(values, 1))
}

// across returns the horizontal axis, named by the data's own labels if they fit.
func (c *canvas) across(d *data) axis {
	x := axis{ticks: d.at, labels: d.labels}
	if d.at == nil {
		for i := range d.labels {
			d.at = append(d.at, float64(i))
		}
		return axis{hi: float64(len(d.at) - 1), ticks: d.at, labels: c.fitAll(d.labels, width/6)}
	}
	x.lo, x.hi = d.at[0], d.at[len(d.at)-1]
	switch {
	case d.kind == "line" && len(d.at) <= maxCategories && c.roomy(x):
	case d.dated && x.lo == x.hi:
		x = axis{x.lo - 1, x.hi + 1, d.at[:1], d.labels[:1]}
	case d.dated:
		if calendar := timeAxis(slices.Compact(slices.Clone(d.at))); len(calendar.ticks) > 1 {
			return calendar
		}
		ends := []int{0, len(d.at) - 1}
		x.ticks, x.labels = pick(d.at, ends), pick(d.labels, ends)
	default:
		x = numberAxis(x.lo, x.hi, allMultiples(d.at, 1))
		for i, l := range x.labels {
			if x.hi < 10_000 {
				x.labels[i] = strings.ReplaceAll(l, ",", "") // they may be years
			}
		}
	}
	return x
}

// roomy reports whether the labels fit side by side.
func (c *canvas) roomy(x axis) bool {
	need := float64(c.widest(x.labels)+gap) / (room - 180) * (x.hi - x.lo)
	for i := range x.ticks[1:] {
		if x.ticks[i+1]-x.ticks[i] < need {
			return false
		}
	}
	return true
}

// A scale is an axis as the library takes it.
type scale struct {
	chartdraw.ContinuousRange
	axis axis
}

func scaleOf(a axis) *scale { return &scale{chartdraw.ContinuousRange{Min: a.lo, Max: a.hi}, a} }

func (s *scale) GetTicks(chartdraw.ValueFormatter) (ticks []chartdraw.Tick) {
	for i, v := range s.axis.ticks {
		ticks = append(ticks, chartdraw.Tick{Value: v, Label: s.axis.labels[i]})
	}
	return ticks
}

// paintPoints draws lines or a scatter with the library's lower layer, since its upper one spaces every x evenly.
func paintPoints(c *canvas, d *data) error {
	x, y := c.across(d), valueAxis(d.values())
	words := func(tone charts.Color) chartdraw.Style {
		return chartdraw.Style{FontStyle: c.style(textSize, tone), StrokeColor: muted, StrokeWidth: 1}
	}
	plot := chartdraw.Chart{Width: width, Height: plotHeight, Font: c.font,
		Background: chartdraw.Style{Padding: charts.NewBox(margin, 2*gap, margin, gap)},
		XAxis:      chartdraw.XAxis{Name: c.fit(d.xName, textSize, room/2), NameStyle: words(muted), Style: words(ink), Range: scaleOf(x)},
		// The primary axis is the one on the right.
		YAxis:          chartdraw.YAxis{Style: chartdraw.Hidden(), Range: scaleOf(y)},
		YAxisSecondary: chartdraw.YAxis{Style: words(muted), Range: scaleOf(y)},
	}
	for _, v := range y.ticks {
		rule := chartdraw.Style{StrokeColor: faint, StrokeWidth: 1}
		if v == 0 {
			rule.StrokeColor = muted
		}
		plot.YAxisSecondary.GridLines = append(plot.YAxisSecondary.GridLines, chartdraw.GridLine{Value: v, Style: rule})
	}
	if !d.dated && !c.roomy(x) && len(x.ticks) == len(d.labels) {
		plot.XAxis.TickStyle.TextRotationDegrees = 45
		plot.Height += c.widest(x.labels) / 2
		plot.Background.Padding.Right += c.widest(x.labels) / 2
	}
	for i := range d.series {
		plot.Series = append(plot.Series, d.runs(i)...)
	}
	if _, err := c.begin(d.names(), plot.Height); err != nil {
		return err
	}
	var picture chartdraw.ImageWriter
	err := plot.Render(chartdraw.PNG, &picture)
	if err == nil {
		c.inset, err = picture.Image()
	}
	return err
}

// runs splits a line at its gaps. A scatter is one run, without a line.
func (d *data) runs(n int) (runs []chartdraw.Series) {
	tone := charts.ColorFromHex(palette[n])
	var xs, ys []float64
	end := func() {
		style := chartdraw.Style{StrokeColor: tone, StrokeWidth: 2.5, DotColor: tone}
		if d.kind == "scatter" {
			style = chartdraw.Style{StrokeWidth: chartdraw.Disabled, DotColor: tone.WithAlpha(170), DotWidth: 4}
		} else if len(xs) == 1 || len(d.at) <= maxDots {
			style.DotWidth = 3.5
		}
		if len(xs) > 0 {
			runs = append(runs, chartdraw.ContinuousSeries{XValues: xs, YValues: ys, Style: style, YAxis: chartdraw.YAxisSecondary})
		}
		xs, ys = nil, nil
	}
	for i, v := range d.series[n].values {
		if !math.IsNaN(v) {
			xs, ys = append(xs, d.at[i]), append(ys, v)
		} else if d.kind == "line" {
			end()
		}
	}
	end()
	return runs
}
