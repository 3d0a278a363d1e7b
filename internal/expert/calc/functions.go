package calc

import (
	"errors"
	"slices"

	"github.com/cockroachdb/apd/v3"
)

// A function sets d from one or more arguments.
type function func(p *parser, d *apd.Decimal, args []*apd.Decimal) (apd.Condition, error)

const functionNames = "sqrt, abs, round, floor, ceil, min, max, sum, avg, ln, log10, exp"

var constants = map[string]string{
	"pi": "3.14159265358979323846264338327950288",
	"e":  "2.71828182845904523536028747135266250",
}

var functions = map[string]function{
	"sqrt": unary((*apd.Context).Sqrt), "abs": unary((*apd.Context).Abs),
	"floor": unary((*apd.Context).Floor), "ceil": unary((*apd.Context).Ceil),
	"ln": unary((*apd.Context).Ln), "log10": unary((*apd.Context).Log10), "exp": unary((*apd.Context).Exp),
	"round": round, "sum": sum,
	"min": func(p *parser, d *apd.Decimal, args []*apd.Decimal) (apd.Condition, error) {
		return p.ctx.Round(d, slices.MinFunc(args, (*apd.Decimal).Cmp))
	},
	"max": func(p *parser, d *apd.Decimal, args []*apd.Decimal) (apd.Condition, error) {
		return p.ctx.Round(d, slices.MaxFunc(args, (*apd.Decimal).Cmp))
	},
	"avg": func(p *parser, d *apd.Decimal, args []*apd.Decimal) (apd.Condition, error) {
		p.check(sum(p, d, args))
		return p.ctx.Quo(d, d, apd.New(int64(len(args)), 0))
	},
}

func unary(op func(c *apd.Context, d, x *apd.Decimal) (apd.Condition, error)) function {
	return func(p *parser, d *apd.Decimal, args []*apd.Decimal) (apd.Condition, error) {
		if len(args) != 1 {
			return 0, errors.New("takes one number, written with a decimal point and no commas")
		}
		return op(p.ctx, d, args[0])
	}
}

func sum(p *parser, d *apd.Decimal, args []*apd.Decimal) (apd.Condition, error) {
	for _, x := range args {
		d.Set(p.apply(p.ctx.Add, d, x))
	}
	return 0, nil
}

// round goes half away from zero. Its result is what was asked for, so it does not count as inexact.
func round(p *parser, d *apd.Decimal, args []*apd.Decimal) (_ apd.Condition, err error) {
	var places int64
	if len(args) > 1 {
		places, err = args[1].Int64()
	}
	if err != nil || len(args) > 2 || places < -exactDigits || places > exactDigits {
		return 0, errors.New("takes a number and, optionally, a small whole number of places")
	}
	_, err = p.ctx.Quantize(d, args[0], int32(-places))
	return 0, err
}
