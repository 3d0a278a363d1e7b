package export

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// An Excel number has 15 digits. A longer one stays text, unless all that it loses is a tail of decimals, as an average does.
const (
	excelDigits  = 15
	keptDecimals = 4
)

// A cell is a value as Excel will hold it.
type cell struct {
	value  any    // nil, bool, float64 or string
	format string // a number format, or empty for General
	width  int    // in characters, if not that of the value's text
	change change
}

// A change is what a value lost on its way into a cell.
type change int

const (
	unchanged change = iota
	rounded
	keptAsText
	shortened
	unprintable
	changeKinds
)

func cellOf(value any) cell {
	switch v := value.(type) {
	case nil, bool:
		return cell{value: v}
	case json.Number:
		return numberCell(string(v))
	case string:
		if c, ok := timeCell(v); ok {
			return c
		}
		return textCell(v)
	}
	return textCell(fmt.Sprint(value))
}

func numberCell(text string) cell {
	number, err := strconv.ParseFloat(text, 64)
	mantissa, _, scientific := strings.Cut(strings.ToLower(strings.TrimPrefix(text, "-")), "e")
	whole, decimals, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+strings.TrimRight(decimals, "0"), "0")
	long := len(digits) > excelDigits
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) || number == 0 && digits != "" ||
		long && len(whole) > excelDigits-keptDecimals {
		c := textCell(text)
		c.change = max(c.change, keptAsText)
		return c
	}
	c := cell{value: number, width: min(len(text), 12)}
	if len(whole) > 9 && !scientific { // General would drop its decimals, or show 1.23E+11
		c.format, c.width = strings.TrimSuffix("0."+strings.Repeat("0", min(len(decimals), keptDecimals)), "."), len(whole)+keptDecimals
	}
	if long && !scientific && strconv.FormatFloat(number, 'f', len(decimals), 64) != text {
		c.change = rounded
	}
	return c
}

func textCell(text string) cell {
	c := cell{value: text}
	// Excel would read it anew as soon as someone edits the cell. Under this format, longer text shows as ####.
	if text != "" && len(text) < 256 && (likeFormula(text) || isDigit(text[0])) {
		c.format = "@"
	}
	if strings.ContainsFunc(text, notXML) {
		c.change = unprintable
	}
	if head, rest := cut(text, excelize.TotalCellChars); rest != "" {
		head, _ = cut(head, excelize.TotalCellChars-1)
		c.value, c.change = head+"…", shortened
	}
	return c
}

// cut splits text after n characters as Excel counts them, in UTF-16.
func cut(text string, n int) (head, rest string) {
	if len(text) <= n {
		return text, ""
	}
	for i, r := range text {
		if n -= utf16.RuneLen(r); n < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func notXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// timeCell reads an ISO date, time of day, or both. Excel knows no zones, so a time keeps its clock, and its format shows the offset.
func timeCell(text string) (cell, bool) {
	if len(text) < len(time.TimeOnly) || len(text) > 40 || !isDigit(text[0]) {
		return cell{}, false
	}
	date, clock := "", text
	if len(text) >= len(time.DateOnly) && text[4] == '-' {
		date, clock = text[:len(time.DateOnly)], text[len(time.DateOnly):]
	}
	var days float64
	c := cell{width: len(text)}
	if date != "" {
		day, err := time.Parse(time.DateOnly, date)
		days, c.format = float64(day.Unix())/86400+25569, "yyyy-mm-dd"
		if err != nil || days < 61 { // Excel's calendar is wrong before March 1900
			return cell{}, false
		}
		if clock == "" {
			c.value = days
			return c, true
		}
		if clock[0] != ' ' && clock[0] != 'T' {
			return cell{}, false
		}
		clock, c.format = clock[1:], c.format+" "
	}
	seconds, format, ok := clockOf(clock)
	ok = ok && (date != "" || clock[5] == ':') // "09:00-17:00" is a span
	c.value, c.format = days+seconds/86400, c.format+format
	return c, ok
}

var clockText = lazy.Regexp(`^([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(\.\d{1,9})?))? ?(Z|[+-][01]\d(?::?[034][05])?)?$`)

func clockOf(text string) (seconds float64, format string, ok bool) {
	parts := clockText().FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	for _, part := range parts[1:4] {
		n, _ := strconv.ParseFloat(part, 64) // the seconds may be absent
		seconds = seconds*60 + n
	}
	format = "hh:mm:ss"
	if parts[4] != "" {
		format += ".000"
	}
	if parts[5] != "" {
		format += `" ` + parts[5] + `"`
	}
	return seconds, format, true
}
