package standing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/period"
)

const (
	quarterForm = "quarter"
	unixForm    = "unix"
	monthForm   = "2006-01"
	yearForm    = "2006"
	digitsForm  = "20060102"
)

var (
	timeLiteral = lazy.AnyCase(`\b(?:19|20)\d\d(?:-\d\d(?:-\d\d)?|-Q[1-4]|\d{4}\b|\b)|\b\d{10}(?:000)*\b`)
	upperBound  = lazy.AnyCase(`(?:<=?|\band)\s*(?:\w+\s*\(?\s*)?'?$`)
	equals      = lazy.AnyCase(`[^<>!]=\s*'$`)
	readsClock  = lazy.AnyCase(`\b(?:now|today|yesterday|current_(?:date|timestamp)|curdate|sysdate|localtimestamp)\b|\bunixepoch\(\)`)
)

// A literal is a place in a statement that names a time.
type literal struct {
	start, end int
	text, form string
	upper      bool // it ends a range
}

func literalsOf(sql string) (found []literal) {
	for _, at := range timeLiteral().FindAllStringIndex(sql, -1) {
		l := literal{start: at[0], end: at[1], text: sql[at[0]:at[1]], upper: upperBound().MatchString(sql[max(0, at[0]-30):at[0]])}
		l.form = map[int]string{len(yearForm): yearForm, len(monthForm): monthForm, len(digitsForm): digitsForm}[len(l.text)]
		switch {
		case strings.Contains(l.text, "Q"):
			l.form = quarterForm
		case strings.Count(l.text, "-") == 2:
			l.form = time.DateOnly
		case l.form == "":
			l.form = unixForm + l.text[10:]
		}
		found = append(found, l)
	}
	return found
}

// write puts a day in a slot's form.
func write(day time.Time, form string) string {
	if zeros, isUnix := strings.CutPrefix(form, unixForm); isUnix {
		return strconv.FormatInt(day.Unix(), 10) + zeros
	}
	if form == quarterForm {
		return fmt.Sprintf("%d-Q%d", day.Year(), (day.Month()+2)/3)
	}
	return day.Format(form)
}

// fill returns what stands in a slot for a period, or "" if that cannot be told.
func fill(s schedule.Slot, span period.Span) string {
	day := span.First
	if s.Last {
		day = span.Last
	}
	// A month names a period only if that is made of whole months.
	months := map[string]int{monthForm: 1, quarterForm: 3, yearForm: 12}[s.Form]
	opens := func(d time.Time) bool { return d.Day() == 1 && (int(d.Month())-1)%months == 0 }
	if day.IsZero() || months > 0 && (!opens(span.First) || !opens(span.Last.AddDate(0, 0, 1))) {
		return ""
	}
	noon := day.Add(12*time.Hour).AddDate(0, 0, s.Days)
	start := time.Date(noon.Year(), noon.Month(), noon.Day(), 0, 0, 0, 0, noon.Location())
	if start.Day() != noon.Day() { // clocks skip midnight on this day
		start = start.Add(time.Hour)
	}
	return write(start, s.Form)
}

// resolve works out the days of some words that [bind] has kept.
func resolve(words string, now time.Time) (period.Span, bool) {
	spans := period.Find(words, now)
	if len(spans) != 1 {
		return period.Span{}, false
	}
	return spans[0], true
}

// periodsIn returns the periods of a text. Those that do not move have no Text.
func periodsIn(text string, now time.Time) (found []period.Span) {
	for _, span := range period.Find(text, now) {
		if span.YearAssumed && span.Last.Format(time.DateOnly) == now.Format(time.DateOnly) { // next year, "since May" would begin anew
			span.Text, span.YearAssumed = "since "+span.First.Format(time.DateOnly), false
		}
		then, read := resolve(span.Text, now)
		later, _ := resolve(span.Text, now.AddDate(1, 1, 0))
		if !read || span.YearAssumed || then.String() != span.String() || later.String() == span.String() {
			span.Text = ""
		}
		found = append(found, span)
	}
	return found
}

// A binding is how the times in a statement follow from periods.
type binding struct {
	slots []schedule.Slot
	// periods are the words of those that move, and fixed the dates that do not.
	periods, fixed []string
	// strays counts the fixed dates that no period accounts for.
	strays int
	// ends holds, by a period's index, whether the statement has its last day (true) and its first.
	ends map[int]map[bool]bool
	// unsure is a period that shares a date with another, where nothing tells whose it is.
	unsure string
}

// offsets are the days by which a bound may differ from its period's first or
// last day, likeliest first: an end is open, and a zone takes a day more.
var offsets = map[bool][]int{false: {0, -1}, true: {1, 0, 2}}

