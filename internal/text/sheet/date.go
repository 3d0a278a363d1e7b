package sheet

import (
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const midnight = " 00:00:00"

// The orders in which a date can be written.
const (
	dmy = iota
	mdy
	ymd
	orders
)

var (
	orderKeys  = [orders]string{"dmy", "mdy", "ymd"}
	orderNames = [orders]notice.ID{notice.SheetDayFirst, notice.SheetMonthFirst, notice.SheetYearFirst}

	clock = lazy.Regexp(`^(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)
	// ordinal and weekday match the parts of "Monday, 1st May" that add nothing.
	ordinal = lazy.Regexp(`(\d)(?:st|nd|rd|th)\b`)
	weekday = lazy.Regexp(`^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? `)
	// version matches 1.2.10, which is likelier a version than a date.
	version    = lazy.Regexp(`^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$`)
	dottedDate = lazy.Regexp(`^\d\d?\. ?\d\d?\. ?\d`)
	shortYear  = lazy.Regexp(`^\d\d[-./년年] ?\d\d?[-./월月] ?\d\d?(\D|$)`)
	yearSign   = lazy.Regexp(`^\d+[년年]`)
	dateMarks  = strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", " ", "Sept ", "Sep ",
		"년", " ", "월", " ", "일", " ", "年", " ", "月", " ", "日", " ")

	clearLayouts   = []string{"2006 1 2", "2 Jan 2006", "Jan 2 2006", "2 January 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2"}
	orderedLayouts = [orders][]string{{"2 1 2006", "2 1 06"}, {"1 2 2006", "1 2 06"}, {"06 1 2"}}
	clockLayouts   = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	zoneLayouts    = []string{"Z07:00", "Z0700", "Z07"}
)

// A date is a value read in each order.
type date struct {
	days   [orders]string // in ISO 8601; empty where it does not fit
	time   string         // with a space before it and any zone after
	traits trait
}

// A calendar remembers the days that it has parsed, since they are slow to parse and recur.
type calendar map[string]date

func (c calendar) parse(s string) date {
	if len(s) < len("1/2/24") || len(s) > 60 {
		return date{}
	}
	day, clock, ok := cutTime(strings.ReplaceAll(s, "\u202f", " "))
	if !ok {
		return date{}
	}
	d, known := c[day]
	if !known {
		if len(c) > 50_000 {
			clear(c)
		}
		day = strings.Clone(day) // so that the rest of its row can be freed
		d = parseDay(day)
		c[day] = d
	}
	d.time = clock
	d.traits |= timed.when(clock != "" && clock != midnight)
	return d
}

// cutTime splits off the time and zone, if there are any, and spells them as SQLite does.
func cutTime(s string) (day, iso string, ok bool) {
	colon := strings.IndexByte(s, ':')
	if colon < 0 {
		return s, "", true
	}
	start := strings.LastIndexAny(s[:colon], "T ")
	if start < 0 {
		return "", "", false
	}
	day, s = strings.TrimRight(s[:start], ", "), s[start+1:]
	m := clock().FindStringSubmatch(s)
	if m == nil {
		return "", "", false
	}
	t, ok := parseAny(clockLayouts, strings.ToUpper(strings.ReplaceAll(m[1], " ", "")))
	iso = t.Format(" 15:04:05.999999999")
	if m[2] != "" {
		zone, known := parseAny(zoneLayouts, strings.Replace(m[2], "UTC", "Z", 1))
		iso, ok = iso+zone.Format("Z07:00"), ok && known
	}
	return day, iso, ok
}

// parseDay applies an order only if the month is a number and the year has two digits or comes last.
func parseDay(s string) (d date) {
	isList := strings.Trim(s, "0123456789, ") == "" // such as 1,2,10
	if isList || version().MatchString(s) {
		return d
	}
	words := ordinal().ReplaceAllString(weekday().ReplaceAllString(s, ""), "$1")
	words = strings.Join(strings.Fields(dateMarks.Replace(words)), " ")
	plain, isPlain := parseAny(clearLayouts, words)
	for order, layouts := range orderedLayouts {
		day, ok := plain, isPlain
		if !ok {
			day, ok = parseAny(layouts, words)
		}
		if ok {
			d.days[order] = day.Format(time.DateOnly)
			d.traits |= centuryless.when(!strings.Contains(s, d.days[order][:4]))
		}
	}
	d.traits |= dotted.when(dottedDate().MatchString(s))
	d.traits |= eitherEnd.when(shortYear().MatchString(s)) | yearNamed.when(yearSign().MatchString(s))
	return d
}

func parseAny(layouts []string, s string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
