package sql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
)

// askedAt is when q was asked, in zone. A question with no time is asked now.
func askedAt(q agents.Question, zone *time.Location) time.Time {
	return cmp.Or(q.Time, time.Now()).In(zone)
}

// periodsFor resolves the periods that q names, if the schema has dates for
// them to apply to. A year that is written out needs no resolving.
func periodsFor(q agents.Question, schema *database.Schema, zone *time.Location) []period.Span {
	spans := slices.DeleteFunc(period.Find(q.Text, askedAt(q, zone)), func(s period.Span) bool {
		wholeYears := (s.First.IsZero() || s.First.YearDay() == 1) && (s.Last.IsZero() || s.Last.AddDate(0, 0, 1).YearDay() == 1)
		return wholeYears && writtenYear().MatchString(s.Text)
	})
	if len(spans) == 0 || !hasDates(schema) {
		return nil
	}
	return spans
}

var (
	writtenYear = lazy.Regexp(`\d{4}`)
	// timeInSQL matches the ways to name a time: a year, a key such as 20250131, Unix time, a day in seconds, or the clock.
	timeInSQL = lazy.AnyCase(`(^|\D)((19|20)\d\d(\d\d){0,2}|\d{9,}|86400)(\D|$)|interval|` +
		`\bnow|current_|(cur|get|sys)date|today|yesterday|(unixepoch|unix_timestamp)\(\)`)
	// bareYear matches a number that could be a year or an amount.
	bareYear = lazy.Regexp(`[\s<>=(,](19|20)\d\d\b`)
	// partInSQL matches a call that takes a part of a date, by which a query may keep to "May".
	partInSQL = lazy.AnyCase(`\b(month|quarter|extract|strftime)\s*\(`)
	// maxInSQL matches the column of a MAX.
	maxInSQL = lazy.AnyCase(`\bmax\s*\(([^)]*)`)
	// dayInSQL matches a literal that is a day, with or without its time.
	dayInSQL = lazy.Regexp(`'(\d{4}-\d\d-\d\d)[^']*'`)
	// dateArithmetic matches the ways to reach one day from another.
	dateArithmetic = lazy.AnyCase(`'\s*[-+]?\d+ [a-z]|start ?of|trunc|last_?day|julianday|diff\s*\(|add\w*\s*\(|[-+]\s*\d`)
)

func hasDates(schema *database.Schema) bool {
	return slices.ContainsFunc(schema.Tables, func(t database.Table) bool { return slices.ContainsFunc(t.Columns, holdsDates) })
}

func holdsDates(c database.Column) bool {
	kind := strings.ToLower(c.Type)
	if strings.Contains(kind, "date") || strings.Contains(kind, "timestamp") {
		return true
	}
	return slices.ContainsFunc(c.Examples, func(value string) bool {
		_, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))])
		return err == nil
	})
}

// bounds spells a period out as a condition. Its end is open, so that a column with a time of day keeps the last day.
func bounds(s period.Span) string {
	var conditions []string
	if !s.First.IsZero() {
		conditions = append(conditions, ">= '"+s.First.Format(time.DateOnly)+"'")
	}
	if !s.Last.IsZero() {
		conditions = append(conditions, "< '"+s.Last.AddDate(0, 0, 1).Format(time.DateOnly)+"'")
	}
	return fmt.Sprintf("%q means dates %s.", s.Text, strings.Join(conditions, " and "))
}

// namesTime reports whether sql names a time. A bare number counts only within a year of an end of one of the spans.
func namesTime(spans []period.Span, sql string) bool {
	return timeInSQL().MatchString(bareYear().ReplaceAllStringFunc(sql, func(number string) string {
		year, _ := strconv.Atoi(number[1:]) // four digits
		near := func(day time.Time) bool { return day.Year()-1 <= year && year <= day.Year()+1 }
		if slices.ContainsFunc(spans, func(s period.Span) bool { return near(s.First) || near(s.Last) }) {
			return number
		}
		return " "
	}))
}

