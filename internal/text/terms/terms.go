// Package terms turns text in any script into the terms that keyword search
// and clustering compare.
package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/russian"
	"golang.org/x/text/unicode/norm"
)

const (
	maxWord  = 64 // bytes; anything longer is a hash or an encoding
	maxStems = 200_000
)

// A Script is a kind of writing, as far as finding words in it goes.
type Script int

// The kinds of writing.
const (
	none     Script = iota
	Spaced          // letters and digits, with spaces between words
	Hangul          // spaces between phrases, and particles joined to their nouns
	Unspaced        // Chinese, Japanese, Thai and their like
)

func scriptOf(r rune) Script {
	switch {
	case !unicode.IsLetter(r) && !unicode.IsNumber(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)):
		return none
	case r < '\u0e00':
		return Spaced
	case unicode.Is(unicode.Hangul, r):
		return Hangul
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return Unspaced
	}
	return Spaced
}

// Fold makes the spellings of a text that differ in case or width the same.
func Fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// Runs yields each stretch of letters and digits in one script.
func Runs(text string) iter.Seq2[string, Script] {
	return func(yield func(string, Script) bool) {
		start, open := 0, none
		for i, r := range text {
			if script := scriptOf(r); script != open {
				if open != none && !yield(text[start:i], open) {
					return
				}
				start, open = i, script
			}
		}
		if open != none {
			yield(text[start:], open)
		}
	}
}

// An Analyzer finds terms, and remembers the stems that it has worked out. The
// zero Analyzer is ready. It is not safe for concurrent use.
type Analyzer struct{ stems map[string]string }

// Terms lists the terms of text in order: the stems of spaced words, without
// accents, and overlapping pairs of letters in the other scripts.
func (a *Analyzer) Terms(text string) []string {
	var terms []string
	for run, script := range Runs(Fold(text)) {
		switch {
		case script != Spaced:
			terms = appendPairs(terms, run, script)
		case len(run) <= maxWord:
			terms = append(terms, a.stem(run))
		}
	}
	return terms
}

// appendPairs adds the single letters that may be words too: each Han
// character, and the first syllable of a Korean phrase, which is all that 책은
// and 책을 share.
func appendPairs(terms []string, run string, script Script) []string {
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if previous >= 0 {
			terms = append(terms, run[previous:end])
		}
		if i == 0 && (script == Hangul || end == len(run)) || unicode.Is(unicode.Han, r) {
			terms = append(terms, run[i:end])
		}
		previous = i
	}
	return terms
}

func (a *Analyzer) stem(word string) string {
	if stem, ok := a.stems[word]; ok {
		return stem
	}
	if a.stems == nil || len(a.stems) >= maxStems {
		a.stems = map[string]string{}
	}
	word = strings.Clone(word) // a key must not keep its whole text alive
	stem := word
	switch first, _ := utf8.DecodeRuneInString(word); {
	case unicode.Is(unicode.Latin, first):
		stem = english.Stem(unaccented(word), false)
	case unicode.Is(unicode.Cyrillic, first):
		stem = russian.Stem(word, false)
	}
	if stem == "" {
		stem = word
	}
	a.stems[word] = stem
	return stem
}

func unaccented(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(word))
}

// Filler reports whether a term belongs to the grammar of a question more than
// to its subject.
func Filler(term string) bool {
	switch term {
	case "무엇", "누구", "언제", "어디", "얼마", "어떤", "어느", "어떻", "떻게", "인가", "엇인", "구인", "나요", "가요", "까요", "니까",
		"什么", "什", "么", "吗", "哪", "谁", "何", "すか":
		return true
	}
	return english.IsStopWord(term)
}
