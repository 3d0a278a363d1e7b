package metrics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// Check runs every metric and dimension, and tests that metrics aggregate, that conditions spell
// their values as the data does, and that no declared join repeats rows. It is for the operator:
// it needs no approval, and returns only such stored values as a model may be shown.
// Where scans are billed, it only has the server validate the statements, and reads previews.
func (c *Catalog) Check(ctx context.Context) error {
	var problems []error
	report := func(origin, entry string, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %s: %w", origin, entry, err))
		}
	}
	var working []*definitions.Metric
	for _, m := range c.Metrics {
		r := Request{Metrics: []string{m.Name}}
		if c.Dated(m) {
			r.By = []string{"year"}
		}
		err := c.attempt(ctx, r)
		report(m.Origin, "metric "+m.Name, err)
		if err == nil {
			working = append(working, m)
		}
	}
	for _, m := range c.Set.Metrics {
		if m.Formula == "" {
			report(m.Origin, "metric "+m.Name, c.checkAggregate(ctx, m))
			report(m.Origin, "metric "+m.Name+": filter", c.checkLiterals(ctx, m.Table, m.Filter))
		}
	}
	for _, t := range c.Tables {
		report(t.Origin, "table "+t.Name+": always", c.checkLiterals(ctx, t.Name, t.Always))
	}
	for _, d := range c.Dimensions {
		i := slices.IndexFunc(working, func(m *definitions.Metric) bool { return c.Splits(m, d) })
		if i >= 0 {
			report(d.Origin, "dimension "+d.Name, c.attempt(ctx,
				Request{Metrics: []string{working[i].Name}, By: []string{d.Name}, Limit: 1}))
		}
		for _, m := range working {
			if err := c.try(m, d); errors.Is(err, errTwoWays) {
				report(d.Origin, "dimension "+d.Name, err)
				break
			}
		}
	}
	for _, j := range c.Joins {
		if j.Origin != "" && !c.db.Billed() {
			report(j.Origin, "join to "+j.To, c.checkUnique(ctx, j.To, j.ToColumns))
		}
	}
	return errors.Join(problems...)
}

func (c *Catalog) attempt(ctx context.Context, r Request) error {
	q, err := c.Compile(ctx, r)
	switch {
	case err != nil:
	case c.db.Billed():
		err = c.db.Weigh(database.Approved(ctx, q.SQL), q.SQL, nil)
		if _, valid := errors.AsType[*database.ScanError](err); valid { // a question would narrow it
			return nil
		}
	default:
		_, err = c.db.Query(database.Approved(ctx, q.SQL), q.SQL)
	}
	return err
}

// checkAggregate goes by the one row that an aggregate makes of none.
func (c *Catalog) checkAggregate(ctx context.Context, m *definitions.Metric) error {
	p := c.newPart(m)
	sql := fmt.Sprintf("SELECT %s %s WHERE 1 = 0", p.aggregate(m), p.from())
	if p.err != nil || c.db.Billed() {
		return nil
	}
	// A statement that fails is reported where the metric is run.
	if result, err := c.db.Query(database.Approved(ctx, sql), sql); err == nil && len(result.Rows) == 0 {
		return errors.New("sql is not an aggregate; want one value for all rows, such as SUM(…) or COUNT(*)")
	}
	return nil
}

func (c *Catalog) checkUnique(ctx context.Context, table string, columns []string) error {
	enforced := !slices.Contains([]string{"ClickHouse", "BigQuery", "Snowflake"}, c.db.Dialect())
	if enforced && slices.Equal(c.tables[table].PrimaryKey, columns) {
		return nil
	}
	p := c.newPart(&definitions.Metric{Table: table})
	var keys []string
	for _, name := range columns {
		key, _ := p.column(table, name, nil)
		keys, p.conditions = append(keys, key), append(p.conditions, key+" IS NOT NULL")
	}
	from := p.from()
	sql := fmt.Sprintf("SELECT 1 %s WHERE %s GROUP BY %s HAVING COUNT(*) > 1 LIMIT 1", from,
		strings.Join(p.conditions, " AND "), strings.Join(keys, ", "))
	result, err := c.db.Query(database.Approved(ctx, sql), sql)
	if len(result.Rows) > 0 {
		return fmt.Errorf("%s is not unique, so the join would count rows twice; a join leads from many rows to one",
			strings.Join(keys, ", "))
	}
	return err
}
