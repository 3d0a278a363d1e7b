package period

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A cue is a pattern for the words before, after or between matches.
type cue func() *regexp.Regexp

func newCue(pattern string) cue { return lazy.AnyCase(expand(pattern)) }

const (
	edge     = `(?:the )?(?:start|beginning|end) of `
	measures = `(?:revenue|sales|profit|income|earnings|spend|spending|budget|results|figures|numbers|totals|growth)`
)

var (
	listGap  = newCue(`^_(?:,|,?_(?:and|or|&|vs\.?|versus|against|compared (?:to|with))|와|과|이?랑|하고|및|대비)_(?:in )?$`)
	rangeGap = newCue(`^(?:_` + dash + `_|_\.\._| (?:up )?(?:to|through|thru|until|till) (?:and including )?(?:` + edge +
		`)?|_초?_(?:부터|에서)_)$`)
	andGap   = newCue(`^ and (?:` + edge + `)?$`)
	endsGap  = newCue(`^(?: to | and |_에서_)$`)
	upTo     = newCue(`^_말?_까지`)
	yearGap  = newCue(`^(?: \pL+){1,2} (?:in|for|of) $`)
	inGap    = newCue(`^ in $`)
	between  = newCue(`\bbetween (?:` + edge + `)?$`)
	opening  = newCue(`^(?:in|for|during) $`)
	from     = newCue(`\bfrom (?:` + edge + `)?$`)
	rangeEnd = newCue(`^_말?_(?:까지|사이)`)

	timeBefore = newCue(`\b(?:in|during|throughout|since|before|after|until|till|through|year|` +
		`(?:all|whole|rest|start|beginning|end|as|days?|weeks?|months?|quarters?) of) $`)
	maybeBefore = newCue(`(?:^_|\b(?:for|of|from|between|by|to|and|or|vs\.?|versus|with|about|was|were|` + measures +
		`),? |\p{Hangul} )$`)
	ownerBefore = newCue(`\b(?:our|the|my|their) $`)
	countBefore = newCue(`(?:[-#$€£₩.,/:=<>\d]|[#$€£₩=<>] |\b(?:id|number|code|price|prices|priced|total|value|amount|quantity|` +
		`count|score|limit|equal|equals|costs?|costing|번호|코드)(?: \pL+)? )$`)
	countAfter = newCue(`^(?:[-.,/:]\d|[%+\pL]| (?:or (?:more|less|fewer)|usd|eur|krw|won|people|kg|km|[원명개건번]|\pL{2,}s)(?:$|\PL))`)
	notCount   = newCue(`^(?: (?:was|has|does|this|its|plus|versus|across|as|is|` + measures + `)\b|에|의|부터|까지)`)
	measure    = newCue(`^(?:['’]s)? ` + measures + `\b`)
	verbAfter  = newCue(`^ (?:i|we|you|be|have|not)\b`)
	surname    = newCue(`^ (?-i:[A-Z][a-z]+)`)
	monthCue   = newCue(`\b(?:for|of|from|between|and|vs\.?|versus|about|this) $`)
	glued      = newCue(`(?:[\d#]|\w-)$`)
	wordAfter  = newCue(`^(?:문|요|소|민|식|세|체|반|력|성|달|화|결)`) // 지난 주문 is a past order, not last week
	wordBefore = newCue(`\p{Hangul}$`)

	vagueBefore = newCue(`(?:\b(?:fiscal|financial|fy|early|mid|late|spring|summer|autumn|fall|winter|christmas|easter|thanksgiving|` +
		`(?:half|middle|weekends?|week \d+|(?:second|third|fourth|2nd|3rd|4th) (?:week|month)))(?: year)?(?: of| in)?(?: |-)|회계_연도_)$`)
	vagueAfter = newCue(`^(?: (?:of )?(?:fy|fiscal)|_회계|_(?:초순?|중순|하순|상순|말|봄|여름|가을|겨울)(?:$|[^\p{Hangul}]|[에의])|` +
		`_(?:첫|둘|셋|넷|마지막|\d)째?_주)`)
	edgeBefore = newCue(`\b` + edge + `$`)

	partBefore = newCue(`\b(?:the )?(?P<end>first|last|final) (?:{count} )?{unit}s? (?:of|in) $`)
	sameBefore = newCue(`\b(?:the )?same \pL+ (?:of |in |as )?$`)
	sameAfter  = newCue(`^_(?:동기|동월|같은_\p{Hangul}+)`)

	comparedBefore = newCue(`\b(?:vs\.?|versus|against|than|compar\w+ (?:\S+ ){0,4}(?:to|with)|relative to) (?:it was )?(?:in )?$`)
	comparedAfter  = newCue(`^_(?:대비|보다|에_비[해하]|(?:[과와]|이?랑)_비교)`)
	ownedAfter     = newCue(`^(?:['’]s)? (?:total|average|whole|full|entire|as a whole)\b|^_전체`)
	lastYear       = newCue(`^(?:(?:the )?(?:last|previous|prior) year|(?:a|one) year ago|작년|전년|지난_해)도?$`)
)

