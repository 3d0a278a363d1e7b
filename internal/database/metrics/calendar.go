package metrics

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/text/period"
)

// String gives the days, as in "2026-07-01 to 2026-09-30".
func (p Period) String() string { return period.Span{First: p.First, Last: p.Last}.String() }

// Overlaps reports whether two periods share a day.
func (p Period) Overlaps(other Period) bool {
	endsBefore := func(a, b Period) bool { return !a.Last.IsZero() && a.Last.Before(b.First) }
	return !endsBefore(p, other) && !endsBefore(other, p)
}

func checkPeriods(periods []Period) error {
	for i, p := range periods {
		switch {
		case p == Period{}, !p.Overlaps(p):
			return errors.New("a period must begin before it ends")
		case slices.ContainsFunc(periods[:i], p.Overlaps):
			return errors.New("the periods overlap; ask for one at a time")
		}
	}
	return nil
}

// A clock is how a column stores times: as so many ticks to a second since 1970, or as one of these.
type clock int64

const (
	datesClock  clock = 0  // dates or times, or ISO text
	digitsClock clock = -1 // 20260131
)

// A calendar writes conditions and labels for the column that dates a part's rows.
type calendar struct {
	*Catalog
	clock
	stored string // the column
	local  string // its time in the reporting zone
	isText bool   // the column is
}

func (p *part) timeColumn() (table, sql string, column database.Column) {
	table, name := definitions.SplitName(p.time)
	table = cmp.Or(table, p.home)
	sql, column = p.column(table, name, p.via)
	return table, sql, column
}

func (p *part) calendar(ctx context.Context) calendar {
	cal := calendar{Catalog: p.Catalog}
	if p.time == "" {
		p.fail(fmt.Errorf("%s has no dates, so it takes no period and no split by time", p.bases[0].Name))
		return cal
	}
	table, stored, column := p.timeColumn()
	clock, err := p.clockOf(ctx, table, column)
	p.fail(err)
	cal.clock, cal.stored = clock, stored

	d, kind := p.dialect(), strings.ToLower(column.Type)
	local := func(format, sql string) string {
		return fmt.Sprintf(strings.ReplaceAll(cmp.Or(format, "%s"), "ZONE", p.db.Literal(p.db.Zone().String())), sql)
	}
	switch {
	case clock == digitsClock:
		cal.local = local(d.digits, stored)
	case clock == 1:
		cal.local = local(d.epoch, stored)
	case clock > 1:
		cal.local = local(d.epoch, fmt.Sprintf("%s / %d", stored, clock))
	case holds(kind, "datetime") && d.rezone != "":
		cal.local = local(d.rezone, stored)
	case holds(kind, "text", "char", "string") && d.parse != "":
		cal.local, cal.isText = local(d.parse, stored), true
	default:
		cal.local = p.db.InZone(column, stored)
	}
	return cal
}

