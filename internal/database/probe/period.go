package probe

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// periods looks for a period that is a day short or long, and for times that are read in the wrong form.
func (p *planner) periods() {
	for _, e := range p.parts() {
		for _, b := range bounds(e) {
			p.form(b.subject, b.value)
			p.edge(b)
		}
		if e.is(callExpr, "date", "datetime", "strftime", "julianday", "from_unixtime", "date_format") && len(e.columns()) == 1 {
			p.form(e, nil)
		}
	}
}

// timeKind tells whether a stored column holds dates or times, by the profile, its type or an example.
func (p *planner) timeKind(c column) (kind profile.Kind, epoch time.Duration) {
	if !c.known() || c.rel.table == nil {
		return "", 0
	}
	known, stored := p.profiled(c), c.stored()
	declared := strings.ToLower(stored.Type)
	switch {
	case known.Kind == profile.Date, known.Kind == profile.Time:
		return known.Kind, known.Epoch
	case len(stored.Examples) > 0 && p.DB.Dialect() == "SQLite": // its types promise nothing
		m, ok := readMoment(stored.Examples[0])
		if ok && m.isDay() {
			return profile.Date, 0
		} else if ok && m.epoch == 0 && m.start.Equal(m.end) {
			return profile.Time, 0
		}
	case strings.Contains(declared, "time"):
		return profile.Time, 0
	case strings.Contains(declared, "date"):
		return profile.Date, 0
	}
	return "", 0
}

// edge checks the day at which a bound cuts.
func (p *planner) edge(b bound) {
	kind, epoch := p.timeKind(b.column.origin())
	inDays := kind == profile.Date || givesDay(b.subject)
	subject := p.text(b.subject.span)
	literal, m, ok := b.literal()
	if !ok {
		if !inDays && b.op == "<=" && givesDay(b.value) && b.subject.is(columnExpr) && epoch == 0 {
			asDay := "date(" + subject + ") <= " + p.text(b.value.span)
			p.suspect(Finding{Period, p.say(notice.ProbeLastDayUnnamed, b.column.name), "Use " + asDay + "."},
				b.replace(p.statement, asDay))
		}
		return
	}
	day := m.start.Truncate(24 * time.Hour)
	atMidnight := day.Equal(m.start) && (m.isDay() || m.start.Equal(m.end))
	if m.epoch > 0 && epoch == 0 || m.epoch == 0 && epoch > 0 && b.subject.is(columnExpr) && b.value == literal {
		return // it is no time at all, or one in the wrong form
	}
	next, before := day.AddDate(0, 0, 1), day.AddDate(0, 0, -1)
	correct := func(text notice.ID, about time.Time, comparison string) {
		f := Finding{Period, p.say(text, about.Format(time.DateOnly), b.column.name), "Use " + comparison + "."}
		change := b.replace(p.statement, comparison)
		if text != notice.ProbeLastDay || kind != profile.Time {
			p.suspect(f, change)
			return
		}
		p.add(Period, func(ctx context.Context) (*doubt, error) { return p.correct(ctx, f, change) })
	}
	upTo := func(end time.Time) string { return subject + " < " + b.rewrite(p.statement, end) }
	switch {
	case b.op == "<=" && atMidnight && p.asked.endsOn(before) && !p.asked.endsOn(day):
		if inDays {
			correct(notice.ProbeExtraDay, day, upTo(day))
		}
	case b.op == "<=" && atMidnight && !inDays, b.op == "<" && atMidnight && p.asked.endsOn(day) && !p.asked.endsOn(before):
		correct(notice.ProbeLastDay, day, upTo(next))
	case b.op == "=" && m.isDay() && !inDays:
		correct(notice.ProbeLastDay, day, subject+" >= "+p.text(b.value.span)+" AND "+upTo(next))
	case b.op == ">" && m.isDay() && inDays && p.asked.beginsOn(day):
		correct(notice.ProbeFirstDay, day, subject+" >= "+p.text(b.value.span))
	case b.op == "<=" && !m.isDay() && m.end.After(m.start) && kind != "" && b.subject.is(columnExpr) && literal.is(textExpr):
		correct(notice.ProbeLastMonth, m.start, upTo(m.end)) // '2026-03' sorts before every day of March
	case b.op == "<=" && m.start.Hour() == 23 && m.start.Minute() == 59 && p.sortsApart(b, literal):
		correct(notice.ProbeLastDay, day, upTo(next))
	}
}

