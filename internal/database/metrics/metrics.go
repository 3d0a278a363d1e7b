// Package metrics writes the SQL for defined metrics, so that a model only has
// to choose them.
//
// A [Catalog] holds one database's definitions. [Catalog.Compile] turns a
// [Request] into one statement. Each metric is aggregated over its own table,
// joined only towards tables that have one row for each of its rows, so no row
// can count twice; metrics of different tables meet only after that.
//
// Package asked holds a Request against the question that it was made for.
package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// A Catalog is the metrics and dimensions of one database, as of one schema.
// It is safe for concurrent use.
type Catalog struct {
	*definitions.Set
	// Metrics are those to offer: they can be compiled, and are no helpers.
	Metrics []*definitions.Metric

	db     *database.DB
	tables map[string]database.Table // by their names in Set

	mu     sync.Mutex
	values map[string]*lookup                         // by dimension
	ways   map[string]map[string][][]definitions.Join // by the tables at their ends
	clocks map[string]clock                           // by table.column
}

// A Request asks for metrics. Names may be in any case.
type Request struct {
	Metrics []string
	// By are dimensions, or [definitions.Grains].
	By []string
	// Periods are none for all time. Several, which must not overlap, each get their own rows.
	Periods []Period
	Where   []Filter
	// Order is one of Metrics or By, and perhaps "asc" or "desc"; or just one of
	// those two words, for the first metric. By default times rise and metrics fall.
	Order string
	// Limit is zero for all rows.
	Limit int
}

// A Period is the days from First to Last, both included, in the reporting
// zone. Only their dates count, and either may be zero.
type Period struct{ First, Last time.Time }

// A Filter keeps the rows whose dimension compares with Values. "=" and "!="
// take any number of them, in any case; "!=" keeps the rows that have none.
type Filter struct {
	Dimension string   `json:"dimension"`
	Op        string   `json:"op,omitempty"`
	Values    []string `json:"values"`
}

// Ops are the comparisons of a [Filter]. Empty means "=".
var Ops = []string{"=", "!=", ">", ">=", "<", "<=", "contains", "is null", "is not null"}

// A Query is a compiled [Request].
type Query struct {
	SQL string
	// Columns are those of the result: what it is split by, and then the metrics.
	Columns []Column
	// Unmatched are the values of filters that no row has.
	Unmatched []Unmatched
}

// Unmatched is a value that no row has.
type Unmatched struct {
	Dimension, Value string
	// Others are the dimension's values, if they are few.
	Others []string
}

// A Column is one of a result's.
type Column struct {
	Name     string
	Synonyms []string
	Metric   bool
	// Unit, if known, is what a metric's cells are in. They need no scaling.
	Unit string
}

// New fits definitions, which may be nil, to db's schema. As with
// [definitions.Set.For], the error tells the operator what was left out, and
// the Catalog is usable all the same.
func New(db *database.DB, schema *database.Schema, set *definitions.Set) (*Catalog, error) {
	fitted, err := set.For(schema)
	c := &Catalog{Set: fitted, db: db, tables: map[string]database.Table{},
		values: map[string]*lookup{}, ways: map[string]map[string][][]definitions.Join{}, clocks: map[string]clock{}}
	for i, name := range schema.Names() {
		c.tables[name] = schema.Tables[i]
	}
	problems := []error{err}
	for _, m := range fitted.Metrics {
		if err := c.try(m, nil); err != nil {
			problems = append(problems, fmt.Errorf("%s: metric %s: %w", m.Origin, m.Name, err))
		} else if !m.Helper {
			c.Metrics = append(c.Metrics, m)
		}
	}
	return c, errors.Join(problems...)
}

// Mistaken reports whether any of misfits, the error of [New] for set, is a fault of the
// definitions: one that is not owed to what is hidden, not included or still being read.
func Mistaken(db *database.DB, set *definitions.Set, misfits error) bool {
	if misfits == nil {
		return false
	}
	schema, complete := db.Unfiltered()
	if schema == nil {
		return false
	}
	if !complete {
		set = columnsOnly(set, schema)
	}
	_, remaining := New(db, schema, set)
	lines := strings.Split(misfits.Error(), "\n")
	return remaining != nil && slices.ContainsFunc(strings.Split(remaining.Error(), "\n"), func(line string) bool {
		return slices.Contains(lines, line)
	})
}

