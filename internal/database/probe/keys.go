package probe

import (
	"slices"
	"strings"
)

// keys lists the sets of columns that are known to be unique in a relation. An empty set means that it has one row.
func (p *planner) keys(r *relation) (keys [][]string) {
	if r.sub != nil {
		return p.outputKeys(r.sub)
	}
	if r.table == nil {
		return nil
	}
	if t := p.Definitions.Table(r.tableName); t != nil && t.Key != "" {
		keys = append(keys, []string{t.Key})
	}
	if len(r.table.PrimaryKey) > 0 {
		keys = append(keys, r.table.PrimaryKey)
	}
	for _, j := range p.Definitions.Joins {
		if j.To == r.tableName {
			keys = append(keys, j.ToColumns)
		}
	}
	return keys
}

func (p *planner) isKey(c column) bool {
	return slices.ContainsFunc(p.keys(c.rel), func(key []string) bool { return len(key) == 1 && strings.EqualFold(key[0], c.name) })
}

func (p *planner) outputKeys(b *block) (keys [][]string) {
	if keys, done := p.unique[b]; done {
		return keys
	}
	add := func(parts []*expr) {
		key := []string{}
		for _, e := range parts {
			i := slices.IndexFunc(b.outputs, func(o output) bool { return o.expr == e || e.column.known() && o.column == e.column })
			if i < 0 {
				return
			}
			key = append(key, b.outputs[i].name)
		}
		keys = append(keys, key)
	}
	switch {
	case b.distinct:
		var outputs []*expr
		for _, o := range b.outputs {
			outputs = append(outputs, o.expr)
		}
		add(outputs)
	case b.summarizes():
		add(b.groups)
	default:
		for _, r := range b.relations {
			if !p.isGrain(r) {
				continue
			}
			for _, key := range p.keys(r) {
				var columns []*expr
				for _, name := range key {
					columns = append(columns, &expr{column: r.column(name)})
				}
				add(columns)
			}
		}
	}
	p.unique[b] = keys
	return keys
}

// fixed lists the relations of a block that have only one row to offer, once
// the rows of some relations and the values of some columns are given.
func (p *planner) fixed(b *block, given []*relation, values []column) []*relation {
	known := func(c column) bool {
		return c.rel.block != b || slices.Contains(given, c.rel) || slices.Contains(values, c)
	}
	for before := -1; before < len(given)+len(values); {
		before = len(given) + len(values)
		for _, e := range b.conditions() {
			if !e.is(operatorExpr, "=") || len(e.args) != 2 {
				continue
			}
			for i, side := range e.args {
				if side.column.known() && !known(side.column) && all(e.args[1-i].columns(), known) {
					values = append(values, side.column)
				}
			}
		}
		for _, r := range b.relations {
			settled := func(key []string) bool {
				return all(key, func(name string) bool { return slices.Contains(values, r.column(name)) })
			}
			if !slices.Contains(given, r) && slices.ContainsFunc(p.keys(r), settled) {
				given = append(given, r)
			}
		}
	}
	return given
}

// isGrain reports whether the keys show that each row of a relation is in its block's join at most once.
func (p *planner) isGrain(r *relation) bool {
	return len(p.fixed(r.block, []*relation{r}, nil)) == len(r.block.relations)
}
