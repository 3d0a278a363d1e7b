package asked

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// A word is a run of letters and digits of one script.
type word struct {
	raw, folded, stem string
	script            terms.Script
	start             int
	// pause says that punctuation parts it from the word before, and opens that a sentence begins with it.
	pause, opens bool
}

func split(text string) (words []word) {
	var analyzer terms.Analyzer
	end := 0
	for raw, script := range terms.Runs(text) {
		start := end + strings.Index(text[end:], raw)
		w := word{raw: raw, folded: terms.Fold(raw), script: script, start: start}
		w.pause = strings.ContainsAny(text[end:start], ",;:.?!()\n")
		w.opens = end == 0 || strings.ContainsAny(text[end:start], ".?!:\n")
		w.stem = w.folded
		if stems := analyzer.Terms(raw); script == terms.Spaced && len(stems) == 1 {
			w.stem = stems[0]
		}
		words, end = append(words, w), start+len(raw)
	}
	return words
}

// phrase splits a name, a synonym or a value.
func phrase(text string) []word { return split(strings.ReplaceAll(text, "&", " and ")) }

// endings are what Korean may join to a noun, perhaps several in a row.
var endings = sync.OnceValue(func() []string {
	return strings.Fields(`에서 에게 으로 부터 까지 보다 이랑 하고 마다 인가요 이에요 예요 인지 이야 말고 빼고 제외 기준 은 는 이 가 을 를 의 에 와 과 도 로
		만 랑 별 들 요 수 액 간 외 였어요 이었어요 였나요 이었나요 입니까 씩 이나 나`)
})

func onlyEndings(rest string) bool {
	return rest == "" || len(rest) < 30 && slices.ContainsFunc(endings(), func(ending string) bool {
		after, ok := strings.CutPrefix(rest, ending)
		return ok && onlyEndings(after)
	})
}

// bare lists a word as it is and, in Korean, without each run of endings.
func (w word) bare() []string {
	if w.script != terms.Hangul {
		return []string{w.folded}
	}
	var forms []string
	for i := range w.folded + " " {
		if i > 0 && i <= len(w.folded) && onlyEndings(w.folded[i:]) {
			forms = append(forms, w.folded[:i])
		}
	}
	return forms
}

// spans returns how many of the words, from the first, spell the phrase; or zero.
// Where spaces fall does not matter: "e-bike" is "ebike", and "환불사유" is "환불 사유".
func spans(words, phrase []word) int {
	if len(phrase) == 0 || len(words) == 0 {
		return 0
	}
	sameStem := func(a, b word) bool { return a.stem == b.stem }
	if len(words) >= len(phrase) && slices.EqualFunc(words[:len(phrase)], phrase, sameStem) {
		return len(phrase)
	}
	rest := joined(phrase)
	for i, w := range words {
		after, whole := strings.CutPrefix(w.folded, rest)
		switch {
		case i > 0 && w.pause && !strings.EqualFold(words[i-1].raw, phrase[min(i, len(phrase))-1].raw):
			return 0
		case whole && (after == "" || w.script == terms.Hangul && onlyEndings(after) || after == "s" && len(rest) > 3):
			return i + 1
		case w.script == terms.Unspaced && strings.Contains(w.folded, rest):
			return i + 1
		case !strings.HasPrefix(rest, w.folded):
			return 0
		}
		rest = rest[len(w.folded):]
	}
	return 0
}

func joined(words []word) string {
	var b strings.Builder
	for _, w := range words {
		b.WriteString(w.folded)
	}
	return b.String()
}

// A lexicon is a set of words of a question's grammar. An entry that ends in * is the beginning of a word.
type lexicon func() []string

func lex(list string) lexicon { return sync.OnceValue(func() []string { return strings.Fields(list) }) }

func (l lexicon) has(w word) bool {
	return slices.ContainsFunc(l(), func(entry string) bool {
		if start, open := strings.CutSuffix(entry, "*"); open {
			return strings.HasPrefix(w.folded, start)
		}
		rest, ok := strings.CutPrefix(w.folded, entry)
		return ok && (rest == "" || w.script == terms.Hangul && onlyEndings(rest))
	})
}

func (l lexicon) in(words []word) bool { return slices.ContainsFunc(words, l.has) }

