package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-analyze/charts"
)

// maxDots is the most points that are each marked.
const maxDots = 60

func drawLines(c *canvas, d *data) error {
	categories := d.at == nil
	if categories && len(d.labels) > maxCategories {
		return fmt.Errorf("x: %d labels are too many (at most %d); return dates as YYYY-MM-DD or YYYY-MM, or fewer rows", len(d.labels),
			maxCategories)
	}
	if slices.ContainsFunc(d.at, math.IsNaN) {
		c.note("Rows with no %s are left out.", d.xName)
	}
	d.arrange()
	values := d.values()
	if len(values) == 0 || len(d.at) < 2 || d.at[0] == d.at[len(d.at)-1] {
		return errors.New("a line needs values at two or more points; use kind bar")
	}
	lo, hi := slices.Min(values), slices.Max(values)
	if lo > 0 && (lo < hi*0.6 || lo == hi) || hi < 0 && (hi > lo*0.6 || lo == hi) {
		lo, hi = min(lo, 0), max(hi, 0)
	}
	y := numberAxis(lo, hi, allMultiples(values, 1))
	if y.lo > 0 || y.hi < 0 {
		c.note("The vertical axis does not start at zero.")
	}
	c.noteValues(d)
	plot, x := c.lineFrame(d, y, categories)
	for i, s := range d.series {
		var run []charts.Point
		for j, v := range s.values {
			if !math.IsNaN(v) {
				run = append(run, charts.Point{X: x.pixel(d.at[j], plot.left, plot.right), Y: y.pixel(v, plot.bottom, plot.top)})
			}
			if math.IsNaN(v) || j == len(s.values)-1 {
				c.stroke(run, colour(i), len(d.at) <= maxDots)
				run = nil
			}
		}
	}
	return nil
}

func (c *canvas) stroke(run []charts.Point, tone charts.Color, dotted bool) {
	if len(run) > 1 {
		c.LineStroke(run, tone, 2.5)
	}
	if len(run) == 1 || dotted && len(run) > 0 {
		c.Dots(run, tone, tone, 1, 3.5)
	}
}

// arrange gives every point a position and puts them in that order, dropping
// those that have none.
func (d *data) arrange() {
	var order []int
	for i := range d.labels {
		if len(d.at) == i {
			d.at = append(d.at, float64(i))
		}
		if !math.IsNaN(d.at[i]) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(d.at[i], d.at[j]) })
	d.labels, d.at = pick(d.labels, order), pick(d.at, order)
	for i, s := range d.series {
		d.series[i].values = pick(s.values, order)
	}
}

func pick[T any](from []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, j := range indexes {
		picked[i] = from[j]
	}
	return picked
}

// across returns the horizontal axis, named by the data's own labels if they fit.
func (c *canvas) across(d *data, categories bool) axis {
	x := axis{lo: d.at[0], hi: d.at[len(d.at)-1], ticks: d.at, labels: d.labels}
	switch {
	case categories:
		x.labels = c.fitAll(d.labels, width/5)
	case len(d.at) <= maxCategories && c.roomy(x, width-250):
	case d.dated:
		if calendar := timeAxis(d.at); len(calendar.ticks) > 1 {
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

// roomy reports whether the labels fit side by side in so many pixels.
func (c *canvas) roomy(x axis, pixels int) bool {
	need := c.widest(x.labels) + gap
	for i := range x.ticks[1:] {
		if x.pixel(x.ticks[i+1], 0, pixels)-x.pixel(x.ticks[i], 0, pixels) < need {
			return false
		}
	}
	return true
}

// lineFrame draws all but the lines, and returns where they go.
func (c *canvas) lineFrame(d *data, y axis, categories bool) (box, axis) {
	x := c.across(d, categories)
	widest, below := c.widest(x.labels), lineHeight
	slanted := !c.roomy(x, width-250) && categories
	overhang := widest / 2
	if slanted {
		below, overhang = widest*3/4+lineHeight, widest*3/4
	}
	area := c.begin(d.series, plotHeight+below-lineHeight)
	plot := box{area.left + max(c.widest(y.labels)+gap, overhang), area.top + lineHeight/2, area.right - widest/2,
		area.bottom - below - lineHeight - gap}
	if slanted {
		plot.right = area.right
	}
	c.valueGrid(y, plot)
	for i, v := range x.ticks {
		at := x.pixel(v, plot.left, plot.right)
		c.rule(at, plot.bottom, at, plot.bottom+5, muted)
		if slanted {
			run := int(float64(c.measure(x.labels[i], textSize)) / math.Sqrt2)
			c.Text(x.labels[i], at-run+4, plot.bottom+run+18, -math.Pi/4, c.style(textSize, ink))
		} else {
			c.write(x.labels[i], at, plot.bottom+lineHeight-4, centre, ink)
		}
	}
	c.write(c.fit(d.xName, textSize, width/2), (plot.left+plot.right)/2, area.bottom-gap, centre, muted)
	return plot, x
}
