package sheet

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

const midnight = " 00:00:00"

var (
	// dated splits a value into its date, and its time and zone if it has them.
	dated = regexp.MustCompile(`^(.{5,30}?)(?:(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$`)
	// ordinal and weekday match the parts of "Monday, 1st May" that add nothing.
	ordinal = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	weekday = regexp.MustCompile(`^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? `)
	// version matches 1.2.10, which is likelier a version than a date.
	version   = regexp.MustCompile(`^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$`)
	dateMarks = strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", " ", "Sept ", "Sep ",
		"년", " ", "월", " ", "일", " ", "年", " ", "月", " ", "日", " ")

	clearLayouts   = []string{"2006 1 2", "2 Jan 2006", "Jan 2 2006", "2 January 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2"}
	orderedLayouts = map[string][]string{"dmy": {"2 1 2006", "2 1 06"}, "mdy": {"1 2 2006", "1 2 06"}, "ymd": {"06 1 2"}}
	clockLayouts   = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	zoneLayouts    = []string{"Z07:00", "Z0700", "Z07"}
)

// parseDate returns s in ISO 8601, keeping its time and zone. The order applies
// only if the month is a number and s does not begin with a four-digit year.
func parseDate(s, order string) (string, bool) {
	if len(s) < len("1/2/24") || len(s) > 60 {
		return "", false
	}
	if _, err := time.Parse(time.DateOnly, s); err == nil {
		return s, true
	}
	m := dated.FindStringSubmatch(strings.ReplaceAll(s, "\u202f", " "))
	if m == nil || version.MatchString(s) {
		return "", false
	}
	words := ordinal.ReplaceAllString(weekday.ReplaceAllString(m[1], ""), "$1")
	words = strings.Join(strings.Fields(dateMarks.Replace(words)), " ")
	day, ok := parseAny(orderedLayouts[order], words)
	if !ok {
		if day, ok = parseAny(clearLayouts, words); !ok {
			return "", false
		}
	}
	iso := day.Format(time.DateOnly)
	if m[2] == "" {
		return iso, true
	}
	clock, ok := parseAny(clockLayouts, strings.ToUpper(strings.ReplaceAll(m[2], " ", "")))
	iso += clock.Format(" 15:04:05.999999999")
	if zone, zoned := parseAny(zoneLayouts, strings.Replace(m[3], "UTC", "Z", 1)); zoned {
		iso += zone.Format("Z07:00")
	}
	return iso, ok
}

// alignTimes gives all of a column's dates a time, or none if all are at
// midnight, so that they compare as text.
func alignTimes(dates []any) {
	timed := slices.ContainsFunc(dates, func(v any) bool {
		s, _ := v.(string)
		return len(strings.TrimSuffix(s, midnight)) > len(time.DateOnly)
	})
	for i, v := range dates {
		if s, ok := v.(string); ok && !timed {
			dates[i] = s[:len(time.DateOnly)]
		} else if len(s) == len(time.DateOnly) {
			dates[i] = s + midnight
		}
	}
}

func parseAny(layouts []string, s string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
