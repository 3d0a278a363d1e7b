package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// A trail leads from a relation of a block, down through subqueries that only pass rows on, to the rows that are aggregated.
type trail []*relation

func (t trail) end() *relation { return t[len(t)-1] }

// passesRows reports whether r is a subquery with one row for each row of its own join.
func passesRows(r *relation) bool {
	return r.sub != nil && len(r.sub.relations) > 0 && !r.sub.summarizes()
}

func (p *planner) mayRepeat(t trail) bool { return !all(t, p.isGrain) }

// fanOuts looks for a sum, an average or a count over rows that a join repeats.
func (p *planner) fanOuts() {
	for _, b := range p.blocks {
		var planned []*relation
		for _, e := range b.parts() {
			if !e.is(callExpr, "sum", "total", "avg", "count", "sumif", "avgif") || e.windowed || e.distinct {
				continue
			}
			t, by := p.aggregated(b, e)
			if len(t) > 0 && !slices.Contains(planned, t.end()) {
				planned = append(planned, t.end())
				p.fanOut(b, e, t, by)
			}
		}
	}
}

// valueColumns lists the columns that an expression's value is made of, and not those that only choose it.
func valueColumns(e *expr) (columns []column) {
	switch {
	case e.column.known():
		return []column{e.column}
	case e.is(operatorExpr) && !e.is(operatorExpr, "+", "-", "*", "/"):
		return nil
	case e.is(caseExpr), e.is(callExpr, "if", "iif") && len(e.args) > 1:
		for _, result := range e.results() {
			columns = append(columns, valueColumns(result)...)
		}
		return columns
	}
	for _, arg := range e.args {
		columns = append(columns, valueColumns(arg)...)
	}
	return columns
}

// trailOf returns the trail to the rows that an expression has one value for.
func (p *planner) trailOf(b *block, e *expr) trail {
	columns := slices.DeleteFunc(valueColumns(e), func(c column) bool { return c.rel.block != b })
	for _, c := range columns {
		fixed := p.fixed(b, []*relation{c.rel}, nil)
		if !all(columns, func(other column) bool { return slices.Contains(fixed, other.rel) }) {
			continue
		}
		if !passesRows(c.rel) {
			return trail{c.rel}
		}
		together := &expr{}
		for _, other := range columns {
			if other.rel == c.rel {
				together.args = append(together.args, other.definition())
			}
		}
		return append(trail{c.rel}, p.trailOf(c.rel.sub, together)...)
	}
	return nil
}

// aggregated returns the trail to the rows that an aggregate should take once each, if they may come more
// often. Where those rows are not read at all, it leads to rows that refer to them, by the returned column.
func (p *planner) aggregated(b *block, e *expr) (t trail, by string) {
	if len(e.args) > 0 {
		t = p.trailOf(b, e.args[0])
	}
	if e.name == "count" || len(t) == 0 && e.name == "sum" {
		subject, reference, named := p.counted(b, e)
		if named {
			t, by = subject, reference
		}
	} else if len(t) > 0 && p.isPriceList(t.end(), e) {
		return nil, ""
	}
	if len(t) == 0 || by == "" && !p.mayRepeat(t) {
		return nil, ""
	}
	// Within a group of one row, a count is of its partners, and an average is its own value.
	var grouped []column
	for _, g := range b.groups {
		grouped = append(grouped, g.column)
	}
	isReference := func(c column) bool { return c.origin() == column{t.end(), by} }
	alone := by == "" && slices.Contains(p.fixed(b, nil, grouped), t[0]) || slices.ContainsFunc(grouped, isReference)
	if alone && len(b.groups) > 0 && (e.name != "sum" || len(valueColumns(e)) == 0) {
		return nil, ""
	}
	return t, by
}

// spansGroups reports whether a sum may give one row's whole value to several groups, as an
// order's total is given to each of its products.
func (p *planner) spansGroups(b *block, e *expr, t trail) bool {
	fixed := p.fixed(b, t[:1], nil)
	varies := func(g *expr) bool {
		return !all(g.columns(), func(c column) bool { return slices.Contains(fixed, c.rel) })
	}
	return e.is(callExpr, "sum", "total") && len(valueColumns(e)) > 0 && slices.ContainsFunc(b.groups, varies)
}

