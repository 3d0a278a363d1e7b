package probe

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
)

// counted returns the trail to what a count is of, going by its alias or by the question, and whether either says.
func (p *planner) counted(b *block, e *expr) (t trail, by string, named bool) {
	var heads []string
	i := slices.IndexFunc(b.outputs, func(o output) bool { return o.expr == e })
	if i >= 0 && b.outputs[i].aliased && p.asked.head(b.outputs[i].name) != "" {
		heads = append(heads, p.asked.head(b.outputs[i].name))
	}
	counts := slices.DeleteFunc(b.parts(), func(e *expr) bool { return !e.is(callExpr, "count") })
	if head, asks := p.asked.counted(); b == p.top && i >= 0 && len(counts) == 1 && asks {
		heads = append(heads, head)
	} else if b == p.top && i >= 0 && len(heads) == 0 && !asks {
		for _, m := range p.countMetrics() {
			if p.named(m) {
				heads = append(heads, p.asked.head(m.Name))
			}
		}
	}
	for _, head := range heads {
		found, reference := p.trailTo(b, head)
		if len(found) > 0 && reference == "" && !p.mayRepeat(found) {
			return nil, "", true
		}
		if len(t) == 0 {
			t, by = found, reference
		}
	}
	return t, by, len(t) > 0
}

// countMetrics lists the metrics that count a table's rows.
func (p *planner) countMetrics() []*definitions.Metric {
	return slices.DeleteFunc(slices.Clone(p.Definitions.Metrics), func(m *definitions.Metric) bool {
		sql := strings.ToLower(m.SQL)
		return !strings.HasPrefix(sql, "count") || strings.Contains(sql, "distinct")
	})
}

// trailTo finds the table that a noun names among those that a block reads, or else among those that they refer to.
func (p *planner) trailTo(b *block, head string) (t trail, by string) {
	isNamed := func(table string) bool {
		return head != "" && (p.asked.head(definitions.BareName(table)) == head ||
			slices.ContainsFunc(p.countMetrics(), func(m *definitions.Metric) bool { return m.Table == table && p.asked.head(m.Name) == head }))
	}
	trails := tableTrails(b, 4)
	for _, t := range trails {
		if isNamed(t.end().tableName) {
			return t, ""
		}
	}
	for _, t := range trails {
		for _, j := range p.Definitions.Joins {
			if j.From == t.end().tableName && len(j.FromColumns) == 1 && isNamed(j.To) {
				return t, j.FromColumns[0]
			}
		}
	}
	return nil, ""
}

func tableTrails(b *block, depth int) (trails []trail) {
	for _, r := range b.relations {
		if r.table != nil {
			trails = append(trails, trail{r})
		} else if depth > 0 && passesRows(r) {
			for _, inner := range tableTrails(r.sub, depth-1) {
				trails = append(trails, append(trail{r}, inner...))
			}
		}
	}
	return trails
}
