package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/switchboard/switchboard/internal/expert/lessons"
)

// Taught returns s with some lessons, in order, and the ids of those that no longer fit it.
func (s *Set) Taught(all []lessons.Lesson) (_ *Set, misfits []string) {
	for _, l := range all {
		amended, err := s.Amend(l)
		if err != nil {
			misfits = append(misfits, l.ID)
			continue
		}
		s = amended
	}
	return s, misfits
}

// Amend returns s with one lesson. A lesson changes only the metrics that it
// names. What such a metric was before stays as a helper, and formulas go on using
// that: if revenue comes to exclude refunds, revenue - refunded must not take them off twice.
//
// The helper is named after the lesson, so a file that has taken in [Set.Since] is not amended again.
func (s *Set) Amend(l lessons.Lesson) (*Set, error) {
	out := *cmp.Or(s, &Set{})
	out.Metrics = slices.Clone(out.Metrics)
	for _, c := range l.Changes {
		if err := out.change(c, l); err != nil {
			return nil, fmt.Errorf("metric %s: %w", c.Name, err)
		}
	}
	for _, m := range out.changedSince(s) {
		if err := out.checkMetric(m); err != nil {
			return nil, fmt.Errorf("metric %s: %w", m.Name, err)
		}
	}
	return &out, nil
}

// OriginOf is the Origin of the metrics that a lesson defines.
func OriginOf(l lessons.Lesson) string { return "learned definition " + l.ID }

func (s *Set) change(c lessons.Change, l lessons.Lesson) error {
	m := &Metric{Name: c.Name, Table: c.Table, SQL: c.SQL, Filter: c.Filter, Time: c.Time, Formula: c.Formula, Origin: OriginOf(l)}
	if m.Helper = c.Name != l.Metric(); !m.Helper {
		m.Description = l.Statement
	}
	old, suffix := s.Metric(c.Name), "_before_"+l.ID
	switch {
	case s.Dimension(c.Name) != nil:
		return errors.New("a dimension has that name")
	case old == nil:
		s.Metrics = append(s.Metrics, m)
		return nil
	case old.Origin == m.Origin:
		return errors.New("it is defined twice")
	case s.Metric(old.Name+suffix) != nil:
		return nil
	}
	if err := errors.Join(checkSQL("formula", c.Formula), checkSQL("filter", c.Filter)); err != nil {
		return err
	}
	before := *old
	before.Name, before.Helper, before.Synonyms = old.Name+suffix, true, nil
	for i, other := range s.Metrics {
		if formula := renamed(other.Formula, old.Name, before.Name); formula != other.Formula {
			s.Metrics[i] = new(*other)
			s.Metrics[i].Formula = formula
		}
	}
	switch {
	case c.Formula != "":
		m.Formula = renamed(c.Formula, old.Name, before.Name)
	case c.Table+c.SQL == "":
		*m = s.narrowed(*old, c.Filter, l)
	case strings.EqualFold(c.Table, old.Table):
		if m.Time, m.Via = cmp.Or(c.Time, old.Time), old.Via; c.SQL == old.SQL {
			m.Unit, m.Scale = old.Unit, old.Scale
		}
	}
	m.Name, m.Synonyms, m.Helper, m.Description = old.Name, old.Synonyms, old.Helper, l.Statement
	if old.Description != "" {
		m.Description += " (was: " + old.Description + ")"
	}
	s.Metrics[slices.Index(s.Metrics, old)] = m
	s.Metrics = append(s.Metrics, &before)
	return nil
}

// narrowed returns m over only the rows that meet a condition. The parts of a formula get narrowed copies.
func (s *Set) narrowed(m Metric, condition string, l lessons.Lesson) Metric {
	m.Origin = OriginOf(l)
	switch {
	case m.Formula == "" && m.Filter == "":
		m.Filter = condition
	case m.Formula == "":
		m.Filter = enclosedIfLoose(m.Filter) + " AND " + enclosedIfLoose(condition)
	}
	for _, name := range Names(m.Formula) {
		own := name.Column + "_in_" + l.ID
		if part := s.Metric(name.Column); part != nil && s.Metric(own) == nil {
			copied := s.narrowed(*part, condition, l)
			copied.Name, copied.Helper, copied.Synonyms = own, true, nil
			s.Metrics = append(s.Metrics, &copied)
		}
		m.Formula = renamed(m.Formula, name.Column, own)
	}
	return m
}

// enclosedIfLoose makes a condition safe to join with AND.
func enclosedIfLoose(condition string) string {
	tokens, _ := Scan(condition) // it has been checked
	if slices.ContainsFunc(tokens, func(t Token) bool { return t.Is("or", "xor", "|") }) {
		return "(" + Write(tokens) + ")"
	}
	return Write(tokens)
}

// renamed returns a formula with another name for one metric.
func renamed(formula, from, to string) string {
	tokens, _ := Scan(formula) // it has been checked
	for i, t := range tokens {
		if t.Kind == Name && strings.EqualFold(t.Column, from) {
			tokens[i].Raw = to
			formula = Write(tokens)
		}
	}
	return formula
}

func (s *Set) changedSince(base *Set) []*Metric {
	return slices.DeleteFunc(slices.Clone(s.Metrics), func(m *Metric) bool { return base.Metric(m.Name) == m })
}

// Since writes, as a definitions file has them, the metrics that lessons have
// added to base or changed in it. If fitted is not nil, it keeps to those that that has.
func (s *Set) Since(base, fitted *Set) string {
	if s == nil {
		return ""
	}
	var entries []string
	for _, m := range s.changedSince(base) {
		if fitted != nil && fitted.Metric(m.Name) == nil {
			continue
		}
		key := m.Name
		if strings.ContainsFunc(key, func(r rune) bool { return r > 'z' }) {
			key = strconv.Quote(key)
		}
		keys, _ := toml.Marshal(m) // it holds only what TOML can
		entries = append(entries, "[metrics."+key+"]\n"+string(keys))
	}
	return strings.Join(entries, "\n")
}
