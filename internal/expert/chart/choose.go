package chart

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

var (
	idColumn     = lazy.Regexp(`(?i:(^|[_ ])(id|no|code|key|sku|zip|rank)|번호|코드|순위)$|[a-z]I[dD]$`)
	periodColumn = lazy.Regexp(`(?i:(^|[_ ])(year|quarter|month|week|day|weekday|dow|hour)|연도|년도|분기|주차|요일|^[년월일])$`)
	periodFigure = lazy.Regexp(`(?i)(^|[_ ])(per|this|last|prev|previous|prior|next|to)[_ ]`) // "orders_per_day" is no period
)

// A column is what a result's column can be in a chart.
type column struct {
	name     string
	id       bool
	values   []float64 // nil unless it is a measure
	ordered  bool      // of dates or numbers
	dated    bool
	distinct int
}

// survey sorts columns into those that tell rows apart and those that measure them.
func survey(names []string, rows [][]any) (keys, measures []column) {
	for i, name := range names {
		c := column{name: name, id: idColumn().MatchString(name)}
		var labels index
		var values []float64
		for _, row := range rows {
			labels.of(label(row[i]))
			if _, typed := row[i].(json.Number); typed {
				values = append(values, number(row[i]))
			} else if text, ok := row[i].(string); ok {
				values = append(values, money(text)) // digits kept as text are a code
			}
		}
		at, dated := positions(labels.names, name)
		c.ordered, c.dated, c.distinct = at != nil && !c.id, dated, len(labels.names)
		numbers := known(values)
		period := periodColumn().MatchString(name) && !periodFigure().MatchString(name) && allMultiples(numbers, 1)
		if c.id || period || len(numbers)*2 <= len(values) {
			keys = append(keys, c)
			continue
		}
		c.values = numbers
		measures = append(measures, c)
	}
	return keys, measures
}

// Choose picks the columns for a chart of the given kind, and the kind too if that is empty.
// [Draw] accepts what it returns. The error says why the rows make no such chart.
func Choose(kind string, columns []string, rows [][]any) (Spec, error) {
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row []any) bool { return len(row) != len(columns) }) {
		return Spec{}, errors.New("the result has no rows to draw")
	}
	keys, measures := survey(columns, rows)
	if len(measures) == 0 {
		return Spec{}, errors.New("the result has no column of figures to draw")
	}
	var failure error
	for _, spec := range candidates(strings.ToLower(kind), keys, measures, len(rows)) {
		_, _, err := prepare(context.Background(), spec, columns, rows)
		if err == nil {
			return spec, nil
		}
		failure = cmp.Or(failure, err)
	}
	return Spec{}, cmp.Or(failure, errors.New("the result has too few columns for such a chart"))
}

// candidates lists the charts to try, best first.
func candidates(kind string, keys, measures []column, rows int) (specs []Spec) {
	switch {
	case rows == 1 && (len(measures) > 1 || len(keys) == 0):
		return []Spec{{Kind: cmp.Or(kind, "bar"), Y: names(measures)}}
	case kind == "scatter":
		return scatters(keys, measures, rows)
	}
	const mostKeys = 6 // so that a wide result is not tried in every pair
	keys = keys[:min(len(keys), mostKeys)]
	named := slices.DeleteFunc(slices.Clone(keys), func(c column) bool { return c.id })
	specs = append(keyed(kind, named, measures), keyed(kind, keys, measures)...)
	// A leading column of whole numbers may be what the rows are grouped by: an age, or the months since a cohort began.
	for i := 0; i < min(2, len(measures)-1) && allMultiples(measures[i].values, 1) && measures[i].distinct <= maxBars; i++ {
		named = append(named, measures[i])
		specs = append(specs, keyed(kind, named, measures[i+1:])...)
	}
	if kind == "" {
		specs = append(specs, scatters(keys, measures, rows)...)
	}
	return specs
}

// keyed lists the charts whose rows are told apart by one of the keys, then by two.
func keyed(kind string, keys, measures []column) (specs []Spec) {
	y := together(measures)
	switch kind {
	case "pie":
		y = y[:1]
	case "stacked", "heatmap":
		y = names(measures)
	}
	for _, x := range keys {
		specs = append(specs, Spec{Kind: cmp.Or(kind, plainKind(x)), X: x.name, Y: y})
	}
	for i, by := range keys {
		for _, x := range keys[i+1:] {
			by, k := by, kind
			if k == "" && (x.ordered && by.ordered || !x.dated && !by.dated && min(x.distinct, by.distinct) > maxSeries) {
				k = "heatmap"
			}
			if k != "heatmap" && (by.ordered && !x.ordered || by.ordered == x.ordered && by.distinct > x.distinct) {
				x, by = by, x
			}
			specs = append(specs, Spec{Kind: cmp.Or(k, plainKind(x)), X: x.name, Series: by.name, Y: y[:1]})
		}
	}
	return specs
}

func plainKind(x column) string {
	if x.dated && x.distinct > 4 || x.ordered && x.distinct > maxCategories {
		return "line"
	}
	return "bar"
}

// together returns the measure that the rows are ranked by, or else the first, and those that can share its axis.
func together(measures []column) []string {
	main := measures[max(0, slices.IndexFunc(measures, func(m column) bool {
		return m.distinct > 2 && slices.IsSortedFunc(m.values, func(a, b float64) int { return cmp.Compare(b, a) })
	}))]
	y := []string{main.name}
	for _, m := range measures {
		if m.name != main.name && len(y) < maxSeries && alike(peak(m.values), peak(main.values)) {
			y = append(y, m.name)
		}
	}
	return y
}

func scatters(keys, measures []column, rows int) (specs []Spec) {
	var by string
	groups := func(c column) bool { return !c.ordered && 1 < c.distinct && c.distinct <= min(maxSeries, rows/2) }
	if i := slices.IndexFunc(keys, groups); i >= 0 {
		by = keys[i].name
	}
	if len(measures) > 1 {
		return []Spec{{Kind: "scatter", X: measures[0].name, Y: names(measures[1:2]), Series: by}}
	}
	for _, x := range keys {
		if x.ordered {
			specs = append(specs, Spec{Kind: "scatter", X: x.name, Y: names(measures), Series: by})
		}
	}
	return specs
}

func names(columns []column) (list []string) {
	for _, c := range columns {
		list = append(list, c.name)
	}
	return list
}

// Suggest returns a line chart if the rows are plainly a time series: six or
// more distinct dates in order, beside one to three measures of like size.
func Suggest(columns []string, rows [][]any) (Spec, bool) {
	const minPoints, maxMeasures = 6, 3
	if len(rows) < minPoints || len(columns) < 2 || len(columns) > 1+maxMeasures {
		return Spec{}, false
	}
	spec := Spec{Kind: "line", X: columns[0], Y: slices.Clone(columns[1:])}
	d, err := collect(context.Background(), spec, columns, rows)
	if err != nil || !d.dated || d.reordered || d.lopsided() {
		return Spec{}, false
	}
	_, measures := survey(columns, rows)
	measures = slices.DeleteFunc(measures, func(m column) bool { return m.name == spec.X || len(m.values) < minPoints })
	if len(measures) < len(spec.Y) {
		return Spec{}, false
	}
	return spec, true
}