// reach is how far from a match its cues are looked for, in bytes.
const reach = 60

// before returns the length of the cue if it ends where m starts, or else -1.
func (r reader) before(m match, c cue) int {
	return length(c, r.text[max(0, m.start-reach):m.start])
}

func (r reader) after(m match, c cue) int {
	return length(c, r.text[m.end:min(len(r.text), m.end+reach)])
}

func length(c cue, text string) int {
	if at := c().FindStringIndex(text); at != nil {
		return at[1] - at[0]
	}
	return -1
}

func (r reader) follows(m match, c cue) bool  { return r.before(m, c) >= 0 }
func (r reader) precedes(m match, c cue) bool { return r.after(m, c) >= 0 }

func (r reader) parted(a, b match, c cue) bool {
	return a.doubt != unreadable && b.doubt != unreadable && b.start-a.end < reach && c().MatchString(r.text[a.end:b.start])
}

func (r reader) ranged(a, b match) bool {
	return r.parted(a, b, rangeGap) || r.parted(a, b, andGap) && r.follows(a, between)
}

func (m match) wholeYear() bool { return m.days == unit{months: 12}.around(m.first, 0) }

// settle puts a match that has no year into one.
func (m *match) settle(year int, assumed bool) {
	if found, ok := m.inYear(year); ok {
		m.days, m.assumed, m.doubt = found, assumed, certain
	}
}

// lendYears gives a period without a year that of its neighbour: "May and June 2025", "2025년 5월과 6월".
func (r reader) lendYears(found []match) []match {
	for i := len(found) - 2; i >= 0; i-- {
		a, b := &found[i], found[i+1]
		switch {
		case !a.assumed || b.assumed:
		case b.wholeYear() && r.parted(*a, b, yearGap) && r.stands(*a) && !r.isBaseline(b): // "Q3 revenue in 2025"
			a.settle(b.first.Year(), false)
			found = slices.Delete(found, i+1, i+2)
		case b.wholeYear() || b.inYear == nil && !r.namesYear(b):
		case r.ranged(*a, b) || r.parted(*a, b, listGap):
			a.settle(b.first.Year(), false)
			if r.ranged(*a, b) && a.first.After(b.last) {
				a.settle(b.first.Year()-1, false)
			}
		}
	}
	for i := 1; i < len(found); i++ {
		a, b := found[i-1], &found[i]
		switch {
		case !b.assumed:
		case r.ranged(a, *b):
			b.settle(a.first.Year(), a.assumed)
			if b.last.Before(a.first) {
				b.settle(a.first.Year()+1, a.assumed)
			}
		case len(found) == 2 && a.wholeYear() && opening().MatchString(r.text[:a.start]) && r.stands(*b): // "In 2025, … March"
			b.settle(a.first.Year(), false)
			return found[1:]
		case a.wholeYear() && r.parted(a, *b, inGap) && r.stands(a) && !r.isBaseline(a): // "last year in March"
			b.settle(a.first.Year(), false)
			b.start, b.doubt = a.start, certain
			return slices.Delete(found, i-1, i)
		case !a.assumed && !a.wholeYear() && r.namesYear(a) && r.parted(a, *b, listGap):
			b.settle(a.first.Year(), false)
		}
	}
	return found
}

