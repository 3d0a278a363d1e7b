package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
)

type tokens = []definitions.Token

// nesting says how a token changes the depth of parentheses and CASEs.
func nesting(t definitions.Token) int {
	switch {
	case t.Is("(", "[", "case"):
		return 1
	case t.Is(")", "]", "end"):
		return -1
	}
	return 0
}

// cuts lists where the given words or symbols stand, outside any nesting.
func cuts(expr tokens, separators ...string) (at []int) {
	depth := 0
	for i, t := range expr {
		depth += nesting(t)
		if depth == 0 && t.Is(separators...) {
			at = append(at, i)
		}
	}
	return at
}

func splitAt(expr tokens, separators ...string) (pieces []tokens) {
	start := 0
	for _, i := range cuts(expr, separators...) {
		pieces, start = append(pieces, expr[start:i]), i+1
	}
	return append(pieces, expr[start:])
}

// operand returns the length of the value that expr begins with: a name, a call or a nested expression.
func operand(expr tokens) int {
	depth := 0
	for i, t := range expr {
		depth += nesting(t)
		goesOn := t.Kind == definitions.Function || t.Is("-", "+", "::", "filter") || i+1 < len(expr) &&
			expr[i+1].Is("::", "filter")
		if depth <= 0 && !goesOn {
			return i + 1
		}
	}
	return len(expr)
}

// divideSafely writes an expression so that division keeps its fraction, and gives NULL for a divisor of zero.
func (c *Catalog) divideSafely(expr tokens) string {
	expr = slices.Clone(expr)
	var closers []int
	for i, t := range expr {
		if t.Raw != "/" || i+1 == len(expr) {
			continue
		}
		expr[i].Raw, expr[i].Space = "* "+c.dialect().one+" /", true
		expr[i+1].Space = true
		if expr[i+1].Kind != definitions.Number {
			end := i + operand(expr[i+1:])
			expr[i].Raw += " NULLIF("
			expr[i+1].Space = false
			closers = append(closers, end)
		}
	}
	for _, end := range closers {
		expr[end].Raw += ", 0)"
	}
	return definitions.Write(expr)
}

// A measure is the unit of an expression, and the scale that takes its value
// there. The zero measure is that of a plain number, which fits beside any other.
type measure struct {
	unit  string
	scale float64
}

func (c *Catalog) measureOf(m *definitions.Metric) (measure, error) {
	r := &measurer{of: func(name definitions.Token) measure {
		if m.Formula != "" {
			return measure{c.Unit(c.Metric(name.Column)), 1}
		}
		column := c.Column(cmp.Or(name.Table, m.Table), name.Column)
		return measure{column.Unit, cmp.Or(column.Scale, 1)}
	}}
	expr, _ := definitions.Scan(m.SQL + m.Formula) // a Set holds only what scans
	found := r.sum(expr)
	if m.Scale != 0 {
		r.err = nil
	}
	return measure{cmp.Or(m.Unit, found.unit), cmp.Or(m.Scale, found.scale, 1)}, r.err
}

// A measurer works out the measure of an expression from those of its names.
type measurer struct {
	of  func(name definitions.Token) measure
	err error
}

func (r *measurer) sum(expr tokens) measure {
	if len(cuts(expr, "=", "<", ">", "is", "in", "like", "between", "and", "or")) > 0 {
		return measure{} // a condition
	}
	return r.alike(splitAt(expr, "+", "-"), r.product)
}

// alike measures values that are added up, or of which one is chosen.
func (r *measurer) alike(pieces []tokens, of func(tokens) measure) (all measure) {
	for _, piece := range pieces {
		m := of(piece)
		if m.scale != 0 && all.scale != 0 && math.Abs(m.scale/all.scale-1) > 1e-9 {
			r.err = errors.New("its columns have different scales; convert them in sql, and give the metric its own scale")
		}
		all = measure{cmp.Or(all.unit, m.unit), cmp.Or(all.scale, m.scale)}
	}
	return all
}

