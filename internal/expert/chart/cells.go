package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

var (
	yearColumn = lazy.Regexp(`(?i)year|yr|jahr|année|año|년|연도|年`)
	quarter    = lazy.Regexp(`^(\d{4})[- ]?Q([1-4])$`)
	currency   = lazy.Regexp(`[A-Z]{0,2}\p{Sc}|원|円|kr\.?|zł|Kč|CHF`)
	amount     = lazy.Regexp(`^(\d+|\d{1,3}(?:[,.' \x{A0}\x{202F}]\d{2,3})*?[,.' \x{A0}\x{202F}]\d{3})(?:[.,](\d{1,2}))?$`)
	layouts    = []string{time.DateOnly, "2006-01", time.RFC3339, time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07",
		"2006-01-02T15:04:05", "2006-01-02 15:04", "2006/01/02", "2006/01", "2006.01.02", "Jan 2006", "January 2006", "2006년 1월"}
)

func oneLine(s string) string { return norm.NFC.String(clip.OneLine(s)) }

// label is empty for NULL.
func label(cell any) string {
	if cell == nil {
		return ""
	}
	return oneLine(fmt.Sprint(cell))
}

// number returns NaN for a cell that cannot be drawn.
func number(cell any) float64 {
	text := fmt.Sprint(cell)
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return money(text)
	}
	if math.Abs(f) >= 1e100 {
		return math.NaN()
	}
	return f
}

// money reads an amount with a currency, as PostgreSQL writes it in any locale: -$1,234.50, ($5.00), 1.234,50 €.
func money(text string) float64 {
	at := currency().FindStringIndex(text)
	if at == nil || len(text) > 60 {
		return math.NaN()
	}
	parts := amount().FindStringSubmatch(strings.Trim(text[:at[0]]+text[at[1]:], "-() \u00A0\u202F"))
	if parts == nil || len(parts[1]) > 1 && parts[1][0] == '0' {
		return math.NaN()
	}
	whole := strings.Join(strings.FieldsFunc(parts[1], func(r rune) bool { return r < '0' || r > '9' }), "")
	f, _ := strconv.ParseFloat(whole+"."+parts[2], 64)
	if strings.ContainsAny(text, "-(") {
		return -f
	}
	return f
}

// instant reads a date as Unix time by its own wall clock, which the axis shows. It returns NaN for anything else.
func instant(s, column string) float64 {
	if m := quarter().FindStringSubmatch(s); m != nil {
		s = fmt.Sprintf("%s-%02d", m[1], (m[2][0]-'1')*3+1)
	} else if len(s) == 4 && yearColumn().MatchString(column) {
		s += "-01"
	} else if len(s) == 7 && (s[:2] == "19" || s[:2] == "20") {
		s = strings.Replace(s, ".", "-", 1)
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			_, offset := t.Zone()
			return float64(t.Unix()+int64(offset)) + float64(t.Nanosecond())/1e9
		}
	}
	return math.NaN()
}

// positions places a column's labels if all are dates or all are numbers, and otherwise returns nil. An empty label is at NaN.
func positions(labels []string, column string) (at []float64, dated bool) {
	read := func(parse func(string) float64) []float64 {
		at := make([]float64, len(labels))
		for i, l := range labels {
			if at[i] = parse(l); math.IsNaN(at[i]) && l != "" {
				return nil
			}
		}
		return at
	}
	if at = read(func(s string) float64 { return instant(s, column) }); len(known(at)) > 0 {
		return at, true
	}
	if at = read(func(s string) float64 { return number(s) }); len(known(at)) > 0 {
		return at, false
	}
	return nil, false
}

func known(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

// first returns the indexes below n.
func first(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// ascending returns the indexes of keys in the order of their values, NaN first.
func ascending(keys []float64) []int {
	order := first(len(keys))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(keys[i], keys[j]) })
	return order
}

func pick[T any](from []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, j := range indexes {
		picked[i] = from[j]
	}
	return picked
}
