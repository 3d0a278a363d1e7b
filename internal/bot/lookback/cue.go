// Package lookback finds what a channel's people wrote about something. It
// tells a question about their talk from any other (cue.go), and ranks their
// messages for it (search.go). It reads English and Korean, and asks no model.
package lookback

import (
	"slices"
	"strings"
	"unicode"
)

// A Cue says how plainly a question is about what people wrote.
type Cue int

// The cues, from the weakest.
const (
	None Cue = iota
	// Faint questions speak of talk, but perhaps of nobody's here.
	Faint
	// Named questions ask what a person said, who may or may not be of this channel.
	Named
	// Plain questions ask what "we" said or decided, or name the channel.
	Plain
)

// The words of a question about talk. Each list begins and ends with a space.
const (
	talking = " agree conclude decide discuss mention promise propose say settle suggest talk announce "
	talked  = " agreed concluded decided discussed mentioned promised proposed said settled suggested talked announced "
	writing = " ask asked post posted share shared write wrote written search find look bring brought "
	outcome = " decision decisions conclusion agreement consensus discussion "
	group   = " we team anyone anybody someone somebody everyone folks "
	asking  = " what when why where which who how did didn have has was were remind recall remember "
	// counting questions are for a database, as in "how many leads did we talk to?".
	counting = " many count average total top most "

	talkingKorean = " 결정 정했 정한 정해졌 기로 합의 논의 의논 상의 얘기 이야기 언급 뭐라 말했 말한 결론 제안 공지 "
	groupKorean   = " 우리 저희 팀 여기서 지난 저번 어제 아까 "
	// Korean leaves "we" out, but these endings ask for something that both sides once knew.
	recallingKorean = " 했지 했죠 했더라 했었 였지 였죠 였더라 었지 었죠 었더라 났지 났더라 됐지 됐더라 왔지 "
	askingKorean    = " 뭐 뭘 무엇 무슨 어떻 어떤 언제 누가 왜 어디 얼마 알려 찾아 검색 있었 "
)

// longest is the most words of a question about talk. A longer text only tells of some.
const longest = 30

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// holds reports whether one of a list's entries is part of text.
func holds(text, list string) bool {
	for part := range strings.FieldsSeq(list) {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// CueOf reads a question.
func CueOf(text string) Cue {
	words := split(strings.ToLower(text))
	switch {
	case len(words) > longest:
		return None
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hangul, r) }):
		return max(korean(text), english(words))
	}
	return english(words)
}

func english(words []string) (cue Cue) {
	has := func(words []string, list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return among(list, word) })
	}
	if !has(words, talking) && !has(words, talked) && !has(words, outcome) && !has(words, writing) || has(words, counting) {
		return None
	}
	for i, word := range words {
		before := words[max(0, i-3):i]
		past := among(talked, word) || among(talking, word) && has(words[:i], " did didn ")
		switch {
		case word == "channel" && i > 0 && words[i-1] == "this" && !has(words, " every each daily weekly "):
			return Plain
		case strings.HasPrefix(word, "talk") && !has(words[i:], " about "):
		case !has(words[:i], asking): // "list our decisions" may be about talk, and "we agreed to meet" only tells of it
			if among(outcome, word) {
				cue = max(cue, Faint)
			}
		case past && (has(before, group) || has(before, " was been ") && has(words[:i], " what ")):
			return Plain
		case among(outcome, word) && has(before, " our ") && has(words[:i], " was were "):
			return Plain
		case past && has(before, " did has ") && has(words[i:], " about on regarding "):
			cue = Named
		case past || among(outcome, word):
			cue = max(cue, Faint)
		}
	}
	return cue
}

func korean(text string) Cue {
	talk := holds(text, talkingKorean)
	switch {
	case holds(text, " 몇 평균 합계 매일 매주 "):
		return None
	case strings.Contains(text, "채널에서") && (strings.Contains(text, "이 채널") || talk) && holds(text, askingKorean):
		return Plain
	case !talk || !holds(text, askingKorean) && !strings.Contains(text, "?"):
		return None
	case holds(text, " 님이 님은 님께서 씨가 씨는 "):
		return Named
	case holds(text, groupKorean) || holds(text, recallingKorean):
		return Plain
	}
	return Faint
}
