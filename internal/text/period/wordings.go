package period

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A wording is one way to name a period. Its named groups are the fields that read takes.
type wording struct {
	pattern *regexp.Regexp
	read    func(reader, fields) match
	doubt   doubt
}

const (
	monthNames = `january|february|march|april|may|june|july|august|september|october|november|december|` +
		`jan|feb|mar|apr|jun|jul|aug|sept|sep|oct|nov|dec`
	dash = `[-–—~∼～]`
)

// expand writes out the shorthands that the patterns share. A space stands for
// any space, and _ for one that may be missing.
func expand(pattern string) string { return spaces.Replace(shorthands.Replace(pattern)) }

var (
	shorthands = strings.NewReplacer(
		"{,year}", `(?:,?_(?:of |in )?(?P<year>(?:19|20)\d\d|['’]\d\d|(?:this|last|next) year)\b)`,
		"{year}", `(?P<year>(?:19|20)\d\d)`,
		"{년}", `(?:(?:(?P<year>\b(?:19|20)\d\d|\b\d\d_년|올해|금년|재작년|작년|지난_해|전년|내년)_년?도?의?|(?P<past>지난)|올)_)`,
		"{month}", `(?P<month>`+monthNames+`)`,
		"{day}", `(?P<day>\d\d?)(?:st|nd|rd|th)?`,
		"{day2}", `(?P<day2>\d\d?)(?:st|nd|rd|th)?`,
		"{to}", `(?:_`+dash+`_| (?:to|through|thru|until|till) )(?:the )?`,
		"{부터}", `_(?:`+dash+`|부터|에서)_`,
		"{count}", `(?P<count>\d{1,4}|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fourteen|thirty|sixty|ninety)`,
		"{수}", `(?P<count>\d{1,4}|한|두|세|석|네|넉|다섯|여섯|일|이|삼)`,
		"{unit}", `(?P<unit>day|week|month|quarter|year)`,
		"{단위}", `(?P<unit>개월|달|주일|주|일|분기|년)`,
	)
	spaces = strings.NewReplacer(" ", `(?:[\s\pZ]+)`, "_", `[\s\pZ]*`)
)

