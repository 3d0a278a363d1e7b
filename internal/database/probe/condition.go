package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// A test compares an expression of one column with a list of literals.
type test struct {
	*expr
	subject  *expr
	column   column
	literals []*expr
	negated  bool
	pattern  bool // it is a LIKE
}

// asTest reads =, <>, IN and LIKE, and their negations.
func asTest(e *expr) (t test, ok bool) {
	if e.is(operatorExpr, "not") {
		t, ok = asTest(e.args[0])
		t.expr, t.negated = e, !t.negated
		return t, ok
	}
	t.negated = e.is(operatorExpr, "<>", "not in", "distinct", "not like", "not ilike")
	if !t.negated && !e.is(operatorExpr, "=", "in", "not distinct", "like", "ilike") || len(e.args) < 2 {
		return t, false
	}
	t.expr, t.subject, t.literals, t.pattern = e, e.args[0], e.args[1:], strings.HasSuffix(e.name, "like")
	if isLiteral(t.subject) && len(e.args) == 2 && !t.pattern {
		t.subject, t.literals = e.args[1], e.args[:1]
	}
	columns := t.subject.columns()
	if len(columns) != 1 || t.subject.has((*expr).isAggregate) || !all(t.literals, isLiteral) {
		return t, false
	}
	t.column = columns[0]
	return t, true
}

func isLiteral(e *expr) bool { return e.uncast().is(textExpr) || e.uncast().is(numberExpr) }

func all[T any](items []T, match func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !match(item) })
}

func (t test) values() (values []string) {
	for _, literal := range t.literals {
		values = append(values, literal.uncast().name)
	}
	return values
}

// A choice is a condition in the form "subject is, or is not, one of these values".
type choice struct {
	subject string
	negated bool
	values  []string
}

func asChoice(e *expr) (choice, bool) {
	t, isTest := asTest(e)
	switch {
	case e.is(columnExpr):
		return choice{term(e), false, []string{"1"}}, true
	case e.is(operatorExpr, "is true") && e.args[0].is(columnExpr):
		return asChoice(e.args[0])
	case e.is(operatorExpr, "not", "is false") && e.args[0].is(columnExpr):
		return choice{term(e.args[0]), false, []string{"0"}}, true
	case e.is(operatorExpr, "is null", "is not null"):
		return choice{term(e.args[0]), e.name == "is not null", []string{"\x00"}}, true
	case isTest && !t.pattern:
		return choice{term(t.subject), t.negated, slices.Sorted(slices.Values(t.values()))}, true
	}
	return choice{}, false
}

// canonical writes a condition so that the usual ways to write it are equal, whatever the aliases.
func canonical(e *expr) string {
	if c, ok := asChoice(e); ok {
		return fmt.Sprint(c)
	}
	return term(e)
}

// contradict reports whether no row can meet both conditions.
func contradict(x, y *expr) bool {
	a, okA := asChoice(x)
	b, okB := asChoice(y)
	if a.negated {
		a, b = b, a
	}
	return okA && okB && a.subject == b.subject && !a.negated &&
		all(a.values, func(value string) bool { return slices.Contains(b.values, value) == b.negated })
}

func term(e *expr) string {
	if origin := e.column.origin(); origin.known() {
		return origin.String()
	}
	parts := []string{e.name}
	for _, arg := range e.args {
		parts = append(parts, term(arg))
	}
	if e.sub != nil {
		parts = append(parts, fmt.Sprintf("%p", e.sub)) // no two subqueries are taken to be the same
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// A rule is one conjunct of a condition in the definitions.
type rule struct {
	*expr
	in    *statement
	form  string    // canonical
	table *relation // the one whose columns it reads; nil if there are several
}

func (r *rule) String() string { return r.in.text(r.span) }

// on writes the rule for a relation of its table.
func (r *rule) on(p *planner, target *relation) string {
	var edits []edit
	for _, e := range r.in.parts() {
		if e.is(columnExpr) && e.column.rel == r.table {
			edits = append(edits, edit{e.span, p.ref(column{target, e.column.name})})
		}
	}
	return "(" + r.in.text(r.span, edits...) + ")"
}

// concerns reports whether a stored column is one that the rule reads.
func (r *rule) concerns(origin column) bool {
	return r.reads(func(own column) bool { return own.String() == origin.String() })
}

// rulesOf splits a condition, or another expression, of the definitions. A column
// without a table is home's. If it does not parse, there is one rule without a table.
func (p *planner) rulesOf(home, condition string) []*rule {
	key := home + "\x00" + condition
	if rules, done := p.rules[key]; done || condition == "" {
		return rules
	}
	from := []string{p.DB.TableName(*p.table(home))}
	for _, name := range definitions.Names(condition) {
		if t := p.Definitions.Table(name.Table); t != nil && !slices.Contains(from, p.DB.TableName(*p.table(t.Name))) {
			from = append(from, p.DB.TableName(*p.table(t.Name)))
		}
	}
	s, err := parse(p.Schema, "SELECT 1 FROM "+strings.Join(from, ", ")+" WHERE "+condition)
	if err != nil {
		p.rules[key] = []*rule{{expr: &expr{}}}
		return p.rules[key]
	}
	for _, e := range s.top.where.conjuncts() {
		r := &rule{expr: e, in: s, form: canonical(e), table: s.top.relations[0]}
		if columns := e.columns(); len(columns) > 0 {
			r.table = columns[0].rel
		}
		if !all(e.columns(), func(c column) bool { return c.rel == r.table }) {
			r.table = nil
		}
		p.rules[key] = append(p.rules[key], r)
	}
	return p.rules[key]
}

// table returns the table that the fitted definitions call name.
func (p *planner) table(name string) *database.Table {
	return &p.Schema.Tables[slices.Index(p.Schema.Names(), name)]
}

func (p *planner) always(table string) []*rule {
	if t := p.Definitions.Table(table); t != nil {
		return p.rulesOf(t.Name, t.Always)
	}
	return nil
}

func hasForm(rules []*rule, e *expr) bool {
	form := canonical(e)
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.form == form })
}

// isAlways reports whether a condition is one that its table should always have.
func (p *planner) isAlways(e *expr) bool {
	return e.reads(func(c column) bool { return c.rel.table != nil && hasForm(p.always(c.rel.tableName), e) })
}

// isFilter reports whether a condition is in the filter of a metric of a table that the statement reads.
func (p *planner) isFilter(e *expr) bool {
	return slices.ContainsFunc(p.Definitions.Metrics, func(m *definitions.Metric) bool {
		read := slices.ContainsFunc(p.relations(), func(r *relation) bool { return r.table != nil && r.tableName == m.Table })
		return read && hasForm(p.rulesOf(m.Table, m.Filter), e)
	})
}
