package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	maxSeries = 8
	maxCells  = 1 << 20 // labels times series
)

// data is a result arranged for drawing: each series has a value for each label.
type data struct {
	ctx                  context.Context // for the language of its words
	kind                 string
	xName, yName, byName string
	labels               []string
	series               []series
	at                   []float64 // each label as a number or Unix time; nil for categories
	dated                bool
	reordered            bool     // the dates came neither oldest nor newest first
	key                  []string // how to read the picture
	notes                []string // what it leaves out, or may mislead about
}

type series struct {
	name   string
	values []float64 // NaN where there is none
}

func (d *data) note(id notice.ID, args ...any) { d.notes = append(d.notes, id.Text(d.ctx, args...)) }

func (d *data) title() string {
	if d.xName == "" {
		return d.yName
	}
	return notice.ChartTitle.Text(d.ctx, d.yName, d.xName)
}

func findColumn(columns []string, argument, name string) (int, error) {
	i := slices.Index(columns, name)
	if i < 0 {
		i = slices.IndexFunc(columns, func(c string) bool { return strings.EqualFold(c, name) })
	}
	if i < 0 {
		return i, fmt.Errorf("%s: the result has no column %q; its columns are %q", argument, name, columns)
	}
	return i, nil
}

// resolve returns the indexes of the spec's columns, with -1 for an X or Series that it need not name.
func resolve(spec Spec, columns []string, rows [][]any) (x int, ys []int, by int, err error) {
	if n := slices.IndexFunc(rows, func(row []any) bool { return len(row) != len(columns) }); n >= 0 {
		return 0, nil, 0, fmt.Errorf("row %d has %d values for %d columns", n+1, len(rows[n]), len(columns))
	}
	find := func(argument, name string, needed bool) int {
		if name == "" && !needed {
			return -1
		}
		i, failure := findColumn(columns, argument, name)
		err = cmp.Or(err, failure)
		return i
	}
	x, by = find("x", spec.X, len(rows) > 1 || spec.Series != ""), find("series", spec.Series, false)
	for _, name := range spec.Y {
		if y := find("y", name, true); !slices.Contains(ys, y) {
			ys = append(ys, y)
		}
	}
	switch {
	case err != nil:
	case len(ys) == 0:
		err = fmt.Errorf("y: name a column of numbers from %q", columns)
	case by >= 0 && len(ys) > 1:
		err = errors.New("give series with one y column, or several y columns without series")
	case slices.Contains(ys, x) || by >= 0 && (by == x || by == ys[0]):
		err = errors.New("x, y and series must be different columns")
	}
	return x, ys, by, err
}

// An index numbers names in the order in which they come.
type index struct {
	names  []string
	number map[string]int
}

func (x *index) of(name string) int {
	n, seen := x.number[name]
	if !seen {
		if n = len(x.names); n == 0 {
			x.number = map[string]int{}
		}
		x.names, x.number[name] = append(x.names, name), n
	}
	return n
}

func collect(ctx context.Context, spec Spec, columns []string, rows [][]any) (*data, error) {
	x, ys, by, err := resolve(spec, columns, rows)
	if err != nil {
		return nil, err
	}
	d := &data{ctx: ctx, kind: spec.Kind, xName: oneLine(spec.X), yName: oneLine(strings.Join(spec.Y, ", ")), byName: oneLine(spec.Series)}
	var labels, names index
	var undrawable []string
	values := map[[2]int]float64{} // by series and label
	for n, row := range rows {
		for _, y := range ys {
			var at [2]int
			switch name := oneLine(columns[y]); {
			case x < 0:
				at = [2]int{names.of(d.yName), labels.of(name)}
			case by < 0:
				at = [2]int{names.of(name), labels.of(label(row[x]))}
			default:
				at = [2]int{names.of(label(row[by])), labels.of(label(row[x]))}
			}
			if d.kind == "scatter" && x >= 0 { // its points may share an x
				at[1] = n
			}
			if _, twice := values[at]; twice {
				return nil, fmt.Errorf("x: %.40q is in more than one row; group by %q in the query, or set series to the column that "+
					"tells those rows apart", labels.names[at[1]], d.xName)
			}
			if values[at] = number(row[y]); math.IsNaN(values[at]) && row[y] != nil {
				undrawable = append(undrawable, label(row[y]))
			}
		}
		if d.kind == "scatter" && x >= 0 {
			d.labels = append(d.labels, label(row[x]))
		}
	}
	if d.labels == nil {
		d.labels = labels.names
	}
	if err := d.fill(names.names, values); err != nil {
		return nil, err
	}
	if err := d.checkValues(undrawable); err != nil {
		return nil, err
	}
	d.place()
	return d, nil
}