// ignoredPeriod finds a period of the question's that sql has no trace of, though the schema has dates.
func ignoredPeriod(spans []period.Span, schema *database.Schema, sql string) (period.Span, bool) {
	if len(spans) == 0 || !hasDates(schema) || namesTime(spans, sql) {
		return period.Span{}, false
	}
	if i := slices.IndexFunc(spans, func(s period.Span) bool { return writtenYear().MatchString(s.Text) }); i >= 0 {
		return spans[i], true
	}
	return spans[0], !partInSQL().MatchString(sql) && !seeksLatestDate(schema, sql)
}

// seeksLatestDate reports whether sql takes the MAX of a date, which may stand for the present.
func seeksLatestDate(schema *database.Schema, sql string) bool {
	for _, m := range maxInSQL().FindAllStringSubmatch(strings.ToLower(sql), -1) {
		named := func(c database.Column) bool { return strings.Contains(m[1], strings.ToLower(c.Name)) && holdsDates(c) }
		if slices.ContainsFunc(schema.Tables, func(t database.Table) bool { return slices.ContainsFunc(t.Columns, named) }) {
			return true
		}
	}
	return false
}

// lostEnd finds a period whose first or last day sql does not come within a day
// of. It judges only SQL that names its times by whole dates. Of several periods
// it asks for the outer ends, as a query may group by the rest.
func lostEnd(spans []period.Span, schema *database.Schema, now time.Time, sql string) (span period.Span, day time.Time, lost bool) {
	literals, rest := dayInSQL().FindAllStringSubmatch(sql, -1), dayInSQL().ReplaceAllString(sql, "")
	if len(spans) == 0 || len(literals) == 0 || namesTime(spans, rest) || partInSQL().MatchString(rest) ||
		seeksLatestDate(schema, rest) || dateArithmetic().MatchString(rest) {
		return span, day, false
	}
	// A day either way allows for an open end and for a zone; the probes look at those.
	misses := func(day time.Time) bool {
		from, to := day.AddDate(0, 0, -1).Format(time.DateOnly), day.AddDate(0, 0, 1).Format(time.DateOnly)
		return !day.IsZero() && !slices.ContainsFunc(literals, func(m []string) bool { return from <= m[1] && m[1] <= to })
	}
	if first := slices.MinFunc(spans, func(a, b period.Span) int { return a.First.Compare(b.First) }); misses(first.First) {
		return first, first.First, true
	}
	last := slices.MaxFunc(spans, func(a, b period.Span) int { return a.Last.Compare(b.Last) })
	over := last.Last.AddDate(0, 0, 1).Before(now) // one that is still running needs no end
	return last, last.Last, over && misses(last.Last)
}

// warnOfIgnoredPeriod tells the person when the queries that an answer rests on did not keep to the period that they named.
func (e *expert) warnOfIgnoredPeriod(ctx context.Context, q agents.Question, a *agents.Answer) {
	if len(a.Queries) == 0 {
		return
	}
	var statements []string
	for _, query := range a.Queries {
		if query.Doubts == nil || !query.Doubts.Withdrawn {
			statements = append(statements, query.SQL)
		}
	}
	s, err := e.source(ctx, a.Queries[len(a.Queries)-1].Database)
	if err != nil {
		return
	}
	schema, zone := s.peek(ctx)
	if schema == nil {
		return
	}
	sql := strings.Join(statements, "\n")
	now := askedAt(q, zone)
	spans := period.Find(q.Text, now)
	if span, ignored := ignoredPeriod(spans, schema, sql); ignored {
		a.Warnings = append(a.Warnings, agents.Warning{Kind: "period", Text: notice.PeriodIgnored.Text(ctx, span.Text)})
	}
	if span, day, lost := lostEnd(spans, schema, now, sql); lost {
		text := notice.PeriodEndLost.Text(ctx, span.Text, day.Format(time.DateOnly))
		a.Warnings = append(a.Warnings, agents.Warning{Kind: "period", Text: text})
	}
}
