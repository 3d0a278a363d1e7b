package figures

import (
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// maxGuessedRows is the longest column whose unit may be guessed from the
// figure's. Each guess is one more value that an invented figure may hit.
const maxGuessedRows = 30

var timesHundred = lazy.Regexp(`\*\s*100\b|\b100(?:\.0*)?\s*\*`)

// A matcher tests values of one column against a claim.
type matcher struct {
	quantity
	factors []float64 // each turns a value into the claim's unit
}

func (m matcher) matches(value float64) bool {
	return slices.ContainsFunc(m.factors, func(f float64) bool { return m.covers(math.Abs(value) * f) })
}

// matcher returns one that matches nothing if the claim cannot be in the column's unit.
func (c *claim) matcher(col *column) matcher {
	return matcher{c.quantity, col.factors(c)}
}

func (col *column) factors(c *claim) []float64 {
	want := c.unit
	switch {
	case want.kind == percent || want.kind == pointGap:
		return col.percentFactors(want.sizes[0])
	case want.kind == "" && col.unit.kind == money && !c.raw:
		return []float64{col.inBase()}
	case want.kind == "" && col.unit.kind == money:
		return []float64{col.inBase(), 1}
	case want.kind == "" && col.isRate() && c.hasPoints():
		return col.percentFactors(1)
	case want.kind == "" || want.kind == ratio:
		return append(col.guesses(c), 1)
	case col.unit.kind == "":
		return col.guesses(c)
	case want.kind != col.unit.kind || !sameCurrency(want, col.unit):
		return nil
	case col.scale == 0 && want.kind == money:
		return col.guesses(c)
	}
	var factors []float64
	for _, size := range want.sizes {
		factors = append(factors, col.inBase()/size)
	}
	return factors
}

func sameCurrency(a, b unit) bool {
	isShared := func(code string) bool { return slices.Contains(b.codes, code) }
	return a.codes == nil || b.codes == nil || slices.ContainsFunc(a.codes, isShared)
}

// inBase is what one of the column's values is in the base unit of its kind.
func (col *column) inBase() float64 {
	factor := 1.0
	if col.scale != 0 {
		factor = col.scale
	}
	if col.unit.sizes != nil {
		factor *= col.unit.sizes[0]
	}
	return factor
}

func (col *column) isRate() bool {
	if col.unit.kind != "" {
		return col.unit.kind == percent
	}
	return rateColumn.occurs(col.name()) || !col.isWhole && !moneyColumn.occurs(col.name())
}

// percentFactors lets a fraction or a percentage stand for a percentage, but no count or amount.
func (col *column) percentFactors(size float64) []float64 {
	switch {
	case col.unit.kind == percent && col.scale != 0:
		return []float64{col.scale / size}
	case col.isRate():
		return []float64{1 / size, 100 / size}
	case col.unit.kind == "" && (col.words == nil || timesHundred().MatchString(col.table.SQL) || col.isStored()):
		return []float64{1 / size}
	}
	return nil
}

// isStored reports whether the column may hold values as they were stored, such as a discount of 15, and not counts.
func (col *column) isStored() bool {
	sql := strings.ToLower(col.table.SQL)
	isCounted := isPlural(col.lastWord()) || countColumn.occurs(col.name()) ||
		strings.Contains(sql, "count(") || strings.Contains(sql, "sum(")
	return !isCounted && len(col.values) <= maxGuessedRows
}

// guesses are the factors for a column whose scale is not known.
func (col *column) guesses(c *claim) []float64 {
	if c.unit.kind == money && col.unit.kind == "" && col.isWhole && countColumn.is(col.lastWord()) {
		return nil
	}
	if col.scale != 0 {
		return []float64{col.scale}
	}
	factors := []float64{1}
	if c.unit.kind == money && c.sentence.answer.cents && col.table.divisor != 100 {
		factors = append(factors, 0.01/c.unit.sizes[0])
	}
	if col.table.divisor >= 1000 && c.bare != nil { // "7.4 million"
		factors = append(factors, col.table.divisor)
	}
	if h := magnitude.at(col.lastWord(), 0); h.found() && len(col.words) > 1 {
		factors = append(factors, math.Pow10(h.number()))
	}
	if c.unit.kind == money || c.unit.kind == "" || len(col.values) > maxGuessedRows {
		return factors
	}
	for _, e := range lexicon()[unitWord] {
		stored := unitOf(e.value)
		for _, size := range c.unit.sizes {
			if stored.kind == c.unit.kind && stored.sizes[0] < size && !slices.Contains(factors, stored.sizes[0]/size) {
				factors = append(factors, stored.sizes[0]/size)
			}
		}
	}
	return factors
}
