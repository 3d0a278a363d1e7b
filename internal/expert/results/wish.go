package results

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// A Wish is the form in which a message wants its rows. Reading it only ever
// saves model calls: whatever is worded otherwise, a model asks for with its tools.
type Wish struct {
	// Result is the name of the result that is meant, if the message gives one.
	Result string
	// Chart asks for one, of the Kind unless that is empty.
	Chart bool
	Kind  string
	// Export is "xlsx", "csv" or empty.
	Export string
	Pivot  bool
	// Declines reports that the message turns a form down, as "not as a chart" does. Those words stay in Rest.
	Declines bool
	// Top asks for just that many of the highest rows or, below zero, the lowest. It is set only if Alone is.
	Top int
	// Rest is the message without the words for a chart, an export or a pivot.
	Rest string
	// Alone reports that the message asks for a form, and for nothing else.
	Alone bool
}

const (
	opening = `(?:^\W*|\b(?:and|then|please|now|you) )`
	asAn    = `\b(?:as|in|into|on|with|to)\s+(?:an?\s+)?`
	kinds   = `(?:stacked(?: bar| column)?|bar|column|line|pie|scatter)`
)

var (
	formatPhrase = lazy.AnyCase(asAn + `(?:excel|xlsx|csv|spreadsheet)(?: (?:file|sheet|spreadsheet|workbook|format))?\b|` +
		`(?:엑셀|excel|xlsx|csv)\s*(?:파일)?\s*(?:으로|로|で)`)
	formatWord = lazy.AnyCase(`\b(?:excel|xlsx|csv)\b|엑셀|エクセル`)
	// A verb counts only before its object, since "download counts by month" is a question.
	exportVerb = lazy.AnyCase(opening + `(?:export|download)(\W*$|\s+(?:this|that|it|them|these|those|all|every\w*|the|r\d+)\b)|` +
		`내보내\S*|다운로드\s*[해하받]\S*`)
	chartPhrase = lazy.AnyCase(`(?:` + asAn + `|\ban? )?\b(?:(?:` + kinds + ` ?)?(?:chart|graph|plot)|heat ?map)\b(?: of\b)?|` +
		asAn + kinds + `s?\W*$|` + opening + `(?:draw|visuali[sz]e)\b|` +
		`(?:(?:누적\s*)?(?:막대|꺾은\s*선|선|원형|파이)?\s*(?:차트|그래프)|히트맵|산점도|시각화|그려)\S*`)
	pivotPhrase = lazy.AnyCase(`(?:` + asAn + `)?\bpivot(?:ed)?(?: table)?\b|피벗\s*(?:테이블|표)?\S*`)
	rankPhrase  = lazy.AnyCase(`\b(top|highest|largest|biggest|bottom|lowest|smallest)\s+(\w+)|` +
		`\b(\w+)\s+(highest|largest|biggest|lowest|smallest)\b|` +
		`(상위|하위)\s*(\d+|\S+?)\s*(?:개|곳|명|위|가지)\S*|(상위|하위)\s*(\d+)\S*`)
	resultName = lazy.AnyCase(`\br\d+\b`)
	// refusalBefore and refusalAfter turn down the form beside them. A negation further off belongs to the question.
	refusalBefore = lazy.AnyCase(`(?:\b(?:not?|never|dont|without|instead of|rather than|(?:skip|drop|remove) the)|n['’]t)` +
		`(?: (?:need|want|for|to|show|send|make|give|put|draw|export|it|this|that|them|me|us|any|an?|the|more|longer))*` +
		`(?:(?: \w+){1,4},? n?or)?\s*$`)
	refusalAfter = lazy.Regexp(`^[은는도]?\s*(?:(?:필요 ?)?없|말고|빼|제외|대신|아니|안 |(?:\S+ )?\S+지 ?[마말])`)
	// padding matches a word that adds nothing to a wish.
	padding = lazy.AnyCase(`^(?:now|only|just|please|show|give|make|send|put|turn|get|have|see|keep|do|me|us|i|we|you|can|could|would|` +
		`want|like|let|d|s|it|that|this|them|these|those|the|an?|of|and|as|for|from|then|also|too|all|same|instead|again|ok|okay|thanks|` +
		`results?|table|rows|data|file|[이그](?:거|걸|것|중)?[을를은는도]?|결과\S*|표를?|중\S*|보여\S*|만들어\S*|보내\S*|뽑아\S*|바꿔\S*|` +
		`해?줘|해?주세요|해?줄래\S*|부탁\S*|좀|다시|그럼|그리고|전체\S*|[을를도만로]|으로|에서)$`)
)

