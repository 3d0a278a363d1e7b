package asked

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// ownWords lists the words of the names and descriptions of the chosen metrics, and
// apart from them those that a description denies: "orders that were not cancelled".
func (s *settler) ownWords() (affirmed, denied []word) {
	for _, chosen := range s.chosen {
		if chosen == nil {
			continue
		}
		for _, m := range append(s.catalog.Bases(chosen), chosen) {
			names := append([]string{terms.SplitNames(m.Name), s.catalog.Unit(m)}, m.Synonyms...)
			affirmed = append(affirmed, phrase(strings.Join(names, " "))...)
			denying := false
			for _, w := range phrase(m.Description) {
				denying = denying && !w.pause || denyBefore.has(w)
				if denying {
					denied = append(denied, w)
				} else {
					affirmed = append(affirmed, w)
				}
			}
		}
	}
	return affirmed, denied
}

// speaksOf reports whether a word is in the names or descriptions of the chosen metrics.
func (s *settler) speaksOf(w word) bool {
	return slices.ContainsFunc(slices.Concat(s.ownWords()), func(own word) bool { return own.like(w) })
}

// wantsLeftOut reports whether a word asks for what the metrics leave out: "revenue from cancelled orders".
func (s *settler) wantsLeftOut(at place) bool {
	w := at.words[at.i]
	affirmed, denied := s.ownWords()
	if w.filler() || denyBefore.has(w) || !slices.ContainsFunc(denied, w.like) || slices.ContainsFunc(affirmed, w.like) {
		return false
	}
	const reach = 4
	before, after := at.words[max(0, at.i-reach):at.i], at.words[at.i:min(len(at.words), at.i+reach)]
	read, _ := s.stems()
	isTable := read[w.stem] && slices.ContainsFunc(s.catalog.Tables, func(t *definitions.Table) bool { return w.isTable(t.Name) })
	return !isTable && !denyBefore.in(before) && !deducts.in(before) && !denyAfter.in(after)
}

// asksAnother reports whether a word names a further metric, in a clause of its own:
// "…, and how much was refunded?" The chosen metric's description may have the word by the way.
func (s *settler) asksAnother(at place) bool {
	m, named := at.at(at.i)
	if !named || at.reading != s.last() || !m.senses[0].isMetric() || slices.Contains(s.chosen, m.senses[0].metric) {
		return false
	}
	for i := 1; i < m.from; i++ {
		if at.words[i-1].folded == "and" && asking.has(at.words[i]) {
			return true
		}
	}
	return false
}

var asking = lex(`how what`)

// deductsOther reports whether a word takes away something that the metrics do not: "revenue after fees".
func (s *settler) deductsOther(at place) bool {
	_, denied := s.ownWords()
	following := at.words[at.i+1 : min(len(at.words), at.i+3)]
	isDenied := func(w word) bool { return slices.ContainsFunc(denied, w.like) }
	isFormula := func(m *definitions.Metric) bool { return strings.Contains(m.Formula, "-") }
	return deducts.has(at.words[at.i]) && !slices.ContainsFunc(following, isDenied) && !slices.ContainsFunc(s.chosen, isFormula)
}

var deducts = lex(`after net less deducting`)
