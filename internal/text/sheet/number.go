package sheet

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var (
	spellings = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	unitWords = []string{"USD", "EUR", "GBP", "KRW", "JPY", "CHF", "US$", "R$", "원", "円"}
)

// A number is a cell's value and the percent sign or currency written with it.
type number struct {
	value   any // int64 or float64; nil if neither holds it exactly
	unit    string
	grouped bool // written with thousands separators
}

func isNumber(s string) bool {
	_, point := parseNumber(s, '.')
	if point {
		return true
	}
	_, comma := parseNumber(s, ',')
	return comma
}

// parseNumber reads s with the given decimal mark. Codes such as 007, and
// telephone numbers, are not numbers.
func parseNumber(s string, decimal byte) (n number, ok bool) {
	if !strings.ContainsFunc(s, unicode.IsDigit) {
		return n, false
	}
	if strings.Trim(s, "0123456789.,") != "" {
		if len(s) > 8 && s[0] == '+' && !strings.ContainsAny(s, ".,") {
			return n, false
		}
		s, n.unit = undress(spellings.Replace(width.Fold.String(s)))
	}
	s, negative := strings.CutPrefix(s, "-")
	exponent := ""
	if i := strings.IndexAny(s, "eE"); i > 0 {
		if s[i] == 'E' && !strings.ContainsAny(s, ".,+-") {
			return n, false // 12E3 is a code
		}
		s, exponent = s[:i], s[i:]
	}
	whole, fraction, hasMark := strings.Cut(s, string(decimal))
	if !isDigits(whole) && whole != "" {
		if whole, n.grouped = ungroup(whole); !n.grouped {
			return n, false
		}
	}
	if hasMark && !isDigits(fraction) || whole+fraction == "" || len(whole) > 1 && whole[0] == '0' {
		return n, false
	}
	sign := ""
	if negative {
		sign = "-"
	}
	if !hasMark && exponent == "" {
		if i, err := strconv.ParseInt(sign+whole, 10, 64); err == nil {
			n.value = i
		}
		return n, true
	}
	f, err := strconv.ParseFloat(sign+whole+"."+fraction+exponent, 64)
	if err == nil && holds(f, whole+fraction) {
		n.value = f
	}
	return n, err == nil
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
