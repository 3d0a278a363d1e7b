package asked

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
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
		listed := end >= 0 && len(gap) <= 4 && !slices.ContainsFunc(gap,
			func(w word) bool { return !w.filler() || w.folded == "from" }) &&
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
		return len(telling) > 0 && !slices.ContainsFunc(telling,
			func(w word) bool { return !slices.ContainsFunc(r.words, w.like) })
	})
}

var counting = lex(`count total number amount sum of 건수 수 금액`)

// like reports whether two words have one stem. Korean words do if they begin with the same two syllables.
func (w word) like(other word) bool {
	const two = len("가나")
	return w.stem == other.stem || w.script == terms.Hangul && len(w.folded) >= two &&
		strings.HasPrefix(other.folded, w.folded[:two])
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
		if s.chosen[i] != m {
			s.stoodIn = true
			s.useMentionsOf(m)
		}
	}
	s.Metrics = nil
	for _, m := range s.chosen {
		s.Metrics = append(s.Metrics, m.Name)
		if !slices.ContainsFunc(s.written.Metrics, func(name string) bool { return strings.EqualFold(name, m.Name) }) {
			s.Taken.Metrics = append(s.Taken.Metrics, m.Name)
		}
	}
}

func (s *settler) useMentionsOf(m *definitions.Metric) {
	for _, r := range s.thread {
		for _, at := range r.mentions {
			if at.has(sense{metric: m}) {
				s.use(r, at.from, at.to)
			}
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
	if hinted := slices.DeleteFunc(slices.Clone(s.catalog.Metrics),
		func(m *definitions.Metric) bool { return !s.last().hints(m) }); len(hinted) == 1 {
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
