package figures

import (
	"slices"
	"strconv"
	"strings"
)

// A figure may restate a value in another form, which the words around it name.
// Without those words the form supports nothing, so it hides few invented figures.
var (
	timesAfter  = lazy(`(?i)^[*_]*[ -]?(?:[x×]|times\b|fold\b|mal\b|fach|배|倍)`)
	pointsAfter = lazy(`(?i)^[*_]* ?(?:p\b|pp\b|pts?\b|(?:percentage )?points?\b|(?:prozent)?punkt|포인트|ポイント)`)
	tenthsAfter = lazy(`^[割할成]`)
	rateWord    = lazy(`(?i)\b(?:average|avg|mean|per|each|apiece|an? (?:day|week|month|year)|je|pro)\b|schnitt|mittel|평균|당|平均|あたり|当たり`)
	otherWord   = lazy(`(?i)\b(?:other|rest|remain\w*|not|non)\b|n't|übrig|restlich|nicht|나머지|残り`)
	centsWord   = lazy(`(?i)(?:\b|_)cents?\b`)

	// odds matches "1 in 4", "100건 중 3건", "40件に1件" and "jede 8.".
	odds = lazy(`(?i)\b(\d{1,2}) (?:in|out of|von)(?: every)? (\d{1,3})\b|(\d{1,3})\pL? ?(?:중|に|中) ?(?:약 |約)?(\d{1,2})|\bjede[rsnm]? (\d{1,2})\.`)
	// duration matches a time in two units: "2 hours 15 minutes", "4분 32초".
	duration = lazy(`(?i)(\d+) ?(?:h|hrs?|hours?|stunden?|std\.?|시간|時間|m|mins?\.?|minute[sn]?|분|分),? ?(?:and |und )?(\d\d?) ?(?:[ms]\b|min|se[ck]|[분초分秒])`)
)

// conversions gives, for the unit after a figure, how many smaller units it may have been stored as.
var conversions = []struct {
	unit    pattern
	factors []float64
}{
	{lazy(`(?i)^[*_]* ?(?:s\b|sec|sek|초|秒)`), []float64{1e3}},
	{lazy(`(?i)^[*_]* ?(?:min|분|分)`), []float64{60, 60e3}},
	{lazy(`(?i)^[*_]* ?(?:h\b|hrs?\b|hour|stunde|std|시간|時間)`), []float64{60, 3600, 3600e3}},
	{lazy(`(?i)^[*_]* ?(?:day|tag|일|日)`), []float64{24, 86400}},
	{lazy(`(?i)^[*_]* ?(?:year|jahr|년|年)`), []float64{12, 365.25}},
	{lazy(`(?i)^[*_]* ?(?:k[gm]\b|kilo|t\b|tonne|tons?\b|[MG]Wh|톤|トン)`), []float64{1e3}},
	{lazy(`^[*_]* ?[KMGT]i?B\b`), []float64{1e3, 1e6, 1e9, 1e12, 1 << 10, 1 << 20, 1 << 30, 1 << 40}},
}

// restates reports whether a figure that stands for low to high is a value in another form.
func (k *known) restates(n number, low, high float64, s setting) bool {
	if pointsAfter().MatchString(s.after) && (within(k.changes, low, high) || within(k.changes, low/100, high/100)) {
		return true
	}
	switch {
	case n.percent:
		return s.says(otherWord) && k.isShare(100-high, 100-low)
	case tenthsAfter().MatchString(s.after):
		return k.isShare(10*low, 10*high)
	case timesAfter().MatchString(s.after):
		return within(k.ratios, low, high)
	case s.says(rateWord) && (within(k.ratios, low, high) || within(k.means, low, high)),
		k.cents && within(k.values, 100*low, 100*high):
		return true
	}
	for _, c := range conversions {
		if len(k.values) <= maxConverted && c.unit().MatchString(s.after) {
			return slices.ContainsFunc(c.factors, func(f float64) bool { return within(k.values, f*low, f*high) })
		}
	}
	return false
}

// isShare reports whether the evidence has a percentage from low to high.
func (k *known) isShare(low, high float64) bool {
	return within(k.values, low, high) || within(k.values, low/100, min(high/100, 0.9999)) || within(k.percents, low, high)
}

// hidePhrases overwrites the phrases whose numbers are supported only together.
func (k *known) hidePhrases(text string) string {
	hidden := []byte(text)
	hide := func(phrase pattern, supported func(a, b float64) bool) {
		for _, at := range phrase().FindAllStringIndex(text, -1) {
			parts := append(strings.Fields(strings.Join(phrase().FindStringSubmatch(text[at[0]:at[1]])[1:], " ")), "1")
			a, _ := strconv.ParseFloat(parts[0], 64)
			b, _ := strconv.ParseFloat(parts[1], 64)
			if !inNumeral(text, at[0]) && !inNumeral(text, at[1]) && supported(a, b) {
				clear(hidden[at[0]:at[1]])
			}
		}
	}
	hide(odds, func(a, b float64) bool {
		part, whole := min(a, b), max(a, b)
		if part == 1 && whole != 100 {
			return k.isShare(100/(whole+0.5), 100/(whole-0.5))
		}
		// Other wholes are counts, as in "37 of 48", and must be exact.
		return (whole <= 5 || whole == 10 || whole == 100) && k.isShare(100*(part-0.5)/whole, 100*(part+0.5)/whole)
	})
	hide(duration, func(a, b float64) bool {
		return slices.ContainsFunc([]float64{1.0 / 60, 1, 60, 1e3, 60e3}, func(f float64) bool {
			return within(k.values, f*(60*a+b-0.5), f*(60*a+b+1))
		})
	})
	return string(hidden)
}
