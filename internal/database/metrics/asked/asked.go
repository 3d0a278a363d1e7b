// Package asked holds a request for metrics against the question that it was
// made for. Models, and small ones most, get periods wrong, drop filters and
// breakdowns, and add some that nobody asked for; the question's own words
// settle most of that.
//
// [Read] finds what a question names (read.go). [Question.Settle] then corrects
// a request where that leaves no choice, and reports as a [Doubt] what the
// question holds and the request does not (leftovers.go).
package asked

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
)

// A Question is a message, read in the words of one catalog.
type Question struct {
	catalog *metrics.Catalog
	entries []entry
	// thread is the messages that it follows on from, oldest first, and then itself.
	thread []*reading
}

// Read reads a message. Earlier are those before it in the conversation, oldest first.
func Read(ctx context.Context, c *metrics.Catalog, text string, earlier []string, now time.Time) *Question {
	q := &Question{catalog: c, entries: glossary(ctx, c)}
	q.thread = []*reading{read(text, q.entries, now)}
	for _, text := range slices.Backward(earlier) {
		if !q.followsOn(q.thread[0]) {
			break
		}
		q.thread = slices.Insert(q.thread, 0, read(text, q.entries, now))
	}
	return q
}

// followsOn reports whether a message makes sense only after the one before it.
func (q *Question) followsOn(r *reading) bool {
	if len(r.words) == 0 || r.words[0].folded == "and" || len(r.words) > 1 && r.words[1].folded == "about" {
		return true
	}
	named := r.names(sense.isMetric) || slices.ContainsFunc(q.catalog.Metrics, r.hints)
	dated := r.names(func(s sense) bool { return s.period != nil })
	return !named || !dated && (refersBack.in(r.words) ||
		slices.ContainsFunc(r.words, func(w word) bool { return strings.HasSuffix(w.folded, "만") }))
}

// Follows counts the earlier messages that the question follows on from.
func (q *Question) Follows() int { return len(q.thread) - 1 }

func (q *Question) last() *reading { return q.thread[len(q.thread)-1] }

// Trust says how far a request is taken at its word.
type Trust int

const (
	// Small has a request cut down to what the question names, and filled up with it.
	Small Trust = iota
	// Capable has it filled up, and given the question's period.
	Capable
	// Deliberate leaves it alone, as one of several that make up an answer.
	Deliberate
)

// Settled is a request after it was held against its question.
type Settled struct {
	metrics.Request
	// Taken is the part of the request that came from the question and not from the model.
	Taken  metrics.Request
	Doubts []Doubt
	// idle counts the words that were not placed, and are unlikely to matter.
	idle int
}

// A Doubt is a way in which a request may not be what was asked.
type Doubt struct {
	Kind DoubtKind
	// Words are the question's, or for Unasked the part of the request.
	Words string
}

// A DoubtKind is a kind of [Doubt].
type DoubtKind int

const (
	// Missing words ask for something that the request lacks.
	Missing DoubtKind = iota
	// Ambiguous words name a value of several dimensions, and the request has none of them.
	Ambiguous
	// Unknown words could not be placed, and may or may not matter.
	Unknown
	// Unasked is a part of the request that no word of the question accounts for.
	Unasked
)

// A settler holds one request against a question.
type settler struct {
	*Question
	Settled
	trust   Trust
	written metrics.Request // as the model wrote it
	chosen  []*definitions.Metric
	// used marks the words that the request accounts for.
	used map[place]bool
	// excused says that the model's guess may stand for the words that are left.
	excused bool
	// stoodIn says that a metric was put in place of the one that the question names.
	stoodIn bool
	// followedUp says that the question follows on from others.
	followedUp bool
}

// A place is one word of a thread.
type place struct {
	*reading
	i int
}

// Settle corrects a request. One that names no known metric is left for the compiler to refuse.
func (q *Question) Settle(r metrics.Request, trust Trust) Settled {
	r.Where = q.respell(r.Where)
	s := &settler{Question: q, Settled: Settled{Request: r}, trust: trust, written: r, used: map[place]bool{}}
	s.By, s.Where = slices.Clone(r.By), slices.Clone(r.Where)
	s.followedUp = len(q.thread) > 1
	for _, name := range r.Metrics {
		s.chosen = append(s.chosen, q.catalog.Metric(name))
	}
	words := q.last().words
	several := compares.in(words) || slices.ContainsFunc(words, func(w word) bool { return derives.has(w) && !s.speaksOf(w) })
	if len(s.chosen) == 0 || slices.Contains(s.chosen, nil) || trust == Deliberate || trust == Capable && several {
		return s.Settled
	}
	if trust == Small {
		s.By, s.Where, s.Periods = nil, nil, nil
	} else {
		own := *q // a capable model has read the earlier messages itself
		own.thread = q.thread[len(q.thread)-1:]
		s.Question = &own
	}
	s.settleMetrics()
	s.settleFilters()
	s.settleSplits()
	s.settleRank()
	s.settlePeriod()
	s.settleRest()
	if trust == Small && s.changesNothing() {
		s.doubt(Missing, s.last().text)
	}
	return s.Settled
}

