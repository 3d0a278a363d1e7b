package asked

import (
	"cmp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// namedMetrics lists those of the latest message that names any: the first, and any joined to it by "and".
func (q *Question) namedMetrics() []*definitions.Metric {
	for _, r := range slices.Backward(q.thread) {
		if lists := r.metricLists(); len(lists) > 0 {
			return lists[0]
		}
	}
	return nil
}

// metricLists groups the metrics that a message names: "revenue and units from paid orders" has two lists.
func (r *reading) metricLists() (lists [][]*definitions.Metric) {
	end := -1
	for _, m := range r.mentions {
		if !m.senses[0].isMetric() {
			continue
		}
		gap := r.words[max(end, 0):m.from]
		listed := end >= 0 && len(gap) <= 4 && !slices.ContainsFunc(gap, func(w word) bool { return !w.filler() || w.folded == "from" }) &&
			(joiners.in(gap) || len(gap) == 0 && (r.words[m.from].pause || endsIn(r.words[end-1], "와", "과", "랑", "하고")))
		if !listed {
			lists = append(lists, nil)
		}
		lists[len(lists)-1], end = append(lists[len(lists)-1], m.senses[0].metric), m.to
	}
	return lists
}

func endsIn(w word, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(w.folded, ending) })
}

// hints reports whether a message has, in any order, the words of one of a metric's names.
func (r *reading) hints(m *definitions.Metric) bool {
	return slices.ContainsFunc(append([]string{terms.SplitNames(m.Name)}, m.Synonyms...), func(name string) bool {
		own := phrase(name)
		telling := slices.DeleteFunc(slices.Clone(own), func(w word) bool { return counting.has(w) })
		return len(telling) > 0 && !slices.ContainsFunc(telling, func(w word) bool { return !slices.ContainsFunc(r.words, w.like) })
	})
}

var counting = lex(`count total number amount sum of 건수 수 금액`)

// like reports whether two words have one stem. Korean words do if they begin with the same two syllables.
func (w word) like(other word) bool {
	const two = len("가나")
	return w.stem == other.stem || w.script == terms.Hangul && len(w.folded) >= two && strings.HasPrefix(other.folded, w.folded[:two])
}

// extends reports whether a's name has all the words of b's, as net_revenue has those of revenue.
func extends(a, b *definitions.Metric) bool {
	return !slices.ContainsFunc(phrase(b.Name), func(w word) bool { return !slices.ContainsFunc(phrase(a.Name), w.like) })
}

func (s *settler) settleMetrics() {
	if s.trust == Small {
		s.chosen = s.meantMetrics()
	}
	for i, m := range s.chosen {
		s.chosen[i] = s.standIn(m)
	}
	s.Metrics = nil
	for _, m := range s.chosen {
		s.Metrics = append(s.Metrics, m.Name)
		if !slices.ContainsFunc(s.written.Metrics, func(name string) bool { return strings.EqualFold(name, m.Name) }) {
			s.Taken.Metrics = append(s.Taken.Metrics, m.Name)
		}
	}
}

// meantMetrics prefers the metrics that the question names to those that a small model chose.
func (s *settler) meantMetrics() []*definitions.Metric {
	for _, r := range slices.Backward(s.thread) {
		lists := r.metricLists()
		for _, list := range lists {
			if slices.ContainsFunc(list, func(m *definitions.Metric) bool { return slices.Contains(s.chosen, m) }) {
				return list
			}
		}
		hinted := slices.DeleteFunc(slices.Clone(s.chosen), func(m *definitions.Metric) bool { return !r.hints(m) })
		switch {
		case len(lists) > 0 && (len(hinted) == 0 || extends(lists[0][0], hinted[0]) || extends(hinted[0], lists[0][0])):
			return lists[0]
		case len(hinted) > 0:
			return hinted
		}
	}
	if hinted := slices.DeleteFunc(slices.Clone(s.catalog.Metrics), func(m *definitions.Metric) bool { return !s.last().hints(m) }); len(hinted) == 1 {
		return hinted
	}
	return s.chosen
}

