package probe

import (
	"slices"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// An Output says where one column of a statement's result comes from.
type Output struct {
	// Table and Column name the stored column whose unit the cells have. They
	// are empty for a count, a ratio or a mixture of units.
	Table, Column string
	// Factor is what the statement multiplied that column by: 0.01 for
	// SUM(total) / 100.0. It is zero where Table is empty.
	Factor float64
	// Typed reports that the cells are made only of literals in the statement.
	Typed bool
}

// Outputs traces each column of a SELECT's result, through subqueries and
// CTEs, and reads no data. The definitions, which may be nil, tell which side of
// "price * quantity" has a unit. It returns nil for what does not parse. A * over
// a table that the schema lacks gives no Output, so compare the lengths.
func Outputs(schema *database.Schema, defs *definitions.Set, sql string) []Output {
	s, err := parse(schema, sql)
	if err != nil {
		return nil
	}
	t := tracer{defs: defs, traced: map[*output]Output{}}
	outputs := make([]Output, len(s.top.outputs))
	for i := range outputs {
		outputs[i] = t.output(s.top, i)
	}
	return outputs
}

type tracer struct {
	defs   *definitions.Set
	traced map[*output]Output // so that a chain of CTEs is not walked once for each path through it
}

func (t tracer) output(b *block, i int) Output {
	if i < 0 || i >= len(b.outputs) {
		return Output{}
	}
	o, done := t.traced[&b.outputs[i]]
	if done {
		return o
	}
	t.traced[&b.outputs[i]] = Output{} // an alias may name itself
	if len(b.branches) > 0 {
		o = t.common([]Output{t.output(b.branches[0], i), t.output(b.branches[1], i)})
	} else {
		o = t.trace(b, b.outputs[i].expr)
	}
	t.traced[&b.outputs[i]] = o
	return o
}

func (t tracer) named(b *block, name string) Output {
	wanted := b.output(name)
	for i := range b.outputs {
		if &b.outputs[i] == wanted {
			return t.output(b, i)
		}
	}
	return Output{}
}

// keepsUnit are the functions whose result has the unit of their first argument.
var keepsUnit = []string{
	"sum", "total", "avg", "min", "max", "median", "sumif", "avgif", "any", "any_value", "argmax", "argmin", "stddev",
	"round", "abs", "floor", "ceil", "ceiling", "trunc", "truncate", "nullif", "lag", "lead", "first_value", "last_value",
	"tofloat64", "todecimal64", "toint64",
}

func (t tracer) trace(b *block, e *expr) Output {
	switch {
	case e.is(textExpr), e.is(numberExpr), e.is(nullExpr):
		return Output{Typed: true}
	case e.is(columnExpr) && !e.column.known():
		return t.named(b, e.name)
	case e.is(columnExpr) && e.column.rel.sub != nil:
		return t.named(e.column.rel.sub, e.column.name)
	case e.is(columnExpr):
		return Output{Table: e.column.rel.tableName, Column: e.column.name, Factor: 1}
	case e.is(subqueryExpr, ""):
		return t.output(e.sub, 0)
	}
	args := make([]Output, len(e.args))
	for i, arg := range e.args {
		args[i] = t.trace(b, arg)
	}
	o := t.combine(e, args)
	countsRows := e.is(callExpr) && (e.isAggregate() || e.windowed) && b.readsTable()
	readsClock := e.has(isClock)
	o.Typed = !countsRows && !readsClock && e.sub == nil && e.subject == nil &&
		!slices.ContainsFunc(args, func(arg Output) bool { return !arg.Typed })
	return o
}

// isClock reports whether e reads the present time.
func isClock(e *expr) bool {
	return e.is(textExpr, "now") ||
		e.is(callExpr, "now", "today", "yesterday", "curdate", "current_date", "current_timestamp", "localtimestamp", "utc_date")
}

// combine finds the unit of e from those of its arguments.
func (t tracer) combine(e *expr, args []Output) Output {
	switch {
	case len(args) == 0:
		return Output{}
	case e.is(castExpr), e.is(callExpr, keepsUnit...), e.is(operatorExpr, "-") && len(args) == 1:
		return args[0]
	case e.is(operatorExpr, "+", "-"), e.is(callExpr, "coalesce", "ifnull", "greatest", "least"):
		return t.common(args)
	case e.is(caseExpr), e.is(callExpr, "if", "iif"):
		var results []Output
		for _, result := range e.results() {
			results = append(results, args[slices.Index(e.args, result)])
		}
		return t.common(results)
	case e.is(operatorExpr, "*") && len(args) == 2:
		if _, constantFirst := e.args[0].number(); constantFirst || !t.hasUnit(args[0]) && t.hasUnit(args[1]) {
			return t.scaled(args[1], e.args[0], args[0], false)
		}
		return t.scaled(args[0], e.args[1], args[1], false)
	case e.is(operatorExpr, "/") && len(args) == 2:
		return t.scaled(args[0], e.args[1], args[1], true)
	}
	return Output{}
}

// scaled returns o multiplied or divided by an expression, whose own origin is given.
func (t tracer) scaled(o Output, by *expr, origin Output, divide bool) Output {
	n, constant := by.number()
	switch {
	case constant && n != 0 && divide:
		o.Factor /= n
	case constant && n != 0:
		o.Factor *= n
	case divide && by.has(func(e *expr) bool { return e.is(callExpr, "count") }) && len(by.args) < 2:
	case divide && by.is(callExpr, "nullif") && by.args[0].is(callExpr, "count"):
	case !t.hasUnit(o) || t.hasUnit(origin) || origin.Factor != 1:
		return Output{}
	}
	return o
}

func (t tracer) hasUnit(o Output) bool {
	c := t.defs.Column(o.Table, o.Column)
	return c.Unit != "" || c.Scale != 0
}

// common returns the origin that alternatives or terms share. Literals, such as the 0 of a COALESCE, go with any.
func (t tracer) common(all []Output) Output {
	stored := slices.DeleteFunc(slices.Clone(all), func(o Output) bool { return o.Typed })
	if len(stored) == 0 {
		return Output{Typed: true}
	}
	first := stored[0]
	unit := t.defs.Column(first.Table, first.Column)
	for _, o := range stored[1:] {
		other := t.defs.Column(o.Table, o.Column)
		alike := t.hasUnit(o) && other.Unit == unit.Unit && other.Scale == unit.Scale && o.Factor == first.Factor
		if o != first && !alike {
			return Output{}
		}
	}
	return first
}