var yearWords = newCue(`\d\d|year|년|해`)

func (r reader) namesYear(m match) bool { return yearWords().MatchString(r.text[m.start:m.end]) }

func (r reader) joinRanges(found []match) []match {
	for i := 0; i+1 < len(found); i++ {
		a, b := &found[i], found[i+1]
		if !r.ranged(*a, b) || b.last.Before(a.first) {
			continue
		}
		if r.twoEnds(*a, b) {
			a.from, a.to = a.days, b.days
		}
		a.last, a.end, a.doubt = b.last, b.end+max(0, r.after(b, rangeEnd)), min(a.doubt, b.doubt)
		a.assumed, a.closed = a.assumed && b.assumed, true
		if a.doubt != bareNumber {
			a.start -= max(0, r.before(*a, between), r.before(*a, from))
			a.doubt = certain
		}
		found = slices.Delete(found, i+1, i+2)
	}
	return found
}

// twoEnds reports whether a range may also be read as its two ends. "Through" and a dash
// take in what lies between, and so do two days that are not neighbours.
func (r reader) twoEnds(a, b match) bool {
	runOfDays := a.first.Equal(a.last) && b.first.After(a.last.AddDate(0, 0, 1))
	return r.parted(a, b, endsGap) && !r.precedes(b, upTo) && b.first.After(a.last) && !runOfDays
}

func (r reader) dropDoubtful(found []match) []match {
	return slices.DeleteFunc(found, func(m match) bool {
		return !r.stands(m) || r.follows(m, vagueBefore) || r.precedes(m, vagueAfter)
	})
}

// stands reports whether the words around m let it be a period.
func (r reader) stands(m match) bool {
	words := r.text[m.start:m.end]
	initial, _ := utf8.DecodeRuneInString(words)
	final, _ := utf8.DecodeLastRuneInString(words)
	switch {
	case m.doubt == unreadable, r.follows(m, glued):
		return false
	case m.doubt == bareNumber:
		return r.isYear(m)
	case m.doubt == bareWord:
		return r.isMonth(m)
	case strings.ContainsRune("주전일달해", final) && r.precedes(m, wordAfter):
		return false
	case strings.ContainsRune("금당전내", initial) && r.follows(m, wordBefore):
		return false
	}
	// "The top 5 may change" has no date in it.
	return !strings.HasSuffix(words, " may") || !unicode.IsDigit(initial) || r.follows(m, timeBefore) || r.follows(m, dayCue)
}

var dayCue = newCue(`\b(?:on|for|from) $`)

func (r reader) isYear(m match) bool {
	recent := r.today.Year()-15 <= m.last.Year() && m.last.Year() <= r.today.Year()+2
	switch {
	case r.follows(m, countBefore) && !r.follows(m, timeBefore):
		return false
	case recent && (r.follows(m, ownerBefore) || r.precedes(m, measure)):
		return true
	case r.precedes(m, countAfter) && !r.precedes(m, notCount):
		return false
	}
	return r.follows(m, timeBefore) || recent && r.follows(m, maybeBefore)
}

func (r reader) isMonth(m match) bool {
	word := r.text[m.start:m.end]
	switch {
	case r.precedes(m, measure), r.follows(m, timeBefore):
		return true
	case r.precedes(m, verbAfter), r.precedes(m, surname):
		return false
	case len(word) > 3 && !slices.Contains([]string{"march", "april", "june", "august"}, strings.ToLower(word)):
		return true
	}
	// The rest are also verbs or people's names.
	return r.follows(m, monthCue) && word != "may" || strings.Trim(r.text, " ?.!") == word
}