// standIn returns, for a metric that lacks a dimension which the question names,
// the one other that extends its name, has its unit and has the dimension.
func (s *settler) standIn(m *definitions.Metric) *definitions.Metric {
	lacks := func(m *definitions.Metric) bool {
		return slices.ContainsFunc(s.thread, func(r *reading) bool {
			return slices.ContainsFunc(r.mentions, func(at mention) bool {
				return !slices.ContainsFunc(at.senses, func(n sense) bool { return n.dimension == nil || s.catalog.Splits(m, n.dimension) })
			})
		})
	}
	if s.trust != Small || !lacks(m) {
		return m
	}
	others := slices.DeleteFunc(slices.Clone(s.catalog.Metrics), func(other *definitions.Metric) bool {
		return other.Formula != "" || !extends(other, m) || s.catalog.Unit(other) != s.catalog.Unit(m) || lacks(other)
	})
	if len(others) != 1 {
		return m
	}
	return others[0]
}

func filterOn(filters []metrics.Filter, d *definitions.Dimension) int {
	return slices.IndexFunc(filters, func(f metrics.Filter) bool { return strings.EqualFold(f.Dimension, d.Name) })
}

func has(names []string, name string) bool {
	return slices.ContainsFunc(names, func(own string) bool { return metrics.Key(own) == metrics.Key(name) })
}

// narrow keeps the senses of a mention that the request can take: of several,
// those whose dimension is named beside it, or else those that the model used.
func (s *settler) narrow(r *reading, m mention, is func(sense) bool) []sense {
	senses := slices.DeleteFunc(slices.Clone(m.senses), func(n sense) bool { return !is(n) || !s.splits(n.dimension) })
	beside := func(n sense) bool {
		before, _ := r.at(m.from - 1)
		after, _ := r.at(m.to)
		return before.has(sense{dimension: n.dimension}) || after.has(sense{dimension: n.dimension})
	}
	written := func(n sense) bool {
		return filterOn(s.written.Where, n.dimension) >= 0 || has(s.written.By, n.dimension.Name)
	}
	for _, prefer := range []func(sense) bool{beside, written} {
		if kept := slices.DeleteFunc(slices.Clone(senses), func(n sense) bool { return !prefer(n) }); len(kept) > 0 {
			senses = kept
		}
	}
	return senses
}

func (s *settler) settleFilters() {
	var named []metrics.Filter
	for _, r := range s.thread {
		own := s.filtersOf(r)
		named = slices.DeleteFunc(named, func(f metrics.Filter) bool { return filterOn(own, s.catalog.Dimension(f.Dimension)) >= 0 })
		named = append(named, own...)
	}
	for _, f := range named {
		d := s.catalog.Dimension(f.Dimension)
		i := filterOn(s.written.Where, d)
		var written metrics.Filter
		if i >= 0 {
			written = s.written.Where[i]
		}
		lacking := slices.DeleteFunc(slices.Clone(f.Values), func(value string) bool { return has(written.Values, value) })
		switch {
		case s.trust == Small, i < 0 && !has(s.By, d.Name):
			s.Where = append(s.Where, f)
			if len(lacking) > 0 || written.Op != f.Op {
				s.Taken.Where = append(s.Taken.Where, f)
			}
		case written.Op == f.Op && len(lacking) > 0:
			s.Where[i].Values = slices.Concat(written.Values, lacking)
			s.Taken.Where = append(s.Taken.Where, metrics.Filter{Dimension: d.Name, Op: f.Op, Values: lacking})
		case i >= 0 && written.Op != f.Op && len(lacking) == 0: // the same values, the other way round
			s.doubt(Missing, Describe(f))
		}
	}
}

