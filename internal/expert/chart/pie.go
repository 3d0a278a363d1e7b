package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-analyze/charts"
)

// minShare is the smallest part of a pie that is sure of a slice to itself.
const minShare = 0.02

type slice struct {
	name  string
	value float64
}

func drawPie(c *canvas, d *data) error {
	if len(d.series) > 1 {
		return errors.New("a pie shows one y column and no series; use kind bar")
	}
	var parts []slice
	total := 0.0
	for i, v := range d.series[0].values {
		if v < 0 {
			return fmt.Errorf("a pie cannot show the negative value of %.40q; use kind bar", d.labels[i])
		}
		if !math.IsNaN(v) {
			parts, total = append(parts, slice{d.labels[i], v}), total+v
		}
	}
	if total == 0 {
		return errors.New("a pie cannot show values that are all zero; use kind bar")
	}
	if n := len(d.labels) - len(parts); n > 0 {
		c.note("Categories with no value (%d) are left out.", n)
	}
	c.pie(c.fold(parts, total), total)
	return nil
}

// fold sorts the parts, largest first, and joins the small ones.
func (c *canvas) fold(parts []slice, total float64) []slice {
	slices.SortStableFunc(parts, func(a, b slice) int { return cmp.Compare(b.value, a.value) })
	keep := 1
	for keep < min(len(parts), maxSeries-1) && parts[keep].value >= minShare*total {
		keep++
	}
	small := parts[keep:]
	if len(small) < 2 {
		return parts
	}
	other := slice{name: fmt.Sprintf("%d others", len(small))}
	for _, p := range small {
		other.value += p.value
	}
	c.note("The %d smallest categories are shown as one slice.", len(small))
	return append(parts[:keep], other)
}

func (c *canvas) pie(parts []slice, total float64) {
	const radius, rowHeight = 210, 40
	area := c.begin(nil, 2*radius+lineHeight)
	middle := charts.Point{X: area.left + radius, Y: area.top + radius - gap}
	rim := func(share float64) charts.Point {
		sin, cos := math.Sincos(2 * math.Pi * share)
		return charts.Point{X: middle.X + int(math.Round(radius*sin)), Y: middle.Y - int(math.Round(radius*cos))}
	}
	x, start, figures := middle.X+radius+margin+gap, 0.0, 0
	for _, p := range parts {
		figures = max(figures, c.measure(valueLabel(p.value), textSize))
	}
	for i, p := range parts {
		share := p.value / total
		outline := []charts.Point{middle}
		for at := 0.0; at < share; at += 1.0 / 120 {
			outline = append(outline, rim(start+at))
		}
		start += share
		c.FillArea(append(outline, rim(start), middle), colour(i))

		y, percent := middle.Y+(2*i+1-len(parts))*rowHeight/2, fmt.Sprintf("%.1f%%", 100*share)
		if share > 0 && share < 0.0005 {
			percent = "<0.1%"
		}
		c.rect(box{x, y - 8, x + 16, y + 8}, colour(i))
		c.write(percent, x+85, y, right, ink)
		c.write(valueLabel(p.value), x+105+figures, y, right, muted)
		c.write(c.fit(p.name, textSize, area.right-x-125-figures), x+125+figures, y, left, ink)
	}
}
