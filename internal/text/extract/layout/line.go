package layout

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

var patterns = sync.OnceValue(func() (p struct{ marker, figure *regexp.Regexp }) {
	p.marker = regexp.MustCompile(`^([•◦▪■□●○◆◇▶‣·*※–∙➢-]|[①-⑳]|\(?(\d{1,2}|[a-zA-Z]|[ivx]{1,4}|[가나다라마바사아자차카타파하])[.)])$`)
	p.figure = regexp.MustCompile(`^[-−+(]?\p{Sc}? ?[-−(]?\d[\d.,/: -]*(%|\)|\p{Sc}|원|명|일|건)?\.?$`)
	return p
})

// isMarker recognises the bullet or number of a list's item.
func isMarker(text string) bool { return len(text) < 8 && patterns().marker.MatchString(text) }

// isFigure recognises an amount, a date or the like, which is never wrapped.
func isFigure(text string) bool { return len(text) < 24 && patterns().figure.MatchString(text) }

func (p phrase) last() Word { return p.words[len(p.words)-1] }

// phrases joins words that are drawn one after the other, with no more than a space between them.
func phrases(words []phrase) (joined []phrase) {
	for _, w := range words {
		if last := len(joined) - 1; last >= 0 && joined[last].leadsTo(w) {
			p := &joined[last]
			p.Box, p.words, p.size = p.Union(w.Box), append(p.words, w.words...), max(p.size, w.size)
		} else {
			joined = append(joined, w)
		}
	}
	return joined
}

func (p phrase) leadsTo(next phrase) bool {
	last, size := p.last(), max(p.size, next.size)
	gap, limit := max(next.Left-last.Right, last.Left-next.Right), 0.45
	switch {
	case len(p.words) == 1 && isMarker(last.Text) && last.Text != "-" && last.Text != "–": // a dash may be an empty cell's
		limit = 2.5
	case last.Then == Typed:
		limit = 0.75
	}
	return next.order == p.order+len(p.words) && math.Abs(last.Bottom-next.Bottom) < 0.6*size && gap < limit*size && gap > -size
}

// A line is phrases side by side, from the left.
type line []phrase

// lines groups phrases from the top down.
func lines(phrases []phrase) []line {
	return stack(phrases, func(above Box, p phrase) bool {
		return p.table == nil && min(above.Bottom, p.Bottom)-p.Top > 0.4*min(above.height(), p.height())
	}, false)
}

// bands groups phrases that no level line could part.
func bands(phrases []phrase) []line {
	return stack(phrases, func(above Box, p phrase) bool { return p.Top < above.Bottom }, true)
}

// stack groups each phrase with those above it if it passes a test against the first of them or, chained, against all.
func stack(phrases []phrase, beside func(above Box, p phrase) bool, chained bool) (all []line) {
	var above Box
	for _, p := range slices.SortedStableFunc(slices.Values(phrases), func(a, b phrase) int { return cmp.Compare(a.Top, b.Top) }) {
		last := len(all) - 1
		if last < 0 || !beside(above, p) || !chained && all[last][0].table != nil {
			all, above = append(all, line{p}), p.Box
			continue
		}
		all[last] = append(all[last], p)
		if chained {
			above = above.Union(p.Box)
		}
	}
	for _, l := range all {
		slices.SortStableFunc(l, byLeft)
	}
	return all
}

func flatten(lines []line) []phrase { return slices.Concat(lines...) }

func (l line) text() string {
	var text form.Line
	l.addTo(&text)
	return text.String()
}

func (l line) addTo(text *form.Line) {
	if len(l) > 1 && l.runsLeftwards() {
		l = slices.Clone(l)
		slices.Reverse(l)
	}
	for i, p := range l {
		for j, w := range p.words {
			text.Add(w.Text, w.Style)
			switch {
			case j+1 < len(p.words) && w.Then != None:
				text.Add(" ", form.Style{Link: w.Style.Link})
			case j+1 == len(p.words) && i+1 < len(l):
				text.Add(" ", form.Style{})
			}
		}
	}
}

func (l line) runsLeftwards() bool {
	return !slices.ContainsFunc(l, func(p phrase) bool {
		return !strings.ContainsFunc(p.words[0].Text, func(r rune) bool { return !unicode.IsLetter(r) || unicode.In(r, unicode.Arabic, unicode.Hebrew) })
	}) && strings.ContainsFunc(l[0].words[0].Text, func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) })
}

// wraps reports whether l ends where it does for lack of room for the start of next, before the edge at right.
func (l line) wraps(next line, right float64) bool {
	return right-bounds(l).Right < next[0].words[0].width()+next[0].size
}
