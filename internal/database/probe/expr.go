package probe

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

type exprKind int

const (
	otherExpr    exprKind = iota
	columnExpr            // name is the column's
	textExpr              // name is the value
	numberExpr            // name is the digits; true and false are 1 and 0
	nullExpr              // NULL
	callExpr              // name is the function's, in lower case
	castExpr              // name is the type's
	operatorExpr          // name is such as "=", "and", "not in", "between", "like" or "is null"
	caseExpr              // args are a condition and a result for each WHEN, then any ELSE
	subqueryExpr          // name is "exists", "in" (args[0] IN sub) or ""
)

// An expr is an expression. One that stands for a column of a * has no span.
type expr struct {
	span
	kind exprKind
	name string
	args []*expr

	column column // of a columnExpr; zero if it is not known
	sub    *block // of a subqueryExpr
	// These belong to a call, and subject to "CASE subject WHEN".
	distinct, windowed bool
	filter, subject    *expr
}

func (e *expr) is(kind exprKind, names ...string) bool {
	return e != nil && e.kind == kind && (len(names) == 0 || slices.Contains(names, e.name))
}

// all yields e and what is within it, but not what is within its subqueries.
func (e *expr) all() iter.Seq[*expr] {
	return func(yield func(*expr) bool) { e.visit(yield) }
}

func (e *expr) visit(yield func(*expr) bool) bool {
	if e == nil {
		return true
	}
	return yield(e) && e.filter.visit(yield) && e.subject.visit(yield) &&
		!slices.ContainsFunc(e.args, func(arg *expr) bool { return !arg.visit(yield) })
}

func (e *expr) has(match func(*expr) bool) bool {
	return !e.visit(func(e *expr) bool { return !match(e) })
}

// columns lists the known columns that e reads, each once.
func (e *expr) columns() (found []column) {
	for part := range e.all() {
		if part.column.known() && !slices.Contains(found, part.column) {
			found = append(found, part.column)
		}
	}
	return found
}

// uncast returns what is inside any casts.
func (e *expr) uncast() *expr {
	for e.is(castExpr) {
		e = e.args[0]
	}
	return e
}

func (e *expr) number() (float64, bool) {
	e = e.uncast()
	n, err := strconv.ParseFloat(e.name, 64)
	return n, e.is(numberExpr) && err == nil
}

// conjuncts splits a condition at its ANDs.
func (e *expr) conjuncts() (parts []*expr) {
	if e == nil {
		return nil
	}
	if !e.is(operatorExpr, "and") {
		return []*expr{e}
	}
	for _, arg := range e.args {
		parts = append(parts, arg.conjuncts()...)
	}
	return parts
}

var aggregates = []string{
	"sum", "total", "avg", "count", "min", "max", "median", "sumif", "avgif", "countif", "uniq", "uniqexact",
	"group_concat", "string_agg", "array_agg", "grouparray", "stddev", "variance", "percentile_cont", "quantile",
}

func (e *expr) isAggregate() bool {
	scalar := e.is(callExpr, "min", "max") && len(e.args) > 1 // SQLite's least and greatest
	return e.is(callExpr, aggregates...) && !e.windowed && !scalar
}

// expr converts a node of the parser's tree, which is an object whose one key is its type.
func (b *block) expr(node gjson.Result) *expr {
	var e *expr
	node.ForEach(func(kind, body gjson.Result) bool {
		e = b.convert(kind.Str, body)
		return false
	})
	if e == nil {
		return nil
	}
	for _, part := range append([]*expr{e.filter, e.subject}, e.args...) {
		if part != nil {
			e.span = e.join(part.span)
		}
	}
	e.span = b.stmt.balanced(e.span)
	return e
}

// exprs converts a node, or each of a list of them.
func (b *block) exprs(nodes ...gjson.Result) (list []*expr) {
	for _, node := range nodes {
		if items := node.Get("List.items"); items.Exists() {
			node = items
		}
		for _, item := range node.Array() {
			if e := b.expr(item); e != nil {
				list = append(list, e)
			}
		}
	}
	return list
}