func holds(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

var clockUnits = map[string]clock{"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9,
	"yyyymmdd": digitsClock}

// clockOf goes by a column's unit, or else by its type and one of its values.
func (c *Catalog) clockOf(ctx context.Context, table string, column database.Column) (clock, error) {
	kind, key := strings.ToLower(column.Type), table+"."+column.Name
	if clock, ok := clockUnits[strings.ToLower(c.Column(table, column.Name).Unit)]; ok {
		return clock, nil
	}
	numeric := holds(kind, "int", "num", "dec", "real", "float", "double")
	unclear := fmt.Errorf("%s holds neither ISO dates nor Unix times that can be told; give it a unit, such as \"seconds\"", key)
	switch {
	case holds(kind, "date", "time") && c.db.Dialect() != "SQLite", (!c.db.ShowsValues() || c.db.Billed()) && !numeric:
		return datesClock, nil
	case !c.db.ShowsValues():
		return 0, unclear
	}
	c.mu.Lock()
	found, known := c.clocks[key]
	c.mu.Unlock()
	if known {
		return found, nil
	}

	name, given := c.db.Ident(column.Name), "> ''"
	if numeric {
		given = "> 0"
	} else if c.db.Dialect() == "SQLite" {
		given = "NOT IN ('', 0)"
	}
	result, err := c.db.Query(database.Unasked(ctx), fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s %[3]s LIMIT 1", name,
		c.db.TableName(c.tables[table]), given))
	if errors.Is(err, database.ErrBilled) {
		values, _ := c.previewed(ctx, table, column)
		if err = unclear; len(values) > 0 {
			result.Rows, err = [][]any{values}, nil
		}
	}
	switch {
	case err != nil:
		return 0, err
	case len(result.Rows) == 0 && numeric:
		return 1, nil
	case len(result.Rows) == 0:
		return datesClock, nil
	}
	found, known = clockLike(result.Rows[0][0])
	if !known {
		return 0, unclear
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clocks[key] = found
	return found, nil
}

// clockLike tells a clock from one of its values, for times from 1973 on.
func clockLike(value any) (clock, bool) {
	text := fmt.Sprint(value)
	if _, isNumber := value.(json.Number); !isNumber {
		_, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
		return datesClock, err == nil
	}
	if _, err := time.Parse("20060102", text); err == nil {
		return digitsClock, true
	}
	n, _ := strconv.ParseFloat(text, 64)
	ticks := clock(1)
	for ticks < 1e9 && n/float64(ticks) >= 1e11 {
		ticks *= 1000
	}
	return ticks, n >= 1e8
}

func (c calendar) grain(name string) string { return fmt.Sprintf(c.dialect().grains[name], c.local) }

// bound compares the column with the start of a day, in a way that can use an index.
func (c calendar) bound(op string, day time.Time) string {
	switch {
	case c.clock == digitsClock:
		return c.stored + op + day.Format("20060102")
	case c.clock > 0:
		start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, c.db.Zone())
		if start.Day() != day.Day() { // clocks skip midnight on this day
			start = start.Add(time.Hour)
		}
		return c.stored + op + strconv.FormatInt(start.Unix(), 10) + strconv.FormatInt(int64(c.clock), 10)[1:]
	}
	typed := func(day string) string { return fmt.Sprintf(cmp.Or(c.dialect().date, "%s"), day) }
	exact := c.local + op + typed("'"+day.Format(time.DateOnly)+"'")
	if c.local == c.stored {
		return exact
	}
	// No zone is a day from UTC.
	margin := map[string]int{" >= ": -1, " < ": 1}[op]
	near := "'" + day.AddDate(0, 0, margin).Format(time.DateOnly) + "'"
	if !c.isText {
		near = typed(near)
	}
	return c.stored + op + near + " AND " + exact
}

func (c calendar) within(p Period) string {
	var bounds []string
	if !p.First.IsZero() {
		bounds = append(bounds, c.bound(" >= ", p.First))
	}
	if !p.Last.IsZero() {
		bounds = append(bounds, c.bound(" < ", p.Last.AddDate(0, 0, 1)))
	}
	return strings.Join(bounds, " AND ")
}

func (c calendar) withinAny(periods []Period) string {
	if len(periods) == 1 {
		return c.within(periods[0])
	}
	var each []string
	for _, p := range periods {
		each = append(each, c.within(p))
	}
	return "(" + strings.Join(each, " OR ") + ")"
}

// label writes the name of the period that a row is in.
func (c calendar) label(periods []Period) string {
	sql := "CASE"
	for _, p := range periods {
		sql += " WHEN " + c.within(p) + " THEN '" + p.Label() + "'"
	}
	return sql + " END"
}

// Label names a whole year, quarter or month as a split by it would, and gives the days of any other period.
func (p Period) Label() string {
	spans := func(months int) bool {
		return p.First.Day() == 1 && (int(p.First.Month())-1)%months == 0 && p.First.AddDate(0, months, -1).Equal(p.Last)
	}
	switch {
	case spans(12):
		return p.First.Format("2006")
	case spans(3):
		return fmt.Sprintf("%d-Q%d", p.First.Year(), (p.First.Month()+2)/3)
	case spans(1):
		return p.First.Format("2006-01")
	}
	return p.String()
}
