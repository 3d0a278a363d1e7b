package probe

import (
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// A question is what was asked, as far as its words tell what a query is meant to do.
type question struct {
	analyzer terms.Analyzer
	text     string
	terms    []string
	now      time.Time // as a clock in the reporting zone shows it
	periods  []period.Span
}

func newQuestion(text string, zone *time.Location) *question {
	now := time.Now().In(zone)
	_, offset := now.Zone()
	q := &question{text: terms.Fold(text), now: now.UTC().Add(time.Duration(offset) * time.Second), periods: period.Find(text, now)}
	q.terms = q.words(text)
	return q
}

// words returns the stems of a name or a phrase.
func (q *question) words(name string) []string { return q.analyzer.Terms(terms.SplitNames(name)) }

// covers reports whether some stems include all of a name's that say anything.
func (q *question) covers(stems []string, name string) bool {
	words := slices.DeleteFunc(q.words(name), terms.Filler)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(stems, word) })
}

// mentions reports whether the question has all the words of a name or a phrase.
func (q *question) mentions(name string) bool { return q.covers(q.terms, name) }

// head returns the stem of the noun that a name is about: "order" for paid_orders,
// order_count and orders_with_a_coupon. It is empty for a name such as "n" or "total".
func (q *question) head(name string) (head string) {
	for _, word := range q.words(name) {
		switch {
		case slices.Contains([]string{"n", "cnt", "count", "num", "number", "nb", "total", "all"}, word):
		case !terms.Filler(word) && word != "per" && word != "without":
			head = word
		case head != "":
			return head
		}
	}
	return head
}

// counted returns the stem of the first plural after "how many" or the like, and whether the question has such words.
func (q *question) counted() (stem string, asks bool) {
	for _, opening := range []string{"how many ", "number of ", "count of ", "count the "} {
		_, rest, found := strings.Cut(q.text, opening)
		if !found {
			continue
		}
		words := strings.Fields(rest)
		for i, word := range words[:min(len(words), 5)] {
			word = strings.TrimRight(word, "?.,")
			filler := terms.Filler(word)
			if filler && i > 0 && words[0] != "of" {
				break
			}
			if !filler && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.ContainsAny(word, "'’") {
				return q.head(word), true
			}
		}
		return "", true
	}
	return "", false
}

// endsOn reports whether the period asked about ends on a day. Where none could
// be read from the question, it is taken to end with a month.
func (q *question) endsOn(day time.Time) bool {
	if len(q.periods) == 0 {
		return day.AddDate(0, 0, 1).Day() == 1
	}
	return slices.ContainsFunc(q.periods, func(s period.Span) bool { return sameDay(s.Last, day) })
}

// beginsOn reports whether the question names a period that begins on a day.
func (q *question) beginsOn(day time.Time) bool {
	return slices.ContainsFunc(q.periods, func(s period.Span) bool { return sameDay(s.First, day) })
}

// sameDay ignores the year, which a question often leaves out.
func sameDay(a, b time.Time) bool { return !a.IsZero() && a.Month() == b.Month() && a.Day() == b.Day() }
