// Package definitions holds what a team's words mean in one database: which
// rows of a table count, the units of its columns, how tables join, and the
// metrics and dimensions that people ask for by name.
//
// [LoadAll] reads a [Set] from a TOML file and from dbt's artifacts.
// It knows nothing of the database.
// [Set.For] then fits it to a schema. Only a fitted Set may reach a model or a
// chat, since only that one leaves out what is hidden.
package definitions

import (
	"slices"
	"strings"
)

// A Set is the definitions of one database, in the order of their file. It is
// shared and must not be changed. The methods of a nil Set find nothing.
type Set struct {
	Tables     []*Table
	Joins      []Join
	Metrics    []*Metric
	Dimensions []*Dimension
	// Unsupported says, for each of dbt's metrics that is not among Metrics, why. It is for the operator.
	Unsupported map[string]string

	places map[string]int // of Tables by name, in a fitted Set, which may have thousands
}

// A Table describes a table or a view.
type Table struct {
	Name        string `toml:"-"`
	Description string `toml:"description"`
	// Key is a column that is unique.
	Key string `toml:"key"`
	// Time is the column that dates a row. As "table.column" it may belong to
	// a table that this one joins to.
	Time string `toml:"time"`
	// Always is a condition that every query of the table should have.
	Always string `toml:"always"`
	// Instead names the table to use in place of this one.
	Instead string             `toml:"instead"`
	Columns map[string]*Column `toml:"columns"`

	// Withheld says that Always was dropped because it reads something that
	// is hidden or missing, or the table has two entries, so the rows that count cannot be told.
	Withheld bool   `toml:"-"`
	Origin   string `toml:"-"` // the file and line, for messages; without one, a misfit is not reported
}

// A Column describes a column.
type Column struct {
	Description string `toml:"description"`
	// Unit is that of a stored value once it is multiplied by Scale.
	Unit string `toml:"unit"`
	// Scale is 0.01 for dollars stored as cents. Zero means 1.
	Scale float64 `toml:"scale"`
	// Values, if any, are all that the column may hold.
	Values []string `toml:"values"`
}

// A Join leads from many rows of one table to at most one row of another.
type Join struct {
	From, To               string // tables
	FromColumns, ToColumns []string
	Origin                 string
}

// A Metric is an aggregate over one table's rows, or a formula of other metrics.
type Metric struct {
	Name        string   `toml:"-"`
	Description string   `toml:"description,omitempty"`
	Synonyms    []string `toml:"synonyms,omitempty"`

	Table string `toml:"table,omitempty"`
	// SQL aggregates Table's rows, in stored units.
	SQL string `toml:"sql,omitempty"`
	// Filter picks the rows. It may read the tables that Table joins to.
	Filter string `toml:"filter,omitempty"`
	// Via names tables to pass through, where several paths lead to one that is read.
	Via []string `toml:"via,omitempty"`
	// Time replaces the table's, as "column" or "table.column".
	Time string `toml:"time,omitempty"`

	// Formula is arithmetic on other metrics, each in its unit.
	Formula string `toml:"formula,omitempty"`

	// Unit and Scale replace those that follow from the columns.
	Unit  string  `toml:"unit,omitempty"`
	Scale float64 `toml:"scale,omitempty"`

	// Helper says that only formulas use the metric, so it is not offered.
	Helper bool `toml:"helper,omitempty"`
	// KeepsNull says that a sum or count with no rows is NULL beside other metrics, not zero.
	KeepsNull bool   `toml:"-"`
	Origin    string `toml:"-"`
}

// A Dimension is something to split or filter metrics by.
type Dimension struct {
	Name        string   `toml:"-"`
	Description string   `toml:"description"`
	Synonyms    []string `toml:"synonyms"`
	// SQL is an expression whose columns each name their table.
	SQL string `toml:"sql"`
	// Via names tables to pass through, where several paths lead to SQL's.
	Via []string `toml:"via"`
	// Values gives, for a stored value, the other words that people use for it.
	Values map[string][]string `toml:"values"`

	Origin string `toml:"-"`
}

// Table finds a table by its name in any case, with or without its schema.
func (s *Set) Table(name string) *Table {
	if s == nil {
		return nil
	}
	if i, ok := s.places[name]; ok {
		return s.Tables[i]
	}
	i := indexTable(len(s.Tables), name, func(i int) string { return s.Tables[i].Name })
	if i < 0 {
		return nil
	}
	return s.Tables[i]
}

// indexTable prefers the exact name, then one in another case, then the only
// one that differs by having or lacking a schema.
func indexTable(n int, name string, nameOf func(int) string) int {
	var folded, loose []int
	for i := range n {
		own := nameOf(i)
		switch {
		case own == name:
			return i
		case strings.EqualFold(own, name):
			folded = append(folded, i)
		case strings.EqualFold(BareName(own), name), strings.EqualFold(own, BareName(name)):
			loose = append(loose, i)
		}
	}
	switch {
	case len(folded) > 0:
		return folded[0]
	case len(loose) == 1:
		return loose[0]
	}
	return -1
}

// BareName returns a table's name without its schema.
func BareName(table string) string { return table[strings.LastIndex(table, ".")+1:] }

// Column returns what is said of a column, which may be nothing.
func (s *Set) Column(table, column string) Column {
	if t := s.Table(table); t != nil {
		for name, c := range t.Columns {
			if strings.EqualFold(name, column) {
				return *c
			}
		}
	}
	return Column{}
}

// Metric finds a metric by its name in any case.
func (s *Set) Metric(name string) *Metric {
	if s == nil {
		return nil
	}
	return first(s.Metrics, func(m *Metric) bool { return strings.EqualFold(m.Name, name) })
}

// Dimension finds a dimension by its name in any case.
func (s *Set) Dimension(name string) *Dimension {
	if s == nil {
		return nil
	}
	return first(s.Dimensions, func(d *Dimension) bool { return strings.EqualFold(d.Name, name) })
}

func first[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// Grains are the spans of time that any dated metric can be split by. No
// metric or dimension may have one of these names.
var Grains = []string{"day", "week", "month", "quarter", "year"}