// narrow reads "the first two months of 2026" and "the last week of March".
func (r reader) narrow(found []match) []match {
	for i := 0; i < len(found); i++ {
		m := &found[i]
		at := max(0, m.start-reach)
		groups := partBefore().FindStringSubmatch(r.text[at:m.start])
		if groups == nil {
			continue
		}
		f := fields{"count": groups[2], "unit": groups[3]}
		u, n := f.unit(), cmp.Or(f.number("count"), 1)
		if u.add(m.first, n).After(m.last.AddDate(0, 0, 1)) && u.months == 12 { // "last year in March" is no part of March
			continue
		}
		if strings.EqualFold(groups[1], "first") {
			m.last = u.add(m.first, n).AddDate(0, 0, -1)
		} else {
			m.first = u.add(m.last.AddDate(0, 0, 1), -n)
		}
		m.start -= len(groups[0])
		if i > 0 && found[i-1].end > m.start { // "the last week" alone
			found = slices.Delete(found, i-1, i)
			i--
		}
	}
	return found
}

// yearBefore reads "the same month last year" from the period beside it.
func (r reader) yearBefore(found []match) []match {
	same := func(m match) bool { return r.follows(m, sameBefore) || r.precedes(m, sameAfter) }
	i := slices.IndexFunc(found, same)
	if i < 0 || !found[i].wholeYear() {
		return found
	}
	if len(found) != 2 || same(found[1-i]) {
		return slices.DeleteFunc(found, same)
	}
	m, other := &found[i], found[1-i]
	m.days = other.yearsOn(min(-1, m.first.Year()-other.first.Year()))
	return found
}

// isBaseline reports whether something is compared with m itself, and not with "last year's total".
func (r reader) isBaseline(m match) bool {
	return r.follows(m, comparedBefore) && !r.precedes(m, ownedAfter) || r.precedes(m, comparedAfter)
}

// An openEnd is a wording that leaves one end of a period open.
type openEnd struct {
	before, after cue // either may be nil
	days          func(of days, today time.Time) days
}

var openEnds = []openEnd{
	{newCue(`\b(?:(?:on|in) or before|until|till|through|up (?:to|until)(?: and including)?|(?:by|before|up to|until|through) the end of) $`),
		upTo, func(of days, _ time.Time) days { return days{last: of.last} }},
	{newCue(`\b(?:(?:on|in) or after|starting(?: from| in| on)?) $`),
		newCue(`^(?: onwards?\b| (?:and|or) later\b|_초?_(?:부터|이후|이래))`),
		func(of days, _ time.Time) days { return days{first: of.first} }},
	{newCue(`\b(?:before|prior to|earlier than) (?:the (?:start|beginning) of )?$`), newCue(`^_(?:이전|전(?:에|까지|$| ))`),
		func(of days, _ time.Time) days { return days{last: of.first.AddDate(0, 0, -1)} }},
	{newCue(`\b(?:(?:after|since) the end of|after|later than) $`), nil,
		func(of days, _ time.Time) days { return days{first: of.last.AddDate(0, 0, 1)} }},
	{newCue(`\bsince (?:the (?:start|beginning) of )?$`), newCue(`^ (?:to|until|till) (?:now|date)\b`),
		func(of days, today time.Time) days { return days{of.first, today} }},
}

func (r reader) openEnds(found []match) (kept []match) {
	for _, m := range found {
		for _, end := range openEnds {
			before, after := r.before(m, end.before), -1
			if end.after != nil {
				after = r.after(m, end.after)
			}
			if !m.closed && (before >= 0 || after >= 0) {
				m.days, m.start, m.end = end.days(m.days, r.today), m.start-max(0, before), m.end+max(0, after)
				break
			}
		}
		backwards := !m.last.IsZero() && m.last.Before(m.first)
		if !backwards && !r.follows(m, edgeBefore) { // "at the end of March" is a moment
			kept = append(kept, m)
		}
	}
	return kept
}
