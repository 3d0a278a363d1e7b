package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// lossyJoins looks for an inner join that is there to label rows, and drops those that it has no label for.
func (p *planner) lossyJoins() {
	for _, b := range p.blocks {
		isPlain := func(r *relation) bool { return !r.whole.empty() && (r.left || !r.optional) }
		correlated := slices.ContainsFunc(b.parts(), func(e *expr) bool { return e.column.known() && e.column.rel.block != b })
		// In a ranking of groups, the rows without a label are no candidate.
		ranks := (b.limited || p.top.limited || b.having != nil) && (b.summarizes() || p.top.summarizes())
		if b.isTest || correlated || ranks || !all(b.relations, isPlain) {
			continue
		}
		for _, e := range b.conditions() {
			if isJoin(e) {
				p.lossyJoin(b, e.args[0].column, e.args[1].column)
				p.lossyJoin(b, e.args[1].column, e.args[0].column)
			}
		}
	}
}

func isJoin(e *expr) bool {
	return e.is(operatorExpr, "=") && len(e.args) == 2 && e.args[0].column.known() && e.args[1].column.known() &&
		e.args[0].column.rel != e.args[1].column.rel
}

func touches(e *expr, relations []*relation) bool {
	return slices.ContainsFunc(e.columns(), func(c column) bool { return slices.Contains(relations, c.rel) }) ||
		e.reads(func(c column) bool { return slices.Contains(relations, c.rel) })
}

func (p *planner) lossyJoin(b *block, reference, key column) {
	origin, parent := reference.origin(), key.rel
	if parent.table == nil || parent.optional || reference.rel.optional || !origin.known() || origin.rel.table == nil ||
		!p.isKey(key) || p.isKey(origin) {
		return
	}
	large := p.Profile.Large(origin.rel.tableName) || p.Profile.Large(parent.tableName)
	labels := beyond(b, reference.rel, parent)
	if large && !p.mayBeNull(reference) || p.mindsNulls(reference) || !p.onlyLabels(b, labels, origin.rel, parent) {
		return
	}
	unlabelled := p.ref(reference) + " IS NULL"
	if !large {
		unlabelled += fmt.Sprintf(" OR %s NOT IN (SELECT %s FROM %s WHERE %[2]s IS NOT NULL)", p.ref(reference), p.DB.Ident(key.name),
			p.tableOf(key))
	}
	sql := fmt.Sprintf("%sSELECT COUNT(*) FROM %s AND (%s)", b.with(), p.without(b, labels), unlabelled)
	p.add(Null, func(ctx context.Context) (*doubt, error) {
		cells, err := p.row(ctx, "%s", sql)
		if err != nil || count(cells[0]) == 0 {
			return nil, err
		}
		text := p.say(notice.ProbeLossyJoin, count(cells[0]), parent.tableName, origin.String())
		return &doubt{Finding: Finding{Null, text, "If they should count, use LEFT JOIN " + parent.tableName + "."}}, nil
	})
}

// beyond lists parent and the relations that are joined to child only through it.
func beyond(b *block, child, parent *relation) []*relation {
	near := []*relation{child}
	for range b.relations {
		for _, e := range b.conditions() {
			if !touches(e, near) || touches(e, []*relation{parent}) {
				continue
			}
			for _, c := range e.columns() {
				if !slices.Contains(near, c.rel) {
					near = append(near, c.rel)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(b.relations), func(r *relation) bool { return slices.Contains(near, r) })
}

// onlyLabels reports whether some relations are joined to name or split the other rows, or
// only for the condition that they always have, and not to choose among the rows.
func (p *planner) onlyLabels(b *block, labels []*relation, child, parent *relation) bool {
	hasAlways := false
	for _, e := range p.conditions() {
		switch {
		case isJoin(e) || !touches(e, labels):
		case !p.isAlways(e):
			return false
		default:
			hasAlways = true
		}
	}
	isMeasure := func(e *expr) bool { return e.isAggregate() && touches(e, labels) }
	if slices.ContainsFunc(p.parts(), isMeasure) {
		return false
	}
	shown := slices.ContainsFunc(b.groups, func(g *expr) bool { return touches(g, labels) }) ||
		slices.ContainsFunc(b.outputs, func(o output) bool { return touches(o.expr, labels) })
	if shown {
		// A list of the labels themselves has no rows to lose.
		return !all(b.outputs, func(o output) bool { return touches(o.expr, labels) })
	}
	byDefinition := slices.ContainsFunc(p.Definitions.Metrics, func(m *definitions.Metric) bool {
		return m.Table == child.tableName && strings.Contains(m.Filter, definitions.BareName(parent.tableName)+".")
	})
	return hasAlways && !byDefinition && !p.asked.mentions(definitions.BareName(parent.tableName))
}

// without writes the block's FROM and WHERE clauses as they would be without some relations.
func (p *planner) without(b *block, gone []*relation) string {
	kept := func(conditions []*expr) string {
		texts := []string{}
		for _, e := range conditions {
			if !touches(e, gone) {
				texts = append(texts, "("+p.text(e.span)+")")
			}
		}
		return strings.Join(texts, " AND ")
	}
	var from string
	for _, r := range b.relations {
		join := " JOIN "
		if r.left {
			join = " LEFT JOIN "
		}
		switch {
		case slices.Contains(gone, r):
		case from == "":
			from = p.text(r.whole)
		case kept(r.on) == "":
			from += " CROSS JOIN " + p.text(r.whole)
		case len(r.using) > 0:
			from += join + p.text(r.whole) + " USING (" + strings.Join(r.using, ", ") + ")"
		default:
			from += join + p.text(r.whole) + " ON " + kept(r.on)
		}
	}
	return strings.TrimSuffix(from+" WHERE 1 = 1 AND "+kept(b.where.conjuncts()), " AND ")
}