// filtersOf lists the filters that one message asks for.
func (s *settler) filtersOf(r *reading) (filters []metrics.Filter) {
	for _, m := range r.mentions {
		senses := s.narrow(r, m, sense.isValue)
		// "Paid orders" may be what the metric is, and not a filter on it.
		described := !slices.ContainsFunc(r.words[m.from:m.to], func(w word) bool { return !s.speaksOf(w) })
		if len(senses) == 0 || described || slices.ContainsFunc(m.senses, func(n sense) bool { return slices.Contains(s.chosen, n.metric) }) {
			continue
		}
		s.use(r, m.from, m.to)
		if slices.ContainsFunc(senses, func(n sense) bool { return n.dimension != senses[0].dimension }) {
			s.doubt(Ambiguous, r.quote(m.from, m.to))
			continue
		}
		f := metrics.Filter{Dimension: senses[0].dimension.Name, Op: "="}
		if at, denied := r.denial(m); denied {
			f.Op = "!="
			s.use(r, at, at+1)
		}
		i := slices.IndexFunc(filters, func(own metrics.Filter) bool { return own.Dimension == f.Dimension && own.Op == f.Op })
		if i < 0 {
			i, filters = len(filters), append(filters, f)
		}
		for _, n := range senses {
			if !has(filters[i].Values, n.value) {
				filters[i].Values = append(filters[i].Values, n.value)
			}
		}
	}
	return filters
}

func (s *settler) settleSplits() {
	split := func(name string) {
		if has(s.By, name) {
			return
		}
		s.By = append(s.By, name)
		if !has(s.written.By, name) {
			s.Taken.By = append(s.Taken.By, name)
		}
	}
	for n, r := range s.thread {
		for _, m := range r.mentions {
			if grain := m.senses[0].grain; grain != "" {
				if s.dated() && !s.speaksOf(r.words[m.to-1]) { // "daily" may be part of what the metric is
					s.use(r, m.from, m.to)
					split(grain)
				}
				continue
			}
			senses := s.narrow(r, m, sense.isDimension)
			if len(senses) != 1 {
				continue
			}
			d := senses[0].dimension
			_, cued := r.cue(m)
			valued := slices.ContainsFunc(s.thread[n:], func(later *reading) bool {
				return later.names(func(n sense) bool { return n.isValue() && n.dimension == d })
			})
			switch i := filterOn(s.Where, d); {
			case valued && i >= 0 && s.Where[i].Op == "=" && len(s.Where[i].Values) == 1:
			case cued, !valued && has(s.written.By, d.Name):
				split(d.Name)
			case i < 0 && filterOn(s.written.Where, d) < 0:
				continue
			}
			s.use(r, m.from, m.to)
		}
	}
	// "Web and iOS" get a row each, unless they are wanted together.
	words := s.last().words
	for _, f := range s.Where {
		apart := compares.in(words) || splitBefore.in(words) && len(s.By) == 0 || has(s.written.By, f.Dimension)
		if s.trust == Small && f.Op == "=" && len(f.Values) > 1 && apart && !together.in(words) {
			split(f.Dimension)
		}
	}
	if s.trust == Small && trends.in(words) && s.dated() && !slices.ContainsFunc(s.By, isGrain) {
		if i := slices.IndexFunc(s.written.By, isGrain); i >= 0 {
			split(s.written.By[i])
		}
	}
}

func isGrain(name string) bool { return slices.Contains(definitions.Grains, strings.ToLower(name)) }

func (s *settler) dated() bool {
	return !slices.ContainsFunc(s.chosen, func(m *definitions.Metric) bool { return !s.catalog.Dated(m) })
}

