package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/clip"
)

const (
	maxSeries = 8
	noLabel   = "(empty)"
)

var (
	identifier = regexp.MustCompile(`(?i:(^|[_ ])(id|no|code|year|month|day|week|quarter)|번호)$|[a-z]I[dD]$`)
	yearColumn = regexp.MustCompile(`(?i)year|yr|jahr|année|año|년|연도|年`)
	quarter    = regexp.MustCompile(`^(\d{4})[- ]?Q([1-4])$`)
	layouts    = []string{time.DateOnly, "2006-01", time.RFC3339, time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07",
		"2006-01-02T15:04:05", "2006-01-02 15:04", "2006/01/02", "2006/01", "2006.01.02", "Jan 2006", "January 2006", "2006년 1월"}
)

// data is a result arranged for drawing: each series has a value for each label.
type data struct {
	xName, yName string
	labels       []string
	series       []series
	at           []float64 // each label as a number or Unix time; nil for categories
	dated        bool
	reordered    bool // the dates came neither oldest nor newest first
}

type series struct {
	name   string
	values []float64 // NaN where there is none
}

func known(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

func oneLine(s string) string { return norm.NFC.String(clip.OneLine(s)) }

func label(cell any) string {
	if cell == nil {
		return noLabel
	}
	return cmp.Or(oneLine(fmt.Sprint(cell)), noLabel)
}

func number(cell any) (float64, bool) {
	if cell == nil {
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(fmt.Sprint(cell), 64)
	return f, err == nil && math.Abs(f) < 1e100
}

func findColumns(columns []string, argument string, names ...string) (indexes []int, err error) {
	for _, name := range names {
		i := slices.Index(columns, name)
		if i < 0 {
			i = slices.IndexFunc(columns, func(c string) bool { return strings.EqualFold(c, name) })
		}
		if i < 0 {
			return nil, fmt.Errorf("%s: the result has no column %q; its columns are %q", argument, name, columns)
		}
		indexes = append(indexes, i)
	}
	return indexes, nil
}

// resolve returns the indexes of the spec's columns; by is empty without a Series.
func resolve(spec Spec, columns []string) (x, y, by []int, err error) {
	x, errX := findColumns(columns, "x", spec.X)
	y, errY := findColumns(columns, "y", spec.Y...)
	if spec.Series != "" {
		by, err = findColumns(columns, "series", spec.Series)
	}
	switch err = cmp.Or(errX, errY, err); {
	case err != nil:
	case len(y) == 0:
		err = fmt.Errorf("y: name a column of numbers from %q", columns)
	case len(by) > 0 && len(y) > 1:
		err = errors.New("give series with one y column, or several y columns without series")
	case slices.Contains(y, x[0]) || slices.Equal(by, x) || slices.Equal(by, y):
		err = errors.New("x, y and series must be different columns")
	}
	return x, y, by, err
}

func collect(spec Spec, columns []string, rows [][]any) (*data, error) {
	xs, ys, by, err := resolve(spec, columns)
	if err != nil {
		return nil, err
	}
	d := &data{xName: oneLine(columns[xs[0]]), yName: oneLine(strings.Join(spec.Y, ", "))}
	type point struct{ label, series string }
	values, seen := map[point]float64{}, map[string]bool{}
	for n, row := range rows {
		if len(row) != len(columns) {
			return nil, fmt.Errorf("row %d has %d values for %d columns", n+1, len(row), len(columns))
		}
		x := label(row[xs[0]])
		if !seen[x] {
			seen[x], d.labels = true, append(d.labels, x)
		}
		for _, y := range ys {
			p := point{x, oneLine(columns[y])}
			if len(by) > 0 {
				p.series = label(row[by[0]])
			}
			if _, twice := values[p]; twice {
				return nil, fmt.Errorf("x: %.40q is in more than one row; group by %q in the query, or set series to the column that tells those rows apart",
					x, d.xName)
			}
			v, ok := number(row[y])
			if !ok {
				return nil, fmt.Errorf("y: column %q holds %.40q, which is not a number that can be drawn; choose another column", columns[y],
					label(row[y]))
			}
			if values[p] = v; !slices.ContainsFunc(d.series, func(s series) bool { return s.name == p.series }) {
				d.series = append(d.series, series{name: p.series})
			}
			if len(d.series) > maxSeries {
				return nil, fmt.Errorf("more than %d series cannot be told apart; keep the largest in the query", maxSeries)
			}
		}
	}
	d.place()
	for i, s := range d.series {
		for _, x := range d.labels {
			v, ok := values[point{x, s.name}]
			if !ok {
				v = math.NaN()
			}
			d.series[i].values = append(d.series[i].values, v)
		}
	}
	if len(d.values()) == 0 {
		return nil, fmt.Errorf("y: every value of %q is NULL", d.yName)
	}
	return d, nil
}

// place finds the labels' positions if all are dates or all are numbers, and
// sorts dates. An empty label has the position NaN.
func (d *data) place() {
	at, dated := positions(d.labels, d.instant)
	if !dated {
		at, _ = positions(d.labels, func(s string) (float64, bool) { return number(s) })
	}
	if at == nil {
		return
	}
	if d.dated = dated; dated {
		byTime := func(a, b string) int { return cmp.Compare(at[a], at[b]) }
		d.reordered = !slices.IsSortedFunc(d.labels, byTime) &&
			!slices.IsSortedFunc(d.labels, func(a, b string) int { return byTime(b, a) })
		slices.SortStableFunc(d.labels, byTime)
	}
	for _, l := range d.labels {
		d.at = append(d.at, at[l])
	}
}

func positions(labels []string, parse func(string) (float64, bool)) (map[string]float64, bool) {
	at := map[string]float64{noLabel: math.NaN()}
	for _, l := range labels {
		if v, ok := parse(l); ok {
			at[l] = v
		} else if l != noLabel {
			return nil, false
		}
	}
	if len(at) == 1 {
		return nil, false
	}
	return at, true
}

// instant reads a date as Unix time by its own wall clock, which the axis shows.
func (d *data) instant(s string) (float64, bool) {
	if m := quarter.FindStringSubmatch(s); m != nil {
		s = fmt.Sprintf("%s-%02d", m[1], (m[2][0]-'1')*3+1)
	} else if len(s) == 4 && yearColumn.MatchString(d.xName) {
		s += "-01"
	} else if len(s) == 7 && (s[:2] == "19" || s[:2] == "20") {
		s = strings.Replace(s, ".", "-", 1)
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			_, offset := t.Zone()
			return float64(t.Unix()+int64(offset)) + float64(t.Nanosecond())/1e9, true
		}
	}
	return 0, false
}

func (d *data) values() (all []float64) {
	for _, s := range d.series {
		all = append(all, known(s.values)...)
	}
	return all
}

// lopsided reports whether one series would flatten another on a shared axis.
func (d *data) lopsided() bool {
	var peaks []float64
	for _, s := range d.series {
		if v := known(s.values); len(v) > 0 {
			peaks = append(peaks, max(slices.Max(v), -slices.Min(v)))
		}
	}
	return slices.Max(peaks) > 25*slices.Min(peaks)
}

// text returns all the words that a chart of d may show.
func (d *data) text() string {
	words := append([]string{d.xName, d.yName}, d.labels...)
	for _, s := range d.series {
		words = append(words, s.name)
	}
	return strings.Join(words, "")
}