var kindWords = [][]string{
	{"heatmap", "heat", "히트맵"}, {"stacked", "stacked", "누적"}, {"scatter", "scatter", "산점도"},
	{"pie", "pie", "파이", "원형"}, {"bar", "bar", "column", "막대"}, {"line", "line", "선"},
}

var numberWords = []string{"one 한", "two 두", "three 세", "four 네", "five 다섯", "six 여섯", "seven 일곱", "eight 여덟", "nine 아홉", "ten 열"}

// longestWish bounds the bytes of a message that is read for one.
const longestWish = 1000

// ReadWish reads a message.
func ReadWish(text string) Wish {
	w := Wish{Rest: text}
	if len(text) > longestWish {
		return w
	}
	negated := terms.Negates(text)
	format := w.take(formatPhrase(), " ")
	// "Als Excel" and "en CSV" need no dictionary.
	if format == "" && !negated && len(strings.Fields(text)) <= 2 && formatWord().MatchString(text) {
		format, w.Rest = strings.ToLower(text), resultName().FindString(text)
	}
	if format += w.take(exportVerb(), " $1"); strings.Contains(format, "csv") {
		w.Export = "csv"
	} else if format != "" {
		w.Export = "xlsx"
	}
	chart := w.take(chartPhrase(), " ")
	w.Chart, w.Pivot = chart != "", w.take(pivotPhrase(), " ") != ""
	for _, kind := range kindWords {
		if w.Kind == "" && slices.ContainsFunc(kind[1:], func(word string) bool { return strings.Contains(chart, word) }) {
			w.Kind = kind[0]
		}
	}
	w.Result = strings.ToLower(resultName().FindString(w.Rest))
	if negated {
		return w
	}
	left, top := withoutRank(resultName().ReplaceAllString(w.Rest, " "))
	for word := range terms.Runs(left) {
		if !padding().MatchString(word) {
			return w
		}
	}
	w.Top = top
	w.Alone = w.Chart || w.Pivot || w.Export != "" || top != 0
	return w
}

// take puts keep in the place of each match in Rest that is not turned down, and returns those matches in lower case.
func (w *Wish) take(phrase *regexp.Regexp, keep string) (found string) {
	text := w.Rest
	for _, at := range slices.Backward(phrase.FindAllStringSubmatchIndex(text, -1)) {
		before, words, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
		if refusalBefore().MatchString(before) || terms.Negates(words) || refusalAfter().MatchString(after) {
			w.Declines = true
			continue
		}
		found += " " + strings.ToLower(words)
		w.Rest = before + string(phrase.ExpandString(nil, keep, text, at)) + w.Rest[at[1]:]
	}
	if found != "" {
		w.Rest = strings.TrimSpace(w.Rest)
	}
	return found
}

// withoutRank takes "top five" out of a text, and returns it as a [Wish.Top].
func withoutRank(text string) (string, int) {
	m := rankPhrase().FindStringSubmatch(text)
	if m == nil {
		return text, 0
	}
	way, count := strings.ToLower(m[1]+m[4]+m[5]+m[7]), strings.ToLower(m[2]+m[3]+m[6]+m[8])
	n, _ := strconv.Atoi(count) // or it is in words
	n = cmp.Or(n, 1+slices.IndexFunc(numberWords, func(words string) bool { return slices.Contains(strings.Fields(words), count) }))
	if n <= 0 {
		return text, 0
	}
	if slices.Contains([]string{"bottom", "lowest", "smallest", "하위"}, way) {
		n = -n
	}
	return strings.Replace(text, m[0], " ", 1), n
}

// Subject returns the kept result that a wish which stands alone is about: the
// one that it names, or else that of the last answer, for which a "thanks" may stand in.
func (w Wish) Subject(ctx context.Context) (Result, bool) {
	if !w.Alone {
		return Result{}, false
	}
	history := agents.ScopeOf(ctx).History
	recent := slices.ContainsFunc(history[max(0, len(history)-2):], func(t agents.Turn) bool { return strings.Contains(t.Note, "SQL on ") })
	r, found := Find(From(ctx), w.Result)
	return r, found && (recent || w.Result != "")
}
