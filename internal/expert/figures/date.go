package figures

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A date is a period in a text. Its period is zero for a time of day, and for digits whose order is in doubt.
type date struct {
	span
	period
}

var (
	isoDate = lazy.Regexp(`\b((?:1[89]|20)\d\d)(?:[-/]|\. ?)(\d\d?)(?:(?:[-/]|\. ?)(\d\d?))?` +
		`(?:[t ]\d\d:\d\d[\d:.]*(?:z|[-+]\d\d:?\d\d)?|\b)`)
	// otherDate also matches times, decades, versions and telephone numbers.
	otherDate = lazy.Regexp(`\b\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)\b|\b\d\d?/\d{4}\b|` +
		`\b\d\d?/\d\d? ?(?:[-–~]|to) ?\d\d?/\d\d?(?:/\d+)?\b|` +
		`\b(?:on|from|to|since|until) \d\d?/\d\d?\b|\b(?:am|vom|bis|zum|seit|ab) \d\d?\.\d\d?\.|\b0\d\.\d\d\.|` +
		`\b(?:19|20)\d\d[-–/]\d\d\b|['’]\d\d\b|\b\d\d:\d\d(?::\d\d)?|\b\d:\d\d|\b(?:19|20)\d0s\b|` +
		`\b\d+\.\d\d?\.\d+(?:\.\d+)*|\b\d+(?:-\d+){2,}`)
)

// A dateFinder collects the dates of a text.
type dateFinder struct {
	original, text string
	dates          []date
	taken          []bool // for each byte
}

// findDates returns the dates of a text in order, given its folded form and its numbers.
func findDates(original, text string, all []number) []date {
	f := dateFinder{original: original, text: text, taken: make([]bool, len(text))}
	f.addShapes()
	f.addNames()
	for _, n := range all {
		f.addGrain(n)
	}
	// A range gives its grain once, at either end: "November 1–30", "1~3월".
	for _, n := range all {
		f.addRangeEnd(n)
	}
	slices.SortFunc(f.dates, func(a, b date) int { return a.start - b.start })
	return f.merged()
}

func (f *dateFinder) add(s span, p period) {
	if slices.Contains(f.taken[s.start:s.end], true) {
		return
	}
	f.dates = append(f.dates, date{s, p})
	for at := s.start; at < s.end; at++ {
		f.taken[at] = true
	}
}

func (f *dateFinder) addShapes() {
	for _, at := range isoDate().FindAllStringSubmatchIndex(f.text, -1) {
		part := func(i int) int {
			n, _ := strconv.Atoi(f.text[max(0, at[2*i]):max(0, at[2*i+1])])
			return n
		}
		decimal := f.text[at[3]] == '.' && part(3) == 0
		if part(2) <= 12 && !decimal && !inNumeral(f.text, at[0]) && !inNumeral(f.text, at[1]) {
			f.add(span{at[0], at[1]}, period{year: part(1), month: part(2), day: part(3)})
		}
	}
	for _, at := range otherDate().FindAllStringIndex(f.text, -1) {
		if !inNumeral(f.text, at[0]) && !inNumeral(f.text, at[1]) {
			f.add(span{at[0], at[1]}, period{})
		}
	}
}

func (f *dateFinder) addNames() {
	for at := range f.text {
		if !unicode.IsLetter(runeAt(f.text, at)) || joined(f.text, at, isSpaced) {
			continue
		}
		month := monthName.at(f.text, at)
		if month.found() && month.of(f.original) != "may" {
			f.add(month.span, period{month: month.number()})
		}
		if h := quarterName.at(f.text, at); h.found() {
			f.add(h.span, period{quarter: h.number()})
		}
		if h := halfName.at(f.text, at); h.found() {
			f.add(h.span, period{half: h.number()})
		}
	}
}

