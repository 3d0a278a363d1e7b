package report

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// A Subject is a word that unanswered questions share. Those that share none have the empty Subject.
type Subject struct {
	Word      string     `json:"subject"`
	Questions []Question `json:"questions"`
}

// subjects gives each question to the commonest of its words, newest first.
func subjects(questions []Question) []Subject {
	var analyzer terms.Analyzer
	spelling, holders := map[string]string{}, map[string][]int{} // by stem
	for i, q := range slices.Backward(questions) {
		text := q.Text
		if route, rest, forced := strings.Cut(text, ": "); forced && !strings.Contains(route, " ") {
			text = rest
		}
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
			word = terms.WithoutParticle(word)
			stem := strings.Join(analyzer.Keywords(word), " ")
			if have := holders[stem]; len([]rune(stem)) > 1 && (len(have) == 0 || have[len(have)-1] != i) {
				spelling[stem], holders[stem] = word, append(have, i)
			}
		}
	}
	list, taken := []Subject{}, make([]bool, len(questions))
	for {
		var best string
		for stem, have := range holders {
			holders[stem] = slices.DeleteFunc(have, func(i int) bool { return taken[i] })
			if n := len(holders[stem]); n < 2 {
				delete(holders, stem)
			} else if cmp.Or(n-len(holders[best]), len(stem)-len(best), cmp.Compare(best, stem)) > 0 {
				best = stem
			}
		}
		if best == "" {
			break
		}
		s := Subject{Word: spelling[best]}
		for _, i := range holders[best] {
			s.Questions, taken[i] = append(s.Questions, questions[i]), true
		}
		list = append(list, s)
	}
	var rest Subject
	for i, q := range slices.Backward(questions) {
		if !taken[i] {
			rest.Questions = append(rest.Questions, q)
		}
	}
	if rest.Questions != nil {
		list = append(list, rest)
	}
	return list
}
