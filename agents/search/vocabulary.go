package search

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	maxQueryBytes = 2000
	// maxPieces bounds how many known stretches make up one unspaced word.
	maxPieces = 4
)

// A vocabulary is what a guarded web query may be made of.
type vocabulary struct {
	analyzer terms.Analyzer
	words    map[string]bool
	stems    map[string]string // a known word for each stem
	fields   map[string]bool   // typed words with their symbols, such as c++
	// pairs holds each short word of a public text with the longer word before
	// or after it. By themselves they would be an alphabet to spell with.
	pairs map[[2]string]bool
	// unspaced is the text in scripts whose words have no clear ends.
	unspaced strings.Builder
}

func vocabularyOf(scope agents.Scope, w agents.Work) *vocabulary {
	v := &vocabulary{words: map[string]bool{}, stems: map[string]string{}, fields: map[string]bool{}, pairs: map[[2]string]bool{}}
	v.learn(strconv.Itoa(w.Question.Time.Year()), true)
	for _, text := range typed(scope, w) {
		v.learn(text, true)
	}
	for _, source := range w.Sources {
		if source.URL != "" && !strings.Contains(source.Text, internalMark) {
			v.learn(source.Title+"\n"+source.Text, false)
		}
	}
	return v
}

func (v *vocabulary) learn(text string, typed bool) {
	text = terms.Fold(text)
	if typed {
		for field := range strings.FieldsSeq(text) {
			v.fields[trimField(field)] = true
		}
	}
	var before word
	for _, w := range wordsOf(text) {
		if w.script != terms.Spaced {
			v.unspaced.WriteString(w.text + " ")
		}
		if typed || !short(w.text) {
			v.words[w.text], v.stems[v.stem(w)] = true, w.text
		}
		if typed {
			v.words[terms.WithoutParticle(w.text)] = true
		}
		if short(before.text) != short(w.text) {
			v.pairs[[2]string{before.text, w.text}] = true
		}
		before = w
	}
}

// rebuild writes a query again from the vocabulary's own spellings, so that its
// case, symbols and endings carry nothing. unknown lists what could not be.
func (v *vocabulary) rebuild(query string) (rebuilt string, unknown []string) {
	if len(query) > maxQueryBytes {
		return "", []string{"(the query is too long)"}
	}
	var all []word
	for field := range strings.FieldsSeq(terms.Fold(query)) {
		if whole := trimField(field); v.fields[whole] && len(wordsOf(whole)) > 0 {
			all = append(all, word{text: whole})
		} else {
			all = append(all, wordsOf(field)...)
		}
	}
	var kept []string
	for i, w := range all {
		paired := i > 0 && v.pairs[[2]string{all[i-1].text, w.text}] || i+1 < len(all) && v.pairs[[2]string{w.text, all[i+1].text}]
		if v.fields[w.text] || v.words[w.text] || paired {
			kept = append(kept, w.text)
		} else if known := v.respell(w); known != "" {
			kept = append(kept, known)
		} else if !terms.Filler(w.text) {
			unknown = append(unknown, w.text)
		}
	}
	return strings.Join(kept, " "), unknown
}

// respell finds a known form of a word that is not known as it stands.
func (v *vocabulary) respell(w word) string {
	if w.script == terms.Spaced {
		return v.stems[v.stem(w)]
	}
	bare := terms.WithoutParticle(w.text)
	switch {
	case v.madeOfKnown(w.text, maxPieces):
		return w.text
	case v.words[bare], v.madeOfKnown(bare, maxPieces):
		return bare
	}
	return ""
}

// madeOfKnown reports whether text is at most n known stretches, each of two
// characters or more.
func (v *vocabulary) madeOfKnown(text string, n int) bool {
	if text == "" || n == 0 {
		return text == ""
	}
	longest := 0
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		if !strings.Contains(v.unspaced.String(), text[:end]) {
			break
		}
		longest = end
	}
	// Giving back one character lets the next stretch reach its two.
	_, size := utf8.DecodeLastRuneInString(text[:longest])
	for _, end := range []int{longest, longest - size} {
		if utf8.RuneCountInString(text[:end]) >= 2 && v.madeOfKnown(text[end:], n-1) {
			return true
		}
	}
	return false
}

// stem leaves numbers whole.
func (v *vocabulary) stem(w word) string {
	if list := v.analyzer.Terms(w.text); w.script == terms.Spaced && len(list) == 1 {
		return list[0]
	}
	return w.text
}

type word struct {
	text   string
	script terms.Script
}

var numberPattern = lazy.Regexp(`\b\d+(?:[.,:/-]\d+)+\b`)

// wordsOf keeps a number such as 1,204.50 or 2026-03-01 as one word.
func wordsOf(text string) (words []word) {
	at := 0
	for _, number := range append(numberPattern().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		for run, script := range terms.Runs(text[at:number[0]]) {
			words = append(words, word{run, script})
		}
		if at = number[1]; at > number[0] {
			words = append(words, word{text[number[0]:at], terms.Spaced})
		}
	}
	return words
}

// short reports whether a word is one character, or two ASCII letters or digits.
func short(text string) bool { return utf8.RuneCountInString(text) == 1 || len(text) == 2 }

func trimField(field string) string { return strings.Trim(field, `"'“”‘’()[]<>.,;:!?`) }
