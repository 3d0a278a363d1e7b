package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/database"
)

// A statement is a SELECT whose names have been looked up in a schema.
type statement struct {
	*source
	schema *database.Schema
	top    *block
	blocks []*block // all of them, the inner before the outer
}

// A block is one SELECT, a VALUES list, or the UNION or the like of two branches.
type block struct {
	stmt  *statement
	outer *block // whose columns it may also read
	ctes  []*cte // those that it may name

	relations []*relation
	outputs   []output
	where     *expr
	groups    []*expr // with positions and aliases replaced by what they stand for
	having    *expr
	branches  []*block

	distinct, limited bool
	isTest            bool // it is the subquery of an IN or an EXISTS
	// clauses holds what follows each keyword, such as "from"; an absent clause is empty, where it would stand.
	clauses map[string]span
}

type output struct {
	name    string
	aliased bool
	*expr
}

type cte struct {
	span
	name      string
	block     *block
	recursive bool
}

// parse returns an error for anything but a SELECT that the parser can read.
func parse(schema *database.Schema, sql string) (*statement, error) {
	text, tree, err := read(schema, sql)
	if err != nil {
		return nil, fmt.Errorf("parse: %w", err)
	}
	if !tree.Exists() {
		return nil, errNotSelect
	}
	s := &statement{source: text, schema: schema}
	s.top = s.block(tree, nil, nil)
	return s, nil
}

func (s *statement) block(n gjson.Result, outer *block, ctes []*cte) *block {
	b := &block{stmt: s, outer: outer, ctes: ctes, limited: n.Get("limitCount").Exists()}
	for _, item := range n.Get("withClause.ctes.#.CommonTableExpr").Array() {
		b.define(item, n.Get("withClause.recursive").Bool())
	}
	switch {
	case n.Get("larg").Exists():
		b.branches = []*block{s.block(n.Get("larg"), outer, b.ctes), s.block(n.Get("rarg"), outer, b.ctes)}
		b.distinct = !n.Get("all").Bool()
		for _, o := range b.branches[0].outputs {
			b.outputs = append(b.outputs, output{name: o.name, expr: &expr{}})
		}
	case n.Get("valuesLists").Exists():
		b.values(n.Get("valuesLists").Array())
	default:
		b.selection(n)
	}
	s.blocks = append(s.blocks, b)
	return b
}

func (b *block) define(n gjson.Result, recursive bool) {
	s := b.stmt
	c := &cte{span: s.located(n), name: n.Get("ctename").Str, recursive: recursive}
	c.span = s.balanced(span{c.from, s.seek(c.from, "as") + 2})
	for s.is(c.to-1, "not", "materialized") {
		c.span = s.balanced(span{c.from, c.to + 1})
	}
	with := append(slices.Clone(b.ctes), c)
	visible := b.ctes
	if recursive {
		visible = with
	}
	c.block = s.block(n.Get("ctequery.SelectStmt"), b.outer, visible)
	c.block.rename(names(n.Get("aliascolnames")))
	b.ctes = with
}

func (b *block) rename(columns []string) {
	for i := range min(len(columns), len(b.outputs)) {
		b.outputs[i].name = columns[i]
	}
}

// values gives each column of a VALUES list its cells as arguments.
func (b *block) values(rows []gjson.Result) {
	for _, row := range rows {
		for i, cell := range b.exprs(row) {
			if i == len(b.outputs) {
				b.outputs = append(b.outputs, output{name: fmt.Sprint("column", i+1), expr: &expr{}})
			}
			b.outputs[i].args = append(b.outputs[i].args, cell)
		}
	}
}

func (b *block) selection(n gjson.Result) {
	b.distinct = n.Get("distinctClause").Exists()
	b.findClauses(b.stmt.located(n.Get("targetList.0.ResTarget")))
	for _, item := range n.Get("fromClause").Array() {
		b.from(item)
	}
	for _, target := range n.Get("targetList.#.ResTarget").Array() {
		b.outputs = append(b.outputs, b.target(target)...)
	}
	b.where, b.having = b.expr(n.Get("whereClause")), b.expr(n.Get("havingClause"))
	for _, group := range b.exprs(n.Get("groupClause")) {
		position, isNumber := group.number()
		if isNumber && 1 <= position && position <= float64(len(b.outputs)) {
			group = b.outputs[int(position)-1].expr
		} else if named := b.output(group.name); group.is(columnExpr) && !group.column.known() && named != nil {
			group = named.expr
		}
		b.groups = append(b.groups, group)
	}
}

