package router

import (
	"context"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/agents"
)

// speculate returns the expert worth starting before the router has decided, or nil.
func (r *Router) speculate(ctx context.Context, q agents.Question) *agents.Expert {
	if _, _, decided := r.prefix(q.Text); decided || !r.cfg.Speculate {
		return nil
	}
	open := r.candidates(ctx)
	if len(open) == 0 {
		return nil
	}
	// The weights only order the kinds of hint: a schema's word outweighs the
	// last route, which outweighs a word from an example.
	const forSchemaWord, forLastRoute, forExampleWord, forFallback = 4, 3, 1, 2
	asked, score := map[string]bool{}, map[string]int{open[fallback(open)].Name: forFallback}
	for _, word := range words(q.Text) {
		asked[word] = true
		score[r.examples[word]] += forExampleWord
	}
	if history := agents.ScopeOf(ctx).History; len(history) > 0 {
		score[history[len(history)-1].Route] += forLastRoute
	}
	best := open[fallback(open)]
	for _, c := range open {
		for _, word := range c.Words {
			if word = stem(word); asked[word] {
				score[c.Name] += forSchemaWord
				asked[word] = false
			}
		}
		if score[c.Name] > score[best.Name] {
			best = c
		}
	}
	return best.Expert
}

func exampleWords(experts []*agents.Expert) map[string]string {
	owner := map[string]string{}
	for _, e := range experts {
		for _, word := range words(strings.Join(e.Examples, " ")) {
			if other, taken := owner[word]; taken && other != e.Name {
				owner[word] = ""
			} else {
				owner[word] = e.Name
			}
		}
	}
	return owner
}

func words(text string) (found []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 3 {
			found = append(found, stem(word))
		}
	}
	return found
}

func stem(word string) string { return strings.TrimSuffix(strings.ToLower(word), "s") }
