package sql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

// define adds the database's metrics to a view, within a budget of tokens. The
// list is the same for every question; the SQL is of those that the question touches.
func (v *view) define(topic string, tokens int) {
	c := v.source.measured()
	if c == nil {
		return
	}
	v.Metrics = listing(c, true)
	if model.Tokens(v.Metrics) > tokens {
		v.Metrics = clip.Tokens(listing(c, false), tokens)
	}
	const most = 3
	var lines []string
	touched := asked.Touched(c, topic)
	for _, m := range touched[:min(len(touched), most)] {
		lines = append(lines, m.Name+" = "+c.Explain(m))
		for _, base := range c.Bases(m) {
			if line := base.Name + " = " + c.Explain(base); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	v.MetricSQL = clip.Tokens(strings.Join(slices.Compact(lines), "\n"), tokens/2)
}

func listing(c *metrics.Catalog, described bool) string {
	const mostRunes = 90
	var lines []string
	for _, m := range c.Metrics {
		line := m.Name
		if described && len(m.Synonyms) > 0 {
			line += " (" + strings.Join(m.Synonyms, ", ") + ")"
		}
		if described && m.Description != "" {
			line += ": " + clip.Line(m.Description, mostRunes)
		}
		lines = append(lines, line)
	}
	if names := c.DimensionNames(); len(names) > 0 {
		lines = append(lines, "Dimensions: "+strings.Join(names, ", "))
	}
	return strings.Join(lines, "\n")
}

// described returns a schema as the model is shown it: with the definitions'
// descriptions, conditions, units and joins, and without the tables that they replace.
func (s *source) described(schema *database.Schema) *database.Schema {
	if s.Definitions == nil || schema == nil {
		return schema
	}
	set := s.defined(schema)
	s.fitted.mu.Lock()
	defer s.fitted.mu.Unlock()
	if s.fitted.describedFrom == schema {
		return s.fitted.described
	}
	s.fitted.describedFrom = schema
	s.fitted.described = schema.Edited(func(name string, t *database.Table) (keep bool) {
		own := set.Table(name)
		t.Comment = sentences(t.Comment, own.Description)
		if own.Always != "" { // first, since a long comment is cut
			t.Comment = sentences("Always filter: "+own.Always, t.Comment)
		}
		for i := range t.Columns {
			c := set.Column(name, t.Columns[i].Name)
			unit, values := c.Unit, ""
			if c.Scale != 0 && c.Scale != 1 {
				unit = strings.TrimSuffix(fmt.Sprintf("multiply by %s for %s", strconv.FormatFloat(c.Scale, 'f', -1, 64),
					unit), " for ")
			}
			if len(c.Values) > 0 {
				values = "one of " + strings.Join(c.Values, ", ")
			}
			t.Columns[i].Comment = sentences(unit, c.Description, values, t.Columns[i].Comment)
		}
		for _, j := range set.Joins {
			known := slices.ContainsFunc(t.ForeignKeys, func(k database.ForeignKey) bool {
				return slices.Equal(k.Columns,
					j.FromColumns)
			})
			if j.From == name && !known {
				t.ForeignKeys = append(t.ForeignKeys, database.ForeignKey{Columns: j.FromColumns, Table: j.To, To: j.ToColumns})
			}
		}
		return own.Instead == ""
	})
	return s.fitted.described
}

// sentences joins the texts that are not empty, each once.
func sentences(texts ...string) string {
	var kept []string
	for _, text := range texts {
		text = strings.TrimSuffix(strings.TrimSpace(text), ".")
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, ". ")
}
