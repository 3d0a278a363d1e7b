package standing

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// cut returns the groups of a pattern's first match, and takes that match out of the text.
func cut(text *string, pattern func() *regexp.Regexp) []string {
	at := pattern().FindStringIndex(*text)
	if at == nil {
		return nil
	}
	groups := pattern().FindStringSubmatch(*text)
	*text = (*text)[:at[0]] + " " + (*text)[at[1]:]
	return groups
}

// A cadence is when something recurs. Its empty parts were not said.
type cadence struct {
	// Days are cron's day of month, month and day of week, and Clock its minute and hour.
	Days  string `json:"days,omitempty"`
	Clock string `json:"clock,omitempty"`
	Zone  string `json:"zone,omitempty"`
}

const (
	everyDay   = "* * *"
	everyWeek  = "* * 1"
	everyMonth = "1 * *"
)

// over returns c, with what it leaves unsaid taken from other.
func (c cadence) over(other cadence) cadence {
	return cadence{cmp.Or(c.Days, other.Days), cmp.Or(c.Clock, other.Clock), cmp.Or(c.Zone, other.Zone)}
}

func (c cadence) cron() string { return cmp.Or(c.Clock, "0 9") + " " + cmp.Or(c.Days, everyDay) }

const (
	weekday   = `(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s?\b`
	dayPart   = `(?:morning|afternoon|evening|night)s?\b`
	every     = `\b(?:every|each) `
	dayOfWeek = `[월화수목금토일]요일`
)

var (
	byMinutes = lazy.AnyCase(every + `(\d+) min(?:ute)?s?\b|(?:매 ?)?(\d+) ?분 ?(?:마다|간격으로)|` + every + `minute\b|매분`)
	byHours   = lazy.AnyCase(every + `(\d+) hours?\b|(?:매 ?)?(\d+) ?시간 ?(?:마다|간격으로)|` +
		every + `hour\b|\bonce an hour\b|매 ?시간?(?:마다)?|(?:한 )?시간마다`)
	byDate = lazy.AnyCase(`\b(?:on )?the (\d\d?|first)(?:st|nd|rd|th)?(?: day)? of (?:every|each|the) month\b|` +
		`(?:` + every + `month|\bmonthly),? on the (\d\d?|first)(?:st|nd|rd|th)?\b|매[달월] ?(\d\d?) ?일(?:에|마다)?`)
	byWeekday = lazy.AnyCase(`(?:` + every + `(?:week,? on )?|\bweekly,? on |\bon )` + weekday + `(?:(?:,? and |, ?| ?& ?)` + weekday + `)*|` +
		`(?:매주 ?)?` + dayOfWeek + `(?:(?:과|와|이랑|하고|,)? ?` + dayOfWeek + `)*(?:마다|에)?`)
	weekdayName = lazy.AnyCase(`\b` + weekday + `|` + dayOfWeek)
	byUnit      = []struct {
		words func() *regexp.Regexp
		days  string
	}{
		{lazy.AnyCase(every + `(?:week|work(?:ing)? ?|business )day\b|\bon weekdays\b|(?:매일? ?)?평일(?:마다|에)?`), "* * 1-5"},
		{lazy.AnyCase(every + `day\b|\bonce a day\b|매일|날마다`), everyDay},
		{lazy.AnyCase(every + `week\b|\bonce a week\b|매주|주마다`), everyWeek},
		{lazy.AnyCase(every + `month\b|\bonce a month\b|매[달월]|달마다`), everyMonth},
		{lazy.AnyCase(every + `quarter\b|매 ?분기|분기마다`), "1 1,4,7,10 *"},
	}
	adverb    = lazy.AnyCase(`\b(hour|dai|week|month|quarter)ly\b`)
	partOfDay = lazy.AnyCase(`(` + every + `|\bin the |\bat )?\b(` + dayPart + `|noon\b|midnight\b)|(아침|새벽|오전|오후|저녁|밤|정오|자정)(마다|에)?`)
	clockTime = lazy.AnyCase(`\bat (\d\d?)(?:[:.](\d\d))? ?(?:([ap])\.?m\b\.?|o'clock)?|\b(\d\d?)(?::(\d\d))? ?([ap])\.?m\b\.?|` +
		`(\d\d?) ?시(?: ?(\d\d?) ?분| ?(반))?(?:에|으?로|\s|$)|\b(\d\d?):(\d\d)\b에?`)
	zoneName = lazy.AnyCase(`\(?\b(?:(?-i:[A-Z][a-z]+/[A-Z][\w/-]+)|UTC|KST)\b\)?(?: time)?|(?:한국|서울) ?시간(?:으로)?`)
)

