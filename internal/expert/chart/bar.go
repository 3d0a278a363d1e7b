package chart

import (
	"fmt"
	"math"
	"slices"
)

const maxCategories, maxBars = 40, 96

func drawBars(c *canvas, d *data) error {
	if limit := min(maxCategories, maxBars/len(d.series)); len(d.labels) > limit {
		if d.dated {
			return fmt.Errorf("%d dates are too many for bars (at most %d); use kind line, or group by a longer period",
				len(d.labels), limit)
		}
		c.note("Only the first %d of %d categories are shown.", limit, len(d.labels))
		d.labels = d.labels[:limit]
		for i, s := range d.series {
			d.series[i].values = s.values[:limit]
		}
	}
	values := d.values()
	if len(values) == 0 {
		return fmt.Errorf("y: the first %d values are all NULL; filter them out in the query", len(d.labels))
	}
	if d.dated && uneven(known(d.at)) {
		c.note("The dates are not evenly spaced: periods with no row have no bar.")
	}
	c.noteValues(d)
	a := numberAxis(min(0, slices.Min(values)), max(0, slices.Max(values)), allMultiples(values, 1))
	slot := (width - 2*margin - c.widest(a.labels) - gap) / len(d.labels)
	if c.widest(c.fitAll(d.labels, width))+gap <= slot {
		c.uprightBars(d, a)
	} else {
		c.sidewaysBars(d, a)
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

func (c *canvas) widestValue(values []float64) (w int) {
	for _, v := range values {
		w = max(w, c.measure(valueLabel(v), textSize))
	}
	return w
}

func (c *canvas) uprightBars(d *data, a axis) {
	area := c.begin(d.series, plotHeight)
	plot := box{area.left + c.widest(a.labels) + gap, area.top + lineHeight/2, area.right, area.bottom - 2*lineHeight - gap}
	floor := plot.bottom
	if a.lo < 0 {
		plot.bottom -= lineHeight // room for the figure under a bar
	}
	c.valueGrid(a, plot)
	slot := float64(plot.right-plot.left) / float64(len(d.labels))
	thickness := min(120, int(slot*0.8)/len(d.series))
	figuresFit := c.widestValue(d.values()) < thickness || len(d.series) == 1 && c.widestValue(d.values())+gap < int(slot)
	zero := a.pixel(0, plot.bottom, plot.top)
	for i, name := range d.labels {
		middle := plot.left + int(slot*(float64(i)+0.5))
		c.write(name, middle, floor+lineHeight-6, centre, ink)
		for j, s := range d.series {
			x, y, v := middle-thickness*len(d.series)/2+j*thickness, zero, s.values[i]
			if !math.IsNaN(v) {
				y = a.pixel(v, plot.bottom, plot.top)
				c.rect(box{x + 1, min(y, zero), x + thickness - 1, max(y, zero)}, colour(j))
			}
			if v < 0 {
				y += lineHeight
			}
			if figuresFit {
				c.write(valueLabel(v), x+thickness/2, y-lineHeight/2, centre, ink)
			}
		}
	}
	c.write(c.fit(d.xName, textSize, width/2), (plot.left+plot.right)/2, area.bottom-gap, centre, muted)
}

// sidewaysBars gives each label a line of its own, however many or long they are.
func (c *canvas) sidewaysBars(d *data, a axis) {
	thickness := min(36, max(20, plotHeight/(len(d.labels)*len(d.series))-gap))
	slot := thickness*len(d.series) + gap
	area := c.begin(d.series, slot*len(d.labels)+lineHeight+gap)
	labels, figures := c.fitAll(d.labels, width*2/5), c.widestValue(d.values())+gap
	edge := area.left + c.widest(labels)
	plot := box{edge + gap, area.top, area.right - figures, area.bottom - lineHeight - gap}
	if a.lo < 0 {
		plot.left += figures
	}
	crowded := (c.widest(a.labels)+gap)*(len(a.ticks)-1) > plot.right-plot.left
	for i, v := range a.ticks {
		x := a.pixel(v, plot.left, plot.right)
		if c.rule(x, plot.top, x, plot.bottom, faint); !crowded || i%2 == 0 {
			c.write(a.labels[i], x, plot.bottom+lineHeight-6, centre, muted)
		}
	}
	zero := a.pixel(0, plot.left, plot.right)
	for i, name := range labels {
		c.write(name, edge, plot.top+i*slot+slot/2, right, ink)
		for j, s := range d.series {
			x, y, v := zero, plot.top+i*slot+gap/2+j*thickness, s.values[i]
			if !math.IsNaN(v) {
				x = a.pixel(v, plot.left, plot.right)
				c.rect(box{min(x, zero), y + 1, max(x, zero), y + thickness - 1}, colour(j))
			}
			if v < 0 {
				c.write(valueLabel(v), x-gap/2, y+thickness/2, right, ink)
			} else {
				c.write(valueLabel(v), x+gap/2, y+thickness/2, left, ink)
			}
		}
	}
	c.rule(zero, plot.top, zero, plot.bottom, muted)
}
