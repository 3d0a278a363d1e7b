package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// metricsOf checks the filters of the metrics that a relation is evidently read for.
func (p *planner) metricsOf(r *relation) {
	// Of metrics that measure the same, such as gross and net revenue, the nearest is taken to be meant.
	nearest := map[string]*definitions.Metric{}
	var order []string
	for _, m := range p.Definitions.Metrics {
		if m.Table != r.tableName || !p.meant(m, r) {
			continue
		}
		measure := fmt.Sprint(p.measured(m))
		if nearest[measure] == nil {
			order = append(order, measure)
		}
		if nearest[measure] == nil || p.distance(m) < p.distance(nearest[measure]) {
			nearest[measure] = m
		}
	}
	var done []string
	for _, measure := range order {
		m := nearest[measure]
		for _, rule := range p.required(m) {
			if !slices.Contains(done, rule.form) {
				done = append(done, rule.form)
				p.requireFilter(r, m, rule)
			}
		}
	}
}

// measured names the columns that a metric adds up. It is empty for a count.
func (p *planner) measured(m *definitions.Metric) (columns []string) {
	for _, sql := range p.rulesOf(m.Table, m.SQL) {
		for e := range sql.all() {
			if e.isAggregate() && e.name != "count" && len(e.args) > 0 {
				for _, c := range valueColumns(e.args[0]) {
					columns = append(columns, c.String())
				}
			}
		}
	}
	return columns
}

// named reports whether the question or an alias names a metric, or a formula that uses it.
func (p *planner) named(m *definitions.Metric) bool {
	for _, name := range append([]string{m.Name}, m.Synonyms...) {
		isAlias := func(o output) bool { return o.aliased && p.asked.covers(p.asked.words(o.name), name) }
		if p.asked.mentions(name) || slices.ContainsFunc(p.blocks, func(b *block) bool { return slices.ContainsFunc(b.outputs, isAlias) }) {
			return true
		}
	}
	return slices.ContainsFunc(p.Definitions.Metrics, func(formula *definitions.Metric) bool {
		uses := slices.ContainsFunc(definitions.Names(formula.Formula),
			func(t definitions.Token) bool { return strings.EqualFold(t.Column, m.Name) })
		return uses && p.named(formula)
	})
}

// meant reports whether a relation is read to work out a metric. A count must be named. A sum must have
// its column added up, and be named at least by its last word, or else have a part of its filter.
func (p *planner) meant(m *definitions.Metric, r *relation) bool {
	measured := p.measured(m)
	if len(measured) == 0 {
		return p.named(m)
	}
	isMeasure := func(c column) bool { return c.rel.block == r.block && slices.Contains(measured, c.String()) }
	if p.named(m) {
		return slices.ContainsFunc(p.parts(), func(e *expr) bool { return !e.empty() && e.reads(isMeasure) })
	}
	summed := slices.ContainsFunc(p.parts(), func(e *expr) bool { return e.is(callExpr, "sum", "total", "avg") && e.reads(isMeasure) })
	partly := slices.ContainsFunc(p.conditions(), func(e *expr) bool { return hasForm(p.rulesOf(m.Table, m.Filter), e) && !p.isAlways(e) })
	return summed && (partly || slices.Contains(p.asked.terms, p.asked.head(m.Name)))
}

// required lists a metric's filter, and the conditions that the tables which it reaches always have.
func (p *planner) required(m *definitions.Metric) []*rule {
	rules := slices.Clone(p.rulesOf(m.Table, m.Filter))
	for _, rule := range p.rulesOf(m.Table, m.Filter) {
		if rule.table == nil {
			continue
		}
		for _, join := range p.path(m.Table, rule.table.tableName) {
			rules = append(rules, p.always(join.To)...)
		}
	}
	return rules
}

// distance counts the parts of a metric's filter that the statement lacks.
func (p *planner) distance(m *definitions.Metric) (missing int) {
	for _, rule := range p.rulesOf(m.Table, m.Filter) {
		if !rule.among(p.conditions()) {
			missing++
		}
	}
	return missing
}

func (p *planner) requireFilter(home *relation, m *definitions.Metric, rule *rule) {
	text := func() string { return p.say(notice.ProbeFilter, rule.String(), m.Name) }
	r := p.nearest(home, rule)
	if r == nil {
		p.requireElsewhere(home, rule, text)
		return
	}
	own := slices.DeleteFunc(p.own(r, rule), p.isAlways)
	// Where one of two counts has the filter, the other is what it is a share of.
	share := len(p.measured(m)) == 0 && rule.among(p.conditions())
	if share || rule.among(own) || hasForm(p.always(r.tableName), rule.expr) || p.shows(r, rule) || p.computesWith(r, rule) {
		return
	}
	condition := rule.on(p, r)
	f := Finding{Definition, text(), "Use the condition " + tidy(condition) + "."}
	edits := p.restrict(r, condition)
	wanted, isList := asTest(rule.expr)
	for _, e := range own {
		t, ok := asTest(e)
		if ok && p.onPurpose(t, m, rule) {
			return
		}
		if ok && isList && !wanted.negated { // it may let too few rows through as well as too many
			edits = append(edits, edit{e.span, "1 = 1"})
		}
	}
	p.require(f, len(own) > 0, edits)
}

// nearest returns the relation of a rule's table that goes with home, or nil if the statement reads none.
func (p *planner) nearest(home *relation, rule *rule) *relation {
	for _, r := range slices.Concat([]*relation{home}, home.block.relations, p.relations()) {
		if rule.table != nil && r.table == rule.table.table {
			return r
		}
	}
	return nil
}

// onPurpose reports whether a test picks other values than a metric's filter because the question asks for them.
func (p *planner) onPurpose(t test, m *definitions.Metric, rule *rule) bool {
	apart := contradict(t.expr, rule.expr)
	if apart && (len(p.measured(m)) == 0 || p.isFilter(t.expr)) {
		return true
	}
	origin := t.column.origin()
	// "Paid" in "paid orders" names the metric, and so all the values that count as paid.
	metricWords := p.asked.words(m.Name + " " + m.Description + " " + strings.Join(m.Synonyms, " "))
	return all(t.values(), func(value string) bool {
		words := []string{value, label(p.Definitions.Column(origin.rel.tableName, origin.name).Description, value)}
		return slices.ContainsFunc(words, func(word string) bool {
			return p.asked.mentions(word) && (t.negated || apart || !p.asked.covers(metricWords, word))
		})
	})
}

// label returns what a description such as "1 pending, 2 paid" or "1 = open; 2 = closed" calls a value.
func label(description, value string) string {
	for entry := range strings.FieldsFuncSeq(description, func(r rune) bool { return strings.ContainsRune(",;.\n", r) }) {
		words := strings.FieldsFunc(entry, func(r rune) bool { return strings.ContainsRune(" =:'()", r) })
		if i := slices.Index(words, value); i >= 0 && i+1 < len(words) {
			return strings.Join(words[i+1:], " ")
		}
	}
	return ""
}
