package chart

import (
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// An axis spans values from lo to hi, and names some of them. The library lays it
// out, but would choose ticks that are neither round nor on the calendar.
type axis struct {
	lo, hi float64
	ticks  []float64
	labels []string
}

// numberAxis covers lo to hi in round steps, which are whole if the values are.
func numberAxis(lo, hi float64, whole bool) axis {
	if hi-lo <= max(1e-12*math.Abs(hi), 1e-100) {
		pad := max(1, math.Abs(hi)/10)
		if hi += pad; lo != 0 {
			lo -= pad
		}
	}
	rough := (hi - lo) / 7
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := power
	for _, m := range []float64{2, 5, 10} {
		if step < rough {
			step = m * power
		}
	}
	if whole {
		step = max(step, 1)
	}
	first, last := math.Floor(lo/step), math.Ceil(hi/step)
	a := axis{lo: first * step, hi: last * step}
	for n := range int(last-first) + 1 {
		v := (first + float64(n)) * step
		a.ticks, a.labels = append(a.ticks, v), append(a.labels, tickLabel(v, step))
	}
	return a
}

func tickLabel(v, step float64) string {
	for i, suffix := range []string{"T", "B", "M"} {
		if unit := math.Pow10(12 - 3*i); step >= unit/2 && v != 0 && step < 1e15 {
			return figure(v/unit, 1) + suffix
		}
	}
	return figure(v, max(0, -int(math.Floor(math.Log10(step)+1e-9))))
}

// figure writes v with thousands separators and at most so many decimals.
func figure(v float64, decimals int) string {
	switch {
	case v == 0:
		return "0"
	case math.Abs(v) >= 1e15 || decimals > 9:
		return strconv.FormatFloat(v, 'g', 13, 64)
	}
	s := message.NewPrinter(language.English).Sprintf("%."+strconv.Itoa(decimals)+"f", v)
	if decimals > 0 {
		s = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return s
}

// valueLabel keeps two decimals, or three figures of a value below one.
func valueLabel(v float64) string {
	return figure(v, int(min(10, max(2, 2-math.Floor(math.Log10(math.Abs(v)))))))
}

func allMultiples(values []float64, unit float64) bool {
	for _, v := range values {
		if math.Mod(v, unit) != 0 {
			return false
		}
	}
	return true
}

// timeAxis spans Unix times, given in order, with ticks on calendar boundaries
// that are no finer than the data.
func timeAxis(at []float64) axis {
	const day, maxTicks = 24 * 60 * 60, 8
	a := axis{lo: at[0], hi: at[len(at)-1]}
	span, closest := a.hi-a.lo, a.hi-a.lo
	for i := range at[1:] {
		closest = min(closest, at[i+1]-at[i])
	}
	add := func(t time.Time, layout string) {
		if v := float64(t.Unix()); v >= a.lo && v <= a.hi {
			a.ticks, a.labels = append(a.ticks, v), append(a.labels, t.Format(layout))
		}
	}
	for _, step := range []float64{1, 10, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, day, 2 * day, 7 * day, 14 * day} {
		layout, room := time.DateOnly, float64(maxTicks)
		if step < day {
			layout, room = "01-02 15:04:05"[:len("01-02 15:04")+3*int(min(1, math.Mod(step, 60)))], maxTicks-1
		}
		if span/step < room && closest < 28*day && (step >= day || !allMultiples(at, day)) {
			unit := min(step, day)
			for v := math.Ceil(a.lo/unit) * unit; v <= a.hi; v += step {
				add(time.Unix(int64(v), 0).UTC(), layout)
			}
			return a
		}
	}
	months := 12 * 2000
	for _, n := range []int{1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000} {
		if span/(float64(n)*30.4*day) < maxTicks+3.5 && float64(n)*31*day >= min(closest, 365*day) {
			months = n
			break
		}
	}
	layout := "2006-01"
	if months >= 12 {
		layout = "2006"
	}
	year := time.Unix(int64(a.lo), 0).UTC().Year()
	for t := time.Date(year-year%max(1, months/12), 1, 1, 0, 0, 0, 0, time.UTC); float64(t.Unix()) <= a.hi; t = t.AddDate(0, months, 0) {
		add(t, layout)
	}
	return a
}
