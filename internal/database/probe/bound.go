package probe

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/database/profile"
)

// A moment is a time as it was written: all of a year, a month or a day, or one instant.
type moment struct {
	start, end time.Time
	epoch      time.Duration // its unit, if it was a number since 1970
}

func readMoment(text string) (moment, bool) {
	if t, epoch, ok := profile.ParseTime(text); ok {
		if len(text) == len(time.DateOnly) && epoch == 0 {
			return moment{start: t, end: t.AddDate(0, 0, 1)}, true
		}
		return moment{t, t, epoch}, true
	}
	if t, err := time.Parse("2006-01", text); err == nil {
		return moment{start: t, end: t.AddDate(0, 1, 0)}, true
	}
	t, err := time.Parse("2006", text)
	return moment{start: t, end: t.AddDate(1, 0, 0)}, err == nil && 1900 < t.Year() && t.Year() < 2200
}

func (m moment) isDay() bool { return m.end.Equal(m.start.AddDate(0, 0, 1)) }

func (m moment) isYear() bool { return m.end.Equal(m.start.AddDate(1, 0, 0)) }

// A bound compares an expression of one column with a value that may be a time.
type bound struct {
	comparison     *expr
	subject, value *expr
	column         column
	op             string // as if the subject were on the left
}

// bounds reads a comparison: two bounds of a BETWEEN, or else one.
func bounds(e *expr) (found []bound) {
	add := func(subject *expr, op string, value *expr) {
		columns := subject.columns()
		varies := value.has(func(e *expr) bool { return e.is(columnExpr) || e.is(subqueryExpr) })
		if len(columns) == 1 && !varies && value.has(isTimely) && !subject.has(isClock) {
			found = append(found, bound{e, subject, value, columns[0], op})
		}
	}
	switch {
	case e.is(operatorExpr, "between") && len(e.args) == 3:
		add(e.args[0], ">=", e.args[1])
		add(e.args[0], "<=", e.args[2])
	case e.is(operatorExpr, "=", "<", "<=", ">", ">=") && len(e.args) == 2:
		add(e.args[0], e.name, e.args[1])
		add(e.args[1], strings.NewReplacer("<", ">", ">", "<").Replace(e.name), e.args[0])
	}
	return found
}

func isTimely(e *expr) bool {
	_, ok := readMoment(e.name)
	return ok && isLiteral(e) || isClock(e)
}

// literal returns the one time that a bound's value is, under any conversions, but not if it is shifted.
func (b bound) literal() (literal *expr, m moment, ok bool) {
	for e := range b.value.all() {
		switch {
		case isClock(e), e.is(operatorExpr, "+", "-"), e.is(callExpr, "interval", "last_day", "date_trunc"):
			return nil, m, false
		case isTimely(e):
			literal = e
		case e.is(textExpr) && !slices.Contains([]string{"%s", "epoch", "UTC"}, e.name):
			return nil, m, false
		}
	}
	m, ok = readMoment(literal.name)
	return literal, m, ok
}

// rewrite writes the bound's value with its literal moved to the start of another day.
func (b bound) rewrite(s *statement, day time.Time) string {
	literal, m, _ := b.literal()
	text := "'" + day.Format(time.DateOnly) + "'"
	if m.epoch > 0 {
		text = strconv.FormatInt(day.UnixNano()/int64(m.epoch), 10)
	}
	return s.text(b.value.span, edit{literal.span, text})
}

// replace returns the edit that puts another comparison in the bound's place.
func (b bound) replace(s *statement, comparison string) edit {
	if e := b.comparison; e.name == "between" {
		comparison = s.text(b.subject.span) + " >= " + s.text(e.args[1].span) + " AND " + comparison
	}
	return edit{b.comparison.span, "(" + comparison + ")"}
}

// givesDay reports whether an expression cuts a time to its day or to something coarser.
func givesDay(e *expr) bool {
	if e.is(columnExpr) {
		return e.column.definition() != nil && givesDay(e.column.definition())
	}
	if e.is(callExpr, "min", "max") && len(e.args) == 1 {
		return givesDay(e.args[0])
	}
	if e.is(callExpr, "strftime", "to_char", "date_format") {
		return !e.has(func(e *expr) bool { return e.is(textExpr) && (strings.ContainsAny(e.name, "H:") || e.name == "%s") })
	}
	return e.is(castExpr, "date") || e.is(callExpr, "date", "todate", "current_date", "curdate", "today", "yesterday", "last_day",
		"substr", "substring", "left", "date_trunc", "tostartofmonth", "year", "toyear")
}
