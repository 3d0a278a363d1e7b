package documents

import (
	"cmp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	// BM25's constants. Passages are cut to much the same length, and the short
	// ones are seldom the answer, so length counts for less than is usual.
	saturation       = 1.2
	lengthWeight     = 0.5
	fileLengthWeight = 0.75

	// The share of a score that goes to having the words in one sentence.
	sentenceWeight = 0.35
	// The share that goes to having them anywhere in the passage's file.
	fileWeight = 0.23
	// What is left of the score of a passage that tells no time, when the question asks for one.
	timelessWeight = 0.8
)

// Rank returns the n passages that best match query, best first, as
// [Index.Search] would by keyword. One that shares no term with it is left out.
func Rank(query string, passages []Passage, n int) []Passage {
	return rank([]string{query}, passages, n)
}

func rank(texts []string, passages []Passage, n int) []Passage {
	if texts = usable(texts); len(texts) == 0 || len(passages) == 0 {
		return nil
	}
	var analyzer terms.Analyzer
	passages = slices.Clone(passages)
	sizes := fileSizes{of: map[fileKey]int{}}
	for i, p := range passages {
		if sizes.of[p.fileKey()]++; p.terms == "" {
			passages[i].analyze(&analyzer, "")
		}
	}
	sizes.usual = float64(len(passages)) / float64(len(sizes.of))
	var wordings []*wording
	for _, text := range texts {
		q := newQuery(&analyzer, text)
		holders, length := make([]float64, len(q.terms)), 0
		for _, p := range passages {
			m := q.match(p.terms)
			length += m.length
			for t, count := range m.counts {
				holders[t] += min(count, 1)
			}
		}
		q.weigh(holders, len(passages), length)
		wordings = append(wordings, &wording{query: q, text: text})
	}
	return best(score(wordings, passages, sizes).passages, n)
}

// fileSizes count the passages of some files, and those of the usual file.
type fileSizes struct {
	of    map[fileKey]int
	usual float64
}

func best(passages []Passage, n int) []Passage {
	passages = slices.DeleteFunc(passages, func(p Passage) bool { return p.Score <= 0 })
	slices.SortStableFunc(passages, func(a, b Passage) int { return cmp.Compare(b.Score, a.Score) })
	return passages[:max(0, min(n, len(passages)))]
}

// A match is what one passage holds of a query.
type match struct {
	counts []float64 // by term
	length int
	// sentence is the greatest weight of terms in one sentence, with those of
	// the file's name and the headings counted in each.
	sentence  float64
	tellsTime bool
}

func (q *query) match(passageTerms string) match {
	n := len(q.terms)
	scratch := make([]float64, 3*n)
	m := match{counts: scratch[:n]}
	inHeading, inSentence := scratch[n:2*n], scratch[2*n:]
	count := func(t int, worth float64) {
		m.counts[t] += worth
		inSentence[t] = max(inSentence[t], worth)
	}
	heading, previous, earlier := true, "", ""
	for term := range strings.SplitSeq(passageTerms, " ") {
		if term == sentenceMark {
			m.sentence = max(m.sentence, q.weight(inSentence))
			if heading {
				copy(inHeading, inSentence)
			}
			copy(inSentence, inHeading)
			heading, previous, earlier = false, "", ""
			continue
		}
		m.length++
		q.find(previous, term, count)
		m.tellsTime = m.tellsTime || q.wantsTime && terms.TellsTime(earlier, previous, term)
		earlier, previous = previous, term
	}
	m.sentence = max(m.sentence, q.weight(inSentence))
	return m
}

// weight is the share of the query that is found, given how much of each term is.
func (q *query) weight(found []float64) (sum float64) {
	for t, weight := range q.weights {
		sum += weight * found[t]
	}
	return sum
}

// score gives each passage its Score by words.
func (q *query) score(passages []Passage, sizes fileSizes) {
	holders := map[fileKey][]float64{} // how many of a file's passages hold each term
	for i, p := range passages {
		m := q.match(p.terms)
		passages[i].Score = (1-sentenceWeight)*q.inPassage(m.counts, m.length) + sentenceWeight*m.sentence
		passages[i].held = max(p.held, m.sentence)
		if q.wantsTime && !m.tellsTime {
			passages[i].Score *= timelessWeight
		}
		if holders[p.fileKey()] == nil {
			holders[p.fileKey()] = make([]float64, len(q.terms))
		}
		for t, count := range m.counts {
			holders[p.fileKey()][t] += min(count, 1)
		}
	}
	for i, p := range passages {
		if p.Score > 0 {
			inFile := q.bm25(holders[p.fileKey()], 1-fileLengthWeight+fileLengthWeight*float64(sizes.of[p.fileKey()])/sizes.usual)
			passages[i].Score = (1-fileWeight)*p.Score + fileWeight*inFile
		}
	}
}

func (q *query) inPassage(counts []float64, length int) float64 {
	return q.bm25(counts, 1-lengthWeight+lengthWeight*float64(length)/q.averageLength)
}

// bm25 takes a length of which 1 is the usual.
func (q *query) bm25(counts []float64, length float64) (sum float64) {
	for t, count := range counts {
		sum += q.weights[t] * count * (saturation + 1) / (count + saturation*length)
	}
	return sum
}
