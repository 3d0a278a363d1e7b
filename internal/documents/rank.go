package documents

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	// BM25's usual constants.
	saturation   = 1.2
	lengthWeight = 0.75

	// The share of a score that goes to having the words in one sentence.
	sentenceWeight = 0.35
	fillerWeight   = 0.2
	maxTerms       = 96
)

// Rank returns the n passages that best match query, best first, as
// [Index.Search] would by keyword. One that shares no term with it is left out.
func Rank(query string, passages []Passage, n int) []Passage {
	var analyzer terms.Analyzer
	q := newQuery(&analyzer, query)
	passages = slices.Clone(passages)
	spread, length := make([]int, len(q.terms)), 0
	for i := range passages {
		if passages[i].terms == "" {
			passages[i].analyze(&analyzer, "")
		}
		m := q.match(passages[i].terms)
		length += m.length
		for t, count := range m.counts {
			spread[t] += min(count, 1)
		}
	}
	q.weigh(spread, len(passages), length)
	for i := range passages {
		passages[i].Score = q.score(passages[i].terms)
	}
	return best(passages, n)
}

func best(passages []Passage, n int) []Passage {
	passages = slices.DeleteFunc(passages, func(p Passage) bool { return p.Score <= 0 })
	slices.SortStableFunc(passages, func(a, b Passage) int { return cmp.Compare(b.Score, a.Score) })
	return passages[:max(0, min(n, len(passages)))]
}

// A query scores passages, once it has been weighed against their collection.
type query struct {
	terms         []string
	index         map[string]int // into terms
	weights       []float64      // they add up to 1
	averageLength float64
}

func newQuery(analyzer *terms.Analyzer, text string) *query {
	q := &query{terms: distinct(analyzer.Terms(text)), index: map[string]int{}}
	q.terms = q.terms[:min(len(q.terms), maxTerms)]
	for i, term := range q.terms {
		q.index[term] = i
	}
	return q
}

// weigh takes the number of passages that hold each term, and the number and
// total length of all passages.
func (q *query) weigh(spread []int, passages, length int) {
	q.averageLength = max(1, float64(length)/float64(max(passages, 1)))
	q.weights = make([]float64, len(q.terms))
	total := 0.0
	for t, term := range q.terms {
		q.weights[t] = math.Log(1 + (float64(passages-spread[t])+0.5)/(float64(spread[t])+0.5))
		if terms.Filler(term) {
			q.weights[t] *= fillerWeight
		}
		total += q.weights[t]
	}
	for t := range q.weights {
		q.weights[t] /= total
	}
}

// A match is what one passage holds of a query.
type match struct {
	counts []int // by term
	length int
	// sentence is the greatest weight of terms in one sentence, with those of
	// the file's name and the headings counted in each.
	sentence float64
}

func (q *query) match(passageTerms string) match {
	m := match{counts: make([]int, len(q.terms))}
	const heading = 1
	lastIn := make([]int, len(q.terms))
	sentence, base, sum := heading, 0.0, 0.0
	for term := range strings.SplitSeq(passageTerms, " ") {
		if term == sentenceMark {
			if sentence == heading {
				base = sum
			}
			sentence, sum = sentence+1, base
			continue
		}
		m.length++
		t, ok := q.index[term]
		if !ok {
			continue
		}
		m.counts[t]++
		if q.weights != nil && lastIn[t] != heading && lastIn[t] != sentence {
			lastIn[t], sum = sentence, sum+q.weights[t]
			m.sentence = max(m.sentence, sum)
		}
	}
	return m
}

func (q *query) score(passageTerms string) float64 {
	m := q.match(passageTerms)
	sum := 0.0
	for t, count := range m.counts {
		sum += q.bm25(t, count, m.length)
	}
	return (1-sentenceWeight)*sum + sentenceWeight*m.sentence
}

func (q *query) bm25(term, count, length int) float64 {
	damping := saturation * (1 - lengthWeight + lengthWeight*float64(length)/q.averageLength)
	return q.weights[term] * float64(count) * (saturation + 1) / (float64(count) + damping)
}
