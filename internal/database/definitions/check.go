package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// check reports the mistakes that show without the database.
func (s *Set) check() error {
	var all []error
	report := func(origin, entry string, err error) {
		if err != nil {
			all = append(all, fmt.Errorf("%s: %s: %w", origin, entry, err))
		}
	}
	for _, t := range s.Tables {
		report(t.Origin, "table "+t.Name, s.checkTable(t))
	}
	for _, j := range s.Joins {
		if j.From == "" || j.To == "" || len(j.FromColumns) != len(j.ToColumns) {
			report(j.Origin, "join", errors.New(`want from and to, each as "table.column" or as "table.a, table.b"`))
		}
	}
	for _, m := range s.Metrics {
		report(m.Origin, "metric "+m.Name, s.checkMetric(m))
	}
	for _, d := range s.Dimensions {
		report(d.Origin, "dimension "+d.Name, s.checkDimension(d))
	}
	return errors.Join(all...)
}

// checkRepeats reports the tables and columns that a file describes twice, since one entry would
// replace the other. It is for a file that s has yet to take in.
func (s *Set) checkRepeats(file *Set) error {
	var all []error
	tables := map[string]*Table{}
	for _, t := range file.Tables {
		name := strings.ToLower(cmp.Or(s.Table(t.Name), t).Name)
		if other := tables[name]; other != nil {
			all = append(all, fmt.Errorf("%s: table %s: %w", t.Origin, t.Name, describedAt(other.Origin)))
		}
		tables[name] = t
		columns := map[string]string{}
		for _, column := range slices.Sorted(maps.Keys(t.Columns)) {
			if other := columns[strings.ToLower(column)]; other != "" {
				all = append(all, fmt.Errorf("%s: table %s: %s and %s are the same column; keep one entry", t.Origin, t.Name, other, column))
			}
			columns[strings.ToLower(column)] = column
		}
	}
	return errors.Join(all...)
}

func describedAt(origin string) error {
	return fmt.Errorf("%s describes the same table; keep one entry", origin)
}

// checkSynonyms reports those of a file's synonyms that also name another metric of s.
func (s *Set) checkSynonyms(file *Set) error {
	wording := func(name string) string { return clip.OneLine(strings.ToLower(strings.ReplaceAll(name, "_", " "))) }
	named := map[string][]*Metric{}
	for _, m := range s.Metrics {
		for _, name := range append([]string{m.Name}, m.Synonyms...) {
			named[wording(name)] = append(named[wording(name)], m)
		}
	}
	var all []error
	for _, m := range file.Metrics {
		for _, synonym := range m.Synonyms {
			other := first(named[wording(synonym)], func(other *Metric) bool { return other != m && !other.Helper })
			if other != nil && !m.Helper {
				all = append(all, fmt.Errorf("%s: metric %s: synonyms: %q also names the metric %s", m.Origin, m.Name, synonym, other.Name))
			}
		}
	}
	return errors.Join(all...)
}

func (s *Set) checkTable(t *Table) error {
	if other := s.Table(t.Instead); t.Instead != "" && other != nil && other.Instead != "" {
		return fmt.Errorf("instead: %s is itself replaced by %s", t.Instead, other.Instead)
	}
	for name, c := range t.Columns {
		if err := checkScale(c.Scale); err != nil {
			return fmt.Errorf("column %s: %w", name, err)
		}
	}
	return checkSQL("always", t.Always)
}

func checkScale(scale float64) error {
	if scale < 0 || math.IsNaN(scale) || math.IsInf(scale, 0) {
		return errors.New("scale: want a number above zero, such as 0.01 for cents")
	}
	return nil
}

func checkSQL(key, sql string) error {
	if _, err := Scan(sql); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

func checkName(name string) error {
	switch {
	case !plain(name):
		return errors.New("a name has only letters, digits and _; put other wordings in synonyms")
	case slices.Contains(Grains, strings.ToLower(name)):
		return errors.New("that name is taken: any metric whose table has a time can already be split by it")
	}
	return nil
}

func (s *Set) checkMetric(m *Metric) error {
	if err := errors.Join(checkName(m.Name), checkScale(m.Scale)); err != nil {
		return err
	}
	replaced := s.Table(m.Table)
	switch {
	case s.Metric(m.Name) != m:
		return errors.New("another metric has that name")
	case m.Formula != "" && m.Table+m.SQL+m.Filter+m.Time != "":
		return errors.New("a formula has no table, sql, filter or time; give those to the metrics that it names")
	case m.Formula != "":
		return s.checkFormula(m, nil, map[*Metric]bool{})
	case m.Table == "" || m.SQL == "":
		return errors.New("want table and sql, or a formula")
	case replaced != nil && replaced.Instead != "":
		return fmt.Errorf("table: %s is replaced by %s", m.Table, replaced.Instead)
	}
	if err := errors.Join(checkSQL("sql", m.SQL), checkSQL("filter", m.Filter)); err != nil {
		return err
	}
	if tokens, _ := Scan(m.SQL); !slices.ContainsFunc(tokens, func(t Token) bool { return t.Kind == Function }) {
		return fmt.Errorf("sql: want an aggregate, such as SUM(%s)", m.SQL)
	}
	return nil
}

// checkFormula follows m's formula down. Above are the formulas that led to it.
func (s *Set) checkFormula(m *Metric, above []*Metric, sound map[*Metric]bool) error {
	if m.Formula == "" || sound[m] {
		return nil
	}
	if slices.Contains(above, m) {
		return fmt.Errorf("formula: %s is defined by itself", m.Name)
	}
	if err := checkSQL("formula", m.Formula); err != nil {
		return err
	}
	names := Names(m.Formula)
	if tokens, _ := Scan(m.Formula); len(names) == 0 ||
		slices.ContainsFunc(tokens, func(t Token) bool { return t.Subquery > 0 }) {
		return errors.New("formula: want arithmetic on other metrics")
	}
	for _, name := range names {
		part := s.Metric(name.Column)
		if part == nil || name.Table != "" {
			return fmt.Errorf("formula: there is no metric %s", name.Raw)
		}
		if err := s.checkFormula(part, append(above, m), sound); err != nil {
			return err
		}
	}
	sound[m] = true
	return nil
}

func (s *Set) checkDimension(d *Dimension) error {
	if err := errors.Join(checkName(d.Name), checkSQL("sql", d.SQL)); err != nil {
		return err
	}
	names := Names(d.SQL)
	switch {
	case s.Dimension(d.Name) != d || s.Metric(d.Name) != nil:
		return errors.New("a metric or another dimension has that name")
	case !slices.ContainsFunc(names, func(t Token) bool { return t.Table != "" }):
		return errors.New(`sql: want a column with its table, such as "orders.channel"`)
	}
	return nil
}
