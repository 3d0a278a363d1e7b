package metrics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
)

// byPeriod is the column that tells several periods apart.
const byPeriod = "period"

// A compiler writes one request.
type compiler struct {
	*Catalog
	Request
	metrics []*definitions.Metric
	tests   []test
	parts   []*part
	bases   []*definitions.Metric
	written map[string]string // the SQL of each metric, by its name
	query   Query
}

// Compile writes the statement for a request. It may read the values of the
// dimensions that are filtered by, unless that needs approval. Its errors are
// worded for a model to correct the request from.
func (c *Catalog) Compile(ctx context.Context, r Request) (Query, error) {
	k := &compiler{Catalog: c, Request: r, written: map[string]string{}}
	if err := k.resolve(ctx); err != nil {
		return Query{}, err
	}
	var err error
	if len(k.parts) == 1 {
		k.query.SQL, err = k.single(ctx)
	} else {
		k.query.SQL, err = k.several(ctx)
	}
	if err != nil {
		return Query{}, err
	}
	order, err := k.order()
	k.query.SQL += order
	return k.query, err
}

// resolve looks up the request's names, and shares its metrics among parts.
func (k *compiler) resolve(ctx context.Context) error {
	if len(k.Request.Metrics) == 0 {
		return errors.New("name at least one metric")
	}
	if err := checkPeriods(k.Periods); err != nil {
		return err
	}
	for _, name := range k.Request.Metrics {
		m := k.Metric(name)
		if !slices.Contains(k.Catalog.Metrics, m) {
			return fmt.Errorf("there is no metric %q; there are: %s", name, strings.Join(k.MetricNames(), ", "))
		}
		if !slices.Contains(k.metrics, m) {
			k.metrics = append(k.metrics, m)
		}
	}
	if len(k.Periods) > 1 {
		k.add(Column{Name: byPeriod})
	}
	for _, name := range k.By {
		if grain := strings.ToLower(name); slices.Contains(definitions.Grains, grain) {
			k.add(Column{Name: grain})
			continue
		}
		d, err := k.splitter(name)
		if err != nil {
			return err
		}
		k.add(Column{Name: d.Name, Synonyms: d.Synonyms})
	}
	for _, f := range k.Where {
		d, err := k.splitter(f.Dimension)
		if err != nil {
			return err
		}
		t, unmatched, err := k.test(ctx, d, f)
		if err != nil {
			return err
		}
		k.tests = append(k.tests, t)
		for _, value := range unmatched {
			u := Unmatched{d.Name, value, k.Values(ctx, d)}
			if len(u.Others) > fewValues {
				u.Others = nil
			}
			k.query.Unmatched = append(k.query.Unmatched, u)
		}
	}
	for _, m := range k.metrics {
		k.add(Column{Name: m.Name, Synonyms: m.Synonyms, Metric: true, Unit: k.Unit(m)})
		for _, base := range k.Bases(m) {
			k.place(base)
		}
	}
	return nil
}

func (k *compiler) add(c Column) {
	if !slices.ContainsFunc(k.query.Columns, func(other Column) bool { return other.Name == c.Name }) {
		k.query.Columns = append(k.query.Columns, c)
	}
}

// splitter finds a dimension that all of the request's metrics have.
func (k *compiler) splitter(name string) (*definitions.Dimension, error) {
	d := k.Dimension(name)
	if d == nil {
		var known []string
		for _, d := range k.Dimensions {
			if k.Splits(k.metrics[0], d) {
				known = append(known, d.Name)
			}
		}
		return nil, fmt.Errorf("there is no dimension %q; %s has: %s", name, k.metrics[0].Name, strings.Join(known, ", "))
	}
	for _, m := range k.metrics {
		err := k.try(m, d)
		if err == nil {
			continue
		}
		err = fmt.Errorf("%s cannot be split or filtered by %s: %w", m.Name, d.Name, err)
		others := slices.DeleteFunc(k.MetricNames(), func(other string) bool { return !k.Splits(k.Metric(other), d) })
		if len(others) > 0 {
			err = fmt.Errorf("%w. These can: %s", err, strings.Join(others, ", "))
		}
		return nil, err
	}
	return d, nil
}

// place puts a metric into the part that reads the same rows, or a new one.
func (k *compiler) place(base *definitions.Metric) {
	if slices.Contains(k.bases, base) {
		return
	}
	k.bases = append(k.bases, base)
	own := k.newPart(base)
	own.aggregate(base)
	for _, p := range k.parts {
		// The joins must be the same too, since each brings its always condition.
		if p.home == own.home && p.filter == own.filter && p.time == own.time && len(p.joins) == len(own.joins) &&
			!slices.ContainsFunc(own.joins, func(j definitions.Join) bool {
				return !slices.Equal(p.chain(j.To),
					own.chain(j.To))
			}) {
			p.bases = append(p.bases, base)
			return
		}
	}
	k.parts = append(k.parts, own)
}

