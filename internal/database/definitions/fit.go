package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
)

// For returns the definitions that hold in a schema, with its names spelt as
// the schema spells them, and with its own keys and foreign keys added. Every
// table of the schema has an entry. Whatever reads a table or column that the
// schema lacks, because it is hidden or misspelt, is left out.
//
// The error lists what was left out. It is for the operator alone, and the
// Set is usable all the same.
func (s *Set) For(schema *database.Schema) (*Set, error) {
	f := &fitter{schema: schema, names: schema.Names(), out: &Set{places: map[string]int{}}}
	s = cmp.Or(s, &Set{})
	for i, t := range schema.Tables {
		entry := &Table{Name: f.names[i]}
		if len(t.PrimaryKey) == 1 {
			entry.Key = t.PrimaryKey[0]
		}
		f.out.Tables, f.out.places[entry.Name] = append(f.out.Tables, entry), i
	}
	for _, t := range s.Tables {
		f.fitTable(t)
	}
	for _, j := range s.Joins {
		f.report(j.Origin, "join", f.fitJoin(j))
	}
	f.addForeignKeys()
	f.fitMetrics(s)
	for _, d := range s.Dimensions {
		f.report(d.Origin, "dimension "+d.Name, f.fitDimension(*d))
	}
	return f.out, errors.Join(f.problems...)
}

type fitter struct {
	schema   *database.Schema
	names    []string // of the schema's tables, as are out.Tables
	out      *Set
	problems []error
}

func (f *fitter) report(origin, entry string, err error) {
	if err != nil && origin != "" {
		f.problems = append(f.problems, fmt.Errorf("%s: %s: %w", origin, entry, err))
	}
}

func (f *fitter) table(name string) (int, error) {
	if i, ok := f.out.places[name]; ok {
		return i, nil
	}
	i := indexTable(len(f.names), name, func(i int) string { return f.names[i] })
	if i < 0 {
		return i, fmt.Errorf("there is no table %s, or it is hidden", name)
	}
	return i, nil
}

// column returns the schema's spelling of a table and one of its columns.
func (f *fitter) column(table, column string) (string, string, error) {
	i, err := f.table(table)
	if err != nil {
		return "", "", err
	}
	for _, c := range f.schema.Tables[i].Columns {
		if strings.EqualFold(c.Name, column) {
			return f.names[i], c.Name, nil
		}
	}
	return "", "", fmt.Errorf("%s has no column %s, or it is hidden", table, column)
}

// time fits a "column" of home, or a "table.column".
func (f *fitter) time(home, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	table, column := SplitName(name)
	table, column, err := f.column(cmp.Or(table, home), column)
	if err != nil || table == home {
		return column, err
	}
	return table + "." + column, nil
}

