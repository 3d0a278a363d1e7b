package sheet

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var (
	spellings = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	unitWords = []string{"USD", "EUR", "GBP", "KRW", "JPY", "CHF", "US$", "R$", "원", "円"}
)

// marks are the decimal marks, which point and comma index.
const (
	marks = ".,"
	point = 0
	comma = 1
)

// A number is a cell's value and how it was written.
type number struct {
	integer  int64 // unless it is fractional
	real     float64
	fraction string // the digits after the mark
	unit     string // a percent sign or a currency
	traits   trait
}

func isNumber(s string) bool {
	_, ok := parseNumbers(s, false)
	return ok[point] || ok[comma]
}

// markOf overrides the mark for a workbook's own number.
func markOf(mark int, typed bool) int {
	if typed {
		return point
	}
	return mark
}

// parseNumbers reads s by each decimal mark.
func parseNumbers(s string, typed bool) (numbers [len(marks)]number, ok [len(marks)]bool) {
	numbers[point], ok[point] = parseNumber(s, point)
	numbers[comma], ok[comma] = numbers[point], ok[point]
	if !typed && strings.ContainsAny(s, marks) {
		numbers[comma], ok[comma] = parseNumber(s, comma)
	}
	return numbers, ok
}

// parseNumber reads s with the given decimal mark. Codes such as 007, and
// telephone numbers, are not numbers.
func parseNumber(s string, mark int) (number, bool) {
	if len(s) < 16 && isDigits(s) && (s[0] != '0' || s == "0") { // the commonest case, kept short
		i, _ := strconv.ParseInt(s, 10, 64)
		return number{integer: i, real: float64(i), traits: digitsOnly | twoPlaces | bare.when(i != 0)}, true
	}
	if len(s) > 400 || !strings.ContainsFunc(s, unicode.IsDigit) {
		return number{}, false
	}
	var n number
	n.traits = digitsOnly.when(isDigits(s))
	if strings.ContainsFunc(strings.TrimPrefix(s, "-"), func(r rune) bool { return (r < '0' || r > '9') && r != '.' && r != ',' }) {
		if len(s) > 8 && s[0] == '+' && !strings.ContainsAny(s, marks) {
			return number{}, false
		}
		s = spellings.Replace(width.Fold.String(s))
		n.traits |= dressed.when(strings.Contains(s, "(") || strings.HasSuffix(s, "-"))
		s, n.unit = undress(s)
	}
	if !n.parse(s, marks[mark:mark+1]) {
		return number{}, false
	}
	n.traits |= bare.when(n.unit == "" && n.real != 0) | telling.when(n.unit != "")
	return n, true
}

// parse reads a number that has no more than a minus sign, digits, marks and an exponent.
func (n *number) parse(s, mark string) bool {
	digits, negative := strings.CutPrefix(s, "-")
	sign, exponent := s[:len(s)-len(digits)], ""
	if i := strings.IndexAny(digits, "eE"); i > 0 {
		if !strings.ContainsAny(digits, ".,+-") {
			return false // 12E3 is a code
		}
		digits, exponent = digits[:i], digits[i:]
	}
	whole, fraction, hasMark := strings.Cut(digits, mark)
	if !isDigits(whole) && whole != "" {
		var ok bool
		whole, ok = ungroup(whole)
		if !ok {
			return false
		}
		n.traits |= grouped
	}
	if hasMark && !isDigits(fraction) || whole == "" && fraction == "" || len(whole) > 1 && whole[0] == '0' {
		return false
	}
	n.fraction = fraction
	n.traits |= signed.when(negative) | twoPlaces.when(len(fraction) == 2 || !hasMark)
	if !hasMark && exponent == "" {
		i, err := strconv.ParseInt(sign+whole, 10, 64)
		n.integer, n.real = i, float64(i)
		n.traits |= inexact.when(err != nil) | huge.when(math.Abs(n.real) >= 1<<53)
		return true
	}
	f, err := strconv.ParseFloat(sign+whole+"."+fraction+exponent, 64)
	n.real = f
	n.traits |= fractional | inexact.when(err == nil && !holds(f, whole+fraction))
	unlikeList := whole == "0" || strings.HasPrefix(fraction, "0") || len(fraction) > 3 || len(whole) > len(fraction)
	n.traits |= telling.when(negative || exponent != "" || unlikeList)
	return err == nil
}

// holds reports whether f, printed to as many figures, gives these digits back.
func holds(f float64, digits string) bool {
	digits = strings.Trim(digits, "0")
	if len(digits) <= 15 {
		return f != 0 || digits == ""
	}
	printed, _, _ := strings.Cut(strconv.FormatFloat(f, 'e', min(len(digits), 20)-1, 64), "e")
	return strings.TrimPrefix(strings.Replace(printed, ".", "", 1), "-") == digits
}

// undress takes off the unit, and writes (5) and 5- as -5.
func undress(s string) (bare, unit string) {
	s, unit = cutUnit(s)
	sign := ""
	switch {
	case strings.HasPrefix(s, "(") && strings.HasSuffix(s, ")"):
		sign, s = "-", s[1:len(s)-1]
	case strings.HasPrefix(s, "-"):
		sign, s = "-", s[1:]
	case strings.HasSuffix(s, "-"):
		sign, s = "-", s[:len(s)-1]
	default:
		s = strings.TrimPrefix(s, "+")
	}
	if unit == "" {
		s, unit = cutUnit(s)
	}
	return sign + strings.TrimSpace(s), unit
}

func cutUnit(s string) (bare, unit string) {
	for _, word := range unitWords {
		if rest := strings.TrimSuffix(strings.TrimPrefix(s, word), word); rest != s {
			return strings.TrimSpace(rest), word
		}
	}
	bare = strings.TrimFunc(s, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) })
	return strings.TrimSpace(bare), strings.Replace(s, bare, "", 1)
}

// ungroup removes the separators of 1,234,567 or the Indian 12,34,567.
func ungroup(s string) (string, bool) {
	i := strings.IndexAny(s, ",.' ")
	if i < 1 || i > 3 {
		return "", false
	}
	groups := strings.Split(s, s[i:i+1])
	for j, g := range groups {
		lakh := s[i] == ',' && i < 3 && len(g) == 2 && j < len(groups)-1
		if !isDigits(g) || j > 0 && len(g) != 3 && !lakh {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
