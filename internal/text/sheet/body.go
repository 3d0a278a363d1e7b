package sheet

import (
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const knownUnit = `(?:(?:in )?(?:1[,. ]?000|thousands?|millions?|%|‰|°[CF]?|\p{Sc}|USD|EUR|GBP|KRW|JPY|CHF|CNY|` +
	`[kcmµ]?[gmls][²³]?|k?Wh?|t|ha|h|min|lbs?|pcs|units?|count|days|years|(?:천|만|백만|억)? ?[명원개건톤]))`

var (
	unit      = lazy.Regexp(`^[(\[]?` + knownUnit + `(?:[ /]` + knownUnit + `)?[)\]]?$`)
	unitLabel = lazy.Regexp(`(?i)^\(?(units?|einheit|단위)\)?:?$`)
	bracketed = lazy.Regexp(`^(\(.*\)|\[.*\])$`)
	rule      = lazy.Regexp(`^[-=+]{3,}$`)

	totalWords = []string{"total", "totals", "subtotal", "subtotals", "grandtotal", "sum",
		"summe", "gesamt", "gesamtsumme", "insgesamt", "합계", "소계", "총계", "계", "전체", "合計", "小計", "合计", "总计"}
)

// cutUnits drops a row of units or a rule under the column names.
func (t *table) cutUnits() {
	head := t.head(2)
	if len(head) < 2 || t.HeaderRow == 0 || !isUnits(head[0], head[1]) {
		return
	}
	var units tally
	for _, c := range head[0].cells {
		if c != "" {
			units.add(cite(head[0].line, c))
		}
	}
	t.tell(warning(notice.SheetUnits, "", units.first...))
	t.from = head[0].to
}

// isUnits reports whether r has units above the numbers of next, and nothing
// that a record would have above its words.
func isUnits(r, next row) bool {
	known, inBrackets, rules := 0, map[string]bool{}, 0
	for i, c := range r.cells {
		switch {
		case rule().MatchString(c):
			rules++
		case isMissing(c), i == 0 && unitLabel().MatchString(c):
		case isNumber(c), !isNumber(next.at(i)) && !isMissing(next.at(i)) && !bracketed().MatchString(c):
			return false
		case unit().MatchString(c):
			if isNumber(next.at(i)) {
				known++
			}
		case !bracketed().MatchString(c):
			return false
		case isNumber(next.at(i)):
			inBrackets[c] = true
		}
	}
	return known > 0 || len(inBrackets) > 1 || rules > 1 && rules == next.filled()
}

// callsTotal reports whether s could label a total, and whether it is no more than such a word.
func callsTotal(s string) (total, bare bool) {
	if s == "" || len(s) > 40 || isDigits(s[len(s)-1:]) && !strings.Contains(s, " ") {
		return false, false
	}
	s = strings.ToLower(strings.TrimSuffix(s, ":"))
	if slices.Contains(totalWords, strings.ReplaceAll(strings.ReplaceAll(s, " ", ""), "-", "")) {
		return true, true
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(s, "grand "), " ")
	last := s[strings.LastIndexByte(s, ' ')+1:]
	opens := slices.Contains([]string{"total", "totals", "subtotal"}, first)
	return opens || slices.Contains([]string{"total", "subtotal", "insgesamt"}, last), false
}

// totalLabel returns the cell that calls a row of numbers a total, if there is one.
func (r row) totalLabel() string {
	for _, c := range r.cells[:min(len(r.cells), 4)] {
		if total, _ := callsTotal(c); total && slices.ContainsFunc(r.cells, isNumber) {
			return c
		}
	}
	return ""
}

// isTotal reports whether last is called a total, has no other words, and has
// the sum of the rows above in at least half of its numbers.
func (t *table) isTotal(last row) bool {
	total, bare := callsTotal(last.first())
	if !total {
		return false
	}
	var sums []*sum
	for i, c := range last.cells {
		switch _, label := callsTotal(c); {
		case i == last.start() || label || isMissing(c):
		case isNumber(c):
			sums = append(sums, &sum{index: i})
		default:
			return false
		}
	}
	for r := range t.records() {
		for _, s := range sums {
			if r.from < last.from {
				s.add(r)
			}
		}
	}
	matches, terms := 0, 0
	for _, s := range sums {
		if s.equals(last) {
			matches, terms = matches+1, terms+s.terms
		}
	}
	// "Total Wine" may be a customer whose figure is the sum of two others by chance.
	return matches*2 >= len(sums) && (terms > 2 || bare && terms == 2)
}

// A sum adds up a column by each decimal mark.
type sum struct {
	index, terms int
	byMark       [len(marks)]float64
}

func (s *sum) add(r row) {
	numbers, _ := parseNumbers(r.at(s.index), r.isTyped(s.index))
	for m, n := range numbers {
		s.byMark[m] += n.real
	}
	if numbers[point].real != 0 || numbers[comma].real != 0 {
		s.terms++
	}
}

func (s *sum) equals(total row) bool {
	numbers, ok := parseNumbers(total.at(s.index), total.isTyped(s.index))
	for m, n := range numbers {
		if ok[m] && math.Abs(s.byMark[m]-n.real) <= 1e-9*math.Abs(n.real) {
			return true
		}
	}
	return false
}
