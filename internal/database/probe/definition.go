package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// definitions looks for a table that should not be read, and for conditions that are missing.
func (p *planner) definitions() {
	for _, r := range p.relations() {
		t := p.Definitions.Table(r.tableName)
		switch {
		case r.table == nil || t == nil:
		case t.Instead != "":
			p.report(Finding{Definition, p.say(notice.ProbeInstead, t.Name, t.Instead), "Read " + t.Instead + " instead."})
		case t.Withheld:
			p.cannotCheck(Definition)
		default:
			for _, rule := range p.always(t.Name) {
				p.requireAlways(r, rule)
			}
			p.metricsOf(r)
		}
	}
}

func (p *planner) cannotCheck(kind Kind) {
	p.add(kind, func(context.Context) (*doubt, error) { return nil, errors.New("a definition cannot be applied") })
}

// own lists the statement's conditions on the columns of a rule, in one relation of its table.
func (p *planner) own(r *relation, rule *rule) []*expr {
	return slices.DeleteFunc(p.conditions(), func(e *expr) bool {
		return !e.reads(func(c column) bool { return c.rel == r && rule.concerns(c) })
	})
}

func (r *rule) among(conditions []*expr) bool {
	return slices.ContainsFunc(conditions, func(e *expr) bool { return canonical(e) == r.form })
}

// shows reports whether the result is split by a column of the rule or lists it, so that nothing is mixed in unseen.
func (p *planner) shows(r *relation, rule *rule) bool {
	shown := func(e *expr) bool {
		return !e.empty() && !e.has((*expr).isAggregate) && e.reads(func(c column) bool { return c.rel == r && rule.concerns(c) })
	}
	return slices.ContainsFunc(p.top.outputs, func(o output) bool { return shown(o.expr) }) ||
		slices.ContainsFunc(p.blocks, func(b *block) bool { return slices.ContainsFunc(b.groups, shown) })
}

// computesWith reports whether an output is worked out from a column of the rule, as a rate is.
func (p *planner) computesWith(r *relation, rule *rule) bool {
	uses := func(e *expr) bool {
		return !e.is(columnExpr) && e.reads(func(c column) bool { return c.rel == r && rule.concerns(c) })
	}
	return slices.ContainsFunc(p.blocks, func(b *block) bool {
		return uses(b.having) || slices.ContainsFunc(b.outputs, func(o output) bool { return uses(o.expr) })
	})
}

func (p *planner) requireAlways(r *relation, rule *rule) {
	if rule.table == nil || rule.table.tableName != r.tableName {
		p.requireElsewhere(r, rule, func() string { return p.say(notice.ProbeAlways, rule.String(), r.tableName) })
		return
	}
	own := p.own(r, rule)
	wantsTheRest := slices.ContainsFunc(own, func(e *expr) bool { return contradict(e, rule.expr) })
	if rule.among(own) || wantsTheRest || p.shows(r, rule) {
		return
	}
	condition := rule.on(p, r)
	f := Finding{Definition, p.say(notice.ProbeAlways, rule.String(), r.tableName), "Add the condition " + tidy(condition) + "."}
	p.require(f, len(own) > 0 || p.computesWith(r, rule), p.restrict(r, condition))
}

// require adds the probe of a missing condition. One that the statement has
// its own version of is reported only on a measured difference.
func (p *planner) require(f Finding, hasOwn bool, edits []edit) {
	p.add(Definition, func(ctx context.Context) (*doubt, error) {
		d, err := p.correct(ctx, f, edits...)
		if err != nil && hasOwn {
			return nil, err
		}
		d.unlessEmptied = hasOwn
		return d, err
	})
}

// tidy takes the parentheses off a condition for a model to read.
func tidy(condition string) string {
	text := strings.Join(strings.Fields(condition[1:len(condition)-1]), " ")
	if strings.Contains(strings.ToLower(text), " or ") {
		return "(" + text + ")"
	}
	return text
}

// restrict returns the edits that keep only the rows of a relation that meet a condition.
func (p *planner) restrict(r *relation, condition string) []edit {
	if r.optional { // in WHERE it would drop the other side's rows too
		return []edit{r.replace(fmt.Sprintf("SELECT * FROM %s WHERE %s", p.text(r.whole), condition))}
	}
	return r.block.require(condition)
}

// requireElsewhere checks a rule about a table that r joins to, and that the statement need not read.
func (p *planner) requireElsewhere(r *relation, rule *rule, text func() string) {
	if rule.table == nil {
		if rule.in == nil || !rule.among(p.conditions()) {
			p.cannotCheck(Definition)
		}
		return
	}
	path := p.path(r.tableName, rule.table.tableName)
	if rule.among(p.conditions()) {
		return
	}
	if len(path) == 0 {
		p.cannotCheck(Definition)
		return
	}
	condition := rule.on(p, rule.table)
	for i, join := range slices.Backward(path) {
		from := p.DB.Ident(join.FromColumns[0])
		if i == 0 {
			from = p.ref(column{r, join.FromColumns[0]})
		}
		condition = fmt.Sprintf("(%s IS NULL OR %[1]s IN (SELECT %s FROM %s WHERE %s))",
			from, p.DB.Ident(join.ToColumns[0]), p.DB.TableName(*p.table(join.To)), condition)
	}
	fix := fmt.Sprintf("Join %s and add the condition %s.", rule.table.tableName, tidy(rule.on(p, rule.table)))
	p.require(Finding{Definition, text(), fix}, false, p.restrict(r, condition))
}

// path returns the shortest chain of joins, each on one column, from many rows of a table to one of another.
func (p *planner) path(from, to string) []definitions.Join {
	paths, queue := map[string][]definitions.Join{from: nil}, []string{from}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, j := range p.Definitions.Joins {
			if _, seen := paths[j.To]; j.From == queue[0] && !seen && len(j.FromColumns) == 1 {
				paths[j.To], queue = append(slices.Clone(paths[j.From]), j), append(queue, j.To)
			}
		}
	}
	return paths[to]
}
