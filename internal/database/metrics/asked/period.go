package asked

import (
	"cmp"
	"slices"

	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/period"
)

func (s *settler) settlePeriod() {
	var named []metrics.Period
	for _, r := range s.thread {
		if p, stepped := s.stepFrom(named, r); stepped {
			if !compares.in(r.words) {
				named = nil
			}
			named = append(named, p)
			continue
		}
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
			if span.Baseline && len(named) == 1 && r.periods() == 1 { // "And compared with last year?"
				beside := span.Beside(named[0].First, named[0].Last)
				if !span.YearAssumed {
					p = metrics.Period{First: beside.First, Last: beside.Last}
				}
				own = append(own, named[0])
			}
			if !slices.ContainsFunc(own, func(other metrics.Period) bool { return same(other, p) }) {
				own = append(own, p)
			}
		}
		if len(own) > 0 || r.saysAllTime() {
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
	case len(written) == 1 && s.followedUp && s.last().leansOnEarlier():
		return
	}
	s.Periods = named
	if !slices.EqualFunc(named, written, same) {
		s.Taken.Periods = named
	}
}

// stepFrom reads "the month before" against the period that was being talked about.
func (s *settler) stepFrom(earlier []metrics.Period, r *reading) (p metrics.Period, ok bool) {
	step, found := period.FindStep(r.text)
	if !found || len(earlier) != 1 {
		return p, false
	}
	from, to := r.wordsIn(step.Start, step.End)
	another := func(m mention) bool { // a period of its own, or a value such as the city of 전주
		inside := from <= m.from && m.to <= to
		return m.senses[0].period != nil && !inside || m.senses[0].isValue() && inside
	}
	p.First, p.Last, ok = step.From(earlier[0].First, earlier[0].Last)
	if !ok || slices.ContainsFunc(r.mentions, another) {
		return p, false
	}
	s.use(r, from, to)
	return p, true
}

func (r *reading) periods() (n int) {
	for _, m := range r.mentions {
		if m.senses[0].period != nil {
			n++
		}
	}
	return n
}

func (r *reading) saysAllTime() bool {
	for i := 1; i < len(r.words); i++ {
		if everyOne.has(r.words[i-1]) && timeItself.has(r.words[i]) {
			return true
		}
	}
	return false
}

// leansOnEarlier reports whether a message's period depends on one that was named before it.
func (r *reading) leansOnEarlier() bool {
	_, steps := period.FindStep(r.text)
	return steps || r.names(func(n sense) bool { return n.period != nil && n.period.YearAssumed })
}

// unplacedTime reports whether a word speaks of a time that was not worked out: "the month we launched".
func (s *settler) unplacedTime(at place) bool {
	dated := at.names(func(n sense) bool { return n.period != nil })
	return timeUnits.has(at.words[at.i]) && !dated && (s.trust == Small || len(s.Periods) == 0)
}

var (
	timeUnits  = lex(`week weeks month months quarter quarters year years`)
	timeItself = lex(`time 기간`)
)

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
