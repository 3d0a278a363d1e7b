package figures

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
)

// Code can confirm simple arithmetic on rows, but each value that it derives is
// one more that an invented figure may hit by chance. So it derives few.
const (
	maxShareRows = 12 // the longest column whose shares of its total count
	maxPairCells = 3  // the most numbers in a column, or in lone rows, whose differences and ratios count
	maxConverted = 30 // the most values that count in other units too
)

// exactDigits is how many digits a float64 is sure to keep.
const exactDigits = 15

// known holds the magnitudes that the evidence supports.
type known struct {
	values   []float64
	percents []float64       // support only a percentage
	changes  []float64       // support only a figure worded as a difference: "rose by 12"
	ratios   []float64       // support only a multiple or a rate: "3x", "per order"
	means    []float64       // support only a figure worded as an average
	bounds   []float64       // support only a figure worded as a bound: "over 500"
	long     map[string]bool // whole numbers with more than exactDigits
	rows     int             // in the longest result
	cents    bool            // some values may be hundredths of a currency
	scaled   bool            // some values may be in thousands or millions
}

var (
	dates      = lazy(isoDate)
	comparison = lazy(`(?i)(?:[<>]=?|\bbetween\s+[\d.]+\s+and|\bbetween|\binterval)\s*'?-?[\d.]+|'[-+]\d+ \w+'`)
	constant   = lazy(`(?i)\bselect\s+'?-?([\d.]{2,})'?\s*(?:$|[,;)]|as\b|from\b|union\b)|,\s*'?-?([\d.]{2,})'?\s+as\b`)
	scaleHint  = lazy(`(?i)/\s*(?:1000|1e\d)|thousand|million|billion|_(?:k|m|mn|bn)\b|[천만억]\s?[원명]|[千万億亿][円元人]`)
	keyName    = lazy(`(?i:(?:^|[_ .])(?:id|year|code|rank))$|[a-z]I[Dd]$`)
	words      = lazy(`[a-z]+`)
)

var numberWords = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}

func gather(s Support) *known {
	k := &known{long: map[string]bool{}}
	for _, text := range s.Texts {
		k.addText(text)
		for _, word := range words().FindAllString(strings.ToLower(text), -1) {
			if n := slices.Index(numberWords, word); n > 1 {
				k.values = append(k.values, float64(n))
			}
		}
	}
	var lone []float64 // the numbers of results with one row
	for _, q := range s.Queries {
		if cells := k.addQuery(q); len(q.Rows) == 1 {
			lone = append(lone, cells...)
		}
	}
	k.addPairs(lone)
	for _, list := range [][]float64{k.values, k.percents, k.changes, k.ratios, k.means, k.bounds} {
		slices.Sort(list)
	}
	return k
}

func (k *known) addText(text string) {
	if !strings.ContainsAny(text, "0123456789") {
		return
	}
	text = dates().ReplaceAllString(text, "")
	for _, n := range numbers(text) {
		if strings.HasPrefix(text[n.end:], mark) {
			continue
		}
		k.addLong(text[n.start:n.end])
		for _, r := range slices.Concat(n.readings, n.bare) {
			k.values = append(k.values, r.value)
		}
	}
}

func (k *known) addLong(numeral string) {
	if len(numeral) > exactDigits {
		k.long[digitsOf(numeral)] = true
	}
}

func digitsOf(numeral string) string {
	return strings.Join(strings.FieldsFunc(numeral, func(r rune) bool { return r < '0' || r > '9' }), "")
}