var wordings = sync.OnceValue(func() (all []wording) {
	add := func(read func(reader, fields) match, doubt doubt, patterns ...string) {
		for _, pattern := range patterns {
			all = append(all, wording{regexp.MustCompile("(?i)" + expand(pattern)), read, doubt})
		}
	}
	add(reader.calendar, certain,
		`\b{year}[-/.]_(?P<month>\d\d?)[-/.]_(?P<day>\d\d?)\b`,
		`\b{year}[-/](?P<month>0[1-9]|1[0-2])\b`,
		`\b(?P<month>0?[1-9]|1[0-2])/{year}\b`,
		`\b(?:the )?{day}(?:{to}{day2})? (?:of )?{month}\b{,year}?`,
		`\bbetween (?:the )?{day} and (?:the )?{day2} (?:of )?{month}\b{,year}?`,
		`\bbetween {month}\.? {day} and {day2}\b{,year}?`,
		`\b{month}\.? (?:the )?{day}(?:{to}{day2})?\b{,year}?`,
		`\b{month}\.? {day}{to}{day2} (?P<month2>`+monthNames+`)\b{,year}?`,
		`\b{month}\.?{,year}`,
		`\b(?P<past>last) {month}\b`,
		`\b(?:Q(?P<quarter>[1-4])|H(?P<half>[12]))(?:-?{,year}|\b)`,
		`\b(?:(?P<quarter>[1-4])Q|(?P<half>[12])H)(?:{,year}|(?P<year>\d\d)\b)`,
		`\b{year}(?:-|_)(?:Q(?P<quarter>[1-4])|H(?P<half>[12]))\b`,
		`\b(?:(?P<year>(?:this|last) year)['’]s )?(?:the )?(?P<quarter>first|second|third|fourth|1st|2nd|3rd|4th)(?:-| )quarter\b{,year}?`,
		`\b(?P<year>(?:this|last) year)['’]s (?:Q(?P<quarter>[1-4])|H(?P<half>[12])|{month})\b`,
		`\bquarter (?P<quarter>[1-4])\b{,year}?`,
		`\b(?:the )?(?P<half>first|second|1st|2nd)(?:-| )half(?:{,year}| of the year\b)`,
		`{년}?(?P<month>\d\d?)_월(?:_(?P<day>\d\d?)_일(?:{부터}(?P<day2>\d\d?)_일)?)?`,
		`{년}?(?P<month>\d\d?)_월_(?P<day>\d\d?)_`+dash+`_(?P<day2>\d\d?)_일`,
		`{년}?(?P<month>\d\d?)_`+dash+`_(?P<month2>\d\d?)_월`,
		`{년}?(?P<quarter>[1-4])(?:_`+dash+`_(?P<quarter2>[1-4])|/4|사)?_분기`,
		`{년}Q(?P<quarter>[1-4])\b`,
		`{년}?(?P<half>상|하)반기`,
		`\b{year}_년도?`,
	)
	add(reader.calendar, bareWord, `\b{month}\b`)
	add(reader.calendar, bareNumber, `\b{year}\b`)
	add(reader.numeric, certain, `\b(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]{year}\b`)
	add(reader.relative, certain,
		`\b(?P<shift>today|yesterday|tomorrow|the day before yesterday)\b`,
		`\b(?:the )?(?P<shift>this|current|last|previous|prior|next) (?:calendar )?(?P<unit>week|month|quarter|year)\b`,
		`\bthe (?P<unit>week|month|quarter|year) (?P<shift>before last)\b`,
		`\b{count} {unit}s? (?P<shift>ago)\b`,
		`(?P<shift>오늘|금일|어제|전일|그저께|그제|내일)`,
		`(?P<shift>이번|지지난|지난|저번|직전|다음)_(?P<unit>주|달|분기|해)`,
		`(?P<shift>금|당|전)(?P<unit>월|분기|년)도?`,
		`(?P<shift>올|재작|작|내)(?P<unit>해|년)도?`,
		`{수}_{단위}_(?P<shift>전)`,
	)
	add(reader.toDate, certain,
		`\b(?:(?:this|the) )?{unit}(?:-| )to(?:-| )date\b`,
		`\b(?P<unit>[ymq])td\b`,
		`\b(?:so far this {unit}|this {unit} so far)\b`,
	)
	add(reader.rolling, certain,
		`\b(?:the )?(?:last|past|previous|trailing) {count}(?P<whole> full| complete| whole| calendar)? {unit}s?\b`,
		`\b(?:the )?past {unit}\b`,
		`(?:최근|지난)_{수}_{단위}`,
	)
	return all
})

// fields are the named groups of one match.
type fields map[string]string

func (f fields) word(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(f[name]), ""))
}

// number reads a field that is in digits or in words. It is zero if absent.
func (f fields) number(name string) int {
	word := f.word(name)
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	if strings.HasPrefix(name, "month") && len(word) >= 3 {
		return 1 + slices.IndexFunc(strings.Split(monthNames, "|"),
			func(month string) bool { return strings.HasPrefix(month, word) })
	}
	return numbers()[word]
}

var numbers = sync.OnceValue(func() map[string]int {
	return map[string]int{
		"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
		"ten": 10, "eleven": 11, "twelve": 12, "fourteen": 14, "thirty": 30, "sixty": 60, "ninety": 90,
		"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4,
		"한": 1, "두": 2, "세": 3, "석": 3, "네": 4, "넉": 4, "다섯": 5, "여섯": 6, "일": 1, "이": 2, "삼": 3, "상": 1, "하": 2,
	}
})

