package notice

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// Grouped is an argument that is written with the language's thousands separators.
type Grouped int64

// Day is an argument that is written as a date, with no time of day.
type Day time.Time

// Span is an argument that names days as package period does: "2026-07-01 to 2026-09-30", "from …" or "up to …".
// Several are joined by "; ", and whatever else stands among them is left alone.
type Span string

// How times are written. A layout is one of package time.
const (
	DayLayout ID = "time.day_layout"
	Minutes   ID = "time.minutes"
	Hours     ID = "time.hours"
	Days      ID = "time.days"
	SpanBoth  ID = "time.span"
	SpanFrom  ID = "time.span_from"
	SpanUpTo  ID = "time.span_up_to"
)

// forPrinter adapts an argument to message.Printer, which groups the digits of every integer and knows no times.
func (c catalogue) forPrinter(t *tongue, arg any) any {
	switch v := arg.(type) {
	case Grouped:
		return int64(v)
	case int:
		return digits(v)
	case int64:
		return digits(v)
	case time.Duration:
		return c.duration(t, v)
	case time.Time:
		return t.date(v, c.render(t.tag, DueTimeLayout))
	case Day:
		return t.date(time.Time(v), c.render(t.tag, DayLayout))
	case Span:
		return c.spans(t, string(v))
	}
	return arg
}

func (c catalogue) spans(t *tongue, text string) string {
	spans := strings.Split(text, "; ")
	for i, span := range spans {
		if _, err := time.Parse(time.DateOnly, span[strings.LastIndex(span, " ")+1:]); err != nil {
			continue
		}
		if last, open := strings.CutPrefix(span, "up to "); open {
			spans[i] = c.render(t.tag, SpanUpTo, last)
		} else if first, open := strings.CutPrefix(span, "from "); open {
			spans[i] = c.render(t.tag, SpanFrom, first)
		} else if first, last, closed := strings.Cut(span, " to "); closed {
			spans[i] = c.render(t.tag, SpanBoth, first, last)
		}
	}
	return strings.Join(spans, "; ")
}

// duration spells d out, to the second.
func (c catalogue) duration(t *tongue, d time.Duration) string {
	if d > 0 && d < time.Second {
		return d.String()
	}
	var parts []string
	for _, unit := range []struct {
		id   ID
		size time.Duration
	}{{Days, 24 * time.Hour}, {Hours, time.Hour}, {Minutes, time.Minute}, {Seconds, time.Second}} {
		if n := int64(d / unit.size); n > 0 || unit.id == Seconds && parts == nil {
			parts, d = append(parts, c.render(t.tag, unit.id, max(n, 0))), d%unit.size
		}
	}
	return strings.Join(parts, " ")
}

// date formats a time, with the language's own names for the layout's Mon and Jan.
func (t *tongue) date(at time.Time, layout string) string {
	var names []string
	if days := t.Language.Weekdays; len(days) == 7 {
		names = append(names, at.Format("Mon"), days[at.Weekday()])
	}
	if months := t.Language.Months; len(months) == 12 {
		names = append(names, at.Format("Jan"), months[at.Month()-1])
	}
	return strings.NewReplacer(names...).Replace(at.Format(layout))
}

// digits is an integer that selects a plural form and is written without separators.
type digits int64

func (n digits) Format(f fmt.State, verb rune) {
	fmt.Fprintf(f, fmt.FormatString(f, verb), int64(n))
}

func (n digits) PluralForm(tag language.Tag, _ int) (plural.Form, int) {
	size := int(max(n, -n))
	return plural.Cardinal.MatchPlural(tag, size, 0, 0, 0, 0), size
}
