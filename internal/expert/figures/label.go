package figures

import (
	"strings"
	"unicode"
)

// readLabel decides whether the number is a rank, or measures nothing at all.
func (q *quantity) readLabel(original, text string) {
	if q.unit.kind == money {
		return
	}
	if q.isInName(original, text) {
		q.label = true
		return
	}
	q.rank = q.whole(text) >= 0 && q.isRank(text)
	q.label = q.rank || q.isNumbering(text) || q.isSelection(text)
}

// isInName finds the numbers of "p95", "SKU-4471", "7B" and "v3.12".
func (q *quantity) isInName(original, text string) bool {
	before, word := runeBefore(text, q.start), wordAt(text, q.end)
	switch {
	case isSpaced(before), before == '_', runeAt(text, q.end) == '_', before == '.' && isDigit(text, q.start-2):
		return true
	case before == '-' && unicode.IsUpper(runeBefore(original, q.start-1)):
		return true
	case q.unit.kind != "":
		return false
	case before == '-' && isSpaced(runeBefore(text, q.start-1)), word != "" && isDigit(text, q.end+len(word)):
		return !top.before(text, q.start).found()
	}
	return len(word) <= 2 && unicode.IsUpper(runeAt(original, q.end)) && q.whole(text) >= 0
}

// isRank finds "#2", "2위", "is 2nd" and "2nd place", but not "the 2nd".
func (q *quantity) isRank(text string) bool {
	cue, suffix := rankWord.before(text, q.start), ordinal.at(text, q.end)
	if suffix.found() {
		return cue.found() || rankAfter.after(text, suffix.end).found()
	}
	return rankAfter.at(text, q.end).found() || cue.found() && !isSpaced(runeBefore(text, cue.end))
}

// isNumbering finds "the 2nd", "step 2", "per 1,000", "2 pm" and "30-day".
func (q *quantity) isNumbering(text string) bool {
	value := q.whole(text)
	switch {
	case value < 0:
		return q.value() == 1000 && numbered.before(text, q.start).found()
	case ordinal.at(text, q.end).found(), numbered.before(text, q.start).found() && q.unit.kind != percent:
		return true
	case runeAt(text, q.end) == '-':
		return value <= 100 && numberedAfter.at(text, q.end+1).found()
	}
	return value <= 100 && q.unit.kind == "" && numberedAfter.after(text, q.end).found()
}

// isSelection finds "the top 3", "the 3 largest" and "the last 3 days", but not "trips last 3 days".
func (q *quantity) isSelection(text string) bool {
	value := q.whole(text)
	if value < 0 || value >= 1000 {
		return false
	}
	if top.before(text, q.start).found() || value < 100 && strings.HasSuffix(extreme.after(text, q.end).of(text), "st") {
		return true
	}
	h := recent.before(text, q.start)
	isVerb := h.of(text) == "last" && isPlural(wordBefore(text, h.start))
	return q.unit.kind == "time" && h.found() && !isVerb
}