// expression checks that all that sql reads is in the schema. A column without a table is home's.
func (f *fitter) expression(home, sql string) error {
	tokens, err := Scan(sql)
	if err != nil {
		return err
	}
	for i, t := range tokens {
		switch {
		case t.Kind != Name:
		case t.Subquery > 0:
			err = f.inSubquery(home, tokens, i)
		default:
			_, _, err = f.column(cmp.Or(t.Table, home), t.Column)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inSubquery checks tokens[i], which is a table, an alias or a column.
func (f *fitter) inSubquery(home string, tokens []Token, i int) error {
	t, own := tokens[i], Sources(tokens, tokens[i].Subquery)
	if table := own[strings.ToLower(t.Raw)]; table != "" {
		_, err := f.table(table)
		return err
	}
	if t.Table != "" {
		_, _, err := f.column(cmp.Or(own[strings.ToLower(t.Table)], t.Table), t.Column)
		return err
	}
	for _, table := range own {
		if _, _, err := f.column(table, t.Column); err == nil {
			return nil
		}
	}
	_, _, err := f.column(home, t.Column)
	return err
}

// Sources maps the lower-case names and aliases of the tables that a subquery reads to those tables.
func Sources(tokens []Token, subquery int) map[string]string {
	sources := map[string]string{}
	for i, t := range tokens {
		if t.Kind != Name || t.Subquery != subquery || !at(tokens, i-1).Is("from", "join") || at(tokens, i-4).Is("extract") {
			continue
		}
		table := strings.TrimPrefix(t.Table+"."+t.Column, ".")
		sources[strings.ToLower(t.Raw)], sources[strings.ToLower(t.Column)] = table, table
		alias := at(tokens, i+1)
		if alias.Is("as") {
			alias = at(tokens, i+2)
		}
		if alias.Kind == Name {
			sources[strings.ToLower(alias.Column)] = table
		}
	}
	return sources
}

func (f *fitter) fitTable(t *Table) {
	report := func(key string, err error) bool {
		f.report(t.Origin, "table "+t.Name+key, err)
		return err == nil
	}
	i, err := f.table(t.Name)
	if !report("", err) {
		return
	}
	out := f.out.Tables[i]
	if out.Origin != "" && t.Origin == "" { // dbt has a table of this name in another schema too
		return
	}
	if sameFile(out.Origin, t.Origin) { // once with its schema and once without
		report("", describedAt(out.Origin))
		out.Always, out.Withheld = "", true
		return
	}
	out.Description, out.Origin, out.Columns = t.Description, t.Origin, map[string]*Column{}
	for name, c := range t.Columns {
		if _, name, err := f.column(out.Name, name); report("", err) {
			out.Columns[name] = c
		}
	}
	if t.Key != "" {
		if _, key, err := f.column(out.Name, t.Key); report(": key", err) {
			out.Key = key
		}
	}
	if t.Instead != "" {
		if other, err := f.table(t.Instead); report(": instead", err) {
			out.Instead = f.names[other]
		}
	}
	out.Time, err = f.time(out.Name, t.Time)
	report(": time", err)
	out.Withheld = !report(": always", f.expression(out.Name, t.Always))
	if !out.Withheld {
		out.Always = t.Always
	}
}

// sameFile reports whether two origins are lines of one file.
func sameFile(a, b string) bool {
	file, _, hasLine := strings.Cut(a, ":")
	return hasLine && strings.HasPrefix(b, file+":")
}

func (f *fitter) fitJoin(j Join) (err error) {
	j.FromColumns, j.ToColumns = slices.Clone(j.FromColumns), slices.Clone(j.ToColumns)
	for i := range j.FromColumns {
		j.From, j.FromColumns[i], err = f.column(j.From, j.FromColumns[i])
		if err != nil {
			return err
		}
		j.To, j.ToColumns[i], err = f.column(j.To, j.ToColumns[i])
		if err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(f.out.Joins, func(own Join) bool {
		return own.From == j.From && own.To == j.To && slices.Equal(own.FromColumns, j.FromColumns)
	}) {
		f.out.Joins = append(f.out.Joins, j)
	}
	return nil
}

// addForeignKeys adds those between tables that no declared join connects.
func (f *fitter) addForeignKeys() {
	declared := slices.Clone(f.out.Joins)
	for i, t := range f.schema.Tables {
		for _, k := range t.ForeignKeys {
			to, err := f.table(k.Table)
			if err == nil && !slices.ContainsFunc(declared,
				func(j Join) bool { return j.From == f.names[i] && j.To == f.names[to] }) {
				f.out.Joins = append(f.out.Joins, Join{From: f.names[i], To: f.names[to], FromColumns: k.Columns,
					ToColumns: k.To})
			}
		}
	}
}

func (f *fitter) fitMetrics(s *Set) {
	fitted := map[*Metric]*Metric{} // nil for one that is left out
	var fit func(m *Metric) *Metric
	fit = func(m *Metric) *Metric {
		if out, done := fitted[m]; done {
			return out
		}
		out := *m
		err := f.fitAggregate(&out)
		for _, name := range Names(m.Formula) {
			if fit(s.Metric(name.Column)) == nil {
				err = fmt.Errorf("it needs the metric %s", name.Column)
			}
		}
		f.report(m.Origin, "metric "+m.Name, err)
		fitted[m] = nil
		if err == nil {
			fitted[m] = &out
		}
		return fitted[m]
	}
	for _, m := range s.Metrics {
		if out := fit(m); out != nil {
			f.out.Metrics = append(f.out.Metrics, out)
		}
	}
}

func (f *fitter) fitAggregate(m *Metric) error {
	if m.Formula != "" {
		return nil
	}
	i, err := f.table(m.Table)
	if err != nil {
		return err
	}
	m.Table = f.names[i]
	if f.out.Tables[i].Withheld {
		return fmt.Errorf("the always condition of %s cannot be used", m.Table)
	}
	m.Time, err = f.time(m.Table, m.Time)
	return cmp.Or(err, f.fitVia(&m.Via), f.expression(m.Table, m.SQL), f.expression(m.Table, m.Filter))
}

func (f *fitter) fitVia(via *[]string) error {
	var fitted []string
	for _, name := range *via {
		i, err := f.table(name)
		if err != nil {
			return fmt.Errorf("via: %w", err)
		}
		fitted = append(fitted, f.names[i])
	}
	*via = fitted
	return nil
}

func (f *fitter) fitDimension(d Dimension) error {
	if err := cmp.Or(f.fitVia(&d.Via), f.expression(d.Home(), d.SQL)); err != nil {
		return err
	}
	f.out.Dimensions = append(f.out.Dimensions, &d)
	return nil
}

// Home returns the first table that the dimension's SQL names.
func (d *Dimension) Home() string {
	for _, name := range Names(d.SQL) {
		if name.Table != "" {
			return name.Table
		}
	}
	return ""
}