// columnsOnly keeps what a part of a catalog is enough to judge: the columns of the tables that it has.
func columnsOnly(set *definitions.Set, schema *database.Schema) *definitions.Set {
	present, _ := new(definitions.Set).For(schema) // an empty Set always fits
	kept := &definitions.Set{}
	for _, t := range set.Tables {
		if present.Table(t.Name) != nil {
			kept.Tables = append(kept.Tables, &definitions.Table{Name: t.Name, Key: t.Key, Columns: t.Columns, Origin: t.Origin})
		}
	}
	return kept
}

// try reports why m cannot be computed, or split by d unless that is nil.
func (c *Catalog) try(m *definitions.Metric, d *definitions.Dimension) error {
	for _, base := range c.Bases(m) {
		p := c.newPart(base)
		p.aggregate(base)
		if d != nil {
			p.dimension(d)
		}
		p.from()
		if _, err := c.measureOf(base); cmp.Or(p.err, err) != nil {
			return cmp.Or(p.err, err)
		}
	}
	return nil
}

// Splits reports whether a metric can be split or filtered by a dimension.
func (c *Catalog) Splits(m *definitions.Metric, d *definitions.Dimension) bool {
	return c.try(m, d) == nil
}

// Dated reports whether a metric can be had for a period.
func (c *Catalog) Dated(m *definitions.Metric) bool {
	return !slices.ContainsFunc(c.Bases(m), func(base *definitions.Metric) bool { return c.timeOf(base) == "" })
}

// Unit returns the unit that a metric comes out in, if it is known.
func (c *Catalog) Unit(m *definitions.Metric) string {
	measure, _ := c.measureOf(m) // New has seen the error
	return measure.unit
}

// Bases returns the metrics without a formula that m is made of: for one of those, itself.
func (c *Catalog) Bases(m *definitions.Metric) (bases []*definitions.Metric) {
	if m.Formula == "" {
		return []*definitions.Metric{m}
	}
	for _, name := range definitions.Names(m.Formula) {
		for _, base := range c.Bases(c.Metric(name.Column)) {
			if !slices.Contains(bases, base) {
				bases = append(bases, base)
			}
		}
	}
	return bases
}

// Explain writes a metric's definition on one line, nearly as SQL.
func (c *Catalog) Explain(m *definitions.Metric) string {
	measure, _ := c.measureOf(m) // New has seen the error
	if m.Formula != "" {
		return c.scaled(m.Formula, measure.scale)
	}
	p := c.newPart(m)
	text := c.scaled(definitions.Write(p.qualify(m.Table, m.SQL, m.Via)), measure.scale) + " FROM " + m.Table
	p.from()
	if len(p.conditions) > 0 {
		text += " WHERE " + strings.Join(p.conditions, " AND ")
	}
	return text
}

// MetricNames lists the names of the metrics.
func (c *Catalog) MetricNames() (names []string) {
	for _, m := range c.Metrics {
		names = append(names, m.Name)
	}
	return names
}

// DimensionNames lists the names of the dimensions.
func (c *Catalog) DimensionNames() (names []string) {
	for _, d := range c.Dimensions {
		names = append(names, d.Name)
	}
	return names
}

// Reads lists the columns, by table, that go into some metrics and dimensions.
func (c *Catalog) Reads(ms []*definitions.Metric, ds []*definitions.Dimension) map[string][]string {
	reads := map[string][]string{}
	for _, m := range ms {
		for _, base := range c.Bases(m) {
			p := c.newPart(base)
			p.aggregate(base)
			for _, d := range ds {
				p.dimension(d)
			}
			if p.time != "" {
				p.timeColumn()
			}
			p.from()
			for table, columns := range p.used {
				reads[table] = append(reads[table], columns...)
			}
		}
	}
	return reads
}

// Stored returns one of [definitions.Set.Tables] as the schema has it.
func (c *Catalog) Stored(table string) database.Table { return c.tables[table] }
