package chart

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-analyze/charts"

	"github.com/switchboard/switchboard/internal/text/notice"
)

const maxCategories, maxBars = 40, 120

// lanes is the number of bars beside each label.
func (d *data) lanes() int {
	if d.kind == "stacked" {
		return 1
	}
	return len(d.series)
}

func fitBars(d *data) error {
	d.limitSeries()
	limit := maxBars / d.lanes()
	if !d.dated {
		limit = min(limit, maxCategories)
	} else if len(d.labels) > limit {
		return fmt.Errorf("%d dates are too many for bars (at most %d); use kind line, or group by a longer period", len(d.labels), limit)
	}
	if err := d.limitLabels(limit); err != nil {
		return err
	}
	if d.dated && uneven(known(d.at)) {
		d.note(notice.ChartUneven)
	}
	if d.kind != "stacked" { // a stack has no gaps, and its parts are meant to differ
		d.noteValues()
	}
	return nil
}

func uneven(at []float64) bool {
	shortest, longest := math.Inf(1), 0.0
	for i := range at[1:] {
		shortest, longest = min(shortest, at[i+1]-at[i]), max(longest, at[i+1]-at[i])
	}
	return longest > 1.5*shortest
}

// reach returns how far the bars go below and above zero.
func (d *data) reach() (lo, hi float64) {
	for i := range d.labels {
		var below, above float64
		for _, s := range d.series {
			if v := s.values[i]; !math.IsNaN(v) {
				below, above, lo, hi = below+min(v, 0), above+max(v, 0), min(lo, v), max(hi, v)
			}
		}
		if d.kind == "stacked" {
			lo, hi = min(lo, below), max(hi, above)
		}
	}
	return lo, hi
}

// paintBars lays the bars on their side if that is what gives each category its label. Of many dates, only some need one.
func paintBars(c *canvas, d *data) error {
	labels := c.fitAll(d.labels, width*2/5)
	slot, need, figures := (room-80)/len(labels), c.widest(labels)+gap, c.widestValue(append(d.values(), d.totals()...))
	o := charts.BarChartOption{StackSeries: new(d.kind == "stacked"), BarMargin: new(0.0), Legend: charts.LegendOption{Show: new(false)},
		Horizontal: need > slot && (!d.dated || slices.ContainsFunc(d.at, math.IsNaN))}
	o.CategoryAxis = charts.CategoryAxisOption{Labels: labels, LabelCount: len(labels), BoundaryGap: new(true),
		LabelFontStyle: c.style(textSize, ink)}
	labelled, height := d.kind != "stacked" || d.totals() != nil, plotHeight
	var a axis
	if o.Horizontal {
		order := first(len(labels))
		slices.Reverse(order) // the library starts at the bottom
		slices.Reverse(labels)
		d.keep(order)
		height = len(labels)*(d.lanes()*lineHeight+gap) + 2*lineHeight
		o.BarSize, o.Padding = 0.8, charts.NewBox(margin, 2*gap, margin+figures, gap)
		length := max(100, room-need-figures)
		a = d.barAxis(1.5*float64(figures)/float64(length), 0)
		thin(a.labels, c.widest(a.labels)+gap, length/(len(a.labels)-1), slices.Index(a.ticks, 0))
		a.labels[len(a.labels)-1] = "" // the library would set it against the one before
	} else {
		labelled = labelled && figures < slot*9/10/d.lanes()
		o.BarSize = min(0.8, float64(140*d.lanes())/float64(slot))
		o.Padding = charts.NewBox(max(margin, need/2-slot/2-lineHeight), 2*gap, max(margin, need/2-slot/2), gap)
		c.caption = d.xName
		a = d.barAxis(0.05, 0.05)
		thin(labels, need, slot, 0)
	}
	o.ValueAxis = []charts.ValueAxisOption{{Min: &a.lo, Max: &a.hi, Labels: a.labels, LabelCount: len(a.labels),
		LabelFontStyle: c.style(textSize, muted)}}
	for _, s := range d.series {
		o.SeriesList = append(o.SeriesList, charts.BarSeries{Values: s.values,
			Label: charts.SeriesLabel{Show: &labelled, ValueFormatter: valueLabel, FontStyle: c.style(textSize-1, ink)}})
	}
	if totals := d.totals(); totals != nil && labelled {
		labelTotals(o.SeriesList, totals)
	}
	plot, err := c.begin(d.names(), height)
	if err != nil {
		return err
	}
	return plot.BarChart(o)
}

// totals returns the length of each stack. It is nil for other bars, and if a part is negative, since no stack then ends at its total.
func (d *data) totals() []float64 {
	if d.kind != "stacked" || slices.Min(d.values()) < 0 {
		return nil
	}
	totals := make([]float64, len(d.labels))
	for _, s := range d.series {
		for i := range totals {
			totals[i] += sum(s.values[i : i+1])
		}
	}
	return totals
}

// labelTotals puts each stack's total at its end, in place of the figures of its parts.
func labelTotals(parts charts.BarSeriesList, totals []float64) {
	last := &parts[len(parts)-1]
	for i := range parts[:len(parts)-1] {
		parts[i].Label.Show = new(false)
	}
	empty := make([]bool, len(totals))
	for i, v := range last.Values {
		if math.IsNaN(v) { // the library labels only what it draws
			last.Values[i], empty[i] = 0, totals[i] == 0
		}
	}
	i := -1 // the library asks for each bar's label in turn, without saying which
	last.Label.LabelFormatter = func(int, string, float64) (string, *charts.LabelStyle) {
		if i = (i + 1) % len(totals); empty[i] {
			return "", nil
		}
		return valueLabel(totals[i]), nil
	}
}

// barAxis leaves these shares of its span beyond the ends of the bars, for their figures.
func (d *data) barAxis(below, above float64) axis {
	lo, hi := d.reach()
	span := hi - lo
	if lo < 0 {
		lo -= below * span
	}
	if hi > 0 {
		hi += above * span
	}
	return numberAxis(lo, hi, allMultiples(d.values(), 1))
}

// thin blanks labels that are a slot apart until the rest have the room that they need. The one at index kept stays.
func thin(labels []string, need, slot, kept int) {
	for i := range labels {
		if (i-kept)%((need+slot-1)/slot) != 0 {
			labels[i] = ""
		}
	}
}
