package figures

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An answer is a text that is being checked.
type answer struct {
	original, text string // text is the original's [prose]
	sentences      []*sentence
	mentions       []*mention
	cents          bool // something says that amounts may be in cents
}

// A sentence is also a list's item, or a row of a Markdown table.
type sentence struct {
	span
	answer   *answer
	previous *sentence
	header   []span // the cells above, for a row of a table
	clauses  []clause
	mentions []*mention
	claims   []*claim
}

// A clause is a stretch in which a name and a figure belong together.
type clause struct {
	span
	opener    role // what parts it from the clause before
	statement int  // clauses that only pauses part have the same
	baseline  bool // it holds what is compared with
}

// maxSentenceBytes keeps the work on a text without full stops linear.
const maxSentenceBytes = 1500

func readAnswer(markdown string, tables []*table) *answer {
	a := &answer{original: markdown, text: prose(markdown)}
	quantities, dates := scan(markdown, a.text)
	a.mentions = a.findMentions(tables, quantities, dates)

	solid := make([]bool, len(a.text)) // nothing is cut here
	cover := func(s span) {
		for at := s.start; at < s.end; at++ {
			solid[at] = true
		}
	}
	for _, m := range a.mentions {
		cover(m.span)
	}
	quantities = slices.DeleteFunc(quantities, func(q quantity) bool { return solid[q.start] }) // "Room 101"
	for _, q := range quantities {
		cover(q.outer)
	}
	for _, d := range dates {
		cover(d.span)
	}
	a.split(solid)

	for _, s := range a.sentences {
		s.mentions = a.mentionsIn(s.span)
		for ; len(quantities) > 0 && quantities[0].start < s.end; quantities = quantities[1:] {
			s.claims = append(s.claims, &claim{quantity: quantities[0], sentence: s})
		}
		if len(s.claims) > 0 || len(s.mentions) > 0 {
			s.split(solid)
			s.bind()
		}
	}
	return a
}

func (a *answer) split(solid []bool) {
	var last *sentence
	start := 0
	add := func(end int) {
		s := &sentence{span: span{start, end}, answer: a, previous: last}
		if last != nil && s.isRow() && last.isRow() {
			s.header = last.header
			if s.header == nil {
				s.header = last.cells()
			}
		}
		start = end
		if strings.TrimSpace(s.of(a.text)) != "" {
			a.sentences, last = append(a.sentences, s), s
		}
	}
	for at, r := range a.text {
		end := at + utf8.RuneLen(r)
		switch {
		case r == '\n':
			add(end)
		case solid[at], r == utf8.RuneError:
		case at-start > maxSentenceBytes:
			add(at)
		case runeAt(a.text, skipSpace(a.text, start)) == '|':
		case strings.ContainsRune("。！？", r):
			add(end)
		case strings.ContainsRune(".!?", r) && runeAt(a.text, end) == ' ' && !a.continues(at, end):
			add(end)
		}
	}
	add(len(a.text))
}

// continues reports whether a full stop only ends an abbreviation.
func (a *answer) continues(at, end int) bool {
	next := skipSpace(a.text, end)
	isLower := unicode.IsLower(runeAt(a.original, next)) && !unicode.IsUpper(runeAt(a.original, next+1)) // not "iOS"
	return isLower || than.before(a.text, at).found() || numbered.before(a.text, end).found()
}

func (s *sentence) isRow() bool { return strings.Count(s.of(s.answer.text), "|") >= 2 }

// cells returns the stretches between the bars of a row.
func (s *sentence) cells() (cells []span) {
	start := s.start
	for at := range occurrences(s.of(s.answer.text), "|") {
		cells, start = append(cells, span{start, s.start + at}), s.start+at+1
	}
	return append(cells, span{start, s.end})
}

// split cuts the sentence into clauses.
func (s *sentence) split(solid []bool) {
	text := s.answer.text
	type cut struct {
		span
		role role
	}
	var cuts []cut
	add := func(at span, r role) {
		taken := slices.ContainsFunc(cuts, func(c cut) bool { return c.overlaps(at) })
		if !taken && !solid[at.start] && !s.joinsNames(at) {
			cuts = append(cuts, cut{at, r})
		}
	}
	for _, r := range []role{than, stop, thanWeak, from, to, pause} {
		for _, h := range r.in(text, s.span) {
			if r != thanWeak || s.comparesBefore(h.start) {
				add(h.span, r)
			}
		}
	}
	for at := range occurrences(s.of(text), ",") {
		add(span{s.start + at, s.start + at + 1}, stop)
	}
	slices.SortFunc(cuts, func(a, b cut) int { return a.start - b.start })

	open := clause{span: span{start: s.start}, opener: stop}
	for _, c := range cuts {
		open.end = c.start
		s.clauses = append(s.clauses, open)
		open = clause{span: span{start: c.end}, opener: c.role, statement: open.statement}
		if c.role == stop || c.of(text) == "|" {
			open.statement++
		}
		open.baseline = c.role == than || c.role == thanWeak || c.role == from && s.directedBefore(c.start)
	}
	open.end = s.end
	s.clauses = append(s.clauses, open)
}

// joinsNames reports whether a word stands between two names of one list, as in "Seoul and Busan".
func (s *sentence) joinsNames(word span) bool {
	text := s.answer.text
	if word.of(text) != "," && !and.is(word.of(text)) {
		return false
	}
	before, after := backSpace(text, word.start), skipSpace(text, word.end)
	i := slices.IndexFunc(s.mentions, func(m *mention) bool { return m.end == before })
	j := slices.IndexFunc(s.mentions, func(m *mention) bool { return m.start == after })
	if i < 0 || j < 0 {
		return false
	}
	// In "40 in May and June had 50" the first name has its figure.
	return !slices.ContainsFunc(s.claims, func(c *claim) bool {
		return c.outer.end <= s.mentions[i].start && len(wordsOf(text[c.outer.end:s.mentions[i].start])) <= 2
	})
}

// directions returns the words of direction in a stretch.
func (s *sentence) directions(within span) []hit {
	text := s.answer.text
	idioms := idiom.in(text, s.span)
	return slices.DeleteFunc(direction.in(text, within), func(h hit) bool {
		return slices.ContainsFunc(idioms, func(i hit) bool { return i.overlaps(h.span) }) ||
			slices.ContainsFunc(s.claims, func(c *claim) bool { return c.outer.overlaps(h.span) }) ||
			slices.ContainsFunc(s.mentions, func(m *mention) bool { return m.overlaps(h.span) })
	})
}

// directedBefore reports whether a word of direction comes shortly before the offset.
func (s *sentence) directedBefore(at int) bool {
	found := s.directions(span{s.start, at + len(wordAt(s.answer.text, at))})
	return len(found) > 0 && len(wordsOf(s.answer.text[min(found[len(found)-1].end, at):at])) <= 3
}

// comparesBefore reports whether something is said to be up or down before the offset, as in "May was up 3% on".
func (s *sentence) comparesBefore(at int) bool {
	return s.directedBefore(at) && len(s.mentions) > 0 && s.mentions[0].end <= at
}

func (s *sentence) clauseAt(at int) int {
	return max(0, slices.IndexFunc(s.clauses, func(c clause) bool { return at <= c.end }))
}

// statement returns the stretch of the clauses around the ith that only pauses part from it.
func (s *sentence) statement(i int) span {
	whole := s.clauses[i].span
	for _, c := range s.clauses {
		if c.statement == s.clauses[i].statement {
			whole = span{min(whole.start, c.start), max(whole.end, c.end)}
		}
	}
	return whole
}
