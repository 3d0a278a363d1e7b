package sql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/period"
)

// periodsFor resolves the periods that q names, if the schema has dates for
// them to apply to. A year that is written out needs no resolving.
func periodsFor(q agents.Question, schema *database.Schema, zone *time.Location) []period.Span {
	spans := slices.DeleteFunc(period.Find(q.Text, q.Time.In(zone)), func(s period.Span) bool {
		wholeYears := (s.First.IsZero() || s.First.YearDay() == 1) && (s.Last.IsZero() || s.Last.AddDate(0, 0, 1).YearDay() == 1)
		return wholeYears && writtenYear().MatchString(s.Text)
	})
	if len(spans) == 0 || !hasDates(schema) {
		return nil
	}
	return spans
}

var (
	writtenYear = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d{4}`) })
	// timeInSQL matches any way to name a time: a year, Unix time, or the clock.
	timeInSQL = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\d{4}|now|current_|curdate|today|yesterday|interval|\b(max|month|quarter|extract|strftime)\s*\(`)
	})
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

// ignoredPeriod finds a period of the question's that sql has no trace of.
func ignoredPeriod(spans []period.Span, sql string) (period.Span, bool) {
	if len(spans) == 0 || timeInSQL().MatchString(sql) {
		return period.Span{}, false
	}
	return spans[0], true
}

// warnOfIgnoredPeriod tells the person when none of an answer's queries kept to the period that they named.
func (e *expert) warnOfIgnoredPeriod(ctx context.Context, q agents.Question, a *agents.Answer) {
	if len(a.Queries) == 0 {
		return
	}
	var statements []string
	for _, query := range a.Queries {
		statements = append(statements, query.SQL)
	}
	s, err := e.source(ctx, a.Queries[len(a.Queries)-1].Database)
	if err != nil {
		return
	}
	schema, zone := s.peek(ctx)
	if schema == nil {
		return
	}
	if span, ignored := ignoredPeriod(periodsFor(q, schema, zone), strings.Join(statements, "\n")); ignored {
		a.Warnings = append(a.Warnings, agents.Warning{Kind: "period", Text: notice.PeriodIgnored.Text(ctx, span.Text)})
	}
}
