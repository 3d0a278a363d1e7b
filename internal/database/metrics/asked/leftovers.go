package asked

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// leftovers are the words that a request does not account for. The strong ones
// are known to ask for something: they name data, a number or a computation.
// Suspect ones stand where a restriction would, and the rest are likely idle.
type leftovers struct{ strong, suspect, idle []place }

func (s *settler) leftovers() (left leftovers) {
	read, unread := s.stems()
	for _, r := range s.thread {
		for i, w := range r.words {
			m, named := r.at(i)
			at := place{r, i}
			switch {
			case s.used[at]:
			case s.splitsByOther(at), s.countsOthers(at), s.wantsLeftOut(at), s.asksAnother(at):
				left.strong = append(left.strong, at)
			case s.speaksOf(w) && !denyBefore.has(w):
			case named && slices.ContainsFunc(m.senses, func(n sense) bool { return slices.Contains(s.chosen, n.metric) }):
			case named && m.senses[0].isDimension() && !r.splitsBy(m):
				left.suspect = append(left.suspect, at)
			case named && m.senses[0].isMetric() && (r != s.last() || i > 1 && r.words[max(0, m.from-2)].folded == "instead"):
			case named, computes.has(w), derives.has(w), ranks(r.words[i : i+1]), s.unplacedTime(at), s.deductsOther(at):
				left.strong = append(left.strong, at)
			case denyBefore.has(w) || denyAfter.has(w):
				// "Without test accounts" is already so if the definition has a word for them.
				if !slices.ContainsFunc(r.words[i+1:min(len(r.words), i+3)],
					func(next word) bool { return read[next.stem] && !s.speaksOf(next) }) {
					left.strong = append(left.strong, at)
				}
			case w.filler(), read[w.stem]:
			case unread[w.stem], w.capitalised(), count(w) > 0, s.trust == Small && i > 0 && r.words[i-1].folded == "many":
				left.strong = append(left.strong, at)
			case w.script != terms.Spaced, at.restricts(read): // another script cannot be compared with the schema's
				left.suspect = append(left.suspect, at)
			default:
				left.idle = append(left.idle, at)
			}
		}
	}
	return left
}

// restricts reports whether a word follows a preposition or a pronoun, or describes
// something that is read: "from abroad", "big orders".
func (at place) restricts(read map[string]bool) bool {
	words, before := at.words, at.i-1
	if before > 0 && articles.has(words[before]) {
		before--
	}
	if before >= 0 && restricting.has(words[before]) {
		return true
	}
	next, named := at.at(at.i + 1)
	return at.i+1 < len(words) && !words[at.i+1].pause &&
		(named && next.senses[0].isMetric() || read[words[at.i+1].stem] && !words[at.i+1].filler())
}

// splitsByOther reports whether a word asks for a breakdown that is no dimension: "per supplier".
func (s *settler) splitsByOther(at place) bool {
	cue, cued := at.cue(mention{from: at.i, to: at.i + 1})
	next, _ := at.at(at.i + 1)
	describesNext := len(next.senses) > 0 && next.senses[0].isDimension() // "each customer segment"
	ownWording := cued && cue != at.i && at.words[cue].folded == "per" && s.speaksOf(at.words[cue])
	return cued && !s.named(at) && !at.words[at.i].filler() && !describesNext && !ownWording &&
		(cue >= at.i-1 || count(at.words[at.i-1]) > 0)
}

func (r *reading) splitsBy(m mention) bool {
	_, cued := r.cue(m)
	return cued
}

// countsOthers reports whether a word follows "how many", and names a table whose rows the metric does not count.
func (s *settler) countsOthers(at place) bool {
	w := at.words[at.i]
	if at.i == 0 || at.words[at.i-1].folded != "many" || s.named(at) {
		return false
	}
	if !slices.ContainsFunc(s.catalog.Tables, func(t *definitions.Table) bool { return w.isTable(t.Name) }) {
		return false
	}
	return !slices.ContainsFunc(s.chosen, func(m *definitions.Metric) bool {
		return w.isTable(m.Table) || slices.ContainsFunc(phrase(m.SQL+" "+m.Name), w.like)
	})
}

func (w word) isTable(name string) bool { return joinedStems(definitions.BareName(name)) == w.stem }

func (s *settler) named(at place) bool {
	_, named := at.at(at.i)
	return named
}

func joinedStems(name string) string {
	var stems []string
	for _, w := range phrase(terms.SplitNames(name)) {
		stems = append(stems, w.stem)
	}
	return strings.Join(stems, " ")
}

// stems sorts the words of the database's tables, columns and sample values by whether the request reads them.
func (s *settler) stems() (read, unread map[string]bool) {
	var dimensions []*definitions.Dimension
	for _, d := range s.catalog.Dimensions {
		if has(s.By, d.Name) || filterOn(s.Where, d) >= 0 {
			dimensions = append(dimensions, d)
		}
	}
	reads := s.catalog.Reads(s.chosen, dimensions)
	read, unread = map[string]bool{}, map[string]bool{}
	note := func(isRead bool, text string) {
		for _, w := range phrase(terms.SplitNames(text)) {
			read[w.stem], unread[w.stem] = read[w.stem] || isRead, true
		}
	}
	for _, t := range s.catalog.Tables {
		if t.Instead != "" {
			continue
		}
		columns, isRead := reads[t.Name]
		// Those who did a thing are often named with it: "tickets that customers opened".
		behind := t.Time != "" && slices.ContainsFunc(s.catalog.Joins, func(j definitions.Join) bool {
			_, from := reads[j.From]
			return from && j.To == t.Name
		})
		note(isRead || behind, definitions.BareName(t.Name))
		for _, c := range s.catalog.Stored(t.Name).Columns {
			isRead := slices.Contains(columns, c.Name)
			note(isRead, c.Name)
			for _, value := range c.Examples {
				if words := phrase(value); len(words) == 1 {
					note(isRead, value)
				}
			}
		}
	}
	return read, unread
}

