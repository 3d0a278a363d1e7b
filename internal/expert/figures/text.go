package figures

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// hidden overwrites text that states nothing, so that offsets stay as they are.
const hidden = "\x00"

var (
	fence      = lazy.Regexp("(?s)```.*?(?:```|\\z)|~~~.*?(?:~~~|\\z)")
	tableFence = lazy.Regexp(`^...[ \t\r]*\n`)
	sqlFence   = lazy.Regexp(`(?i)^...\s*(?:select|with)\s`)
	inlineCode = lazy.Regexp("`[^`\n]+`")
	// markup matches addresses, citations and the numbers of a list.
	markup = lazy.Regexp(`(?m)https?://[^\s)]+|\b[\w.+-]+@[\w.-]+|\[\^?\d{1,3}(?: *[,–-] *\d{1,3})*\]|` +
		`^[ \t>#*_]*\(?\d{1,3}(?:\.\d)?[.)][*_]* |\(\d\) `)
)

// prose returns Markdown folded, and with its code and markup hidden.
func prose(markdown string) string {
	hide := func(s string) string { return strings.Repeat(hidden, len(s)) }
	text := fence().ReplaceAllStringFunc(markdown, func(block string) string {
		if tableFence().MatchString(block) && !sqlFence().MatchString(block) { // models put tables there
			return strings.ReplaceAll(block, block[:3], hide(block[:3]))
		}
		return hide(block)
	})
	text = inlineCode().ReplaceAllStringFunc(text, func(code string) string {
		if strings.Trim(code, "`-+$€£₩¥%0123456789., ") == "" { // a number that is only emphasised
			return code
		}
		return hide(code)
	})
	return fold(markup().ReplaceAllStringFunc(text, hide))
}

// fold puts a text in lower case and turns emphasis into spaces, keeping every offset.
func fold(text string) string {
	folded := []byte(text)
	for at, r := range text {
		switch lower := unicode.ToLower(r); {
		case r == '*' || r == '`':
			folded[at] = ' '
		case lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r):
			utf8.EncodeRune(folded[at:], lower)
		}
	}
	return string(folded)
}

func runeAt(text string, at int) rune {
	r, _ := utf8.DecodeRuneInString(text[at:])
	return r
}

func runeBefore(text string, at int) rune {
	r, _ := utf8.DecodeLastRuneInString(text[:at])
	return r
}

// joined reports whether the characters on both sides of the offset are of a class.
func joined(text string, at int, class func(rune) bool) bool {
	return class(runeBefore(text, at)) && class(runeAt(text, at))
}

func isBlank(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

func skipSpace(text string, at int) int {
	return len(text) - len(strings.TrimLeftFunc(text[at:], isBlank))
}

func backSpace(text string, at int) int { return len(strings.TrimRightFunc(text[:at], isBlank)) }

func isDigit(text string, at int) bool {
	return 0 <= at && at < len(text) && '0' <= text[at] && text[at] <= '9'
}

// wordsOf returns the runs of letters in a text.
func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// wordAt returns the spaced word that starts at the offset, if any.
func wordAt(text string, at int) string {
	return text[at : len(text)-len(strings.TrimLeftFunc(text[at:], isSpaced))]
}

// wordBefore returns the spaced word that ends at the offset, but for spaces.
func wordBefore(text string, at int) string {
	end := backSpace(text, at)
	return text[len(strings.TrimRightFunc(text[:end], isSpaced)):end]
}

// occurrences yields each offset of part, which is not empty, in text.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(part) {
			i := strings.Index(text[at:], part)
			if i < 0 || !yield(at+i) {
				return
			}
			at += i
		}
	}
}

// only reports whether a text has no words but those of the roles.
func only(text string, roles ...role) bool {
	left := []byte(text)
	for _, r := range roles {
		for _, h := range r.in(text, span{0, len(text)}) {
			clear(left[h.start:h.end])
		}
	}
	return !strings.ContainsFunc(string(left), unicode.IsLetter)
}