// addQuery adds what a result supports, and returns its numeric cells.
func (k *known) addQuery(q agents.Query) (cells []float64) {
	// The model wrote the statement and its column names, so their numbers prove nothing but a filter.
	names := strings.Join(q.Columns, "; ")
	for _, n := range numbers(strings.Join(comparison().FindAllString(q.SQL, -1), "; ") + "; " + names) {
		for _, r := range n.readings {
			k.bounds = append(k.bounds, r.value)
		}
	}
	k.scaled = k.scaled || scaleHint().MatchString(q.SQL+" "+names)
	k.cents = k.cents || centsWord().MatchString(q.SQL+" "+names)
	invented := map[string]bool{}
	for _, m := range constant().FindAllStringSubmatch(q.SQL, -1) {
		invented[m[1]+m[2]] = true
	}

	columns := map[int][]float64{}
	for _, row := range q.Rows {
		for i, cell := range row {
			switch cell := cell.(type) {
			case string:
				if !invented[cell] {
					k.addText(cell)
				}
			case json.Number:
				digits := strings.TrimPrefix(cell.String(), "-")
				if value, err := cell.Float64(); err == nil && !invented[digits] {
					k.addLong(digits)
					k.values, cells, columns[i] = append(k.values, math.Abs(value)), append(cells, value), append(columns[i], value)
				}
			}
		}
	}

	k.rows = max(k.rows, len(q.Rows))
	if q.Truncated { // the count is only "at least", and a total would be wrong
		k.bounds = append(k.bounds, float64(len(q.Rows)))
		return cells
	}
	if len(q.Rows) != 1 || len(cells) < len(q.Rows[0]) { // a lone aggregate is not "1" of anything
		k.values = append(k.values, float64(len(q.Rows)))
	}
	if len(q.Rows) == 1 && slices.Contains(q.Rows[0], nil) { // the sum of no rows
		k.values = append(k.values, 0)
	}
	for i, column := range columns {
		if i < len(q.Columns) && keyName().MatchString(q.Columns[i]) { // no one adds up ids or years
			continue
		}
		k.addTotal(column)
		k.addPairs(column)
	}
	return cells
}

func (k *known) addTotal(column []float64) {
	var total float64
	for _, value := range column {
		total += value
	}
	k.values, k.means = append(k.values, math.Abs(total)), append(k.means, math.Abs(total)/float64(len(column)))
	if len(column) > 1 && len(column) <= maxShareRows && total != 0 {
		for _, value := range column {
			k.percents = append(k.percents, math.Abs(100*value/total))
		}
	}
}

func (k *known) addPairs(cells []float64) {
	if len(cells) > maxShareRows {
		return
	}
	for i, a := range cells {
		for j, b := range cells {
			if i == j || b == 0 {
				continue
			}
			if len(cells) <= maxPairCells || j == i+1 {
				k.ratios = append(k.ratios, math.Abs(a/b))
			}
			if len(cells) > maxPairCells {
				continue
			}
			k.changes = append(k.changes, math.Abs(a-b))
			k.percents = append(k.percents, math.Abs(100*a/b), math.Abs(100*(a-b)/b))
		}
	}
}

// supports reports whether n, written as numeral in the setting s, agrees with the evidence.
func (k *known) supports(n number, numeral string, s setting) bool {
	readings := n.readings
	if k.scaled {
		readings = slices.Concat(readings, n.bare)
	}
	for _, r := range readings {
		if digits := digitsOf(numeral); r.step == 1 && len(digits) > exactDigits && !strings.HasSuffix(digits, "000") {
			return k.long[digits]
		}
		low, high := r.span(s)
		switch {
		case within(k.values, low, high),
			n.percent && (within(k.values, low/100, high/100) || within(k.percents, low, high) && !pointsAfter().MatchString(s.after)),
			(s.above() || s.below()) && (within(k.bounds, r.value, r.value) || n.percent && within(k.bounds, r.value/100, r.value/100)),
			within(k.changes, low, high) && s.says(changeWord),
			k.restates(n, low, high, s),
			r.value == float64(k.rows) && listBefore().MatchString(s.before), // true of a truncated result too
			s.rest() && r.step == 1 && r.value < float64(k.rows):
			return true
		}
	}
	return false
}

// span gives the values that r may stand for, once rounded.
func (r reading) span(s setting) (low, high float64) {
	round := r.step // the place of the last digit that is not a trailing zero
	for r.step >= 1 && r.value >= 10*round && math.Mod(r.value, 10*round) == 0 {
		round *= 10
	}
	down, up := r.step/2, r.step/2
	switch {
	case s.above():
		up = max(r.step, min(round, r.value/4))
	case s.below():
		if down = max(r.step, min(round, r.value/4)); round == r.value { // "fewer than 100" says less than "nearly 300"
			down = max(down, r.value/2)
		}
	case s.about():
		down = max(down, min(round/2, r.value/10))
		up = down
	case r.value >= 1000 && round >= 100:
		// Large figures are rounded without a word to say so, but never by much.
		down = max(down, min(round/2, r.value/40))
		up = down
	}
	return r.value - down, r.value + up
}

func within(sorted []float64, low, high float64) bool {
	slack := high * 1e-15 // for the error of binary fractions
	i, _ := slices.BinarySearch(sorted, low-slack)
	return i < len(sorted) && sorted[i] <= high+slack
}