func match(literals []literal, periods []period.Span, now time.Time) binding {
	b := binding{ends: map[int]map[bool]bool{}}
	for n, l := range literals {
		slot, i := place(l, periods, now)
		if owners := ownersOf(literals, n, slot, periods, now); len(owners) == 1 {
			i, slot.Period = owners[0], periods[owners[0]].Text
		} else if len(owners) > 1 {
			b.unsure = cmp.Or(b.unsure, periods[owners[0]].Text, periods[owners[1]].Text)
		}
		if i < 0 && !strings.Contains(l.text, "-") { // it may be any number
			continue
		}
		if slot.Period != "" {
			b.slots = append(b.slots, slot)
		} else if !slices.Contains(b.fixed, l.text) {
			b.fixed = append(b.fixed, l.text)
		}
		if i < 0 {
			b.strays++
			continue
		}
		if b.ends[i] == nil {
			b.ends[i] = map[bool]bool{}
		}
		b.ends[i][slot.Last] = true
	}
	for i, p := range periods {
		if p.Text != "" && b.ends[i] != nil && !slices.Contains(b.periods, p.Text) {
			b.periods = append(b.periods, p.Text)
		}
	}
	return b
}

// ownersOf returns the differently worded periods that give the nth literal in its slot. Of
// several, such as a month and the quarter that it ends, it keeps those that have the range's other end.
func ownersOf(literals []literal, n int, slot schedule.Slot, periods []period.Span, now time.Time) (owners []int) {
	for i, p := range periods {
		repeated := slices.ContainsFunc(owners, func(j int) bool { return periods[j].Text == p.Text })
		if slot.Form != "" && fill(slot, p) == literals[n].text && !repeated {
			owners = append(owners, i)
		}
	}
	other := n + 1
	if literals[n].upper {
		other = n - 1
	}
	if len(owners) < 2 || other < 0 || other == len(literals) || literals[other].upper == literals[n].upper {
		return owners
	}
	whole := slices.DeleteFunc(slices.Clone(owners), func(i int) bool {
		_, found := place(literals[other], periods[i:i+1], now)
		return found < 0
	})
	if len(whole) == 0 {
		return owners
	}
	return whole
}

// place finds the period that a literal is an end of, and its index or -1.
func place(l literal, periods []period.Span, now time.Time) (schedule.Slot, int) {
	slot, i := endOf(l, periods)
	// A period that is still running may have been cut off at today.
	running := slices.IndexFunc(periods, func(p period.Span) bool { return p.Text != "" && p.Last.After(now) })
	if i < 0 && l.upper && running >= 0 {
		if slot, i = endOf(l, periodsIn("today", now)); i == 0 {
			return slot, running
		}
	}
	return slot, i
}

func endOf(l literal, periods []period.Span) (schedule.Slot, int) {
	for _, last := range []bool{l.upper, !l.upper} {
		for _, days := range offsets[last] {
			for i, p := range periods {
				slot := schedule.Slot{Start: l.start, End: l.end, Period: p.Text, Last: last, Days: days, Form: l.form}
				if fill(slot, p) == l.text {
					return slot, i
				}
			}
		}
	}
	return schedule.Slot{}, -1
}

// usual are the periods that a statement's dates are tried against when no words account for them.
var usual = []string{"yesterday", "today", "last week", "this week", "last month", "this month", "last quarter", "this quarter",
	"last year", "this year", "last 7 days", "last 30 days", "2 days ago", "2 weeks ago", "2 months ago", "2 quarters ago"}

// bind ties the dates of a statement to the periods of the question that it was
// written for, at the given time. Dates that are left may be those of an earlier
// question, newest first. lost is a period that should move and cannot.
func bind(sql, question string, earlier []string, now time.Time) (b binding, lost string) {
	literals, own := literalsOf(sql), periodsIn(question, now)
	b = match(literals, own, now)
	for i, text := range slices.Concat(earlier, usual) {
		if b.strays == 0 && (len(own) > 0 || len(b.ends) > 0 || len(literals) == 0) {
			break
		}
		other := match(literals, slices.Concat(own, periodsIn(text, now)), now)
		likely := i < len(earlier) || len(other.ends[len(own)]) == 2 || len(other.slots) == 1 && isWhole(sql, other.slots[0])
		if other.strays == 0 && len(other.ends) > len(b.ends) && likely {
			b = other
		}
	}
	for i, p := range own {
		if b.ends[i] == nil && !readsClock().MatchString(sql) {
			lost = cmp.Or(lost, p.Text)
		}
	}
	return b, cmp.Or(lost, b.unsure)
}

// isWhole reports whether a slot stands for all of its period: something equals its one day or its one month.
func isWhole(sql string, s schedule.Slot) bool {
	single := map[string][]string{time.DateOnly: {"today", "yesterday"}, monthForm: {"this month", "last month"}}[s.Form]
	return s.Days == 0 && slices.Contains(single, s.Period) && equals().MatchString(sql[:s.Start])
}

// statement returns a pin's SQL for a run at the given time, and the periods that it covers.
func statement(pin *schedule.Pin, now time.Time) (sql string, covered []period.Span, err error) {
	var b strings.Builder
	done := 0
	for _, slot := range pin.Slots {
		span, _ := resolve(slot.Period, now)
		text := fill(slot, span)
		if text == "" || slot.Start < done || slot.End < slot.Start || slot.End > len(pin.SQL) {
			return "", nil, fmt.Errorf("the period %q cannot be put into the statement", slot.Period)
		}
		b.WriteString(pin.SQL[done:slot.Start] + text)
		done = slot.End
	}
	for _, words := range pin.Periods {
		if span, read := resolve(words, now); read {
			covered = append(covered, span)
		}
	}
	return b.String() + pin.SQL[done:], covered, nil
}
