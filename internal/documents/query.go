package documents

import (
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	maxTerms     = 96
	fillerWeight = 0.2

	// A word of minClipped letters or more may be the start of a longer one, as
	// "tech" is of "technology". Such a match counts for clippedWeight.
	minClipped    = 4
	clippedWeight = 0.5

	// Compounds are looked for among a query's first maxSpelt words, in those of up to maxCompound letters.
	maxSpelt    = 24
	maxCompound = 16
)

// A query scores passages, once it has been weighed against their collection.
type query struct {
	terms []string
	light []bool // by term: it is part of the asking, not of the subject
	// forms gives, for a passage's term, the query's terms that it stands for.
	forms map[string][]form
	// clipped gives, for the first minClipped bytes of a passage's term, the query's terms that it may start with.
	clipped   map[string][]int
	wantsTime bool

	weights       []float64 // by term; they add up to 1
	averageLength float64
	// unknown counts the terms that no passage holds.
	unknown int
}

// A form is a spelling of one of a query's terms.
type form struct {
	term int
	// after is the first half, if the term is written as two words.
	after string
}

func newQuery(analyzer *terms.Analyzer, text string) *query {
	q := &query{terms: distinct(analyzer.Terms(text)), forms: map[string][]form{}, clipped: map[string][]int{}}
	q.terms = q.terms[:min(len(q.terms), maxTerms)]
	var frame []string
	frame, q.wantsTime = analyzer.Asking(text)
	for t, term := range q.terms {
		for _, spelling := range append([]string{term}, terms.OtherForms(term)...) {
			q.forms[spelling] = append(q.forms[spelling], form{term: t})
		}
		q.light = append(q.light, terms.Filler(term) || slices.Contains(frame, term))
		if q.clips(t) {
			q.clipped[term[:minClipped]] = append(q.clipped[term[:minClipped]], t)
		}
	}
	q.addCompounds(analyzer, text)
	return q
}

func (q *query) clips(t int) bool {
	return !q.light[t] && len(q.terms[t]) >= minClipped && isPlainWord(q.terms[t])
}

func isPlainWord(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
}

// addCompounds lets "payday" find "pay day", and "log in" find "login".
func (q *query) addCompounds(analyzer *terms.Analyzer, text string) {
	stem := func(word string) string { return analyzer.Terms(word)[0] }
	add := func(spelling, after, word string) {
		f := form{slices.Index(q.terms, stem(word)), after}
		if f.term >= 0 && !q.light[f.term] && !slices.Contains(q.forms[spelling], f) {
			q.forms[spelling] = append(q.forms[spelling], f)
		}
	}
	previous, seen := "", 0
	for word := range terms.Runs(terms.Fold(text)) {
		if seen++; seen > maxSpelt {
			return
		}
		if !isPlainWord(word) || len(word) > maxCompound {
			previous = ""
			continue
		}
		for cut := 2; cut <= len(word)-2; cut++ {
			add(stem(word[cut:]), stem(word[:cut]), word)
		}
		if len(previous) > 1 && len(word) > 1 {
			add(stem(previous+word), "", previous)
			add(stem(previous+word), "", word)
		}
		previous = word
	}
}

// weigh takes the number of passages that hold each term, and the number and
// total length of all passages.
func (q *query) weigh(holders []float64, passages, length int) {
	q.averageLength = max(1, float64(length)/float64(max(passages, 1)))
	q.weights = make([]float64, len(q.terms))
	q.unknown = 0
	total, all := 0.0, float64(passages)
	for t := range q.terms {
		holding := min(holders[t], all)
		if holding == 0 {
			q.unknown++
		}
		q.weights[t] = math.Log(1 + (all-holding+0.5)/(holding+0.5))
		if q.light[t] {
			q.weights[t] *= fillerWeight
		}
		total += q.weights[t]
	}
	for t := range q.weights {
		q.weights[t] /= total
	}
}

// isForeign reports that the passages have so few of the query's terms that it may be in another language.
func (q *query) isForeign() bool { return 3*q.unknown > 2*len(q.terms) }

// find calls found for each of the query's terms that a passage's term stands for.
func (q *query) find(previous, term string, found func(t int, worth float64)) {
	for _, f := range q.forms[term] {
		if f.after == "" || f.after == previous {
			found(f.term, 1)
		}
	}
	if len(term) <= minClipped {
		return
	}
	for _, t := range q.clipped[term[:minClipped]] {
		if term != q.terms[t] && strings.HasPrefix(term, q.terms[t]) {
			found(t, clippedWeight)
		}
	}
}