var clauseOrder = []string{"select", "from", "where", "group", "having"}

// findClauses reads the bounds of the clauses off the tokens, from the place of the first output.
func (b *block) findClauses(first span) {
	s := b.stmt
	ends := []string{"window", "order", "limit", "offset", "fetch", "union", "intersect", "except", "settings"}
	b.clauses = map[string]span{}
	at := first.from
	for i, keyword := range clauseOrder {
		if i > 0 && !s.is(at, keyword) {
			b.clauses[keyword] = span{at, at}
			continue
		}
		if i > 0 {
			at++
		}
		end := s.seek(at, slices.Concat(clauseOrder[i+1:], ends)...)
		for s.is(end, "from", "group") && s.is(end-1, "distinct", "within") {
			end = s.seek(end+1, slices.Concat(clauseOrder[i+1:], ends)...)
		}
		b.clauses[keyword], at = span{at, end}, end
	}
}

func (b *block) target(n gjson.Result) (outputs []output) {
	path := names(n.Get("val.ColumnRef.fields"))
	if len(path) == 0 || path[len(path)-1] != "*" {
		o := output{name: n.Get("name").Str, expr: b.expr(n.Get("val"))}
		o.aliased = o.name != ""
		if !o.aliased && o.is(columnExpr) {
			o.name = o.expr.name
		}
		return []output{o}
	}
	for _, r := range b.relations {
		if len(path) > 1 && !strings.EqualFold(r.name, path[len(path)-2]) {
			continue
		}
		for _, name := range r.columnNames() {
			if len(path) > 1 || !containsFold(r.using, name) {
				outputs = append(outputs, output{name: name, expr: &expr{kind: columnExpr, name: name, column: column{r, name}}})
			}
		}
	}
	return outputs
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
}

func (b *block) output(name string) *output {
	i := slices.IndexFunc(b.outputs, func(o output) bool { return strings.EqualFold(o.name, name) })
	if i < 0 {
		return nil
	}
	return &b.outputs[i]
}

// conditions lists what every row must meet: the parts of WHERE and of each join's ON or USING.
func (b *block) conditions() []*expr {
	all := b.where.conjuncts()
	for _, r := range b.relations {
		all = append(all, r.on...)
	}
	return all
}

// parts lists the expressions of the block's own clauses, and all that is within them.
func (b *block) parts() (all []*expr) {
	roots := slices.Concat(b.conditions(), b.groups, []*expr{b.having})
	for _, o := range b.outputs {
		if !slices.Contains(roots, o.expr) {
			roots = append(roots, o.expr)
		}
	}
	for _, root := range roots {
		all = slices.AppendSeq(all, root.all())
	}
	return all
}

// summarizes reports whether the block makes one row of several.
func (b *block) summarizes() bool {
	return b.distinct || len(b.groups) > 0 || slices.ContainsFunc(b.parts(), (*expr).isAggregate)
}

// readsTable reports whether any of the block's rows come from stored data.
func (b *block) readsTable() bool {
	return slices.ContainsFunc(b.branches, (*block).readsTable) ||
		slices.ContainsFunc(b.relations, func(r *relation) bool { return r.stored || r.sub != nil && r.sub.readsTable() })
}

// require returns the edits that add a condition to the block's WHERE clause.
func (b *block) require(condition string) []edit {
	where := b.clauses["where"]
	if where.empty() {
		return []edit{insert(where.from, "WHERE "+condition)}
	}
	return []edit{insert(where.from, condition+" AND ("), insert(where.to, ")")}
}

// with returns the WITH clause that lets the block's text run by itself.
func (b *block) with(edits ...edit) string {
	if len(b.ctes) == 0 {
		return ""
	}
	keyword := "WITH "
	var parts []string
	for _, c := range b.ctes {
		parts = append(parts, b.stmt.text(c.span, edits...))
		if c.recursive {
			keyword = "WITH RECURSIVE "
		}
	}
	return keyword + strings.Join(parts, ", ") + " "
}
