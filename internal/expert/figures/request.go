package figures

import (
	"slices"
	"strings"
)

// AsksFor reports whether a question asks for just its first n rows, as "the
// top 3", "the five largest" and, for one, "the best seller" do.
func AsksFor(question string, n int) bool {
	text := prose(question)
	ranks := extreme.occurs(text) || top.occurs(text)
	quantities, _ := scan(question, text)
	var counts []int
	for _, q := range quantities {
		isTop := top.before(text, q.start).found() && (q.unit.kind == "" || q.unit.kind == "time")
		if isTop || ranks && q.unit.kind == "" && q.hedge == exactly && (!q.label || q.rank || extreme.after(text, q.end).found()) {
			counts = append(counts, q.whole(text))
		}
	}
	for _, h := range numberWord.in(text, span{0, len(text)}) {
		if ranks && !unitWord.after(text, h.end).found() && !above.before(text, h.start).found() {
			counts = append(counts, h.number())
		}
	}
	if counts == nil && n == 1 {
		// "Last month" asks for no last row, and "at least" for no least.
		return slices.ContainsFunc(extreme.in(text, span{0, len(text)}), func(h hit) bool {
			return !recent.is(h.of(text)) && !above.before(text, h.end).found() && !below.before(text, h.end).found()
		})
	}
	return slices.Contains(counts, n)
}

// StoredUnit returns the unit that a stored column's name or comment gives it, such as "cents", or "" if none does.
func StoredUnit(name, comment string) string {
	words := nameWords(name)
	if n := len(words); n > 1 && words[n-2] != "per" && len(words[n-1]) > 1 {
		u := namedUnit(words[n-1])
		if u.codes == nil && u.kind != "" && u.kind != ratio && (u.kind != "time" || isPlural(words[n-1])) {
			return words[n-1]
		}
	}
	// A comment may speak of days without counting them, or of "dollars and cents".
	text := fold(name + " " + comment)
	for _, word := range wordsOf(text) {
		h := unitWord.at(word, 0)
		if unitOf(h.value).kind == money && !strings.Contains(text, "per cent") && !namesWholeUnits(text) {
			return h.of(word)
		}
	}
	return ""
}

func namesWholeUnits(text string) bool {
	return slices.ContainsFunc(currency.in(text, span{0, len(text)}), func(h hit) bool { return isPlural(h.of(text)) })
}