func (f fields) unit() unit {
	switch f.word("unit") {
	case "week", "주", "주일":
		return unit{days: 7}
	case "month", "m", "달", "월", "개월":
		return unit{months: 1}
	case "quarter", "q", "분기":
		return unit{months: 3}
	case "year", "y", "년", "해":
		return unit{months: 12}
	}
	return unit{days: 1}
}

// shift says how many units from the present a word points.
func shift(word string) int {
	switch word {
	case "yesterday", "last", "previous", "prior", "ago", "어제", "전일", "지난", "저번", "직전", "전", "작":
		return -1
	case "thedaybeforeyesterday", "beforelast", "그저께", "그제", "지지난", "재작":
		return -2
	case "tomorrow", "next", "내일", "다음", "내":
		return 1
	}
	return 0
}

// year reads the year field. It is zero if absent.
func (r reader) year(f fields) int {
	word := strings.Trim(f.word("year"), "'’년해")
	n, err := strconv.Atoi(word)
	switch {
	case word == "":
		return 0
	case err != nil:
		return r.today.Year() + shift(strings.TrimSuffix(word, "year"))
	case n < 100 && 2000+n > r.today.Year()+10:
		return 1900 + n
	case n < 100:
		return 2000 + n
	}
	return n
}

// calendar reads a year, half, quarter, month, day, or run of them.
func (r reader) calendar(f fields) match {
	if year := r.year(f); year != 0 {
		found, ok := f.in(year)
		if !ok {
			return match{doubt: unreadable}
		}
		return match{days: found}
	}
	for year := r.today.Year(); year > r.today.Year()-5; year-- { // far enough back for 29 February
		found, ok := f.in(year)
		if ok && !found.first.After(r.today) && (f["past"] == "" || found.last.Before(r.today)) {
			return match{days: found, inYear: f.in, assumed: true}
		}
	}
	return match{doubt: unreadable}
}

// in returns the days that the fields name in a year, and whether there are such days.
func (f fields) in(year int) (days, bool) {
	from, to := 1, 12
	switch {
	case f["half"] != "":
		from, to = 6*f.number("half")-5, 6*f.number("half")
	case f["quarter"] != "":
		from, to = 3*f.number("quarter")-2, 3*cmp.Or(f.number("quarter2"), f.number("quarter"))
	case f["month"] != "":
		from, to = f.number("month"), cmp.Or(f.number("month2"), f.number("month"))
	}
	found := days{date(year, from, 1), date(year, to+1, 0)}
	valid := 1 <= from && from <= to && to <= 12
	if f["day"] == "" {
		return found, valid
	}
	first, last := f.number("day"), cmp.Or(f.number("day2"), f.number("day"))
	found = days{date(year, from, first), date(year, to, last)}
	return found, valid && found.first.Day() == first && found.last.Day() == last && !found.last.Before(found.first)
}

// numeric reads 31/1/2026 and 1/31/2026, but not 3/4/2026.
func (r reader) numeric(f fields) match {
	a, b := f.number("a"), f.number("b")
	if a != b && max(a, b) <= 12 {
		return match{doubt: unreadable}
	}
	return r.calendar(fields{"year": f["year"], "month": strconv.Itoa(min(a, b)), "day": strconv.Itoa(max(a, b))})
}

func (r reader) relative(f fields) match {
	return match{days: f.unit().around(r.today, shift(f.word("shift"))*cmp.Or(f.number("count"), 1))}
}

func (r reader) toDate(f fields) match {
	return match{days: days{f.unit().around(r.today, 0).first, r.today}}
}

func (r reader) rolling(f fields) match {
	u, n := f.unit(), cmp.Or(f.number("count"), 1)
	if f["whole"] != "" || u.months == 3 {
		return match{days: days{u.around(r.today, -n).first, u.around(r.today, -1).last}}
	}
	return match{days: days{u.add(r.today, -n).AddDate(0, 0, 1), r.today}}
}