// readCadence takes the times of a recurrence out of a text. "Daily" and its like
// count only if adverbs is set, since they may describe a figure instead.
func readCadence(text string, adverbs bool) (c cadence, rest string) {
	if adverbs {
		c.Days = readDays(&text)
		text = adverb().ReplaceAllStringFunc(text, func(word string) string {
			return "every " + strings.Replace(strings.ToLower(word[:len(word)-2]), "dai", "day", 1)
		})
	}
	c.Days = cmp.Or(c.Days, readDays(&text))
	if m := cut(&text, zoneName); m != nil {
		c.Zone = zoneOf(m[0])
	}
	kept := text
	if m := cut(&text, byMinutes); m != nil {
		c.Clock = steps(m[1]+m[2], 60, "%s *")
	} else if m := cut(&text, byHours); m != nil {
		c.Clock = steps(m[1]+m[2], 24, "0 %s")
	} else {
		c.Clock = readClock(&text, &c.Days)
	}
	if c.Clock == "" {
		text = kept
	}
	return c, text
}

// steps writes "every nth" in a cron field of the given size. It is empty if n does not divide that.
func steps(digits string, size int, format string) string {
	n, _ := strconv.Atoi(cmp.Or(digits, "1"))
	if n < 1 || n >= size || size%n != 0 {
		return ""
	}
	return fmt.Sprintf(format, strings.TrimSuffix("*/"+strconv.Itoa(n), "/1"))
}

func readDays(text *string) string {
	if m := cut(text, byDate); m != nil {
		return strings.Replace(strings.ToLower(m[1]+m[2]+m[3]), "first", "1", 1) + " * *"
	}
	whole := *text
	// "On Monday" and 월요일에 are one day, unless something says that it recurs.
	if m := cut(text, byWeekday); m != nil && recurs().MatchString(m[0]) {
		var days []string
		for _, name := range weekdayName().FindAllString(strings.ToLower(m[0]), -1) {
			i := slices.Index(strings.Fields("sun mon tue wed thu fri sat 일 월 화 수 목 금 토"), name[:3])
			days = append(days, strconv.Itoa(i%7))
		}
		return "* * " + strings.Join(days, ",")
	}
	*text = whole
	for _, unit := range byUnit {
		if cut(text, unit.words) != nil {
			return unit.days
		}
	}
	return ""
}

// readClock reads a time of day. "Every morning" also says which days.
func readClock(text, days *string) string {
	hour, minute, half := -1, 0, ""
	if m := cut(text, partOfDay); m != nil {
		word := strings.TrimSuffix(strings.ToLower(m[2]+m[3]), "s")
		hour = map[string]int{"morning": 9, "아침": 9, "오전": 9, "새벽": 6, "noon": 12, "정오": 12, "afternoon": 14, "오후": 14,
			"evening": 18, "저녁": 18, "night": 21, "밤": 21}[word]
		if half = "a"; hour >= 12 {
			half = "p"
		}
		if recurs().MatchString(m[0]) {
			*days = cmp.Or(*days, everyDay)
		}
	}
	if m := cut(text, clockTime); m != nil {
		night := hour == 21
		hour, _ = strconv.Atoi(m[1] + m[4] + m[7] + m[10])
		minute, _ = strconv.Atoi(m[2] + m[5] + m[8] + m[11] + strings.Replace(m[9], "반", "30", 1))
		if half = cmp.Or(strings.ToLower(m[3]+m[6]), half); half != "" && hour <= 12 {
			pm := half == "p" && (!night || hour > 4 && hour < 12)
			if hour %= 12; pm {
				hour += 12
			}
		}
	}
	if hour < 0 || hour > 23 || minute > 59 {
		return ""
	}
	return fmt.Sprint(minute, " ", hour)
}

func zoneOf(words string) string {
	name := strings.Trim(strings.TrimSuffix(words, " time"), "()")
	if strings.EqualFold(name, "UTC") {
		return "UTC"
	}
	if _, err := time.LoadLocation(name); err != nil && !strings.Contains(name, "/") {
		return "Asia/Seoul"
	}
	return name
}
