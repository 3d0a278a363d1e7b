package asked

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// A sense is one thing that some words may name: a metric, a dimension, a
// dimension's value, a grain or a period.
type sense struct {
	metric    *definitions.Metric
	dimension *definitions.Dimension
	value     string
	grain     string
	period    *period.Span
}

// A mention is words[from:to] of a reading, with all that they may name.
type mention struct {
	from, to int
	senses   []sense
}

// A reading is one message, with the places where it names something.
type reading struct {
	text     string
	words    []word
	mentions []mention // in order, and apart
}

// An entry is a phrase and what it names.
type entry struct {
	phrase []word
	sense
	// weak marks a part of a name, which any whole name beats.
	weak bool
}

// glossary lists the phrases that name something in a catalog.
func glossary(ctx context.Context, c *metrics.Catalog) (entries []entry) {
	for _, m := range c.Metrics {
		for _, name := range append([]string{terms.SplitNames(m.Name)}, m.Synonyms...) {
			entries = append(entries, entry{phrase: phrase(name), sense: sense{metric: m}})
		}
	}
	values := make([][]string, len(c.Dimensions))
	var looking sync.WaitGroup
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	for i, d := range c.Dimensions {
		looking.Go(func() { values[i] = c.Values(ctx, d) })
	}
	looking.Wait()
	for i, d := range c.Dimensions {
		for _, name := range append([]string{terms.SplitNames(d.Name)}, d.Synonyms...) {
			words := phrase(name)
			entries = append(entries, entry{phrase: words, sense: sense{dimension: d}})
			for j := range words { // "reason" for refund_reason, and "store" for store_name
				if len(words) > 1 && !words[j].filler() && (j == len(words)-1 || words[j+1].filler()) {
					entries = append(entries, entry{words[j : j+1], sense{dimension: d}, true})
				}
			}
		}
		areCountries := len(values[i]) > 0 && namesCountries(values[i])
		for _, value := range values[i] {
			names := append([]string{value}, d.Values[value]...)
			if areCountries {
				names = append(names, countries()[metrics.Key(value)]...)
			}
			for _, name := range names {
				entries = append(entries, entry{phrase: phrase(name), sense: sense{dimension: d, value: value}})
			}
		}
	}
	return entries
}

// lookupTime bounds the wait for the values of all dimensions.
const lookupTime = 3 * time.Second

func read(text string, entries []entry, now time.Time) *reading {
	r := &reading{text: text, words: split(text)}
	for _, span := range period.Find(text, now) {
		from, to := r.wordsIn(span.Start, span.Start+len(span.Text))
		r.mentions = append(r.mentions, mention{from, to, []sense{{period: &span}}})
	}
	var found []mention
	var weak []mention
	for _, e := range entries {
		for i := range r.words {
			n := e.spans(r.words[i:])
			switch {
			case n > 0 && e.weak:
				weak = append(weak, mention{i, i + n, []sense{e.sense}})
			case n > 0:
				found = append(found, mention{i, i + n, []sense{e.sense}})
			}
		}
	}
	r.take(found)
	r.take(r.grains())
	r.take(weak)
	r.take(r.soundAlikes(entries))
	slices.SortStableFunc(r.mentions, func(a, b mention) int { return a.from - b.from })
	return r
}

// spans is like the function, but does not take a word of grammar or a number for a value.
func (e entry) spans(words []word) int {
	n := spans(words, e.phrase)
	if n == 0 || e.value == "" {
		return n
	}
	w, own := words[0], e.phrase[0]
	switch {
	case !slices.ContainsFunc(words[:n], func(w word) bool { return count(w) == 0 && w.folded != "0" }):
		return 0
	case n > 1 && len(e.phrase) > 1, w.script != terms.Spaced:
		return n
	case len(own.raw) <= 3 && own.raw == strings.ToUpper(own.raw) && w.raw != own.raw && (len(own.raw) < 3 || own.raw != e.value):
		return 0 // "in" is not India, nor "can" Canada
	case terms.Filler(w.folded) && !w.capitalised():
		return 0
	}
	return n
}

// take adds the mentions whose words are free, longest first, and merges those of the same words.
func (r *reading) take(found []mention) {
	slices.SortStableFunc(found, func(a, b mention) int { return cmp.Or((b.to-b.from)-(a.to-a.from), a.from-b.from) })
	settled := len(r.mentions)
	for _, m := range found {
		i := slices.IndexFunc(r.mentions, func(other mention) bool { return m.from < other.to && other.from < m.to })
		switch {
		case i < 0:
			r.mentions = append(r.mentions, m)
		case i >= settled && r.mentions[i].from == m.from && r.mentions[i].to == m.to && !r.mentions[i].has(m.senses[0]):
			r.mentions[i].senses = append(r.mentions[i].senses, m.senses[0])
		}
	}
}

func (m mention) has(s sense) bool {
	return slices.ContainsFunc(m.senses, func(own sense) bool {
		return own.metric == s.metric && own.dimension == s.dimension && metrics.Key(own.value) == metrics.Key(s.value)
	})
}

func (r *reading) grains() (found []mention) {
	for i, w := range r.words {
		for _, g := range grains {
			if g.certain.has(w) || g.cued.has(w) && r.cuesGrain(i) {
				from := i
				if i > 1 && g.cued.has(r.words[i-2]) { // "month by month"
					from = i - 2
				}
				found = append(found, mention{from, i + 1, []sense{{grain: g.name}}})
			}
		}
	}
	return found
}

