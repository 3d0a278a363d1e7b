package figures

import (
	"math"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A reading is one thing that a written number may mean.
type reading struct {
	value float64
	step  float64 // the place of its last written digit
}

// A number is a numeral in a text, with any word of magnitude after it.
type number struct {
	span
	readings []reading // "1,234" has two
	bare     []reading // without the word of magnitude, if there is one
}

var (
	numeral = lazy.Regexp(`^(?:\d{1,3}(?:[ '’\x{a0}\x{202f}\x{2009}]\d{3})+\b(?:[.,]\d+)?|` +
		`\d+(?:\.\d+)?e[-+]?\d{1,2}\b|\d*(?:[.,]\d+)+|\d+)`)
	pointed = lazy.Regexp(`^(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?(?:e[-+]?\d+)?$`)
	commaed = lazy.Regexp(`^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$`)
)

// myriads are the Korean, Japanese and Chinese units.
var myriads = map[rune]float64{
	'십': 10, '十': 10, '백': 100, '百': 100, '천': 1e3, '千': 1e3,
	'만': 1e4, '万': 1e4, '萬': 1e4, '억': 1e8, '億': 1e8, '亿': 1e8, '조': 1e12, '兆': 1e12,
}

// numbers finds the numbers of a folded text, in order.
func numbers(text string) (found []number) {
	for at := 0; at < len(text); {
		// ".5" is a number, but "end.5" is the end of a sentence.
		if !isDigit(text, at) && (text[at] != '.' || !isDigit(text, at+1) || at > 0 && !strings.ContainsAny(text[at-1:at], " ($")) {
			at++
			continue
		}
		n := numberAt(text, at)
		if n.readings != nil {
			found = append(found, n)
		}
		at = n.end
	}
	return found
}

// inNumeral reports whether the offset falls between two digits of one numeral.
func inNumeral(text string, at int) bool {
	joins := func(i int) bool {
		return isDigit(text, i-1) && isDigit(text, i+1) && (text[i] == ',' || text[i] == '.')
	}
	return isDigit(text, at-1) && isDigit(text, at) || joins(at) || joins(at-1)
}

// ahead bounds how far a pattern looks, which keeps a scan linear.
func ahead(text string, at int) string { return text[at:min(at+64, len(text))] }

func numberAt(text string, at int) number {
	digits := numeral().FindString(ahead(text, at))
	n := number{span: span{at, at + len(digits)}, readings: read(digits)}
	if n.readings == nil || inNumeral(text, at) { // a list without spaces: 1,2,3
		digits = digits[:1+strings.IndexAny(digits[1:]+",", ",.")]
		n.end, n.readings = at+len(digits), read(digits)
	}
	if whole, end := readMyriads(text, at); end > n.end {
		n.bare, n.readings, n.end = n.readings, []reading{whole}, end
	} else if word := magnitude.after(text, n.end); word.found() && !isDigit(text, word.end) {
		n.scale(word.of(text))
		n.end = word.end
	}
	return n
}

// scale applies a word of magnitude, which may differ by language.
func (n *number) scale(word string) {
	n.bare, n.readings = n.readings, nil
	for _, e := range lexicon()[magnitude] {
		if h := e.match(word, 0); h.end == len(word) {
			n.readings = append(n.readings, times(n.bare, math.Pow10(h.number()))...)
		}
	}
}

func times(readings []reading, factor float64) (scaled []reading) {
	for _, r := range readings {
		scaled = append(scaled, reading{r.value * factor, r.step * factor})
	}
	return scaled
}

// value is the likeliest reading.
func (n number) value() float64 { return n.readings[0].value }

// whole returns the value of a numeral that is a few digits and nothing else, and otherwise -1.
func (n number) whole(text string) int {
	value, err := strconv.ParseUint(n.of(text), 10, 31)
	if err != nil {
		return -1
	}
	return int(value)
}

// read gives a numeral's meanings with a decimal point and with a decimal comma.
func read(digits string) (all []reading) {
	digits = strings.Map(func(r rune) rune {
		if r == ' ' || r == '\'' || r > 127 {
			return -1
		}
		return r
	}, digits)
	add := func(plain string) {
		value, err := strconv.ParseFloat(plain, 64)
		mantissa, exponent, _ := strings.Cut(plain, "e")
		_, decimals, _ := strings.Cut(mantissa, ".")
		power, _ := strconv.Atoi(exponent)
		if err == nil {
			all = append(all, reading{value, math.Pow10(power - len(decimals))})
		}
	}
	if pointed().MatchString(digits) {
		add(strings.ReplaceAll(digits, ",", ""))
	}
	if strings.ContainsAny(digits, ".,") && commaed().MatchString(digits) {
		add(strings.Replace(strings.ReplaceAll(digits, ".", ""), ",", ".", 1))
	}
	return all
}

var myriadTerm = lazy.Regexp(`^ ?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)` +
	`(?: ?([십十백百천千]))?(?: ?([만万萬억億亿조兆]))?`)

// readMyriads reads a number such as 1억 2천만 or 3万5000. It returns at as the
// end if there is none.
func readMyriads(text string, at int) (whole reading, end int) {
	var group float64 // below ten thousand, and waiting for its unit
	last := math.Inf(1)
	for end = at; ; {
		m := myriadTerm().FindStringSubmatch(ahead(text, end))
		if m == nil || end == at && m[2]+m[3] == "" {
			break
		}
		term := read(m[1])
		small, large := myriad(m[2]), myriad(m[3])
		if term == nil || term[0].value*small >= last || large > 1 && whole.value > 0 && large >= whole.value {
			break
		}
		group += term[0].value * small
		whole.step, last, end = term[0].step*small*large, small*large, end+len(m[0])
		if large > 1 {
			whole.value, group = whole.value+group*large, 0
		}
	}
	whole.value += group
	return whole, end
}

func myriad(name string) float64 {
	for _, r := range name {
		return myriads[r]
	}
	return 1
}
