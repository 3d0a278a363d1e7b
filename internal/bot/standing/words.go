package standing

import (
	"regexp"
	"strings"

	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A wish is what a message asks for: a pin of the last answer or, with an Op, an alert.
type wish struct {
	When cadence `json:"when"`
	// Subject is the question whose figure is watched. Empty means the last answer's.
	Subject string `json:"subject,omitempty"`
	// Op and Level are the comparison, with the level as it was written.
	Op    string `json:"op,omitempty"`
	Level string `json:"level,omitempty"`
}

const (
	polite   = `(?:(?:please|pls|hey|ok(?:ay)?|and|now|also|great|thanks|(?:can|could|would|will) you)[,.!]? )*`
	opening  = `(?:^\W*|[.!?,;] )` + polite
	people   = `(?:me|us|the team|the channel|everyone)`
	onceThat = `(?:when(?:ever)?|if|once|as soon as)\b`
	thisOne  = `(?:this|that|it|these|those|the same|the above)` +
		`(?: (?:one|report|chart|graph|table|query|answer|results?|numbers?|figures?|value|thing))?`
	// Those who ask to be alerted mean later. Those who ask to be told may mean now.
	alerts = `(?:(?:alert|notify|warn|ping|page) ` + people + `|(?:(?:set(?: up)?|create|add|make|send(?: me| us)?) )?an alert(?: for)?|alert)`
	tells  = `(?:(?:tell|message|dm|inform) ` + people + `|let ` + people + ` know|post(?: here)?|shout|give ` + people + ` a heads.up)`
	tellKo = `(?:(?:나|저|우리)(?:한테|에게) )?(?:바로 )?(?:알려|말해|알림(?:을)? ?(?:보내|설정해|해)?|경고해|알람(?:을)? ?(?:보내|설정해)?)` +
		` ?(?:줘요?|주세요|줄래요?|주라|주십시오)?`
	// noWords is stricter than \W*, which takes in all letters outside ASCII.
	noWords = `[^\pL\pN]*`
)

// alertForms matches the words that ask for an alert. Margin is what may stand between them and an end of the text.
func alertForms(opening, margin string) func() *regexp.Regexp {
	return lazy.AnyCase(opening + `(?:` + alerts + `|(` + tells + `))(?: here| right away)?,? ` + onceThat + `|` +
		`^` + margin + onceThat + `(.*?),? (?:then )?` + polite + `(?:` + alerts + `|(` + tells + `))` + margin + `$|` +
		`(?:면|때|경우에?) ?` + tellKo + margin + `$`)
}

var (
	asksAlert = alertForms(opening, `\W*`)
	// onlyAsksAlert leaves no word outside the request and its condition.
	onlyAsksAlert   = alertForms(`^`+noWords+polite, noWords)
	asksAlertAbroad = lazy.AnyCase(`(?:benachrichtige|warne|alarmiere) (?:mich|uns),? (?:wenn|sobald|falls)|` +
		`sag \w+ bescheid,? (?:wenn|sobald|falls)|` +
		`(?:préviens|prévenez|avertis|avertissez|alerte|alertez)-(?:moi|nous) (?:quand|si|lorsque|dès)|` +
		`(?:avísa|avise|avisa|alérta|notifíca)-?(?:me|nos) (?:cuando|quando|si|se)\b|` +
		`(?:たら|れば|場合).{0,4}(?:知らせて|通知して|アラート)|(?:时|就|時).{0,2}(?:通知|提醒)我`)
	asksPin = lazy.AnyCase(`\b(?:send|post|share|run|rerun|give|pin|schedule|repeat|do|show|deliver|refresh)(?: ` + people + `)? ` + thisOne +
		`(?: again| here| to ` + people + `| for ` + people + `)*(?:\W*$|,? (?:every|each|once an?|on|at|\w+ly)\b)|` +
		`(?:^| )(?:이거|이걸|이것|그거|그걸|그것|[이그위] ?(?:결과|보고서|리포트|차트|그래프|표|쿼리|내용))[을를도]? .*` + sendsKo)
	asksPinAbroad = lazy.AnyCase(`(?:schick|sende|poste)\w* (?:mir |uns )?(?:das|dies\w*) (?:jede|täglich|wöchentlich|monatlich)|` +
		`envo(?:ie|yez)(?:-moi|-nous)? (?:ça|ceci|cela) (?:chaque|tous|toutes)|(?:env[ií]a|manda|mánda)\w* (?:esto|isto|isso) (?:cada|tod[oa])|` +
		`これを毎|毎.{1,8}これを|每.{1,8}(?:发|發)(?:送|给我)?这个`)
	recurs = lazy.AnyCase(`\b(?:every|each|once an?|hourly|daily|weekly|monthly|quarterly|\w+days|mornings|evenings)\b|` +
		`매[일주달월시분]|(?:요일|아침|저녁|밤|시간|분|분기|날|일|주|달) ?마다|평일|간격으로`)
	// "Show this monthly" asks for a breakdown, unless it names a day or an hour.
	maySplit = lazy.AnyCase(`\b(?:show|give|do)\b|보여|알려`)
	isTimed  = lazy.AnyCase(`\b(?:` + weekday + `|` + dayPart + `|weekdays?|at \d)|요일|매일|평일|아침|저녁|\d ?시`)
	pinWords = lazy.AnyCase(`\b(?:please|pls|hey|ok|okay|and|now|also|great|thanks|can|could|would|will|you|send|post|share|run|rerun|` +
		`give|pin|schedule|repeat|do|show|deliver|refresh|again|here|to|for|from now on|` + people + `|` + thisOne + `)\b|` +
		`앞으로|여기에?|(?:나|저|우리)(?:한테|에게)|(?:이거|이걸|이것|그거|그걸|그것|[이그위] ?(?:결과|보고서|리포트|차트|그래프|표|쿼리|내용))[을를도]?|` +
		sendsKo + `|[\pP\s]`)
	isThis = lazy.AnyCase(`^(?:` + thisOne + `|이게|이거|그게|이것|그것|[이그] ?(?:값|수치|숫자))?$`)
	// A question about the past is no alert, though it may open like one.
	looksBack = lazy.AnyCase(`\b(?:fell|dropped|dipped|rose|went|was|were|did|had|exceeded|passed|crossed|reached|ever|first|last time)\b|` +
		`\btell \w+ if\b.*\b(?:is|are|has|have)\b|[았었였했졌렸]`)
)

const sendsKo = `(?:보내|올려|공유해|게시해|보여|알려|실행해|돌려|고정해|예약해) ?(?:줘요?|주세요|줄래요?|주라)?`

// holds reports whether a text has any of some pieces. It spares most questions the patterns above.
func holds(text, pieces string) bool {
	for piece := range strings.SplitSeq(pieces, "|") {
		if strings.Contains(text, piece) {
			return true
		}
	}
	return false
}

// wantsAlert reports whether a message plainly asks for an alert.
func wantsAlert(text string) bool {
	if !holds(text, "hen|HEN|if |If |IF |nce |s soon|면|때|경우|wenn|sobald|falls|-moi|-nous|uando| si | se |知|アラート|提醒") {
		return false
	}
	m := asksAlert().FindStringSubmatch(text)
	switch {
	case m == nil:
		return asksAlertAbroad().MatchString(text)
	case m[1]+m[3] == "" && asksAlertOutright().MatchString(m[0]):
		return true
	}
	return !looksBack().MatchString(text) && compares().MatchString(text) && len(figures.FindLevels(text)) > 0
}

// wantsPin reports whether a message plainly asks for the last answer at set times.
func wantsPin(text string) bool {
	if !holds(text, "very|VERY|ach|nce a|ly|days|ings|매일|매주|매달|매월|매시|매분|마다|평일|간격|jede|lich|chaque|tou|cada|tod|毎|每") {
		return false
	}
	if maySplit().MatchString(text) && !isTimed().MatchString(text) {
		return false
	}
	return recurs().MatchString(text) && (asksPin().MatchString(text) || asksPin().MatchString(withoutForm(text))) ||
		asksPinAbroad().MatchString(text)
}

// readPin reads a request for a pin, if code can account for all of its words.
func readPin(text string) (w wish, ok bool) {
	w.When, text = readCadence(text, true)
	accounted := pinWords().ReplaceAllString(text, "") == "" || pinWords().ReplaceAllString(withoutForm(text), "") == ""
	return w, w.When.Days+w.When.Clock != "" && accounted
}

// withoutForm takes "as Excel" and its like out of a text.
func withoutForm(text string) string {
	return strings.Join(strings.Fields(results.ReadWish(text).Rest), " ")
}