// cuesGrain reports whether a word follows "by" or "best", or is the next in a list of breakdowns.
func (r *reading) cuesGrain(i int) bool {
	if i == 0 {
		return false
	}
	listed := i > 1 && (joiners.has(r.words[i-1]) && splitBefore.in(r.words[max(0, i-5):i]) || r.words[i].pause &&
		splitBefore.has(r.words[i-2]))
	return listed || splitBefore.has(r.words[i-1]) || ranks(r.words[i-1:i])
}

func ranks(words []word) bool { return highest.in(words) || lowest.in(words) }

// soundAlikes finds the values that are stored in Latin letters and asked for in Hangul, or the other way round.
func (r *reading) soundAlikes(entries []entry) (found []mention) {
	for _, e := range entries {
		if e.value == "" || len(e.phrase) != 1 {
			continue
		}
		own := sound(e.phrase[0].raw)
		for i, w := range r.words {
			crosses := (w.script == terms.Hangul) != (e.phrase[0].script == terms.Hangul)
			if crosses && len(own) > 3 && slices.ContainsFunc(w.bare(), func(form string) bool { return sound(form) == own }) {
				found = append(found, mention{i, i + 1, []sense{e.sense}})
			}
		}
	}
	return found
}

// wordsIn returns the bounds of the words that text[start:end] touches.
func (r *reading) wordsIn(start, end int) (from, to int) {
	from = slices.IndexFunc(r.words, func(w word) bool { return w.start+len(w.raw) > start })
	to = from
	for to < len(r.words) && r.words[to].start < end {
		to++
	}
	return from, to
}

// at returns the mention that holds a word.
func (r *reading) at(i int) (mention, bool) {
	for _, m := range r.mentions {
		if m.from <= i && i < m.to {
			return m, true
		}
	}
	return mention{}, false
}

func (r *reading) quote(from, to int) string {
	last := r.words[to-1]
	return r.text[r.words[from].start : last.start+len(last.raw)]
}

func (r *reading) names(is func(sense) bool) bool {
	return slices.ContainsFunc(r.mentions, func(m mention) bool { return slices.ContainsFunc(m.senses, is) })
}

func (s sense) isMetric() bool    { return s.metric != nil }
func (s sense) isValue() bool     { return s.value != "" }
func (s sense) isDimension() bool { return s.dimension != nil && s.value == "" }

// cue returns the word that makes a mention of a dimension a breakdown: "by", "each", "별".
func (r *reading) cue(m mention) (int, bool) {
	last := r.words[m.to-1]
	if last.script == terms.Hangul && (strings.Contains(last.folded, "별") || strings.Contains(last.folded, "마다")) {
		return m.to - 1, true
	}
	if last.script == terms.Hangul && len(m.senses) > 0 && ranks(r.words) { // "상위 5개 상품"
		return m.to - 1, true
	}
	if m.to < len(r.words) && splitAfter.has(r.words[m.to]) {
		return m.to, true
	}
	for i := m.from - 1; i >= max(0, m.from-3); i-- {
		w := r.words[i]
		before, named := r.at(i)
		switch {
		case named && len(m.senses) == 0 && w.script == terms.Hangul: // in "채널별 주문", 별 is spent on 채널
			return 0, false
		case named && (before.senses[0].isDimension() || before.senses[0].grain != ""): // "by channel and country"
			if _, split := r.cue(before); split || before.senses[0].grain != "" && i < m.from-1 {
				return i, true
			}
			return 0, false
		case named && !before.senses[0].isMetric(), w.folded == "the" && !ranks(r.words[i:m.from]):
			return 0, false
		case splitBefore.has(w), ranks(r.words[i:i+1]) && i > 0 &&
			!r.words[i+1].filler(), w.folded == "top", w.folded == "what" && i == m.from-1:
			return i, true
		case w.filler() && !joiners.has(w):
			return 0, false
		}
	}
	// "채널, 국가별"
	if next, named := r.at(m.to); named && last.script == terms.Hangul && next.senses[0].isDimension() {
		return r.cue(next)
	}
	return 0, false
}

// denial returns the word that makes a mention of a value one to leave out.
func (r *reading) denial(m mention) (int, bool) {
	const reach = 5
	for i, free := m.from-1, 0; i >= 0 && free < reach; i-- {
		w, previous := r.words[i], r.words[max(0, i-1)].folded
		before, named := r.at(i)
		sameList := named && before.senses[0].isValue() && slices.ContainsFunc(before.senses, func(s sense) bool {
			return slices.ContainsFunc(m.senses, func(own sense) bool { return own.dimension == s.dimension })
		})
		switch {
		case sameList:
			return r.denial(before)
		case r.words[i+1].pause, named && (before.senses[0].isValue() || before.senses[0].period != nil):
			free = reach
		case named:
		case denyBefore.has(w), w.folded == "than" && (previous == "other" || previous == "rather"),
			w.folded == "out" && slices.Contains([]string{"leave", "leaving", "left", "take", "taking", "filter"}, previous),
			w.folded == "from" && (previous == "apart" || previous == "aside"),
			w.folded == "but" && slices.Contains([]string{"all", "everyone", "everything", "everywhere", "anything",
				"anywhere"}, previous):
			return i, true
		default:
			free++
		}
	}
	if last := r.words[m.to-1].folded; slices.ContainsFunc([]string{"말고", "빼고", "제외", "외"},
		func(e string) bool { return strings.HasSuffix(last, e) }) {
		return m.to - 1, true
	}
	for i := m.to; i < min(len(r.words), m.to+3); i++ {
		next, named := r.at(i)
		switch {
		case denyAfter.has(r.words[i]):
			return i, true
		case named && next.senses[0].isValue() && next.senses[0].dimension == m.senses[0].dimension &&
			r.words[i].script != terms.Spaced:
			return r.denial(next)
		case named && !next.senses[0].isDimension(), r.words[i].pause:
			return 0, false
		}
	}
	return 0, false
}
