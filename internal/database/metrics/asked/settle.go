package asked

import (
	"cmp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/terms"
)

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
		named = slices.DeleteFunc(named, func(f metrics.Filter) bool {
			d := s.catalog.Dimension(f.Dimension)
			return filterOn(own, d) >= 0 || s.lifts(r, d)
		})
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

// lifts reports whether a message takes back an earlier filter: "and for all channels?"
func (s *settler) lifts(r *reading, d *definitions.Dimension) bool {
	for _, m := range r.mentions {
		if m.from > 0 && everyOne.has(r.words[m.from-1]) && m.has(sense{dimension: d}) {
			s.use(r, m.from, m.to)
			return true
		}
	}
	return false
}

// filtersOf lists the filters that one message asks for.
func (s *settler) filtersOf(r *reading) (filters []metrics.Filter) {
	for _, m := range r.mentions {
		senses := s.narrow(r, m, sense.isValue)
		// "Paid orders" may be what the metric is, and not a filter on it.
		described := !slices.ContainsFunc(r.words[m.from:m.to], func(w word) bool { return !s.speaksOf(w) })
		if len(senses) == 0 || described || slices.ContainsFunc(m.senses,
			func(n sense) bool { return slices.Contains(s.chosen, n.metric) }) {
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

// settleRank reads "the top five" and "which … the least". A ranking holds until a later message changes it.
func (s *settler) settleRank() {
	if s.trust == Small {
		s.Order, s.Limit = "", 0
	}
	for _, r := range s.thread {
		if ranks(r.words) && len(s.By) > 0 {
			s.rankBy(r)
		}
	}
}

func (s *settler) rankBy(r *reading) {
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
	s.Order, s.Limit = "desc", cmp.Or(limit, s.Limit)
	if lowest.in(r.words) && !slices.ContainsFunc(r.words,
		func(w word) bool { return highest.has(w) && w.script == terms.Spaced }) {
		s.Order = "asc"
	}
	if s.Limit == 0 && s.written.Limit == 1 && len(s.By) == 1 {
		s.Limit = 1
	}
	if limit > 0 && len(s.By) > 1 { // the top three of each is beyond a limit
		s.doubt(Missing, r.text)
	}
}

var counters = lex(`개 곳 명 가지 위`)

// Describe writes a filter for people: "channel = web, ios".
func Describe(f metrics.Filter) string {
	op := strings.NewReplacer("!=", "≠", ">=", "≥", "<=", "≤").Replace(cmp.Or(metrics.Op(f.Op), f.Op))
	return strings.TrimSpace(f.Dimension + " " + op + " " + strings.Join(f.Values, ", "))
}
