package notice

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

const headSection = "language"

// A head is the part of a language's file that is no text. It is all that a
// language costs until something is said in it.
type head struct {
	Language struct {
		// Scripts, Words and Endings recognise the language.
		Scripts, Words, Endings []string
		Weekdays, Months        []string
		// Commands gives the aliases of each command, and Arguments those of the words that each takes.
		Commands  map[string][]string
		Arguments map[string]map[string][]string
	}
}

// A word's grammar says more of a text's language than its script does, which may only be that of a name.
const (
	scriptWeight = 1
	wordWeight   = 2
	endingWeight = 3
)

// weigh says how far a word in lower case speaks for the language.
func (t *tongue) weigh(word string) int {
	l := &t.Language
	inScript := slices.ContainsFunc(l.Scripts, func(script string) bool {
		return strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Scripts[script], r) })
	})
	switch {
	case slices.Contains(l.Words, word):
		return wordWeight
	case !inScript:
		return 0
	case slices.ContainsFunc(l.Endings, func(ending string) bool { return strings.HasSuffix(word, ending) }):
		return endingWeight
	}
	return scriptWeight
}

// material matches what a text quotes and does not say: code, quotations and links.
var material = lazy.Regexp("(?s:```.*?```)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|(?m:^>.*)|https?://[!-~]+")

// Detect returns the language that a message is written in, or false if it
// does not say: it is a figure, a name or a word such as "ok", which people use
// in any language.
func Detect(text string) (language.Tag, bool) { return embedded().detect(text) }

func (c catalogue) detect(text string) (language.Tag, bool) {
	if strings.ContainsAny(text, "`\"“>/") {
		text = material().ReplaceAllString(text, " ")
	}
	text = strings.ToLower(norm.NFC.String(text))
	// What is asked may stand beside pasted text of another language: on a line of its own, or before a colon.
	asked := text
	if end := strings.LastIndexAny(text, "?？"); end >= 0 {
		asked = text[strings.LastIndexByte(text[:end], '\n')+1 : end]
	}
	opening, _, _ := strings.Cut(asked, ":")
	for _, part := range []string{opening, asked, text} {
		if t := c.likeliest(part); t != nil {
			return t.tag, true
		}
	}
	latin := 0
	for word := range strings.FieldsFuncSeq(text, notInWord) {
		if strings.ContainsFunc(word, func(r rune) bool { return !unicode.Is(unicode.Latin, r) }) {
			return language.English, false
		}
		latin++
	}
	return language.English, latin >= 3
}

func notInWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

// likeliest returns the one language that text speaks for most, or nil.
func (c catalogue) likeliest(text string) (best *tongue) {
	most := 0
	for _, t := range c {
		weight, words := 0, 0
		for word := range strings.FieldsFuncSeq(text, notInWord) {
			weight, words = weight+t.weigh(word), words+1
		}
		switch {
		case t == c[0] && words < 2: // everyone borrows a word of English
		case weight > most:
			best, most = t, weight
		case weight == most:
			best = nil
		}
	}
	return best
}

// Unalias reads a text that begins with a command's alias in any language. It
// returns the text with the command's own name and words, and that language.
// Any other text comes back as it is, with false.
func Unalias(text string) (string, language.Tag, bool) { return embedded().unalias(text) }

func (c catalogue) unalias(text string) (string, language.Tag, bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(norm.NFC.String(text)), " ")
	second, afterSecond, _ := strings.Cut(rest, " ")
	for _, t := range c {
		// An alias may be typed as two words.
		name, ok := standsFor(t.Language.Commands, first+second)
		words := afterSecond
		if !ok {
			name, ok = standsFor(t.Language.Commands, first)
			words = rest
		}
		if !ok {
			continue
		}
		plain := []string{name}
		for word := range strings.SplitSeq(words, " ") {
			word, _ = standsFor(t.Language.Arguments[name], word)
			plain = append(plain, word)
		}
		return strings.TrimSpace(strings.Join(plain, " ")), t.tag, true
	}
	return text, language.English, false
}

// standsFor returns the name that word is an alias of, or else word.
func standsFor(aliases map[string][]string, word string) (string, bool) {
	bare := strings.Trim(word, "/.!")
	for name, list := range aliases {
		if slices.ContainsFunc(list, func(alias string) bool { return strings.EqualFold(alias, bare) }) {
			return name, true
		}
	}
	return word, false
}

// Alias returns what a command is called in the language that ctx carries, or "" if it has no other name there.
func Alias(ctx context.Context, command string) string {
	c := embedded()
	if t := c.find(LanguageOf(ctx)); t != c[0] && len(t.Language.Commands[command]) > 0 {
		return t.Language.Commands[command][0]
	}
	return ""
}
