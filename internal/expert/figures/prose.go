package figures

import "strings"

const (
	month = `(?:jan(?:uary|uar|vier|eiro)?|feb(?:ruary|ruar|rero)?|février|fevereiro|mar(?:ch|s|zo|ço)?|märz|apr(?:il)?|avril|abril|` +
		`ma(?:y|i|yo|io)|jun(?:e|i|io|ho)?|juin|jul(?:y|i|io|ho)?|juillet|aug(?:ust)?|août|agosto|sep(?:t|tember|tembre|tiembre)?|setembro|` +
		`o[ck]t(?:ober|obre|ubre)?|outubro|nov(?:ember|embre|iembre|embro)?|de[cz](?:ember|embro)?|décembre|diciembre|enero|` +
		`gennaio|febbraio|aprile|maggio|giugno|luglio|settembre|ottobre|dicembre)\b`
	day    = `(?:[12]\d|3[01]|0?[1-9])`
	until  = ` ?(?:[-–~]|to|and|through|bis|au|al|по|do|tot) ?(?:zum )?`
	period = `(?:(?:full |complete |calendar )?(?:hour|day|week|month|quarter|year)s?\b|tage|wochen|monate|jahre|d[ií]as|meses|giorni|mesi|дн|месяц|` +
		`시간|일|주|개월|달|년|分期|日|天|週|周|[かヶカ个]月|年)`
	isoDate = `\b\d{4}[-/]\d\d?(?:[-/]\d\d?)?(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?|\b)`
)

// notFigures matches the places where digits state no quantity.
var notFigures = lazy(`(?im)` + strings.Join([]string{
	// Addresses and citations.
	`https?://[^\s)]+`, `\b[\w.+-]+@[\w.-]+`, `\[\^?\d{1,3}(?: *[,–-] *\d{1,3})*\]`,
	// List numbers and ordinals.
	`^[ \t>#*_]*\(?\d{1,3}(?:\.\d)?[.)][*_]*\s`, `\(\d\) \pL`, `\b\d+(?:st|nd|rd|th|er|re|e|ème)\b`, `\d+\.?[ºª]`,
	`\d+ ?(?:위|번째|등급?|位|番目)`, `[第#№] ?\d+`, `(?:^|\s)제\d+`, `\b(?:no\.|nr\.|rank|step|platz|week|kw|quarter|version|tháng|ngày|quý) ?\d{1,2}\b`,
	`\b(?:top|bottom|first|showing)[ -][*_]*\d{1,3}\b`, `(?:상위|하위|처음|上位|下位|前) ?\d{1,3}`,
	`\b\d\d? (?:largest|biggest|smallest|highest|lowest|best|worst|most|least|latest|newest|oldest|top)\b`,
	// The base of a rate, the top of a scale, and "any" or "several" in digits.
	`\b(?:per|pro|par|por) 10[0,.]*\b`, `/ ?100 ?(?:km|g|ml)\b`, `\b[1-5]-(?:star|sterne)`, `\d+ ?(?:점 ?만점|点満点|段階)`,
	`\b(?:at least|mindestens) [12]\b`, `\b[12] or more\b`, `\b[12] ?[회번건개回件] ?(?:이상|以上)`,
	// Dates and times.
	isoDate, `\b\d{4}\. ?\d\d?\. ?\d\d?\b`, `\b\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)\b`, `\b\d\d?/\d{4}\b`,
	`\b\d\d?/\d\d?` + until + `\d\d?/\d\d?(?:/\d+)?\b`,
	`\b(?:on|from|to|since|until) \d\d?/\d\d?(?:/\d+)?\b`, `\b(?:19|20)\d\d[-–/]\d\d\b`, `['’]\d\d\b`, `\b(?:\d\d)?\d0s\b`,
	`\b(?:` + day + `\.?` + until + `)?` + day + `\.?(?: de| of)? (?:` + month + `|янв|фев|март|апр|мая|июн|июл|авг|сент|окт|нояб|дек|` +
		`stycz|lut|marca|kwiet|maja|czerw|lipca|sierp|wrze|paźdz|listop|grud|januari|februari|maart|mei\b|augustus)`,
	`\b` + month + `\.? ` + day + `(?:` + until + day + `)?(?:st|nd|rd|th)?(?:$|[^\w.,%]|[.,](?:\D|$))`,
	`\b(?:am|vom|bis|zum|seit|ab|dem|den|stand:?) ` + day + `\.(?:1[0-2]|0?[1-9])\.(?:\D|$)`, `\b0[1-9]\.(?:0[1-9]|1[0-2])\.`, `\b` + day + `\.\d\d?\.` + until + day + `\.\d\d?\.(?:\d{4})?`,
	`(?:令和|平成|昭和)\d\d?`, day + `(?:日(?:[がはにの]|現在|時点)|일[에이은] )`,
	`\d\d?(?: ?[-–~〜～] ?\d\d?)? ?[월月](?: ?\d\d?[일日号]?(?: ?(?:[-–~〜]|부터|から|至|到) ?\d\d?[일日号]|[일日号]))?`,
	`\d(?: ?[-–~] ?\d)? ?(?:분기|四半期|季度|\. quartal)`, `\d\d? ?주차`, `(?:[01]?\d|2[0-4])[시時点](?: ?\d\d?[분分])?(?:$|[^간間])`,
	`\b\d\d?:\d\d(?::\d\d)?`, `\b(?:\d\d?` + until + `)?\d\d? ?(?:[ap]\.?m\b|uhr\b|o'clock)`, `\b(?:utc|gmt) ?[-+]\d\d?`,
	`(?:last|past|previous|prior|next|trailing|letzten|últimos|ultimi|последние|최근|지난|過去|直近|过去|最近) ?\d{1,3} ?` + period, `\b\d{1,3} derni[eè]re?s `,
	`\b\d{1,3}-(?:hour|day|week|month|year) (?:period|window|range|average|moving|rolling)`,
	// Versions, network addresses and telephone numbers.
	`\b\d+\.\d\d?\.\d+(?:\.\d+)*`, `\b\d+(?:-\d+){2,}`,
}, "|"))