// keys are the columns that the result is split by.
func (k *compiler) keys() []Column { return k.query.Columns[:len(k.query.Columns)-len(k.metrics)] }

func (k *compiler) as(sql, name string) string { return sql + " AS " + k.db.Ident(name) }

func (k *compiler) groupBy() string {
	var places []string
	for i := range k.keys() {
		places = append(places, strconv.Itoa(i+1))
	}
	if places == nil {
		return ""
	}
	return "\nGROUP BY " + strings.Join(places, ", ")
}

// selectFrom writes a part's SELECT of the keys and the given values.
func (k *compiler) selectFrom(ctx context.Context, p *part, values []string) (string, error) {
	var selected, conditions []string
	for _, key := range k.keys() {
		var sql string
		switch {
		case key.Name == byPeriod && len(k.Periods) > 1:
			sql = p.calendar(ctx).label(k.Periods)
		case slices.Contains(definitions.Grains, key.Name):
			sql = p.calendar(ctx).grain(key.Name)
		default:
			sql = p.dimension(k.Dimension(key.Name))
		}
		selected = append(selected, k.as(sql, key.Name))
	}
	if len(k.Periods) > 0 {
		conditions = append(conditions, p.calendar(ctx).withinAny(k.Periods))
	}
	for _, t := range k.tests {
		conditions = append(conditions, t.write(enclosed(p.dimension(t.dimension))))
	}
	sql := "SELECT " + strings.Join(append(selected, values...), ", ") + "\n" + p.from()
	conditions = slices.Concat(p.conditions, conditions)
	if len(conditions) > 0 {
		sql += "\nWHERE " + strings.Join(conditions, "\n  AND ")
	}
	return sql + k.groupBy(), p.err
}

// single writes a request whose metrics all read the same rows.
func (k *compiler) single(ctx context.Context) (string, error) {
	var values []string
	for _, m := range k.metrics {
		k.written[m.Name] = k.value(m, k.parts[0].aggregate)
		values = append(values, k.as(k.written[m.Name], m.Name))
	}
	return k.selectFrom(ctx, k.parts[0], values)
}

// several stacks the parts' rows, and merges those with the same keys. Unlike a
// FULL JOIN, that works on every engine, and for keys that are NULL.
func (k *compiler) several(ctx context.Context) (string, error) {
	var selects, selected []string
	for _, p := range k.parts {
		var values []string
		for _, base := range k.bases {
			value := k.dialect().noNumber
			if slices.Contains(p.bases, base) {
				value = p.aggregate(base)
			}
			values = append(values, k.as(value, base.Name))
		}
		sql, err := k.selectFrom(ctx, p, values)
		if err != nil {
			return "", err
		}
		selects = append(selects, sql)
	}
	for _, key := range k.keys() {
		selected = append(selected, k.as("parts."+k.db.Ident(key.Name), key.Name))
	}
	merged := func(base *definitions.Metric) string {
		sql := "MAX(parts." + k.db.Ident(base.Name) + ")"
		if startsAtZero(base) {
			return "COALESCE(" + sql + ", 0)"
		}
		return sql
	}
	for _, m := range k.metrics {
		k.written[m.Name] = k.value(m, merged)
		selected = append(selected, k.as(k.written[m.Name], m.Name))
	}
	stacked := strings.Join(selects, "\nUNION ALL\n")
	return "SELECT " + strings.Join(selected, ", ") + "\nFROM (\n" + stacked + "\n) AS parts" + k.groupBy(), nil
}

// startsAtZero reports whether a metric is a sum or a count, which no rows make zero.
func startsAtZero(m *definitions.Metric) bool {
	expr, _ := definitions.Scan(m.SQL) // a Set holds only what scans
	return !m.KeepsNull && (expr[0].Is("sum", "count") && operand(expr) == len(expr) || expr[0].Is("coalesce") &&
		expr[len(expr)-2].Is("0"))
}

// value writes a metric in its unit, given how to write one without a formula in stored units.
func (k *compiler) value(m *definitions.Metric, stored func(*definitions.Metric) string) string {
	measure, _ := k.measureOf(m) // New has seen the error
	if m.Formula == "" {
		return k.scaled(stored(m), measure.scale)
	}
	expr, _ := definitions.Scan(m.Formula)
	for i, t := range expr {
		if t.Kind == definitions.Name {
			expr[i].Raw = enclosed(k.value(k.Metric(t.Column), stored))
		}
	}
	return k.scaled(k.divideSafely(expr), measure.scale)
}
