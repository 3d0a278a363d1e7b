package figures

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

var (
	// The calculator takes commas for grouping only where there is no function, whose arguments they would part.
	groupedOperand = lazy.Regexp(`\b[1-9]\d{0,2}(?:,\d{3})+\b(?:\.\d+)?|\b\d+(?:\.\d+)?(?:e[-+]?\d+)?|\.\d+`)
	plainOperand   = lazy.Regexp(`\b\d+(?:\.\d+)?(?:e[-+]?\d+)?|\.\d+`)
	functionCall   = lazy.Regexp(`[a-z]\w*\s*\(`)
)

// operandsOf returns the numbers in an expression or a statement, dates aside.
func operandsOf(expression string) (operands []reading) {
	expression = isoDate().ReplaceAllStringFunc(strings.ToLower(expression), func(date string) string {
		if strings.Count(date, "-") == 2 || strings.Contains(expression, "'"+date) {
			return ""
		}
		return date
	})
	operand := groupedOperand()
	if functionCall().MatchString(expression) {
		operand = plainOperand()
	}
	for _, digits := range operand.FindAllString(expression, -1) {
		if readings := read(digits); readings != nil {
			operands = append(operands, readings[0])
		}
	}
	return operands
}

// isFactor reports whether a number converts units, makes a percentage or counts places, and so comes from no row.
func isFactor(r reading) bool {
	power := math.Log10(r.value)
	return r.value < 10 && r.step == 1 || math.Abs(power-math.Round(power)) < 1e-12 ||
		slices.Contains([]float64{12, 24, 28, 30, 31, 52, 60, 360, 365, 1024, 3600, 86400}, r.value)
}

func (e *evidence) isInvented(r reading) bool { return !isFactor(r) && !e.isOperand(r) }

func hasData(operands []reading) bool {
	return slices.ContainsFunc(operands, func(r reading) bool { return !isFactor(r) })
}

// isOperand reports whether a number is supported, as it is stored or in its unit.
func (e *evidence) isOperand(r reading) bool {
	s := &sentence{answer: &answer{cents: e.cents}}
	for _, try := range []quantity{
		{number: number{readings: []reading{r}}},
		{number: number{readings: []reading{r}}, unit: percentUnit},
		{number: number{readings: times([]reading{r}, 100)}, unit: percentUnit},
		{number: number{readings: times([]reading{{math.Abs(r.value - 1), r.step}}, 100)}, unit: percentUnit}, // 1.17 adds 17%
	} {
		c := &claim{quantity: try, sentence: s, raw: true}
		isWhole := func(t *table) bool { return try.unit.kind == "" && (c.isTotal(t) || c.isCount(t)) }
		if e.quotes(c) || slices.ContainsFunc(e.tables, isWhole) || e.states(c) {
			return true
		}
	}
	return false
}

// addCalculation admits a result whose operands are supported. Exact arithmetic on a miscopied number is still wrong.
func (e *evidence) addCalculation(c agents.Calculation) {
	operands := operandsOf(c.Expression)
	value, err := strconv.ParseFloat(strings.TrimPrefix(c.Value, "≈"), 64)
	if err != nil || slices.ContainsFunc(operands, e.isInvented) {
		return
	}
	e.long[digitsOf(c.Value)] = true
	e.stated = append(e.stated, statement{value: value, calculated: true, scale: e.scaleLeft(c.Expression, operands)})
}

// scaleLeft returns the scale that a result still needs: cents less cents are cents, unless they are divided by 100.
func (e *evidence) scaleLeft(expression string, operands []reading) (scale float64) {
	stored := 0
	for _, r := range operands {
		for _, t := range e.tables {
			for _, col := range t.measures() {
				isRaw := slices.Contains(col.values, r.value) || col.sum(t.all()) == r.value
				if isRaw && !isFactor(r) && col.unit.kind == money && col.inBase() != 1 {
					scale = col.inBase()
					stored++
				}
			}
		}
	}
	isRatio := stored > 1 && strings.Contains(expression, "/") && !strings.Contains(expression, "+")
	if isRatio || converts(operands, scale) {
		return 0
	}
	return scale
}

// converts reports whether the operands hold a scale or its inverse.
func converts(operands []reading, scale float64) bool {
	return slices.ContainsFunc(operands, func(r reading) bool { return r.value == scale || math.Abs(r.value*scale-1) < 1e-9 })
}