var (
	fence      = lazy("(?s)```.*?(?:```|\\z)|~~~.*?(?:~~~|\\z)")
	untagged   = lazy(`^...[ \t\r]*\n`)
	bareSQL    = lazy(`(?i)^...\s*(?:select|with)\s`)
	mayCount   = lazy(`(?i)^(?:` + month + `|quarter|week) \d+ ?$`)
	inlineCode = lazy("`[^`\n]+`")
	onlyNumber = lazy("^`[-+$€£₩¥]?[\\d., ]+%?`$")
	rankColumn = lazy(`(?i)^\s*\|\s*(?:#|no\.?|rank|순위|번호|順位|排名)?\s*\|`)
	firstCell  = lazy(`^\s*\|\s*\d{1,3}\s*\|`)
)

// prose overwrites whatever holds no figures, keeping offsets as they are.
func prose(text string) string {
	blank := func(s string) string { return strings.Repeat("\x00", len(s)) }
	text = fence().ReplaceAllStringFunc(text, func(block string) string {
		if untagged().MatchString(block) && !bareSQL().MatchString(block) { // models put tables there
			return strings.ReplaceAll(block, block[:3], blank(block[:3]))
		}
		return blank(block)
	})
	var b strings.Builder
	ranked := false
	for line := range strings.Lines(text) {
		if ranked = strings.Contains(line, "|") && (ranked || rankColumn().MatchString(line)); ranked {
			line = firstCell().ReplaceAllStringFunc(line, blank)
		}
		b.WriteString(line)
	}
	text = b.String()
	hidden := []byte(text)
	for _, at := range notFigures().FindAllStringIndex(text, -1) {
		if match := text[at[0]:at[1]]; mayCount().MatchString(match) {
			around := settingOf(text, number{start: at[0] + strings.Index(match, " ") + 1, end: at[0] + len(strings.TrimSpace(match))})
			if around.counts() && !dayBefore().MatchString(around.before) {
				continue
			}
		}
		if !inNumeral(text, at[0]) && !inNumeral(text, at[1]) { // "first 1,260" is not "first 1"
			clear(hidden[at[0]:at[1]])
		}
	}
	return inlineCode().ReplaceAllStringFunc(string(hidden), func(code string) string {
		if onlyNumber().MatchString(code) { // it is only emphasised
			return code
		}
		return blank(code)
	})
}

