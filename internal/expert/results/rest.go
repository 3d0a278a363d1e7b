package results

import (
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/figures"
)

// Standing returns the places of the queries that still count: the last run of
// each statement, unless another query was written to correct it.
func Standing(queries []agents.Query) (places []int) {
	withdrawn := func(q agents.Query) bool { return q.Doubts != nil && q.Doubts.Withdrawn }
	for i, q := range queries {
		repeats := func(later agents.Query) bool {
			return later.SQL == q.SQL && later.Database == q.Database && !withdrawn(later)
		}
		if !withdrawn(q) && !slices.ContainsFunc(queries[i+1:], repeats) {
			places = append(places, i)
		}
	}
	return places
}

// mostUncited is how many results stand under an answer that quotes none of them.
const mostUncited = 3

// Rest marks the rows that an answer cites and, if setAside, the results without
// which it is as well supported. One that a file was made from is never set aside.
func Rest(a *agents.Answer, support figures.Support, setAside bool) {
	shown := slices.DeleteFunc(Standing(a.Queries), func(i int) bool { return a.Queries[i].Aside })
	if len(shown) == 0 || len(shown) == 1 && len(a.Queries[shown[0]].Rows) <= 1 {
		return
	}
	a.Queries = slices.Clone(a.Queries)
	on := func(places []int) figures.Support {
		support.Queries = nil
		for _, i := range places {
			support.Queries = append(support.Queries, a.Queries[i])
		}
		return support
	}
	if len(shown) > 1 && setAside {
		grounded := figures.Grounded(a.Text, on(shown))
		suffice := func(places []int) bool {
			still := figures.Grounded(a.Text, on(places))
			return !slices.ContainsFunc(grounded, func(at int) bool { return !slices.Contains(still, at) })
		}
		least := 1
		if suffice(nil) {
			least = mostUncited
		}
		needed := slices.Clone(shown)
		for _, i := range shown {
			rest := slices.DeleteFunc(slices.Clone(needed), func(j int) bool { return j == i })
			inAFile := slices.ContainsFunc(a.Files, func(f agents.File) bool { return Shows(f, a.Queries[i]) })
			if len(rest) >= least && !inAFile && suffice(rest) {
				needed, a.Queries[i].Aside = rest, true
			}
		}
		shown = needed
	}
	for n, rows := range figures.Cited(a.Text, on(shown)) {
		a.Queries[shown[n]].Cited = rows
	}
}
