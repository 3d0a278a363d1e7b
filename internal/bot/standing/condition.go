package standing

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	moves  = `(?:(?:is|are|falls?|drops?|dips?|sinks?|slips?|go(?:es)?|gets?|rises?|climbs?|grows?|jumps?|comes? in|stays?)(?: down| up)? )?`
	verbKo = `(\S*(?: ?(?:떨어|내려|올라|되|될|넘|도달|기록)\S*)?)`
)

// comparisons give the words before an English level, and those after a Korean or an English one. The first that fits counts.
var comparisons = []struct {
	op            string
	before, after func() *regexp.Regexp
}{
	{"<=", lazy.AnyCase(`\b` + moves + `(?:at most|no (?:more|higher) than|(?:at|to) or (?:below|under))\s*$|` +
		`(?:\b(?:falls?|drops?|dips?) to|<=|≤)\s*$`),
		lazy.AnyCase(`^\s*(?:or (?:less|fewer|lower|below)\b|이하` + verbKo + `)`)},
	{">=", lazy.AnyCase(`\b` + moves + `(?:at least|no (?:less|fewer|lower) than|at or (?:above|over))\s*$|` +
		`(?:\b(?:reach(?:es)?|(?:rises?|climbs?) to)|>=|≥)\s*$`),
		lazy.AnyCase(`^\s*(?:or (?:more|higher|above)\b|이상` + verbKo + `|에 (?:도달|이르)(\S*))`)},
	{"<", lazy.AnyCase(`\b` + moves + `(?:below|under|beneath|(?:less|fewer|lower) than|short of)\s*$|<\s*$`),
		lazy.AnyCase(`^\s*(?:미만|아래|밑|보다 ?(?:적|낮|작|떨어|아래)|[을를] ?밑돌|[이가]? ?안 ?되|에 ?못 ?미치)` + verbKo)},
	{">", lazy.AnyCase(`\b` + moves + `(?:above|over|beyond|past|(?:more|greater|higher) than)\s*$|` +
		`(?:\b(?:exceeds?|tops|passes|surpasses)|>)\s*$`),
		lazy.AnyCase(`^\s*(?:[을를이가]? ?(?:초과|넘|웃돌|돌파)|위로|보다 ?(?:많|높|크|커))` + verbKo)},
}

var (
	asksAlertOutright = lazy.AnyCase(`alert|notify|warn|ping|page|알림|알람|경고`)
	compares          = lazy.AnyCase(`\b(?:below|under|beneath|above|over|beyond|than|least|most|exceeds?|tops|passes|surpasses|` +
		`reach(?:es)?|hits?|falls?|drops?|dips?|rises?|climbs?|grows?|or (?:more|less|fewer))\b|[<>≤≥]|미만|이하|이상|초과|아래|밑|넘|보다|도달|떨어|돌파|안 ?되`)
	// intricate are the signs of a change, a streak or a second condition, which the model must put as one figure.
	intricate = lazy.AnyCase(`\b(?:falls?|drops?|dips?|rises?|climbs?|grows?|jumps?|(?:in|de)creases?|changes?|down|up) ` +
		`(?:by|more than|at least)\b|%.*\b(?:of|from|compared|versus|vs|than|over)\b|\bin a row\b|\bconsecutive|` +
		`연속|대비|이상 ?(?:떨어|감소|줄|하락|증가|늘|오르|상승)`)
	copula   = lazy.AnyCase(`\s(?:is|are|hits?)\s*$`)
	checking = lazy.AnyCase(`[,;.(]?\s*(?:and )?\bcheck(?:ing|ed)?(?: (?:it|this|that))?\b(?: (\w+ly)\b)?|(?:확인|체크)(?:해서|하고|해)`)
	tailKo   = lazy.AnyCase(`^\s*(?:때|경우에?)?\s*` + tellKo + noWords + `$`)
	// grains turn "daily revenue" into that of the last whole day.
	grains = []struct {
		words           func() *regexp.Regexp
		english, korean string
		days            string
	}{
		{lazy.AnyCase(`\b(?:daily|(?:in |on |for )?(?:a|per|any) day(?:'s)?)\b|(?:^| )(?:일일|일간|일별|하루에?|일 |일(매출))`), "yesterday", "어제", everyDay},
		{lazy.AnyCase(`\b(?:weekly|(?:in |for )?(?:a|per|any) week(?:'s)?)\b|(?:^| )(?:주간|주별|주 |주(매출))`), "last week", "지난주", everyWeek},
		{lazy.AnyCase(`\b(?:monthly|(?:in |for )?(?:a|per|any) month(?:'s)?)\b|(?:^| )(?:월간|월별|월 |월(매출))`), "last month", "지난달", everyMonth},
	}
)