func (b *block) convert(kind string, n gjson.Result) *expr {
	s, at := b.stmt, b.stmt.located(n)
	e := &expr{span: at}
	switch kind {
	case "ColumnRef":
		path := names(n.Get("fields"))
		e.kind, e.name, e.to = columnExpr, path[len(path)-1], at.from+2*len(path)-1
		b.resolve(e, path)
	case "A_Const":
		constant(e, n)
		if s.is(at.from, "-") {
			e.to++
		}
	case "SQLValueFunction":
		e.kind, e.name = callExpr, strings.ToLower(strings.TrimPrefix(n.Get("op").Str, "SVFOP_"))
		if own := b.find("", e.name); own.known() { // a column named "user", say
			e.kind, e.column = columnExpr, own
		}
	case "FuncCall", "CoalesceExpr", "MinMaxExpr":
		b.call(e, kind, n)
	case "TypeCast":
		e.kind, e.name, e.args = castExpr, lastName(n.Get("typeName.names")), b.exprs(n.Get("arg"))
		e.span = e.join(s.located(n.Get("typeName")))
		for s.is(at.from, "::") && s.is(e.to, "(", "precision", "varying", "with", "without", "time", "zone") {
			e.span = s.balanced(span{e.from, e.to + 1})
		}
	case "A_Expr":
		e.kind, e.name, e.args = operatorExpr, operator(n), b.exprs(n.Get("lexpr"), n.Get("rexpr"))
		if e.name == "nullif" {
			e.kind = callExpr
		}
	case "BoolExpr":
		e.kind, e.args = operatorExpr, b.exprs(n.Get("args"))
		e.name = strings.ToLower(strings.TrimSuffix(n.Get("boolop").Str, "_EXPR"))
	case "NullTest", "BooleanTest":
		e.kind, e.args = operatorExpr, b.exprs(n.Get("arg"))
		e.name = strings.ToLower(strings.ReplaceAll(n.Get("nulltesttype").Str+n.Get("booltesttype").Str, "_", " "))
		e.to = s.seek(at.from, "null", "isnull", "notnull", "true", "false", "unknown") + 1
	case "CaseExpr":
		b.choice(e, n)
	case "SubLink":
		e.kind, e.args = subqueryExpr, b.exprs(n.Get("testexpr"))
		e.name = map[string]string{"EXISTS_SUBLINK": "exists", "ANY_SUBLINK": "in"}[n.Get("subLinkType").Str]
		e.sub = s.block(n.Get("subselect.SelectStmt"), b, b.ctes)
		e.sub.isTest = e.name != ""
		e.to = s.seek(at.from, "(") + 1
	case "CollateClause":
		e.name, e.args, e.to = "collate", b.exprs(n.Get("arg")), at.to+1
	default:
		e.args = b.exprs(n.Get("arg"), n.Get("args"), n.Get("elements"), n.Get("content"))
	}
	return e
}

// located returns the token that a node names as its place, if it names one.
func (s *source) located(n gjson.Result) span {
	location := n.Get("location")
	if !location.Exists() || location.Int() < 0 {
		return span{}
	}
	i := s.tokenAt(int(location.Int()))
	return span{i, i + 1}
}

// names reads a list of the parser's strings. A star is "*".
func names(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		if item.Get("A_Star").Exists() {
			all = append(all, "*")
		} else {
			all = append(all, item.Get("String.sval").Str)
		}
	}
	return all
}

func lastName(list gjson.Result) string {
	all := append([]string{""}, names(list)...)
	return strings.ToLower(all[len(all)-1])
}

func constant(e *expr, n gjson.Result) {
	switch {
	case n.Get("sval").Exists():
		e.kind, e.name = textExpr, n.Get("sval.sval").Str
	case n.Get("fval").Exists():
		e.kind, e.name = numberExpr, n.Get("fval.fval").Str
	case n.Get("ival").Exists(), n.Get("boolval").Exists():
		e.kind, e.name = numberExpr, strconv.FormatInt(n.Get("ival.ival").Int()+n.Get("boolval.boolval").Int(), 10)
	case n.Get("isnull").Bool():
		e.kind = nullExpr
	}
}

func operator(n gjson.Result) string {
	symbol := lastName(n.Get("name"))
	kind := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(n.Get("kind").Str, "AEXPR_"), "_", " "))
	switch {
	case kind == "op":
		return symbol
	case kind == "in" && symbol == "<>", strings.HasPrefix(symbol, "!"):
		return "not " + kind
	}
	return kind
}

func (b *block) call(e *expr, kind string, n gjson.Result) {
	s := b.stmt
	e.kind, e.name, e.args = callExpr, lastName(n.Get("funcname")), b.exprs(n.Get("args"))
	e.distinct, e.windowed, e.filter = n.Get("agg_distinct").Bool(), n.Get("over").Exists(), b.expr(n.Get("agg_filter"))
	if e.empty() {
		return
	}
	if kind != "FuncCall" {
		e.name = s.tokens[e.from].word
	}
	if e.name == "interval" && len(e.args) > 0 {
		e.to = s.balanced(e.join(e.args[0].span)).to + 1
		return
	}
	for s.is(e.to, "(", ".", "filter", "within", "group", "over") {
		if s.is(e.to, "group") && !s.is(e.to-1, "within") {
			break
		}
		if s.is(e.to, ".", "over") { // a name or a parenthesis follows
			e.to++
		}
		e.span = s.balanced(span{e.from, e.to + 1})
	}
}

func (b *block) choice(e *expr, n gjson.Result) {
	e.kind, e.subject = caseExpr, b.expr(n.Get("arg"))
	for _, when := range n.Get("args.#.CaseWhen").Array() {
		e.args = append(e.args, b.exprs(when.Get("expr"), when.Get("result"))...)
	}
	e.args = append(e.args, b.exprs(n.Get("defresult"))...)
	e.span = b.stmt.balanced(e.join(e.args[len(e.args)-1].span))
	e.to = b.stmt.seek(e.to, "end") + 1
}

// results lists what a CASE or an IF may give, or else e itself.
func (e *expr) results() (all []*expr) {
	switch {
	case e.is(callExpr, "if", "iif") && len(e.args) > 1:
		return e.args[1:]
	case !e.is(caseExpr):
		return []*expr{e}
	}
	for i, arg := range e.args {
		if i%2 == 1 || i == len(e.args)-1 {
			all = append(all, arg)
		}
	}
	return all
}