func (r *measurer) product(expr tokens) measure {
	operators, factors := cuts(expr, "*", "/"), splitAt(expr, "*", "/")
	all := r.value(factors[0])
	for i, at := range operators {
		m, divides := r.value(factors[i+1]), expr[at].Is("/")
		switch {
		case m.scale == 0 && all.scale != 1 && undoes(factors[i+1], all.scale, divides):
			r.err = fmt.Errorf("its column's scale already converts it; remove %q, or set scale = 1",
				expr[at].Raw+definitions.Write(factors[i+1]))
		case m.scale == 0:
		case divides && m.unit != "":
			all = measure{"", cmp.Or(all.scale, 1) / m.scale}
		case divides:
			all.scale = cmp.Or(all.scale, 1) / m.scale
		default:
			all = measure{cmp.Or(all.unit, m.unit), cmp.Or(all.scale, 1) * m.scale}
		}
	}
	return all
}

// undoes reports whether a factor is a number that applies the scale by hand.
func undoes(factor tokens, scale float64, divides bool) bool {
	n, err := strconv.ParseFloat(strings.TrimSpace(definitions.Write(factor)), 64)
	if divides {
		n = 1 / n
	}
	return err == nil && math.Abs(n/scale-1) < 1e-9
}

func (r *measurer) value(expr tokens) measure {
	if len(expr) == 0 || expr[0].Subquery > 0 {
		return measure{}
	}
	first := expr[0]
	switch {
	case first.Is("distinct", "all"):
		return r.value(expr[1:])
	case first.Kind == definitions.Name:
		return r.of(first)
	case first.Is("("):
		return r.sum(inside(expr))
	case first.Is("case"):
		var results []tokens
		body := inside(expr)
		pieces := splitAt(body, "when", "then", "else")
		for i, at := range cuts(body, "when", "then", "else") {
			if !body[at].Is("when") {
				results = append(results, pieces[i+1])
			}
		}
		return r.alike(results, r.sum)
	case first.Kind == definitions.Function && len(cuts(expr, "within")) > 0: // WITHIN GROUP (ORDER BY value)
		ordered := splitAt(inside(expr[min(len(expr), cuts(expr, "within")[0]+2):]), "by")
		return r.sum(ordered[len(ordered)-1])
	case first.Kind == definitions.Function:
		return r.call(strings.ToLower(first.Raw), splitAt(inside(expr[1:]), ","))
	}
	return measure{}
}

// inside returns what the nesting that expr begins with holds.
func inside(expr tokens) tokens {
	depth := 0
	for i, t := range expr {
		depth += nesting(t)
		if depth == 0 {
			return expr[min(1, i):i]
		}
	}
	return nil
}

func (r *measurer) call(function string, arguments []tokens) measure {
	switch {
	case strings.HasPrefix(function, "count"), strings.HasPrefix(function, "uniq"), function == "approx_count_distinct":
		return measure{}
	case function == "if", function == "iif":
		return r.alike(arguments[1:], r.sum)
	case slices.Contains([]string{"coalesce", "ifnull", "greatest", "least"}, function):
		return r.alike(arguments, r.sum)
	}
	keeps := []string{"sum", "avg", "min", "max", "median", "total", "stddev", "abs", "round", "cast", "nullif", "tofloat",
		"todecimal"}
	if slices.ContainsFunc(keeps, func(name string) bool { return strings.HasPrefix(function, name) }) {
		return r.sum(arguments[0])
	}
	if slices.ContainsFunc(slices.Concat(arguments...), r.isScaled) {
		r.err = fmt.Errorf("what %s does to a column's scale is not known; give the metric its own scale", function)
	}
	return measure{}
}

func (r *measurer) isScaled(t definitions.Token) bool {
	return t.Kind == definitions.Name && t.Subquery == 0 && r.of(t).scale != 1
}

// scaled writes a value in stored units as one in its unit.
func (c *Catalog) scaled(sql string, scale float64) string {
	if math.Abs(scale-1) < 1e-9 {
		return sql
	}
	// Decimals multiply exactly, but floats are closer when they divide.
	if divisor := math.Round(1 / scale); !c.dialect().decimals && math.Abs(divisor*scale-1) < 1e-9 {
		return fmt.Sprintf("%s / %.1f", enclosed(sql), divisor)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(scale, 'g', 12, 64), 64)
	return enclosed(sql) + " * " + strconv.FormatFloat(rounded, 'f', -1, 64)
}

// enclosed puts parentheses round an expression that is more than one value.
func enclosed(sql string) string {
	if expr, err := definitions.Scan(sql); err == nil && operand(expr) == len(expr) {
		return sql
	}
	return "(" + sql + ")"
}
