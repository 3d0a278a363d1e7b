package figures

import (
	"math"
	"slices"
	"strings"
)

// A claim is a quantity, and what its sentence says that it is.
type claim struct {
	quantity
	sentence  *sentence
	clause    span
	statement span
	header    span       // of its column, in a Markdown table
	owners    []*mention // what it is said of
	likely    []*mention // what it seems to be said of, if it has no owners

	baseline bool // something else is compared with it
	origin   bool // "from 40"
	target   bool // "to 50"

	// way is the value of the statement's word of direction, if it has one.
	way string
	// isChange reports that the word, or a sign, belongs to this figure: "fell 5%", not "fell to 5%".
	isChange bool
	// raw admits a value as it is stored, whatever its scale.
	raw bool

	cells     []cell // that it quotes
	supported bool
}

type cell struct {
	column *column
	row    int
}

// says reports whether the claim's statement or header has a phrase of the role.
func (c *claim) says(r role) bool {
	text := c.sentence.answer.text
	return len(r.in(text, c.statement)) > 0 || len(r.in(text, c.header)) > 0
}

func (c *claim) hasPoints() bool { return points.after(c.sentence.answer.text, c.end).found() }

// The values of a [direction]: two for a change over time, and two for any comparison.
const (
	rose = "rose"
	fell = "fell"
	more = "more"
	less = "less"
)

func isOverTime(way string) bool { return way == rose || way == fell }

// signOf is 1 for a way up, -1 for a way down, and otherwise 0.
func signOf(way string) int {
	switch way {
	case rose, more:
		return 1
	case fell, less:
		return -1
	}
	return 0
}

// bind works out what each of the sentence's figures is said to be.
func (s *sentence) bind() {
	text := s.answer.text
	for _, m := range s.mentions {
		m.baseline = s.clauses[s.clauseAt(m.start)].baseline
		m.aside = aside.before(text, m.start).found() || asideAfter.after(text, m.end).found()
	}
	for _, c := range s.claims {
		i := s.clauseAt(c.start)
		c.clause, c.statement = s.clauses[i].span, s.statement(i)
		c.origin = from.before(text, c.outer.start).found() || fromAfter.after(text, c.outer.end).found()
		c.target = to.before(text, c.outer.start).found() || toAfter.at(text, c.outer.end).found()
		c.baseline = c.origin || s.clauses[i].baseline
		c.readHeader()
		c.readWay()
	}
	for _, h := range thanAfter.in(text, s.span) {
		s.markBaselineBefore(h.start)
	}
	for _, c := range s.claims {
		c.owners = s.ownersOf(c)
	}
	if !s.pairRespectively() {
		for _, c := range s.claims {
			c.likely = s.likelyOwners(c)
		}
	}
}

// readHeader takes from a table's header what a bare number in it means.
func (c *claim) readHeader() {
	s, text := c.sentence, c.sentence.answer.text
	i := strings.Count(text[s.start:c.start], "|")
	if i >= len(s.header) {
		return
	}
	c.header = s.header[i]
	title := strings.TrimSpace(c.header.of(text))
	if rankHeader.is(title) || title == "" && i == 1 {
		c.label = true
	}
	if c.unit.kind != "" {
		return
	}
	for _, h := range unitWord.in(text, c.header) {
		if u := unitOf(h.value); u.kind == percent || u.kind == money {
			c.unit = u
		}
	}
	_, note, _ := strings.Cut(title, "(")
	for _, word := range wordsOf(note) {
		if h := magnitude.at(word, 0); h.found() {
			c.readings = times(c.readings, math.Pow10(h.number()))
		} else if size := myriad(word); size > 1 {
			c.readings = times(c.readings, size)
		}
	}
}

// readWay finds the word of direction: next to the figure, or else the nearest before it, or else after it.
func (c *claim) readWay() {
	s, text := c.sentence, c.sentence.answer.text
	if c.sign != 0 {
		c.way, c.isChange = rose, true
		if c.sign < 0 {
			c.way = fell
		}
		return
	}
	before := s.directions(span{c.statement.start, max(c.statement.start, c.outer.start)})
	after := s.directions(span{min(c.outer.end, c.statement.end), c.statement.end})
	if len(before) > 0 {
		word := before[len(before)-1]
		between := text[word.end:c.outer.start]
		c.way, c.isChange = word.value, only(between, gap, partOf) && !strings.ContainsAny(between, "0123456789(:")
	}
	if len(after) > 0 {
		between := text[c.outer.end:after[0].start]
		next := len(wordsOf(between)) <= 1 && !link.occurs(between) && !strings.ContainsAny(between, "0123456789(")
		if next && !c.isChange || c.way == "" {
			c.way, c.isChange = after[0].value, next
		}
	}
	c.isChange = c.isChange && !c.origin && !c.target
}

// markBaselineBefore marks what a particle such as 보다 follows.
func (s *sentence) markBaselineBefore(at int) {
	text := s.answer.text
	near := func(end int) bool {
		if end > at {
			return false
		}
		between, _, _ := strings.Cut(text[end:at], "(")
		return strings.Count(strings.TrimRight(between, " "), " ") <= 1 && !topic.occurs(between) && !previous.occurs(between) &&
			!strings.Contains(between, ",")
	}
	last := -1
	for _, m := range slices.Backward(s.mentions) {
		if near(m.end) && (last < 0 || m.end == last) {
			m.baseline, last = true, m.end
		}
	}
	for _, c := range s.claims {
		if c.outer.end <= at && strings.Trim(text[c.outer.end:at], " )") == "" {
			c.baseline = true
		}
	}
}
