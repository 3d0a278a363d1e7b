package asked

import (
	"cmp"
	"slices"

	"github.com/switchboard/switchboard/internal/database/metrics"
)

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
			if slices.ContainsFunc(own, func(other metrics.Period) bool { return other.Overlaps(p) && !same(other, p) }) &&
				s.trust == Small {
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
