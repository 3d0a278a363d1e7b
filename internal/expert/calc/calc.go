// Package calc evaluates arithmetic in exact decimals.
package calc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

const (
	maxLength = 4000
	maxDepth  = 100
	// An exact result has up to exactDigits, and a rounded one is shown to shownDigits.
	exactDigits = 120
	shownDigits = 20
)

var (
	spellings = strings.NewReplacer("×", "*", "·", "*", "÷", "/", "−", "-", "**", "^", "π", "pi")
	token     = regexp.MustCompile(`(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[a-zA-Z]\w*|\S`)
	grouped   = regexp.MustCompile(`\b[1-9]\d{0,2}(,\d{3})+\b`)
	call      = regexp.MustCompile(`[a-zA-Z]\w*\s*\(`)
)

// Eval returns the value of an expression. A rounded value starts with "≈".
func Eval(expression string) (string, error) {
	if len(expression) > maxLength {
		return "", fmt.Errorf("the expression is over the limit of %d characters", maxLength)
	}
	text := strings.TrimRight(spellings.Replace(expression), "= \n")
	// Where there are functions, 1,250 could as well be two arguments.
	if !call.MatchString(text) {
		text = grouped.ReplaceAllStringFunc(text, func(n string) string { return strings.ReplaceAll(n, ",", "") })
	} else if n := grouped.FindString(text); n != "" {
		return "", fmt.Errorf("%s is ambiguous: write numbers without commas, and put a space after a comma between arguments", n)
	}
	p := &parser{tokens: token.FindAllString(text, -1), ctx: apd.BaseContext.WithPrecision(exactDigits)}
	p.ctx.MaxExponent, p.ctx.MinExponent, p.ctx.Rounding = 5000, -5000, apd.RoundHalfUp
	v := p.sum()
	if p.peek() != "" {
		p.unexpected()
	}
	if p.err != nil {
		return "", p.err
	}
	mark := ""
	if p.inexact {
		mark = "≈"
		p.check(p.ctx.WithPrecision(shownDigits).Round(v, v))
	}
	v.Reduce(v)
	if size := int64(v.Exponent) + v.NumDigits(); size > exactDigits || size < -shownDigits || p.inexact && size > shownDigits {
		return mark + v.Text('e'), p.err
	}
	return mark + v.Text('f'), p.err
}

// A parser evaluates as it goes. After the first error, it does no more arithmetic.
type parser struct {
	tokens  []string
	ctx     *apd.Context
	depth   int
	inexact bool
	err     error
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 || p.err != nil {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) accept(want string) bool {
	ok := p.peek() == want
	if ok {
		p.tokens = p.tokens[1:]
	}
	return ok
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) unexpected() {
	if p.peek() == "" {
		p.fail(errors.New("the expression ends too soon"))
	}
	p.fail(fmt.Errorf("unexpected %q; use numbers with a decimal point, + - * / %% ^, brackets and %s", p.peek(), functionNames))
}

func (p *parser) check(c apd.Condition, err error) {
	p.inexact = p.inexact || c.Inexact()
	p.fail(err)
}

func (p *parser) apply(op func(d, x, y *apd.Decimal) (apd.Condition, error), x, y *apd.Decimal) *apd.Decimal {
	d := new(apd.Decimal)
	if p.err == nil {
		p.check(op(d, x, y))
	}
	if d.Form != apd.Finite {
		p.fail(errors.New("the result is not a finite number"))
	}
	return d
}

func (p *parser) sum() *apd.Decimal {
	for v := p.product(); ; {
		switch {
		case p.accept("+"):
			v = p.apply(p.ctx.Add, v, p.product())
		case p.accept("-"):
			v = p.apply(p.ctx.Sub, v, p.product())
		default:
			return v
		}
	}
}

func (p *parser) product() *apd.Decimal {
	for v := p.signed(); ; {
		switch {
		case p.accept("*"), p.accept("of"):
			v = p.apply(p.ctx.Mul, v, p.signed())
		case p.accept("/"):
			v = p.apply(p.ctx.Quo, v, p.signed())
		case p.accept("%"):
			v = p.apply(p.ctx.Rem, v, p.signed())
		default:
			return v
		}
	}
}

func (p *parser) signed() *apd.Decimal {
	defer func() { p.depth-- }()
	if p.depth++; p.depth > maxDepth {
		p.fail(errors.New("the expression is nested too deeply"))
	}
	switch {
	case p.accept("-"):
		return new(apd.Decimal).Neg(p.signed())
	case p.accept("+"):
		return p.signed()
	}
	v := p.atom()
	// % is a percent sign unless an operand follows it.
	if p.peek() == "%" && (len(p.tokens) == 1 || slices.Contains([]string{"+", "-", "*", "/", ")", ",", "of"}, p.tokens[1])) {
		p.accept("%")
		v = p.apply(p.ctx.Mul, v, apd.New(1, -2))
	}
	if p.accept("^") {
		return p.apply(p.ctx.Pow, v, p.signed())
	}
	return v
}

func (p *parser) atom() *apd.Decimal {
	word := p.peek()
	if name := strings.ToLower(word); constants[name] != "" {
		word, p.inexact = constants[name], true
	} else if fn := functions[name]; fn != nil || word == "(" {
		if fn != nil {
			p.accept(word)
		}
		args := p.arguments()
		if fn == nil {
			name, fn = "a bracket", unary(func(c *apd.Context, d, x *apd.Decimal) (apd.Condition, error) { return c.Round(d, x) })
		}
		return p.apply(func(d, _, _ *apd.Decimal) (apd.Condition, error) {
			c, err := fn(p, d, args)
			if err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
			return c, err
		}, nil, nil)
	}
	if word == "" || !strings.ContainsAny(word[:1], "0123456789.") || word == "." {
		p.unexpected()
		return new(apd.Decimal)
	}
	p.tokens = p.tokens[1:]
	v := new(apd.Decimal)
	_, c, err := p.ctx.SetString(v, word)
	p.check(c, err)
	return v
}

func (p *parser) arguments() (args []*apd.Decimal) {
	for more := p.accept("("); more; more = p.accept(",") {
		args = append(args, p.sum())
	}
	if len(args) == 0 || !p.accept(")") {
		p.unexpected()
	}
	return args
}
