package figures

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The kinds of unit that code treats specially. The tables add others, such as "time".
const (
	money    = "money"
	percent  = "percent"
	pointGap = "points" // of percentage
	ratio    = "times"
)

// A unit says what a number measures. The zero unit says nothing.
type unit struct {
	kind  string
	sizes []float64 // in the kind's base unit; a kilobyte has two
	codes []string  // the currencies that it may be
}

var percentUnit = unit{kind: percent, sizes: []float64{1}}

func moneyUnit(codes ...string) unit { return unit{money, []float64{1}, codes} }

// unitOf reads the value of a [unitWord].
func unitOf(value string) (u unit) {
	for i, field := range strings.Fields(value) {
		if i == 0 {
			u.kind = field
			continue
		}
		size, _ := strconv.ParseFloat(field, 64)
		u.sizes = append(u.sizes, size)
	}
	return u
}

// A hedge is how loosely a quantity is meant.
type hedge int

const (
	exactly hedge = iota
	roughly
	atLeast
	atMost
)

// A quantity is a number and the words that qualify it. Its readings have no sign.
type quantity struct {
	number
	outer span // with its sign, unit and hedge
	unit  unit
	sign  int
	hedge hedge
	rank  bool // it is a place in an order
	label bool // it names something, and measures nothing
}

// scan reads the quantities and dates of a text, given its [fold] or [prose] form.
func scan(original, text string) (found []quantity, dates []date) {
	all := numbers(text)
	dates = findDates(original, text, all)
	next := 0
	for _, n := range all {
		for next < len(dates) && dates[next].end <= n.start {
			next++
		}
		if next < len(dates) && dates[next].overlaps(n.span) {
			continue
		}
		q := quantity{number: n, outer: n.span}
		q.readUnit(original, text)
		q.readSign(text)
		q.readHedge(text)
		q.readLabel(original, text)
		if len(found) == 0 || !found[len(found)-1].absorb(&q, text) {
			found = append(found, q)
		}
	}
	return found, dates
}

func (q *quantity) readUnit(original, text string) {
	if h := currency.before(text, q.start); h.found() && (h.end == q.start || !isHangul(runeAt(text, h.start))) {
		q.unit, q.outer.start = moneyUnit(strings.Fields(h.value)...), h.start
		return
	}
	written := q.of(original)
	if strings.HasSuffix(written, "m") || strings.HasSuffix(written, " B") { // also metres and bytes
		q.readings = append(q.readings, q.bare...)
	}
	at := q.end
	if strings.HasPrefix(text[at:], "-") {
		at++
	}
	if h := currency.after(text, at); h.found() {
		q.unit, q.outer.end = moneyUnit(strings.Fields(h.value)...), h.end
		return
	}
	// Apart from its number, a Korean syllable begins some other word. Emphasis does not part them.
	h := unitWord.after(text, at)
	if h.found() && (!isHangul(runeAt(text, h.start)) || !strings.Contains(original[at:h.start], " ")) {
		q.unit, q.outer.end = unitOf(h.value), h.end
		if sign := runeAt(text, h.start); sign == '%' || sign == '％' {
			q.end = h.start + len(string(sign))
		}
	} else if h := counter.after(text, at); h.found() {
		q.outer.end = h.end
	}
}

func (q *quantity) readSign(text string) {
	for _, at := range []int{q.start, q.outer.start} {
		sign := runeBefore(text, at)
		if !strings.ContainsRune("+-−", sign) {
			continue
		}
		start := at - len(string(sign))
		if before := runeBefore(text, start); unicode.IsLetter(before) || unicode.IsDigit(before) || before == '%' {
			return // a hyphen
		}
		q.sign, q.outer.start = -1, min(start, q.outer.start)
		if sign == '+' {
			q.sign = 1
		}
		if h := currency.before(text, start); h.found() && h.end == start {
			q.unit, q.outer.start = moneyUnit(strings.Fields(h.value)...), h.start
		}
	}
}

func (q *quantity) readHedge(text string) {
	for _, h := range []struct {
		before, after role
		hedge         hedge
	}{{about, aboutAfter, roughly}, {above, aboveAfter, atLeast}, {below, belowAfter, atMost}} {
		word := h.before.before(text, q.outer.start)
		if word.found() && !idiom.before(text, word.start+len(wordAt(text, word.start))).found() { // "add up to"
			q.hedge, q.outer.start = h.hedge, word.start
		}
		if word := h.after.after(text, q.outer.end); word.found() && (word.of(text) != "+" || word.start == q.outer.end) {
			q.hedge, q.outer.end = h.hedge, word.end
		}
	}
}

// absorb relates q to the quantity that follows it, and reports whether they are one, as in "2 hours 15 minutes".
func (q *quantity) absorb(next *quantity, text string) bool {
	if q.outer.end > next.start {
		return false
	}
	between := strings.Trim(text[q.outer.end:max(q.outer.end, next.outer.start)], " ,.")
	descends := q.unit.kind == "time" && next.unit.kind == "time" && q.unit.sizes[0] > next.unit.sizes[0]
	if descends && (between == "" || and.is(between)) {
		sum := q.value()*q.unit.sizes[0]/next.unit.sizes[0] + next.value()
		q.readings, q.unit = []reading{{sum, next.readings[0].step}}, next.unit
		q.end, q.outer.end = next.end, next.outer.end
		return true
	}
	isTop := slices.Contains([]string{"5", "10", "100"}, next.of(text))
	if isTop && (between == "/" || rating.is(between) && q.readings[0].step < 1 || strings.HasSuffix(between, "/")) {
		next.label = true
	}
	isRange := slices.Contains([]string{"-", "–", "~"}, text[q.outer.end:next.start]) || and.is(between) && q.hedge == atLeast
	if isRange {
		q.label = q.label || next.label
		next.label = q.label
		q.hedge, next.hedge = atLeast, atMost
		if q.unit.kind == "" {
			q.unit = next.unit
		}
	}
	return false
}

// covers reports whether a magnitude, once rounded, may be written as q.
func (q quantity) covers(value float64) bool {
	return slices.ContainsFunc(q.readings, func(r reading) bool {
		low, high := r.bounds(q.hedge)
		slack := high * 1e-14 // for the error of binary fractions
		return low-slack <= value && value <= high+slack
	})
}

// bounds gives the values that r may stand for.
func (r reading) bounds(h hedge) (low, high float64) {
	round := r.step // the place of the last digit that is not a trailing zero
	for r.step >= 1 && r.value >= 10*round && math.Mod(r.value, 10*round) == 0 {
		round *= 10
	}
	down, up := r.step/2, r.step/2
	switch {
	case h == atLeast:
		up = max(r.step, min(round, r.value/4))
	case h == atMost:
		down = max(r.step, min(round, r.value/4))
		if round == r.value { // "fewer than 100" says less than "nearly 300"
			down = max(down, r.value/2)
		}
	case h == roughly:
		down = max(down, min(round/2, r.value/10))
		up = down
	case r.value >= 1000 && round >= 100:
		// Large figures are rounded without a word to say so, but never by much.
		down = max(down, min(round/2, r.value/40))
		up = down
	}
	return r.value - down, r.value + up
}