// isPriceList reports whether r looks like a list of prices or weights, which are rightly taken once for each use.
func (p *planner) isPriceList(r *relation, e *expr) bool {
	if r.table == nil {
		return false
	}
	// A metric says outright whose rows its column is taken for.
	for _, m := range p.Definitions.Metrics {
		if m.Table != "" && e.reads(func(c column) bool { return slices.Contains(p.measured(m), c.String()) }) {
			return m.Table != r.tableName
		}
	}
	if t := p.Definitions.Table(r.tableName); t != nil && t.Time != "" {
		return false
	}
	dated := slices.ContainsFunc(r.columnNames(), func(name string) bool {
		kind, _ := p.timeKind(column{r, name})
		return kind != ""
	})
	perUse := slices.ContainsFunc(valueColumns(e), func(c column) bool {
		return slices.ContainsFunc(p.asked.words(c.name), func(word string) bool {
			return slices.Contains([]string{"price", "fee", "rate", "cost", "weight", "가격", "단가", "요금"}, word)
		})
	})
	lookedUp := r != r.block.relations[0]
	return !dated && (perUse || lookedUp) || perUse && lookedUp
}

// identity returns what tells apart the rows at the end of a trail, and the edits that bring it up to the trail's start.
func (p *planner) identity(t trail, by string) (id string, edits []edit) {
	const numbering = "ROW_NUMBER() OVER ()"
	last := t.end()
	key := slices.IndexFunc(p.keys(last), func(key []string) bool { return len(key) == 1 })
	switch {
	case by != "":
		id = p.ref(column{last, by})
	case key >= 0:
		id = p.ref(column{last, p.keys(last)[key][0]})
	case last.sub != nil:
		id, edits = "probe_row", []edit{insert(last.sub.clauses["select"].to, ", "+numbering+" AS probe_row")}
	default:
		id, edits = "probe_row", []edit{last.replace("SELECT *, " + numbering + " AS probe_row FROM " + p.text(last.span))}
	}
	for i, r := range slices.Backward(t[:len(t)-1]) {
		name := fmt.Sprint("probe_row_", i)
		edits = append(edits, insert(r.sub.clauses["select"].to, ", "+id+" AS "+name))
		id = p.ref(column{r, name})
	}
	return id, edits
}

// fanOut counts how often the rows at the end of a trail come.
func (p *planner) fanOut(b *block, e *expr, t trail, by string) {
	if sub := t.end().sub; sub != nil && (sub.distinct || len(sub.relations) == 0) {
		return // its rows cannot be numbered without changing them
	}
	id, edits := p.identity(t, by)
	if condition := p.takesPart(e); condition != "" {
		id = "CASE WHEN " + condition + " THEN " + id + " END"
	}
	selected := b.clauses["select"]
	counts := fmt.Sprintf("COUNT(%s) AS probe_uses, COUNT(DISTINCT %[1]s) AS probe_rows", id)
	inner := p.text(span{selected.from, b.clauses["having"].to}, append(slices.Clip(edits), insert(selected.to, ", "+counts))...)
	if p.spansGroups(b, e, t) {
		inner = counts + " FROM " + p.text(span{b.clauses["from"].from, b.clauses["where"].to}, edits...)
	}
	rows := cmp.Or(t.end().title(), p.say(notice.ProbeSubquery))
	for _, j := range p.Definitions.Joins {
		if j.From == t.end().tableName && j.FromColumns[0] == by {
			rows = j.To
		}
	}
	fix := "Aggregate the other table in a subquery first, or filter with EXISTS in place of the join."
	if len(valueColumns(e)) == 0 || e.name == "count" {
		fix = "If " + rows + " are what is asked for, count their DISTINCT keys."
	}
	p.add(FanOut, func(ctx context.Context) (*doubt, error) {
		cells, err := p.row(ctx, "%sSELECT SUM(probe_uses), SUM(probe_rows) FROM (SELECT %s) AS probe", b.with(edits...), inner)
		if err != nil || count(cells[0]) <= count(cells[1]) {
			return nil, err
		}
		return &doubt{Finding: Finding{FanOut, p.say(notice.ProbeFanOut, p.text(e.span), rows, count(cells[1]), count(cells[0])), fix}}, nil
	})
}

// takesPart returns the condition under which a row adds to an aggregate, or "" if all do.
func (p *planner) takesPart(e *expr) string {
	var conditions []string
	if e.filter != nil {
		conditions = append(conditions, "("+p.text(e.filter.span)+")")
	}
	if e.is(callExpr, "sumif", "avgif") && len(e.args) == 2 {
		conditions = append(conditions, "("+p.text(e.args[1].span)+")")
	}
	switch {
	case len(e.args) == 0:
	case e.is(callExpr, "sum", "total") && !e.args[0].is(columnExpr):
		conditions = append(conditions, "("+p.text(e.args[0].span)+") <> 0")
	default:
		conditions = append(conditions, "("+p.text(e.args[0].span)+") IS NOT NULL")
	}
	return strings.Join(conditions, " AND ")
}
