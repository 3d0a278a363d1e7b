package figures

import "math"

// A verdict is what comparing values says of a figure. A later one outweighs an earlier.
type verdict int

const (
	unrelated verdict = iota
	possible          // two values give it, and the sentence does not say which is compared with which
	refuted           // two values give it, but only the other way round
	confirmed
)

// A term is one side of a comparison.
type term struct {
	value  float64
	column *column
	rows   []int
	period period
	// standing is how the sentence treats it.
	standing standing
}

type standing int

const (
	baseline standing = iota - 1 // it follows "than"
	unnamed
	inSentence
	owner // the figure is said of it
)

// compare tries c as a difference, a change in percent or a ratio.
func (e *evidence) compare(c *claim) (best verdict) {
	how := comparison{claim: c, matchers: map[*column]matcher{}}
	how.isRatio = c.unit.kind == ratio || multiple.after(c.sentence.answer.text, c.end).found()
	how.isDifference = !how.isRatio && c.statesDifference()
	how.isRate = c.unit.kind != percent && c.says(mean)
	if c.origin || !how.isRatio && !how.isDifference && !how.isRate && c.unit.kind != percent {
		return unrelated
	}
	for _, p := range e.pairs(c) {
		best = max(best, how.try(p[0], p[1]), how.try(p[1], p[0]))
	}
	return best
}

func (c *claim) statesDifference() bool {
	if c.way != "" || c.says(gap) || c.says(rest) || c.unit.kind == pointGap || c.hasPoints() {
		return true
	}
	s := c.sentence
	return c.unit.kind == percent && (len(s.directions(s.span)) > 0 || gap.occurs(s.of(s.answer.text)))
}

// A comparison is the operations that a claim's words allow.
type comparison struct {
	*claim
	isRatio, isDifference, isRate bool
	matchers                      map[*column]matcher
}

func (c comparison) try(a, b term) verdict {
	inUnit, ok := c.matchers[a.column]
	if !ok {
		inUnit = c.matcher(a.column)
		c.matchers[a.column] = inUnit
	}
	x, y := a.value, b.value*b.column.inBase()/a.column.inBase()
	isPercent := c.unit.kind == percent
	bothNamed := a.standing != unnamed && b.standing != unnamed
	switch {
	case c.isDifference && isPercent && c.covers(math.Abs(100*(x-y)/y)):
		return c.judge(a, b, x-y)
	case c.isDifference && (!isPercent || a.column.isRate()) && inUnit.matches(x-y):
		return c.judge(a, b, x-y)
	case c.isRatio && c.covers(math.Abs(x/y)):
		return possible
	case isPercent && !c.isChange && (bothNamed || c.isDifference) && c.covers(math.Abs(100*x/y)):
		return possible
	case c.isRate && a.column != b.column && inUnit.matches(a.value/(b.value*b.column.inBase())):
		return possible
	}
	return unrelated
}

// judge weighs a figure whose size is that of a compared with b.
func (c *claim) judge(a, b term, difference float64) verdict {
	if c.way == "" || difference == 0 {
		return possible
	}
	rightWay := (difference > 0) == (signOf(c.way) > 0)
	switch order := c.order(a, b); {
	case order > 0 && rightWay:
		return confirmed
	case order == 0 && rightWay, !c.isChange && !c.nearWay():
		return possible
	case order == 0:
		return unrelated
	}
	return refuted
}

// nearWay reports whether c's statement has a single word of direction, which can then only be about c.
func (c *claim) nearWay() bool { return len(c.sentence.directions(c.statement)) == 1 }

// order is positive if the sentence compares a with b, negative if b with a, and zero if it does not say.
func (c *claim) order(a, b term) int {
	byTime, _ := a.period.compare(b.period)
	switch {
	case byTime != 0 && isOverTime(c.way):
		return byTime
	case a.standing != b.standing:
		return int(a.standing - b.standing)
	}
	return byTime
}
