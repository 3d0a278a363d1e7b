package figures

import (
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// ownersOf returns the mentions that a figure is said of.
func (s *sentence) ownersOf(c *claim) []*mention {
	if s.header != nil {
		return slices.Concat(s.mentions, s.answer.mentionsIn(c.header))
	}
	text := s.answer.text
	own := s.clauseAt(c.start)
	owners := s.namesAfter(c, c.clause)
	if runeAt(text, c.clause.end) == '(' && own+1 < len(s.clauses) && only(text[min(c.outer.end, c.clause.end):c.clause.end]) {
		next := s.clauses[own+1].span // "40 (May)"
		if i := slices.IndexFunc(s.mentions, func(m *mention) bool { return m.span == next }); i >= 0 {
			owners = append(owners, s.mentions[i])
		}
	}

	// A clause that brings no subject of its own, such as "with 40 orders", continues the one before.
	first := own
	for first > 0 && s.continuesAt(first, c) {
		first--
	}
	start := s.clauses[first].start
	if first < own && s.clauses[first].baseline { // "May was down on April: 40" may be either's
		start = c.statement.start
	}
	var before []*mention
	for _, m := range s.mentions {
		if m.aside && runeAt(text, skipSpace(text, m.end)) != '(' {
			continue
		}
		if m.start >= start && m.end <= c.start && !s.hasRival(c, span{m.end, c.start}) && !s.isTaken(m, c) {
			before = append(before, m)
		}
	}
	if len(before) > 0 {
		last := before[len(before)-1]
		adjacent := only(text[last.end:max(last.end, c.outer.start)], link, topic) && s.clauses[own].opener != from
		hasSubject := slices.ContainsFunc(before, func(m *mention) bool { return !m.baseline })
		if adjacent || hasSubject && !c.baseline {
			owners = append(owners, before...)
		}
	}
	// "With 40 orders, Busan came second."
	if owners == nil && own+1 < len(s.clauses) && strings.TrimSpace(text[s.start:max(s.start, c.outer.start)]) == "with" {
		return s.namesAfter(c, s.clauses[own+1].span)
	}
	return owners
}

// continuesAt reports whether the ith clause has nothing but linking words before c, or before its first figure.
func (s *sentence) continuesAt(i int, c *claim) bool {
	lead := s.clauses[i].span
	for _, other := range s.claims {
		if lead.start <= other.start && other.start < lead.end {
			lead.end = max(lead.start, other.outer.start)
		}
	}
	if s.clauses[i].baseline && s.clauses[i].holds(c.span) || and.before(s.answer.text, lead.start).found() {
		return false
	}
	names := func(m *mention) bool {
		return s.clauses[i].holds(m.span) && (m.start < c.start || s.clauses[i].opener == stop)
	}
	return !slices.ContainsFunc(s.mentions, names) && only(lead.of(s.answer.text), link, direction)
}

// namesAfter returns the mentions that follow c in a clause, and have no figure of their own: "40 in May".
func (s *sentence) namesAfter(c *claim, within span) (found []*mention) {
	for _, m := range s.mentions {
		if m.start < c.end || !within.holds(m.span) {
			continue
		}
		if c.rank && only(s.answer.text[c.end:m.start], rankAfter, topic, link, ordinal) { // "2위는 부산"
			return []*mention{m}
		}
		if m.baseline && !c.baseline || m.aside || s.hasRival(c, span{c.end, within.end}) {
			continue
		}
		between := s.answer.text[min(c.outer.end, m.start):m.start]
		hasOwn := runeAt(s.answer.text, skipSpace(s.answer.text, m.end)) == '(' && s.hasRival(c, span{m.end, s.end})
		if len(wordsOf(between)) <= 4 && !hasOwn && !strings.ContainsFunc(between, func(r rune) bool { return r > 0x2e80 }) {
			found = append(found, m)
		}
	}
	return found
}

// isTaken reports whether m follows an earlier figure of c's kind, and is that figure's.
func (s *sentence) isTaken(m *mention, c *claim) bool {
	return slices.ContainsFunc(s.claims, func(other *claim) bool {
		return other.end <= m.start && other.unit.kind == c.unit.kind && !other.label && slices.Contains(other.owners, m)
	})
}

// hasRival reports whether a stretch holds another figure of c's kind.
func (s *sentence) hasRival(c *claim, within span) bool {
	return slices.ContainsFunc(s.claims, func(other *claim) bool {
		return other != c && within.holds(other.span) && !other.label && !c.rank && other.unit.kind == c.unit.kind
	})
}

// pairRespectively gives the nth figure of "A and B had 1 and 2, respectively" the nth name.
func (s *sentence) pairRespectively() (said bool) {
	if !respectively.occurs(s.of(s.answer.text)) {
		return false
	}
	names := slices.DeleteFunc(slices.Clone(s.mentions), func(m *mention) bool { return m.baseline })
	for i, c := range s.claims {
		c.owners = nil
		if len(names) == len(s.claims) {
			c.owners = names[i : i+1]
		}
	}
	return true
}

// likelyOwners returns, for a figure that has no name of its own, a name nearby that has no figure:
// "For cash, the fee was 40". That rules out another row's cell, but not a total.
func (s *sentence) likelyOwners(c *claim) []*mention {
	if len(c.owners) > 0 || c.baseline || s.header != nil {
		return nil
	}
	if len(s.mentions) == 0 {
		return s.carriedOver(c)
	}
	if c.hasOwnSubject() {
		return nil
	}
	text := s.answer.text
	return slices.DeleteFunc(slices.Clone(s.mentions), func(m *mention) bool {
		between := span{min(m.end, c.end), max(m.start, c.start)}
		parted := len(stop.in(text, between)) > 0 || len(than.in(text, between)) > 0 || len(s.directions(between)) > 0
		isOwned := slices.ContainsFunc(s.claims, func(other *claim) bool { return slices.Contains(other.owners, m) && !other.label })
		return m.by == nil || m.baseline || m.aside || parted || isOwned || s.hasRival(c, s.span)
	})
}

// hasOwnSubject reports whether c's clause may describe a row, or name one in other words than the result's.
func (c *claim) hasOwnSubject() bool {
	a := c.sentence.answer
	clause := c.clause.of(a.text)
	if !english.occurs(a.text) && !link.occurs(clause) || another.occurs(clause) || rest.occurs(clause) || topic.occurs(clause) {
		return true
	}
	for at, r := range c.clause.of(a.original) {
		at += c.clause.start
		if unicode.IsUpper(r) && !c.outer.holds(span{at, at + 1}) && (!a.opensSentence(at) || !terms.Filler(wordAt(a.text, at))) {
			return true
		}
	}
	return extreme.occurs(strings.TrimPrefix(strings.TrimSpace(clause), "most "))
}

// carriedOver returns the subject of the sentence before for "It sold 40", and that of its heading for a list's item.
func (s *sentence) carriedOver(c *claim) []*mention {
	text, above := s.answer.text, s.previous
	for s.isItem() && above != nil && above.isItem() && len(above.mentions) == 0 {
		above = above.previous
	}
	if above == nil || len(above.mentions) != 1 || s.hasRival(c, span{s.start, c.start}) {
		return nil
	}
	m := above.mentions[0]
	isHeading := s.isItem() && !above.isItem() && only(text[above.start:m.start]+text[min(m.end, above.end):above.end])
	isReferred := m.by != nil && !m.baseline && !m.aside && pronoun.after(text, s.start).found() && c.clause.start == s.start
	if isHeading || isReferred {
		return above.mentions
	}
	return nil
}