// settleRank reads "the top five" and "which … the least".
func (s *settler) settleRank() {
	if s.trust == Small {
		s.Order, s.Limit = "", 0
	}
	r := s.last()
	if !ranks(r.words) || len(s.By) == 0 {
		return
	}
	limit := 0
	for i, w := range r.words {
		_, named := r.at(i)
		next, _ := r.at(i + 1)
		counted := ranks(r.words[max(0, i-1):min(len(r.words), i+2)]) || strings.HasPrefix(w.folded, "top") ||
			len(next.senses) > 0 && next.senses[0].period == nil || i+1 < len(r.words) && counters.has(r.words[i+1])
		switch {
		case named:
		case count(w) > 0 && counted && limit == 0:
			limit = count(w)
			s.use(r, i, i+1)
		case ranks(r.words[i:i+1]) && (i == 0 || r.words[i-1].folded != "at"):
			s.use(r, i, i+1)
		}
	}
	if s.trust != Small {
		return
	}
	// Without a number every row is kept, in order: that hides no tie, and no runner-up.
	s.Order, s.Limit = "desc", limit
	if lowest.in(r.words) && !slices.ContainsFunc(r.words, func(w word) bool { return highest.has(w) && w.script == terms.Spaced }) {
		s.Order = "asc"
	}
	if limit == 0 && s.written.Limit == 1 && len(s.By) == 1 {
		s.Limit = 1
	}
	if limit > 0 && len(s.By) > 1 { // the top three of each is beyond a limit
		s.doubt(Missing, r.text)
	}
}

var counters = lex(`개 곳 명 가지 위`)

func (s *settler) settlePeriod() {
	var named []metrics.Period
	for _, r := range s.thread {
		var own []metrics.Period
		for _, m := range r.mentions {
			span := m.senses[0].period
			if span == nil || !s.dated() {
				continue
			}
			p := metrics.Period{First: span.First, Last: span.Last}
			if span.YearAssumed && len(named) > 0 { // "And in May?" stays in the year that was being talked about
				p = inYear(p, cmp.Or(named[0].First, named[0].Last).Year())
			}
			if slices.ContainsFunc(own, func(other metrics.Period) bool { return other.Overlaps(p) && !same(other, p) }) && s.trust == Small {
				continue
			}
			s.use(r, m.from, m.to)
			if !slices.ContainsFunc(own, func(other metrics.Period) bool { return same(other, p) }) {
				own = append(own, p)
			}
		}
		if len(own) > 0 {
			named = own
		}
	}
	written := s.written.Periods
	switch {
	case len(named) == 0:
		s.excused = s.trust == Capable && len(written) > 0 && !s.followedUp
		return
	case s.trust == Small:
	case len(named) > 1 && len(written) > 0:
		return
	case len(named) > 1:
		s.doubt(Missing, named[0].String())
		return
	case len(written) == 1 && within(written[0], named[0]) && len(s.leftovers().strong) > 0:
		// In "Easter week of 2025", the model may know better.
		s.excused = true
		return
	case len(written) == 1 && s.followedUp && s.last().assumesYear():
		return
	}
	s.Periods = named
	if !slices.EqualFunc(named, written, same) {
		s.Taken.Periods = named
	}
}

func (r *reading) assumesYear() bool {
	return r.names(func(n sense) bool { return n.period != nil && n.period.YearAssumed })
}

func same(a, b metrics.Period) bool { return a.String() == b.String() }

func within(inner, outer metrics.Period) bool {
	return !same(inner, outer) && !inner.First.Before(outer.First) && !inner.Last.IsZero() && !inner.Last.After(outer.Last)
}

func inYear(p metrics.Period, year int) metrics.Period {
	years := year - cmp.Or(p.First, p.Last).Year()
	if !p.First.IsZero() {
		p.First = p.First.AddDate(years, 0, 0)
	}
	if !p.Last.IsZero() {
		p.Last = p.Last.AddDate(0, 0, 1).AddDate(years, 0, -1)
	}
	return p
}

// Describe writes a filter for people: "channel = web, ios".
func Describe(f metrics.Filter) string {
	op := strings.NewReplacer("!=", "≠", ">=", "≥", "<=", "≤").Replace(cmp.Or(metrics.Op(f.Op), f.Op))
	return strings.TrimSpace(f.Dimension + " " + op + " " + strings.Join(f.Values, ", "))
}