// addGrain adds n if a word beside it makes it a day, week, month, quarter or year.
func (f *dateFinder) addGrain(n number) {
	value := n.whole(f.text)
	if value < 0 || currency.before(f.text, n.start).found() {
		return
	}
	if h := grainAfter.at(f.text, n.end); periodOf(h.value, value).known() {
		afterMonth := grainAfter.before(f.text, n.start).value == "month"
		if h.value != "day" || afterMonth || dated.after(f.text, h.end).found() && !recent.before(f.text, n.start).found() {
			f.add(span{n.start, h.end}, periodOf(h.value, value))
		}
		return
	}
	if unitWord.at(f.text, n.end).found() {
		return
	}
	if h := grainBefore.before(f.text, n.start); h.found() && (!recent.before(f.text, h.start).found() || !counts(f.text, n.end)) {
		if p := periodOf(h.value, value); p.known() || h.value == "week" && value == 0 {
			f.add(span{h.start, n.end}, p)
		}
	}
	if p := periodOf("day", value); p.known() {
		f.addDay(n, p)
	}
	if p := periodOf("year", value); p.known() && f.isYear(n) {
		f.add(n.span, p)
	}
}

func (f *dateFinder) addDay(n number, p period) {
	end := max(n.end, ordinal.at(f.text, n.end).end)
	next := end
	for _, filler := range []string{".", " of", " de"} {
		if strings.HasPrefix(f.text[next:], filler+" ") {
			next += len(filler)
		}
	}
	if monthName.after(f.text, next).found() {
		f.add(span{n.start, next}, p)
	}
	month := monthName.before(f.text, n.start)
	if month.found() && (!within.before(f.text, month.start).found() || !counts(f.text, end)) { // "in March 17 customers left"
		f.add(span{n.start, end}, p)
	}
}

func (f *dateFinder) isYear(n number) bool {
	if counter.after(f.text, n.end).found() || currency.after(f.text, n.end).found() {
		return false
	}
	before := backSpace(f.text, len(strings.TrimSuffix(f.text[:backSpace(f.text, n.start)], ",")))
	return !counts(f.text, n.end) || when.before(f.text, n.start).found() || before > 0 && f.taken[before-1]
}

// counts reports whether an English plural follows the offset, as in "2031 signups".
func counts(text string, at int) bool {
	word := wordAt(text, skipSpace(text, at))
	return word == "people" || isPlural(word) && !uncounted.is(word)
}

func isPlural(word string) bool {
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
}

func (f *dateFinder) addRangeEnd(n number) {
	value := n.whole(f.text)
	if value < 1 || value > 53 || f.taken[n.start] {
		return
	}
	end := max(n.end, ordinal.at(f.text, n.end).end, grainAfter.at(f.text, n.end).end)
	if strings.HasPrefix(f.text[end:], ".") {
		end++
	}
	before, after := until.before(f.text, n.start), until.after(f.text, end)
	for _, d := range f.dates {
		follows := before.found() && d.end == backSpace(f.text, before.start) && !counts(f.text, n.end) &&
			(before.end-before.start > 1 && before.of(f.text) != "–" && before.of(f.text) != "—" || before.start == d.end)
		if !follows && (!after.found() || d.start != skipSpace(f.text, after.end)) {
			continue
		}
		switch {
		case d.day > 0 && value <= 31:
			f.add(span{n.start, end}, period{day: value})
		case d.week > 0:
			f.add(span{n.start, end}, period{week: value})
		case !follows && isDigit(f.text, d.start) && d.year == 0:
			f.add(span{n.start, end}, period{month: min(d.month, value), quarter: min(d.quarter, value)})
		}
		return
	}
}

// merged joins the parts of each date, and lends the end of a range what only its start says.
func (f *dateFinder) merged() (all []date) {
	for _, d := range f.dates {
		if len(all) == 0 {
			all = append(all, d)
			continue
		}
		last := &all[len(all)-1]
		between := strings.Trim(f.text[last.end:d.start], " ,-도의")
		both, disjoint := last.with(d.period)
		if disjoint && last.known() && d.known() && (between == "" || between == "of" || between == "de") {
			last.end, last.period = d.end, both
			continue
		}
		if d.day > 0 && d.month == 0 && (between == "" || until.is(between)) {
			d.month = last.month
		}
		all = append(all, d)
	}
	return all
}

// periodIn returns the period that a cell or a column's name is, or else holds.
func periodIn(label string) (p period, whole bool) {
	text := fold(label)
	dates := findDates(text, text, numbers(text))
	if text == "may" {
		return period{month: 5}, true
	}
	if len(dates) != 1 {
		return period{}, false
	}
	return dates[0].period, dates[0].span == span{0, len(text)}
}
