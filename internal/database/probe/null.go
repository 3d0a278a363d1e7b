package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// nulls looks for rows that a NULL drops from a test or a sum, or adds to a count.
func (p *planner) nulls() {
	for _, b := range p.blocks {
		var negated []*expr
		for _, e := range b.parts() {
			if !slices.Contains(negated, e) {
				p.nullTest(e)
			}
			switch {
			case e.is(operatorExpr, "not"):
				negated = slices.AppendSeq(negated, e.args[0].all())
				p.notIn(e)
			case e.is(operatorExpr, "=", "<>") && len(e.args) == 2 && e.args[1].is(nullExpr):
				p.report(Finding{Null, p.say(notice.ProbeEqualsNull, p.text(e.span)), "Use IS NULL or IS NOT NULL."})
			case e.is(callExpr, "sum", "total") && len(e.args) == 1:
				p.nullTerms(e.args[0])
			case e.is(callExpr, "count") && len(e.args) == 0 && !e.windowed && e.filter == nil:
				p.unmatchedCounted(b, e)
			}
		}
	}
}

// mayBeNull reports whether it is worth asking. A large table is not scanned for NULLs that its profile has not seen.
func (p *planner) mayBeNull(c column) bool {
	for ; c.known() && !c.rel.optional; c = c.definition().column {
		if c.rel.table != nil {
			required := p.DB.Dialect() == "ClickHouse" && !strings.Contains(c.stored().Type, "Nullable")
			sampled := p.Profile.Large(c.rel.tableName) && !p.DB.Billed() // a preview says nothing of the other rows
			return !required && !p.isKey(c) && (!sampled || p.profiled(c).Nulls > 0)
		}
		if c.definition() == nil || c.definition().is(callExpr, "count", "coalesce", "ifnull") {
			return false
		}
	}
	return true
}

// mindsNulls reports whether the statement itself says what to do about a column's NULLs.
func (p *planner) mindsNulls(c column) bool {
	same := func(own column) bool { return own == c || own.origin().known() && own.origin() == c.origin() }
	return slices.ContainsFunc(p.parts(), func(e *expr) bool {
		return e.is(operatorExpr, "is null", "is not null") && slices.ContainsFunc(e.columns(), same)
	})
}

func nameColumn(c column) string {
	if c.origin().known() {
		return c.origin().String()
	}
	return c.name
}

// nullTest checks a test for "not this", which a NULL does not pass.
func (p *planner) nullTest(e *expr) {
	t, ok := asTest(e)
	if e.is(operatorExpr, "not") && e.args[0].column.known() { // NOT flag
		t, ok = test{expr: e, subject: e.args[0], column: e.args[0].column, negated: true}, true
	}
	if !ok || t.has(func(e *expr) bool {
		return e.is(callExpr, "coalesce", "ifnull") || e.is(operatorExpr, "distinct", "not distinct")
	}) {
		return
	}
	// <> '' and <> 0 ask for rows that have a value, while flag = 0 asks for those that lack the flag.
	blank := len(t.literals) == 1 && slices.Contains([]string{"", "0"}, t.values()[0])
	name := strings.ToLower(t.column.name)
	isFlag := strings.HasPrefix(name, "is_") || strings.HasPrefix(name, "has_")
	if t.negated == blank || !t.negated && !isFlag {
		return
	}
	if p.mayBeNull(t.column) && !p.mindsNulls(t.column) && !p.isAlways(e) && !p.isFilter(e) {
		both := fmt.Sprintf("(%s OR %s IS NULL)", p.text(e.span), p.ref(t.column))
		f := Finding{Null, p.say(notice.ProbeNullTest, p.text(e.span), nameColumn(t.column)), "If they should count, use " + both + "."}
		p.suspect(f, edit{e.span, both})
	}
}

// notIn checks "NOT IN (subquery)", which is never true once the subquery gives a NULL.
func (p *planner) notIn(not *expr) {
	e := not.args[0]
	if !e.is(subqueryExpr, "in") || len(e.sub.outputs) != 1 || len(e.args) != 1 {
		return
	}
	given := e.sub.outputs[0].column
	if !given.known() || p.mayBeNull(given) && !p.mindsNulls(given) {
		inner := e.sub.parentheses()
		name := e.sub.outputs[0].name
		f := Finding{Null, p.say(notice.ProbeNotIn, p.text(e.args[0].span)), "Use NOT EXISTS, or leave the NULLs out of the subquery."}
		if given.known() {
			p.suspect(f, e.sub.require(p.ref(given)+" IS NOT NULL")...)
		} else if name != "" && !inner.empty() {
			p.suspect(f, edit{inner, fmt.Sprintf("(SELECT %s FROM %s AS probe WHERE %[1]s IS NOT NULL)", p.DB.Ident(name), p.text(inner))})
		}
	}
	if c := e.args[0].column; c.known() && p.mayBeNull(c) && !p.mindsNulls(c) {
		both := fmt.Sprintf("(%s OR %s IS NULL)", p.text(not.span), p.ref(c))
		f := Finding{Null, p.say(notice.ProbeNullTest, "NOT IN", nameColumn(c)), "If they should count, add OR " + p.ref(c) + " IS NULL."}
		p.suspect(f, edit{not.span, both})
	}
}

// nullTerms checks a sum of "a - b" or "a + b", to which a row with one NULL adds nothing.
func (p *planner) nullTerms(sum *expr) {
	for e := range sum.all() {
		if e.is(callExpr, "coalesce", "ifnull") || e.is(caseExpr) {
			return
		}
		if !e.is(operatorExpr, "+", "-") || len(e.args) != 2 || len(e.columns()) < 2 {
			continue
		}
		for _, term := range e.args {
			c := term.column
			if kind, _ := p.timeKind(c.origin()); c.known() && kind == "" && p.mayBeNull(c) && !p.mindsNulls(c) {
				zeroed := "COALESCE(" + p.ref(c) + ", 0)"
				p.suspect(Finding{Null, p.say(notice.ProbeNullTerm, p.text(e.span), nameColumn(c)), "Use " + zeroed + "."},
					edit{term.span, zeroed})
			}
		}
	}
}

// unmatchedCounted checks a COUNT(*) of the partners in a LEFT JOIN, which gives 1 for a row that has none.
func (p *planner) unmatchedCounted(b *block, e *expr) {
	for _, r := range b.relations {
		isOwn := func(c column) bool { return c.rel == r }
		groupedByIt := slices.ContainsFunc(b.groups, func(g *expr) bool { return slices.ContainsFunc(g.columns(), isOwn) })
		toMany := !slices.Contains(p.fixed(b, slices.DeleteFunc(slices.Clone(b.relations), func(o *relation) bool { return o == r }), nil), r)
		if !r.left || len(r.on) == 0 || len(b.groups) == 0 || groupedByIt || !toMany {
			continue
		}
		subject, _, _ := p.counted(b, e)
		tested := slices.ContainsFunc(b.where.columns(), isOwn)
		i := slices.IndexFunc(r.on[0].columns(), isOwn)
		if i >= 0 && !tested && (len(subject) == 0 || subject[0] == r) {
			matched := "COUNT(" + p.ref(r.on[0].columns()[i]) + ")"
			p.suspect(Finding{Null, p.say(notice.ProbeUnmatched, r.title()), "Use " + matched + "."}, edit{e.span, matched})
		}
	}
}
