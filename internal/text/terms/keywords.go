package terms

import (
	"slices"
	"strings"
	"unicode"
)

// Keywords lists the terms of text that say what it is about: [Analyzer.Terms] without the [Filler].
func (a *Analyzer) Keywords(text string) []string { return slices.DeleteFunc(a.Terms(text), Filler) }

// SplitNames puts a space between the words of names such as orderID, HTTPServer
// and address2, so that they match the words of a question.
func SplitNames(text string) string {
	var b strings.Builder
	runes := []rune(text)
	for i, r := range runes {
		if i > 0 && startsWord(runes, i) {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func startsWord(runes []rune, i int) bool {
	before, r := runes[i-1], runes[i]
	if !unicode.IsUpper(r) || unicode.IsDigit(before) {
		return unicode.IsLetter(before) && unicode.IsDigit(r) || unicode.IsDigit(before) && unicode.IsLetter(r)
	}
	// Two small letters must follow an acronym, so that "IDs" stays whole.
	endsAcronym := unicode.IsUpper(before) && i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2])
	return unicode.IsLower(before) || endsAcronym
}

// WithoutParticle takes one Korean particle off the end of a word.
func WithoutParticle(word string) string {
	const particles = "에서는 으로는 에서 에게 으로 부터 까지 보다 이란 에는 은 는 이 가 을 를 의 에 와 과 도 로 만 란"
	for particle := range strings.FieldsSeq(particles) {
		if bare, ok := strings.CutSuffix(word, particle); ok && bare != "" {
			return bare
		}
	}
	return word
}