// The grammar of questions about figures, in English and Korean. In another
// language names and values are still found, and the model is trusted with the rest.
var (
	splitBefore = lex(`by per each every which across 각 어느 어떤`)
	splitAfter  = lex(`breakdown split wise 별* 마다`)
	joiners     = lex(`and or plus nor vs versus 및 그리고 또는 와 과 랑 이랑 하고`)
	denyBefore  = lex(`not no non t never neither except excluding exclude excl without besides outside minus ignoring
		ignore skip skipping omit omitting barring`)
	denyAfter   = lex(`excluded aside 제외* 빼* 뺀 말고 아닌 아니* 외 이외*`)
	articles    = lex(`a an the our their`)
	restricting = lex(`from in with via through for on at among to using who that which whose were`)
	together    = lex(`together combined altogether 합쳐* 합친 합치* 합산* 합해* 합한 통틀어`)
	compares    = lex(`compar* vs versus against 비교* 대비 비해*`)
	// derives are what is made of several results.
	derives = lex(`grow* grew change* increase* decrease* drop dropped rise rose fell differen* share percent*
		proportion fraction ratio yoy mom 증가* 감소* 성장* 증감* 변화* 차이* 비율* 비중* 퍼센트* 늘었* 줄었*`)
	trends  = lex(`trend* over timeline history chart graph plot 추이* 추세* 흐름* 차트* 그래프*`)
	highest = lex(`top most highest best biggest largest busiest leading 상위* 가장 제일 최고* 최대* 많은 많이`)
	lowest  = lex(`bottom least lowest worst smallest fewest quietest 하위* 최저* 최소* 적은 낮은 적게`)
	// computes are aggregates and conditions that a request has no place for.
	computes = lex(`average avg mean median maximum minimum max min cumulative running distinct unique ever never first
		last latest newest oldest earliest recent recently 최근* 마지막*
		repeat returning twice fiscal weekday* weekend* hour* 평균* 중앙값* 누적* 처음* 첫 재구매* 이상* 이하* 미만* 초과* 주말*
		평일* 시간대*`)
	everyOne   = lex(`all any 전체 모든`)
	refersBack = lex(`same those these them that it instead now again only just meant 그중* 그걸* 그것* 그거* 그럼 거기* 같은 대신*`)
	// plain words add nothing to a request.
	plain = lex(`many much number count total sum amount value figure figures whole overall entire everyone
		everything anywhere ones one show give tell list get got see know want need like please thanks thank
		hi hello hey can could would let us look check find pull make made bring brought come came go went
		take took generate* earn* spend spent place placed open opened receive* create* record* people money
		data name names day days date dates time period included including inclusive far break broken down
		leave leaving left out apart rather counting sort* rank* table result results exactly
		roughly sorry ok okay also instead meant s d ll ve re did didn doesn don wasn weren hasn haven isn
		aren 얼마* 몇* 알려* 보여* 궁금* 정리* 나눠* 나누* 구해* 뽑아* 확인* 조회* 계산* 부탁* 주세요 줘* 주실* 좀 총 총액 총합 전체* 전부* 모두* 모든 합계*
		건 개 명 번 원 수 건수 개수 금액* 얼만* 어때* 어떻* 어떤* 어디* 뭐* 무엇* 우리* 저희* 동안* 기간* 기준* 중 대한 대해* 해* 했* 한 하는* 하나* 할 있*
		없* 되* 됐* 된 나온 나왔* 들어* 발생* 기록* 다른 각각* 순 순서* 순위* 현황* 실적* 결과* 고객* 것 거 지금* 현재*`)
)

// grains are the words for splits by time. Those with a cue need one, as a dimension does.
var grains = []struct {
	name          string
	cued, certain lexicon
}{
	{"day", lex(`day days date`), lex(`daily 일별* 일자별* 날짜별* 매일`)},
	{"week", lex(`week weeks`), lex(`weekly 주별* 주차별* 매주`)},
	{"month", lex(`month months 달 월`), lex(`monthly 월별* 달별* 매월 매달`)},
	{"quarter", lex(`quarter quarters 분기`), lex(`quarterly 분기별*`)},
	{"year", lex(`year years 해`), lex(`yearly annually 연도별* 년도별* 연별* 매년`)},
}

// count reads a small number, in digits or in words. It is zero for any other word.
func count(w word) int {
	const names = "one two three four five six seven eight nine ten 한 두 세 네 다섯 여섯 일곱 여덟 아홉 열"
	if i := slices.Index(strings.Fields(names), w.folded); i >= 0 {
		return i%10 + 1
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(w.folded, "top"))
	return n
}

func (w word) capitalised() bool {
	initial, _ := utf8.DecodeRuneInString(w.raw)
	return unicode.IsUpper(initial) && (!w.opens || w.raw == strings.ToUpper(w.raw)) && len(w.raw) > 1
}

// filler reports whether a word says nothing of what is asked for.
func (w word) filler() bool {
	if w.script == terms.Hangul && onlyEndings(w.folded) {
		return true
	}
	return terms.Filler(w.folded) || slices.ContainsFunc([]lexicon{plain, splitBefore, splitAfter, joiners, together,
		compares, trends, refersBack},
		func(l lexicon) bool { return l.has(w) })
}