// readAlert reads a request for an alert that compares one figure with one level, if code can account for all of its words.
func readAlert(text string, now time.Time) (w wish, ok bool) {
	if intricate().MatchString(text) {
		return w, false
	}
	if m := cut(&text, checking); m != nil {
		if w.When, _ = readCadence(m[1], true); m[1] != "" && w.When == (cadence{}) {
			return w, false
		}
	}
	when, text := readCadence(text, false)
	w.When = when.over(w.When)
	switch at := onlyAsksAlert().FindStringSubmatchIndex(text); {
	case at == nil:
		return w, false
	case at[4] >= 0:
		text = text[at[4]:at[5]]
	case at[1] < len(text):
		text = text[at[1]:]
	}
	before, after, found := w.readComparison(text)
	if found != 1 || terms.Negates(before+" "+after) {
		return w, false
	}
	w.Subject = before + " " + tailKo().ReplaceAllString(after, "")
	w.settleSubject(now)
	return w, true
}

// readComparison counts the comparisons of a text, and sets the last. It returns the words around that one.
// It finds none if a Korean verb's ending negates one.
func (w *wish) readComparison(text string) (before, after string, found int) {
	for _, at := range figures.FindLevels(text) {
		head, tail := text[:at[0]], text[at[1]:]
		for _, c := range comparisons {
			if endings := cut(&tail, c.after); endings != nil {
				if slices.ContainsFunc(endings[1:], terms.Negates) {
					return "", "", 0
				}
				head = copula().ReplaceAllString(head, "")
				for _, other := range comparisons { // "falls to 10 or less"
					cut(&head, other.before)
				}
			} else if cut(&head, c.before) == nil {
				continue
			}
			w.Op, w.Level, before, after = c.op, text[at[0]:at[1]], head, tail
			found++
			break
		}
	}
	return before, after, found
}

// settleSubject tidies the subject into a question, and gives "daily" and its like their period.
func (w *wish) settleSubject(now time.Time) {
	tidy := func(text string) string {
		words := strings.Fields(strings.Trim(text, " \t\n,.!?;()"))
		if n := len(words) - 1; n >= 0 {
			words[n] = withoutSubjectMark(words[n])
		}
		return strings.Join(words, " ")
	}
	subject := w.Subject
	if len(period.Find(subject, now)) > 0 {
		w.Subject = tidy(subject)
		return
	}
	for _, g := range grains {
		m := g.words().FindStringSubmatch(subject)
		if m == nil {
			continue
		}
		subject = tidy(strings.Replace(subject, m[0], " "+m[1], 1))
		w.Subject, w.When = subject+" "+g.english, w.When.over(cadence{Days: g.days})
		if strings.ContainsFunc(subject, isHangul) {
			w.Subject = g.korean + " " + subject
		}
		return
	}
	if w.Subject = tidy(subject); isThis().MatchString(w.Subject) {
		w.Subject = ""
	}
}

func isHangul(r rune) bool { return '가' <= r && r <= '힣' }

// withoutSubjectMark drops the particle 이 after a consonant or 가 after a vowel, so that 객단가 stays whole.
func withoutSubjectMark(word string) string {
	const finals = 28
	runes := []rune(word)
	n := len(runes) - 1
	if n < 1 || runes[n] != '이' && runes[n] != '가' {
		return word
	}
	if closed := (runes[n-1]-'가')%finals != 0; !isHangul(runes[n-1]) || closed == (runes[n] == '이') {
		return string(runes[:n])
	}
	return word
}

// onlyLevel reads a reply that gives another level and nothing else.
func onlyLevel(reply string) (level string, ok bool) {
	found := figures.FindLevels(reply)
	if len(found) != 1 {
		return "", false
	}
	at := found[0]
	return reply[at[0]:at[1]], changes().ReplaceAllString(reply[:at[0]]+" "+reply[at[1]:], "") == ""
}