// changesNothing reports whether a follow-up would only get the answer before it again.
func (s *settler) changesNothing() bool {
	if !s.followedUp || len(s.Doubts) > 0 || s.last().names(sense.isMetric) {
		return false
	}
	earlier := *s.Question
	earlier.thread = s.thread[:len(s.thread)-1]
	return reflect.DeepEqual(earlier.Settle(s.written, Small).Request, s.Request)
}

// A Fit says how well a question's words alone make a request.
type Fit int

const (
	// None is for words that name no metric, or ask for what a request cannot hold.
	None Fit = iota
	// Loose words only hint at the metric, or some of them could not be placed.
	Loose
	// Exact words name the metric, and the request accounts for all of them.
	Exact
)

// Suggest returns the request that the question's words alone make.
func (q *Question) Suggest() (metrics.Request, Fit) {
	fit, named := Exact, q.namedMetrics()
	if len(named) == 0 {
		fit = Loose
		named = slices.DeleteFunc(slices.Clone(q.catalog.Metrics), func(m *definitions.Metric) bool { return !q.last().hints(m) })
		if len(named) != 1 {
			return metrics.Request{}, None
		}
	}
	s := q.Settle(metrics.Request{Metrics: []string{named[0].Name}}, Small)
	if s.idle > 0 {
		fit = Loose
	}
	for _, d := range s.Doubts {
		if d.Kind != Unknown {
			return s.Request, None
		}
		fit = Loose
	}
	return s.Request, fit
}

// Touched lists the metrics whose names a text has all the words of or, failing that, some.
func Touched(c *metrics.Catalog, text string) []*definitions.Metric {
	r := &reading{words: split(text)}
	var whole, partly []*definitions.Metric
	for _, m := range c.Metrics {
		shared := func(w word) bool { return !w.filler() && slices.ContainsFunc(r.words, w.like) }
		if r.hints(m) {
			whole = append(whole, m)
		} else if slices.ContainsFunc(phrase(m.Name+" "+strings.Join(m.Synonyms, " ")), shared) {
			partly = append(partly, m)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return partly
}

func (s *settler) use(r *reading, from, to int) {
	for i := from; i < to; i++ {
		s.used[place{r, i}] = true
	}
}

func (s *settler) doubt(kind DoubtKind, words string) {
	if d := (Doubt{kind, words}); !slices.Contains(s.Doubts, d) {
		s.Doubts = append(s.Doubts, d)
	}
}

// splits reports whether every chosen metric has a dimension.
func (s *settler) splits(d *definitions.Dimension) bool {
	return !slices.ContainsFunc(s.chosen, func(m *definitions.Metric) bool { return !s.catalog.Splits(m, d) })
}

// respell puts stored values in place of the other names for them, such as "UK".
func (q *Question) respell(filters []metrics.Filter) []metrics.Filter {
	filters = slices.Clone(filters)
	for i := range filters {
		f := &filters[i]
		d := q.catalog.Dimension(f.Dimension)
		if op := metrics.Op(f.Op); d == nil || op != "=" && op != "!=" {
			continue
		}
		f.Dimension, f.Op, f.Values = d.Name, metrics.Op(f.Op), slices.Clone(f.Values)
		for j, value := range f.Values {
			f.Values[j] = q.stored(d, value)
		}
	}
	return filters
}

func (q *Question) stored(d *definitions.Dimension, value string) string {
	words := phrase(value)
	var alike []string
	for _, e := range q.entries {
		switch {
		case e.dimension != d || e.value == "":
		case metrics.Key(e.value) == metrics.Key(value):
			return value
		case joined(e.phrase) == joined(words), korean(e.value+value) && sound(e.value) == sound(value):
			alike = append(alike, e.value)
		}
	}
	if len(alike) > 0 {
		return alike[0]
	}
	return value
}

func korean(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return '가' <= r && r <= '힣' })
}