// settleRest decides on what a small model added unasked, and reports the words that are left over.
func (s *settler) settleRest() {
	if s.trust == Small {
		s.keepGuesses()
	}
	left := s.leftovers()
	// A capable model's filter may stand for words that code cannot place, such as "Europe".
	guessed := slices.ContainsFunc(s.Where, func(f metrics.Filter) bool {
		return !s.last().names(func(n sense) bool { return n.isValue() && n.dimension.Name == f.Dimension })
	})
	if s.excused || s.trust == Capable && (guessed || len(s.unnamedSplits()) > 0) {
		_, inSchema := s.stems()
		left.strong = slices.DeleteFunc(left.strong, func(at place) bool {
			w := at.words[at.i]
			return !s.named(at) && !inSchema[w.stem] && (w.capitalised() || s.trust == Capable && !computes.has(w))
		})
	}
	s.idle = len(left.idle)
	s.report(Missing, left.strong)
	if s.trust != Small {
		return
	}
	if !s.excused {
		s.report(Unknown, left.suspect)
	}
	for _, m := range s.chosen {
		touches := func(r *reading) bool {
			return slices.ContainsFunc(r.words, func(w word) bool { return s.speaksOf(w) && !terms.Filler(w.folded) })
		}
		if !s.stoodIn && !slices.ContainsFunc(s.thread, touches) {
			s.doubt(Unasked, m.Name)
		}
	}
}

func (s *settler) unnamedSplits() []string {
	return slices.DeleteFunc(slices.Clone(s.written.By), func(name string) bool {
		return slices.ContainsFunc(s.thread, func(r *reading) bool {
			return r.names(func(n sense) bool { return n.grain == name || n.dimension != nil && n.dimension.Name == name })
		})
	})
}

// keepGuesses puts back the parts of a small model's request that the question
// does not name, as far as it has words that they could stand for.
func (s *settler) keepGuesses() {
	left := s.leftovers()
	open := slices.DeleteFunc(slices.Concat(left.strong, left.suspect, left.idle), s.named)
	// With this many words left, the question is in a language whose grammar is not known here.
	foreign := 2*len(open) > len(s.last().words) && !korean(s.last().text)
	_, inSchema := s.stems()
	unplaced := foreign || len(left.suspect) > 0 || slices.ContainsFunc(left.strong, func(at place) bool {
		return !s.named(at) && at.words[at.i].capitalised() && !inSchema[at.words[at.i].stem]
	})
	guess := func(part string) {
		s.doubt(Unasked, part)
		s.excused = true
	}
	for _, f := range s.written.Where {
		d := s.catalog.Dimension(f.Dimension)
		if d == nil || !s.splits(d) || filterOn(s.Where, d) >= 0 || has(s.By, d.Name) {
			continue
		}
		// The question may have a part of the value, or a value that no row has.
		standing := slices.DeleteFunc(slices.Clone(open), func(at place) bool { return !resembles(at.words[at.i], f.Values) })
		for _, at := range standing {
			s.used[at] = true
			if i, denied := at.denial(mention{at.i, at.i + 1, []sense{{dimension: d}}}); denied && f.Op != "contains" {
				f.Op = "!="
				s.use(at.reading, i, i+1)
			}
		}
		if len(standing) > 0 || unplaced {
			s.Where = append(s.Where, f)
		}
		if len(standing) == 0 && unplaced {
			guess(Describe(f))
		}
	}
	wantsSplit := foreign || slices.ContainsFunc(open,
		func(at place) bool { return s.splitsByOther(at) && !inSchema[at.words[at.i].stem] })
	for _, name := range s.unnamedSplits() {
		if d := s.catalog.Dimension(name); wantsSplit && !has(s.By, name) &&
			(d != nil && s.splits(d) || isGrain(name) && s.dated()) {
			s.By = append(s.By, name)
			guess(name)
		}
	}
	if len(s.Periods) == 0 && len(s.written.Periods) > 0 && unplaced && s.dated() {
		s.Periods = s.written.Periods
		guess(s.Periods[0].Label())
	}
}

// resembles reports whether a word is one of a value's, or nearly begins as one does: "German" and "Germany".
func resembles(w word, values []string) bool {
	return slices.ContainsFunc(phrase(strings.Join(values, " ")), func(own word) bool {
		const enough = 5
		return own.stem == w.stem || slices.Contains(w.bare(), own.folded) ||
			w.script == terms.Spaced && len(own.folded) >= enough && strings.HasPrefix(w.folded, own.folded[:enough])
	})
}

// report makes a doubt of each run of words.
func (s *settler) report(kind DoubtKind, places []place) {
	for len(places) > 0 {
		first, n := places[0], 1
		for n < len(places) && places[n] == (place{first.reading, first.i + n}) {
			n++
		}
		from := first.i
		if first.words[from].folded == "t" { // of "didn't"
			from = max(0, from-1)
		}
		s.doubt(kind, first.quote(from, first.i+n))
		places = places[n:]
	}
}