// sortsApart reports whether a time is compared as text with times that have a T where it has a space.
func (p *planner) sortsApart(b bound, literal *expr) bool {
	origin := b.subject.column.origin()
	if p.DB.Dialect() != "SQLite" || !origin.known() || origin.rel.table == nil {
		return false
	}
	examples := origin.stored().Examples
	return strings.Contains(literal.name, " ") && len(examples) > 0 && strings.Contains(examples[0], "T")
}

// form tries an expression of a column on one row, to see whether it gives a
// time at all, and one of the same form as the value, if any, that it is compared with.
func (p *planner) form(subject, value *expr) {
	c := subject.columns()[0]
	origin := c.origin()
	if !origin.known() || origin.rel.table == nil ||
		subject.has(func(e *expr) bool { return e.isAggregate() || e.windowed || e.sub != nil }) {
		return
	}
	kind, epoch := p.timeKind(origin)
	isNumber := func(e *expr) bool { return e.is(numberExpr) && isTimely(e) }
	countsSeconds := value.has(func(e *expr) bool { return isNumber(e) || e.is(textExpr, "%s") || e.is(callExpr, "unixepoch") })
	if kind != "" && epoch == 0 && (!countsSeconds || !subject.is(columnExpr)) &&
		!subject.has(func(e *expr) bool { return e.is(textExpr, "unixepoch") }) {
		return
	}
	if m, _ := readMoment(nameOf(value)); kind == "" && value != nil &&
		(m.isYear() || isNumber(value) && p.Profile[origin.rel.tableName] != nil) {
		return // a number like any other
	}
	name := p.DB.Ident(origin.name)
	var edits []edit
	for e := range subject.all() {
		if e.column == c {
			edits = append(edits, edit{e.span, name})
		}
	}
	compared := "NULL"
	if value != nil {
		compared = p.text(value.span)
	}
	p.add(Period, func(ctx context.Context) (*doubt, error) {
		cells, err := p.row(ctx, "SELECT %s AS probe_stored, %s AS probe_read, %s AS probe_value FROM %s WHERE %[1]s IS NOT NULL LIMIT 1",
			name, p.text(subject.span, edits...), compared, p.tableOf(origin))
		if err != nil || !misread(cells[0], cells[1], cells[2], kind != "") {
			return nil, err
		}
		example := "'" + clip.Runes(cells[0], 40) + "'"
		if _, unit, _ := profile.ParseTime(cells[0]); unit > 0 {
			example = fmt.Sprintf("%s (%s)", cells[0], profile.EpochName(unit))
		}
		return &doubt{Finding: Finding{Period, p.say(notice.ProbeTimeForm, origin.String(), example), p.conversion(name, cells[0])}}, nil
	})
}

func nameOf(e *expr) string {
	if e == nil {
		return ""
	}
	return e.name
}

// misread reports whether a stored time, as a query reads it, is none, or cannot be compared with a value.
func misread(stored, read, value string, isTime bool) bool {
	want, wantsTime := readMoment(value)
	got, gotTime := readMoment(read)
	looksLikeDate := len(stored) >= 6 && strings.ContainsAny(stored, "0123456789")
	switch {
	case !looksLikeDate:
		return false
	case read == "":
		return true
	case !wantsTime || !isTime && want.epoch > 0 && !gotTime:
		return false
	}
	fromZero := gotTime && got.start.Year() == 1970 && want.start.Year() > 1971 && !strings.HasPrefix(stored, "1970")
	return !gotTime || got.epoch != want.epoch || fromZero
}

// conversion tells a model how to read a column's times.
func (p *planner) conversion(column, stored string) string {
	_, unit, _ := profile.ParseTime(stored)
	if unit == 0 {
		return "Compare it with values of that form, or convert it to a date first."
	}
	if unit < time.Second {
		column = fmt.Sprintf("%s / %d", column, time.Second/unit)
	}
	format := map[string]string{
		"SQLite": "date(%s, 'unixepoch')", "PostgreSQL": "CAST(to_timestamp(%s) AS date)",
		"MySQL": "DATE(FROM_UNIXTIME(%s))", "ClickHouse": "toDate(toDateTime(toInt64(%s)))",
		"Trino": "date(from_unixtime(%s))", "BigQuery": "DATE(TIMESTAMP_SECONDS(CAST(FLOOR(%s) AS INT64)))",
		"Snowflake": "TO_DATE(TO_TIMESTAMP_LTZ(%s))",
	}[p.DB.Dialect()]
	return "Read its day as " + fmt.Sprintf(format, column) + "."
}
