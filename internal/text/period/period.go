// Package period finds the periods that a text names, in English or Korean,
// and works out their days.
//
// A table of wordings (wordings.go) finds single periods. The words around
// them (context.go) then lend a missing year, join two into a range, open one
// end, or show that a match is no period at all. What could mean two things,
// such as 3/4/2026, a fiscal quarter or "early March", is not reported.
package period

import (
	"slices"
	"time"
)

// A Span is one period of a text.
type Span struct {
	// Text is the words matched, which begin at byte Start.
	Text  string
	Start int
	// First and Last are the first and last day, both included, at midnight in
	// the zone of now. One is zero if that end is open, as in "before March".
	First, Last time.Time
	// YearAssumed says that the text gave no year, so the latest one in which
	// the period has begun was taken.
	YearAssumed bool
	// Baseline says that something is compared with it, as in "lower than last month".
	Baseline bool
	// FromLast and ToFirst are set if the words may also name two periods, as "from May to July" and
	// "between May and July" do. Those are First to FromLast, and ToFirst to Last.
	FromLast, ToFirst time.Time
}

// Beside returns what s stands for when the days from first to last are compared with it.
// "Last year" is then those days a year before, if they are less than a year. Any other period is itself.
func (s Span) Beside(first, last time.Time) Span {
	of := days{date(first.Year(), int(first.Month()), first.Day()), date(last.Year(), int(last.Month()), last.Day())}
	if !lastYear().MatchString(s.Text) || first.IsZero() || last.IsZero() || !of.last.Before(of.first.AddDate(1, 0, -1)) {
		return s
	}
	of = of.yearsOn(-1)
	s.First, s.Last = inZone(of.first, first.Location()), inZone(of.last, first.Location())
	return s
}

// String gives the days, as in "2026-07-01 to 2026-09-30" or "up to 2026-06-30".
func (s Span) String() string {
	first, last := s.First.Format(time.DateOnly), s.Last.Format(time.DateOnly)
	switch {
	case s.First.IsZero():
		return "up to " + last
	case s.Last.IsZero():
		return "from " + first
	case first == last:
		return first
	}
	return first + " to " + last
}

// Find returns the periods of text, in order. Weeks begin on Monday. "This
// month" is all of it, while "the last 30 days" and "since May" end today.
func Find(text string, now time.Time) []Span {
	r := reader{text: text, today: date(now.Year(), int(now.Month()), now.Day())}
	found := r.matches()
	for _, step := range []func([]match) []match{r.lendYears, r.joinRanges, r.dropDoubtful, r.narrow, r.yearBefore, r.openEnds} {
		found = step(found)
	}
	var spans []Span
	for _, m := range found {
		s := Span{Text: text[m.start:m.end], Start: m.start, YearAssumed: m.assumed, Baseline: r.isBaseline(m),
			First: inZone(m.first, now.Location()), Last: inZone(m.last, now.Location())}
		if m.days == (days{m.from.first, m.to.last}) { // unless a later step has changed the range
			s.FromLast, s.ToFirst = inZone(m.from.last, now.Location()), inZone(m.to.first, now.Location())
		}
		spans = append(spans, s)
	}
	if len(spans) == 2 {
		for i, s := range spans {
			if s.Baseline {
				spans[i] = s.Beside(spans[1-i].First, spans[1-i].Last)
			}
		}
	}
	return spans
}

// A reader reads one text. Its days are in UTC, where each has 24 hours.
type reader struct {
	text  string
	today time.Time
}

type days struct{ first, last time.Time }

// yearsOn moves the days by n years. The end of February stays its end.
func (d days) yearsOn(n int) days {
	years := unit{months: 12}
	return days{years.add(d.first, n), years.add(d.last.AddDate(0, 0, 1), n).AddDate(0, 0, -1)}
}

// A match is text[start:end] read as a period.
type match struct {
	days
	start, end int
	// inYear gives the days in another year. It is nil if the year is settled.
	inYear  func(year int) (days, bool)
	assumed bool
	closed  bool // the text gives both ends
	doubt   doubt
	// from and to are the ends of a range, if each may be meant by itself.
	from, to days
}

// A doubt is a reason why a match needs the words around it to count.
type doubt int

const (
	certain    doubt = iota
	bareNumber       // 2025 may be a count or an id
	bareWord         // May and Jan are also a verb and a name
	unreadable       // it holds a date, but which is unclear
)

// matches returns the longest match at each place.
func (r reader) matches() []match {
	var all []match
	for _, w := range wordings() {
		for _, at := range w.pattern.FindAllStringSubmatchIndex(r.text, -1) {
			parts := fields{}
			for i, name := range w.pattern.SubexpNames() {
				if name != "" && at[2*i] >= 0 {
					parts[name] = r.text[at[2*i]:at[2*i+1]]
				}
			}
			m := w.read(r, parts)
			m.start, m.end, m.doubt = at[0], at[1], max(m.doubt, w.doubt)
			m.closed = parts["day2"]+parts["month2"]+parts["quarter2"] != ""
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b match) int {
		if a.start != b.start {
			return a.start - b.start
		}
		return b.end - a.end
	})
	var kept []match
	for _, m := range all {
		if len(kept) == 0 || m.start >= kept[len(kept)-1].end {
			kept = append(kept, m)
		}
	}
	return kept
}

func date(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

func inZone(day time.Time, zone *time.Location) time.Time {
	if day.IsZero() {
		return day
	}
	local := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if local.Day() != day.Day() { // clocks there skip midnight on this day
		return local.Add(time.Hour)
	}
	return local
}

// A unit is a length of time: either days or months.
type unit struct{ days, months int }

// add moves a day by n units, to the month's last day if it has no such day.
func (u unit) add(day time.Time, n int) time.Time {
	if u.months == 0 {
		return day.AddDate(0, 0, n*u.days)
	}
	end := date(day.Year(), int(day.Month())+n*u.months+1, 0)
	return date(end.Year(), int(end.Month()), min(day.Day(), end.Day()))
}

// around returns the calendar unit that is n after the one holding day.
func (u unit) around(day time.Time, n int) days {
	switch {
	case u.months > 0:
		day = date(day.Year(), int(day.Month())-(int(day.Month())-1)%u.months, 1)
	case u.days == 7:
		day = day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	}
	return days{u.add(day, n), u.add(day, n+1).AddDate(0, 0, -1)}
}
