package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/database"
)

// A relation is one item of a FROM clause.
type relation struct {
	span    // of the name of its table or CTE, or of its subquery
	block   *block
	name    string // its alias, or else its own name
	aliased bool
	written string // its name as the statement writes it; empty for a subquery without one
	whole   span   // with its alias

	stored    bool            // it is a table, though the schema may not list it
	tableName string          // as in the schema's Names, or else as written
	table     *database.Table // nil if the schema does not list it
	sub       *block          // of a subquery or a CTE

	optional bool     // an outer join may leave its columns NULL
	left     bool     // it is the right side of a LEFT JOIN
	on       []*expr  // the conditions of the join that brought it in; those of a USING have no span
	using    []string // columns that it shares with an earlier relation
}

// A column is a column of a relation.
type column struct {
	rel  *relation
	name string // as its table or subquery spells it
}

func (c column) known() bool { return c.rel != nil }

// definition returns the output of a subquery that c is, or nil.
func (c column) definition() *expr {
	if !c.known() || c.rel.sub == nil {
		return nil
	}
	return c.rel.sub.output(c.name).expr
}

// origin follows c through subqueries to the table's column that it is, unchanged. It is zero if there is none.
func (c column) origin() column {
	for c.definition() != nil {
		c = c.definition().column
	}
	return c
}

// String names a table's column as "table.column".
func (c column) String() string { return c.rel.title() + "." + c.name }

// stored returns the schema's account of a table's column.
func (c column) stored() database.Column {
	columns := c.rel.table.Columns
	return columns[slices.IndexFunc(columns, func(own database.Column) bool { return own.Name == c.name })]
}

// title names the relation for a person.
func (r *relation) title() string { return cmp.Or(r.tableName, r.name) }

func (r *relation) columnNames() (names []string) {
	if r.table != nil {
		for _, c := range r.table.Columns {
			names = append(names, c.Name)
		}
	}
	if r.sub != nil {
		for _, o := range r.sub.outputs {
			names = append(names, o.name)
		}
	}
	return names
}

func (r *relation) column(name string) column {
	for _, own := range r.columnNames() {
		if strings.EqualFold(own, name) {
			return column{r, own}
		}
	}
	return column{}
}

// replace returns the edit that puts a subquery in the place of a table, under the same name.
func (r *relation) replace(subquery string) edit {
	return edit{r.whole, "(" + subquery + ") AS " + r.written}
}

// from adds the relations of one item of a FROM clause, and returns them.
func (b *block) from(item gjson.Result) []*relation {
	if join := item.Get("JoinExpr"); join.Exists() {
		return b.join(join)
	}
	s, r := b.stmt, &relation{block: b}
	n := item.Get("*")
	switch {
	case item.Get("RangeVar").Exists():
		r.name, r.span = n.Get("relname").Str, s.located(n)
		for s.is(r.to, ".") {
			r.to += 2
		}
		b.lookUp(r, n.Get("schemaname").Str)
	case item.Get("RangeSubselect").Exists():
		outer := b.outer
		if n.Get("lateral").Bool() {
			outer = b
		}
		r.sub = s.block(n.Get("subquery.SelectStmt"), outer, b.ctes)
		r.sub.rename(names(n.Get("alias.colnames")))
		r.span = r.sub.parentheses()
	default: // a function or a sample, which may read anything
		r.stored = true
	}
	r.whole = r.span
	if r.name != "" {
		r.written = s.text(span{r.to - 1, r.to})
	}
	if alias := n.Get("alias.aliasname").Str; alias != "" {
		r.name, r.aliased = alias, true
		r.whole.to++
		if s.is(r.to, "as") {
			r.whole.to++
		}
		r.written = s.text(span{r.whole.to - 1, r.whole.to})
	}
	b.relations = append(b.relations, r)
	return []*relation{r}
}

// parentheses returns the span of a subquery, with the parentheses around it.
func (b *block) parentheses() span {
	if len(b.branches) > 0 {
		return b.branches[0].parentheses().join(b.branches[1].parentheses())
	}
	selected, ok := b.clauses["select"]
	if !ok {
		return span{}
	}
	end := b.stmt.seek(selected.from)
	return b.stmt.balanced(span{end, end + 1})
}

func (b *block) lookUp(r *relation, schemaName string) {
	for _, c := range slices.Backward(b.ctes) {
		if schemaName == "" && strings.EqualFold(c.name, r.name) {
			r.sub = c.block // nil within a recursive CTE's own definition
			return
		}
	}
	r.stored, r.tableName = !strings.EqualFold(r.name, "dual"), r.name
	known := b.stmt.schema.Names()
	for _, written := range []string{schemaName + "." + r.name, r.name} {
		i := slices.Index(known, written)
		if i < 0 {
			i = slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, written) })
		}
		if i >= 0 {
			r.tableName, r.table = known[i], &b.stmt.schema.Tables[i]
			return
		}
	}
}

func (b *block) join(n gjson.Result) []*relation {
	left, right := b.from(n.Get("larg")), b.from(n.Get("rarg"))
	kind, joined := n.Get("jointype").Str, right[0]
	for _, r := range left {
		r.optional = r.optional || kind == "JOIN_RIGHT" || kind == "JOIN_FULL"
	}
	for _, r := range right {
		r.optional = r.optional || kind == "JOIN_LEFT" || kind == "JOIN_FULL"
	}
	joined.left = kind == "JOIN_LEFT"
	joined.on = append(joined.on, b.expr(n.Get("quals")).conjuncts()...)
	shared := names(n.Get("usingClause"))
	if n.Get("isNatural").Bool() {
		shared = joined.columnNames()
	}
	for _, name := range shared {
		earlier, own := findAmong(left, "", name), joined.column(name)
		if earlier.known() && own.known() {
			sides := []*expr{{kind: columnExpr, name: name, column: earlier}, {kind: columnExpr, name: name, column: own}}
			joined.on = append(joined.on, &expr{kind: operatorExpr, name: "=", args: sides})
			joined.using = append(joined.using, name)
		}
	}
	return slices.Concat(left, right)
}

func findAmong(relations []*relation, qualifier, name string) column {
	for _, r := range relations {
		if c := r.column(name); c.known() && (qualifier == "" || strings.EqualFold(r.name, qualifier)) {
			return c
		}
	}
	return column{}
}

// find looks for a column in the block, and then in those around it.
func (b *block) find(qualifier, name string) column {
	for ; b != nil; b = b.outer {
		if c := findAmong(b.relations, qualifier, name); c.known() {
			return c
		}
	}
	return column{}
}

// resolve finds what a name in an expression stands for.
func (b *block) resolve(e *expr, path []string) {
	qualifier := ""
	if len(path) > 1 {
		qualifier = path[len(path)-2]
	}
	e.column = b.find(qualifier, e.name)
	if e.column.known() || qualifier != "" || b.output(e.name) != nil {
		return
	}
	allKnown := !slices.ContainsFunc(b.relations, func(r *relation) bool { return r.table == nil && r.sub == nil })
	if allKnown && b.stmt.tokens[e.from].Name { // SQLite takes "web" for text where no column has that name
		e.kind = textExpr
	}
}
