package terms

import (
	"slices"
	"strings"
	"sync"
)

// irregular holds the English words whose forms a stemmer does not bring together.
const irregular = `become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
	child children, choose chose chosen, come came, deal dealt, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen,
	feel felt, fight fought, find found, fly flew flown, forbid forbade forbidden, forget forgot forgotten, give gave given,
	grow grew grown, hear heard, hide hid hidden, hold held, keep kept, lead led, leave left, lend lent, lose lost, make made,
	man men, mean meant, meet met, pay paid payment, person people, rise rose risen, run ran, say said, see saw seen, sell sold,
	send sent, show shown, speak spoke spoken, spend spent, steal stole stolen, teach taught, think thought, throw threw thrown,
	understand understood, wear wore worn, win won, withdraw withdrew withdrawn, woman women, write wrote written`

var families = sync.OnceValue(func() map[string][]string {
	byTerm := map[string][]string{}
	for words := range strings.SplitSeq(irregular, ",") {
		family := new(Analyzer).Terms(words)
		for i, term := range family {
			byTerm[term] = slices.Delete(slices.Clone(family), i, i+1)
		}
	}
	return byTerm
})

// OtherForms lists the terms of a word's irregular forms: "paid" for "pay". The result must not be changed.
func OtherForms(term string) []string { return families()[term] }