// The words around a number say how to take it.
var (
	nameBefore     = lazy(`(?:[A-Za-z][\w]*|[A-Z][A-Za-z]*-|[A-Za-z]\d+[-.])$`)
	currencyBefore = lazy(`(?:[$€£₩¥₹] ?|\b(?:USD|EUR|GBP|KRW|JPY|CNY|INR|CHF|Rs\.?) ?)$`)
	nameAfter      = lazy(`^(?:_\w|[A-Za-z]+\d|-?[A-Z]{1,2}\b)`)
	unitAfter      = lazy(`^(?:[KMGT]B|[KMG]W|[LVW])\b`)
	ratingBefore   = lazy(`\d[.,]\d+[*_]* ?(?:out of|von|sur|/) ?$`)
	perAfter       = lazy(`^ ?\pL{1,2}(?:당|あたり|当たり)`)
	year           = lazy(`^(?:1[89]|20)\d\d$`)
	counterAfter   = lazy(`^ ?(?:[원명건개円元件人個个€]|(?:orders|rows|records|customers|users|units|items|dollars|won)\b(?:[.,]| in| were placed))`)

	pluralAfter = lazy(`^[*_]* (?:(?:new|active|more|unique) )?(?:[a-z-]+[a-hj-rtv-z]s|people)\b`)
	// uncountedAfter matches the words in -s that follow a date more often than a count.
	uncountedAfter = lazy(`^[*_]* (?:was|has|does|its|vs|always|(?:sale|revenue|earning|profit|cost|price|result|figure|number|total|level|value|` +
		`show|look|remain|stand|lead|come|mark|end|start|begin|fall|see|seem|appear|account|bring|rank|beat|hold|include|cover|onward)s)\b`)
	yearBefore = lazy(`(?i)(?:\b(?:in|for|the|our|your|its|since|during|until|fiscal|year|vs\.?|q[1-4]|(?:as|end|start|half|quarter) of|` + month + `) |\x00,? ?)[*_]*$`) // NUL ends a hidden date
	dayBefore  = lazy(`(?i)\b(?:(?:on|since|until|by|from|to|of|the|\w+day,?) ` + month + `|(?:in|for|of) (?:quarter|week)) $`)
	listBefore = lazy(`(?i)\bhere are(?: the)?` + gap)

	aboutBefore = lazy(`(?i)(?:about|around|roughly|approx\w*\.?|some|close to|circa|ca\.|etwa|rund|ungefähr|environ|unos|unas|` +
		`aproximadamente|cerca de|alrededor de|около|примерно|약|대략|約|约|およそ|[~≈])` + gap)
	aboutAfter  = lazy(`^\S{0,2} ?\S? ?(?:정도|가량|쯤|내외|ほど|程度|前後|左右|or so)`)
	aboveBefore = lazy(`(?i)(?:over|above|(?:more|greater|higher|older|longer) than|at least|exceed\w*|minimum of|between|über|mehr als|mindestens|` +
		`plus de|más de|mais de|более|超过|[>≥]=?)` + gap)
	aboveAfter  = lazy(`^(?:\+|여|[-–~]\$?\d|[^\d.,]{0,4}(?:이상|초과|넘|以上|超|多)|(?: \w+)? or (?:more|above|higher|older))`)
	belowBefore = lazy(`(?i)(?:under|below|(?:less|fewer|lower|younger|shorter) than|at most|up to|within|nearly|almost|knapp|fast|unter|weniger als|` +
		`près de|presque|moins de|casi|menos de|почти|거의|近|[<≤]=?|\d[-–~]|between \S+ and)` + gap)
	belowAfter = lazy(`^(?:[^\d.,]{0,4}(?:이하|미만|이내|가까|以下|未満|近く)|(?: \w+)? or (?:less|fewer|below|lower|younger))`)

	changeWord = lazy(`(?i)\b(?:by|up|down|more|less|fewer|higher|lower|ahead|behind|points|differ|gap|increase|decrease|drop|gain|rose|fell|grew|` +
		`net\b|profit|loss|left|leav|still|noch|remain|um|mehr|weniger|plus|moins|más|menos|mais)|[+−▲▼]|보다|대비|증가|감소|차이|늘|줄|이익|나머지|残り|übrig|restlich|[増增減减差比]|より`)
	restBefore = lazy(`(?i)(?:the other|remaining|외|나머지)` + gap)
	restAfter  = lazy(`^[*_]* (?:others\b|more(?:$|[^ ]| rows))`)
)

// gap is what may stand between a word and the number that it qualifies.
const gap = `[ *_$€£₩¥₹]*$`

// A setting is the text on each side of a number.
type setting struct{ before, after string }

func settingOf(text string, n number) setting {
	return setting{text[max(0, n.start-32):n.start], ahead(text, n.end)}
}

// names reports whether the numeral is a year, the top of a scale, the base of a rate, or part of an identifier.
func (s setting) names(numeral string) bool {
	switch {
	case currencyBefore().MatchString(s.before):
		return false
	case (numeral == "5" || numeral == "10") && ratingBefore().MatchString(s.before),
		strings.TrimRight(numeral, "0, 천만千万") == "1" && perAfter().MatchString(s.after):
		return true
	case year().MatchString(numeral):
		return !counterAfter().MatchString(s.after) && (!s.counts() || yearBefore().MatchString(s.before))
	}
	return nameBefore().MatchString(s.before) || nameAfter().MatchString(s.after) && !unitAfter().MatchString(s.after)
}

// counts reports whether a counted noun follows, as in "2031 signups".
func (s setting) counts() bool {
	return pluralAfter().MatchString(s.after) && !uncountedAfter().MatchString(s.after)
}

func (s setting) about() bool {
	return aboutBefore().MatchString(s.before) || aboutAfter().MatchString(s.after)
}

func (s setting) above() bool {
	return aboveBefore().MatchString(s.before) || aboveAfter().MatchString(s.after)
}

func (s setting) below() bool {
	return belowBefore().MatchString(s.before) || belowAfter().MatchString(s.after)
}

func (s setting) says(word pattern) bool {
	return word().MatchString(s.before) || word().MatchString(s.after)
}

// rest reports whether the number counts the rows that the text did not list.
func (s setting) rest() bool {
	return restBefore().MatchString(s.before) || restAfter().MatchString(s.after)
}