func (d *data) fill(names []string, values map[[2]int]float64) error {
	if len(names)*len(d.labels) > maxCells {
		return fmt.Errorf("%d series of %d points are too many to draw; group them in the query", len(names), len(d.labels))
	}
	for _, name := range names {
		d.series = append(d.series, series{name, slices.Repeat([]float64{math.NaN()}, len(d.labels))})
	}
	for at, v := range values {
		d.series[at[0]].values[at[1]] = v
	}
	return nil
}

func (d *data) checkValues(undrawable []string) error {
	switch none := len(d.values()) == 0; {
	case none && len(undrawable) > 0:
		return fmt.Errorf("y: %q holds %.40q, which is not a number that can be drawn; choose another column", d.yName, undrawable[0])
	case none:
		return fmt.Errorf("y: every value of %q is NULL", d.yName)
	case len(undrawable) > 0:
		d.note(notice.ChartUndrawable, len(undrawable), fmt.Sprintf("%.20s", undrawable[0]))
	}
	return nil
}

// place finds the labels' positions, sorts dates, and gives a name to what has none.
func (d *data) place() {
	d.at, d.dated = positions(d.labels, d.xName)
	for i, l := range d.labels {
		d.labels[i] = cmp.Or(l, notice.ChartNoLabel.Text(d.ctx))
	}
	if d.dated {
		d.reordered = !slices.IsSorted(d.at) && !slices.IsSortedFunc(d.at, func(a, b float64) int { return cmp.Compare(b, a) })
		d.keep(ascending(d.at))
	}
	if at, dated := positions(d.names(), d.byName); at != nil && (dated || d.kind == "heatmap") {
		d.series = pick(d.series, ascending(at))
	}
	for i, s := range d.series {
		d.series[i].name = cmp.Or(s.name, notice.ChartNoLabel.Text(d.ctx))
	}
}

// keep leaves the labels with these indexes, in this order.
func (d *data) keep(order []int) {
	d.labels = pick(d.labels, order)
	if d.at != nil {
		d.at = pick(d.at, order)
	}
	for i, s := range d.series {
		d.series[i].values = pick(s.values, order)
	}
}

// limitLabels keeps the first labels.
func (d *data) limitLabels(limit int) error {
	if len(d.labels) > limit {
		d.note(notice.ChartFirstOnly, limit, len(d.labels))
		d.keep(first(limit))
	}
	if len(d.values()) == 0 {
		return fmt.Errorf("y: the first %d values are all NULL; filter them out in the query", len(d.labels))
	}
	return nil
}

// limitSeries keeps as many of the largest series as there are colours. In a stack the rest become one, so that totals stay true.
func (d *data) limitSeries() {
	all := len(d.series)
	if all <= maxSeries {
		return
	}
	sizes := make([]float64, all)
	for i, s := range d.series {
		for _, v := range known(s.values) {
			sizes[i] -= math.Abs(v)
		}
	}
	d.series = pick(d.series, ascending(sizes))
	if d.kind != "stacked" {
		d.series = d.series[:maxSeries]
		d.note(notice.ChartLargestSeries, maxSeries, all)
		return
	}
	small := d.series[maxSeries-1:]
	rest := series{notice.ChartOthers.Text(d.ctx, len(small)), make([]float64, len(d.labels))}
	for _, s := range small {
		for i, v := range s.values {
			if !math.IsNaN(v) {
				rest.values[i] += v
			}
		}
	}
	d.series = append(d.series[:maxSeries-1], rest)
	d.note(notice.ChartSmallestJoined, len(small))
}

// noteValues adds the notes that bars and lines share.
func (d *data) noteValues() {
	if n := len(d.labels)*len(d.series) - len(d.values()); n > 0 {
		d.note(notice.ChartGaps, n)
	}
	if d.lopsided() {
		d.note(notice.ChartLopsided)
	}
}

func (d *data) values() (all []float64) {
	for _, s := range d.series {
		all = append(all, known(s.values)...)
	}
	return all
}

func (d *data) names() (names []string) {
	for _, s := range d.series {
		names = append(names, s.name)
	}
	return names
}

// lopsided reports whether one series would flatten another on a shared axis.
func (d *data) lopsided() bool {
	var peaks []float64
	for _, s := range d.series {
		if v := known(s.values); len(v) > 0 {
			peaks = append(peaks, peak(v))
		}
	}
	return !alike(slices.Min(peaks), slices.Max(peaks))
}

func peak(values []float64) float64 { return max(slices.Max(values), -slices.Min(values)) }
func alike(a, b float64) bool       { return max(a, b) <= 25*min(a, b) }

// text returns all the words that a chart of d may show.
func (d *data) text() string {
	return strings.Join(slices.Concat([]string{d.xName, d.yName, d.byName}, d.labels, d.names()), "")
}
