package router

import (
	"context"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// speculate returns the expert worth starting before the router has decided, or nil.
func (r *Router) speculate(ctx context.Context, q agents.Question) *agents.Expert {
	if _, _, decided := r.prefix(q.Text); decided || !r.cfg.Speculate || r.claimant(ctx, q) != "" {
		return nil
	}
	open := r.candidates(ctx)
	if len(open) == 0 || r.cfg.Model.Info().Held && byWords(ctx, q, open) != "" {
		return nil
	}
	// The weights only order the kinds of hint: a schema's word outweighs the
	// last route, which outweighs a word from an example.
	const forSchemaWord, forLastRoute, forExampleWord, forFallback = 4, 3, 1, 2
	asked, score := keywords(ends(q.Text)), map[string]int{open[fallback(open)].Name: forFallback}
	for _, word := range asked {
		score[r.examples[word]] += forExampleWord
	}
	if history := agents.ScopeOf(ctx).History; len(history) > 0 {
		score[history[len(history)-1].Route] += forLastRoute
	}
	best := open[fallback(open)]
	for _, c := range open {
		score[c.Name] += forSchemaWord * len(c.knows(asked))
		if score[c.Name] > score[best.Name] {
			best = c
		}
	}
	return best.Expert
}

func exampleWords(experts []*agents.Expert) map[string]string {
	owner := map[string]string{}
	for _, e := range experts {
		for _, word := range keywords(strings.Join(e.Examples, " ")) {
			if other, taken := owner[word]; taken && other != e.Name {
				owner[word] = ""
			} else {
				owner[word] = e.Name
			}
		}
	}
	return owner
}

// keywords lists, once each, the terms that say what a text is about.
func keywords(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(new(terms.Analyzer).Keywords(text))))
}

// nameKeywords spares every question from stemming the same tables and columns.
var nameKeywords = sync.OnceValue(func() *lru.Cache[string, []string] {
	cache, _ := lru.New[string, []string](1 << 14) // fails only for a size below 1
	return cache
})

// keywordsOfName is keywords for a name such as OrderItems or unit_price.
func keywordsOfName(name string) []string {
	found, known := nameKeywords().Get(name)
	if !known {
		found = keywords(terms.SplitNames(name))
		nameKeywords().Add(name, found)
	}
	return found
}
