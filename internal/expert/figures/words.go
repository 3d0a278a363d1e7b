package figures

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The tables in words/ hold all that the package knows of any language. A line
// is "role value: phrase, phrase", and the value is optional. A phrase matches
// whole words, except that a leading "-" lets it end a word, and a trailing "*"
// lets it begin one. A Korean phrase may be followed by particles, unless it ends
// in "_", which stands for a space.
//
//go:embed words/*.txt
var tables embed.FS

type entry struct {
	phrase, value  string
	suffix, prefix bool
}

// lexicon lists each role's entries, longest first.
var lexicon = sync.OnceValue(func() map[role][]entry {
	all := map[role][]entry{}
	files, _ := tables.ReadDir("words") // embedded, so reading cannot fail
	for _, file := range files {
		data, _ := tables.ReadFile("words/" + file.Name())
		for line := range strings.SplitSeq(string(data), "\n") {
			head, phrases, ok := strings.Cut(line, ": ")
			if !ok || strings.HasPrefix(line, "#") {
				continue
			}
			name, value, _ := strings.Cut(head, " ")
			for phrase := range strings.SplitSeq(phrases, ", ") {
				all[role(name)] = append(all[role(name)], newEntry(phrase, value))
			}
		}
	}
	for _, entries := range all {
		slices.SortStableFunc(entries, func(a, b entry) int { return len(b.phrase) - len(a.phrase) })
	}
	return all
})

func newEntry(phrase, value string) entry {
	e := entry{value: value}
	e.phrase, e.prefix = strings.CutSuffix(strings.ReplaceAll(strings.ToLower(phrase), "_", " "), "*")
	if e.phrase != "-" && e.phrase != "->" {
		e.phrase, e.suffix = strings.CutPrefix(e.phrase, "-")
	}
	return e
}

// A span is a stretch of a text, in bytes.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }
func (s span) holds(o span) bool     { return s.start <= o.start && o.end <= s.end }
func (s span) overlaps(o span) bool  { return s.start < o.end && o.start < s.end }
func (s span) found() bool           { return s.end > s.start }

// A hit is a phrase in a text. The zero hit is not found.
type hit struct {
	span
	value string
}

func (h hit) number() int {
	n, _ := strconv.Atoi(h.value)
	return n
}

// match tries e at an offset of a text that [fold] made.
func (e entry) match(text string, at int) hit {
	if at < 0 || !strings.HasPrefix(text[at:], e.phrase) {
		return hit{}
	}
	end := at + len(e.phrase)
	if !e.suffix && (joined(text, at, isSpaced) || joined(text, at, isHangul)) {
		return hit{}
	}
	for e.prefix && joined(text, end, isSpaced) {
		end += utf8.RuneLen(runeAt(text, end))
	}
	if joined(text, end, isSpaced) {
		return hit{}
	}
	return hit{span{at, end}, e.value}
}

// at returns the longest phrase that starts at the offset.
func (r role) at(text string, at int) hit {
	for _, e := range lexicon()[r] {
		if h := e.match(text, at); h.found() {
			return h
		}
	}
	return hit{}
}

// after returns the phrase that follows the offset, past any spaces.
func (r role) after(text string, at int) hit { return r.at(text, skipSpace(text, at)) }

// before returns the phrase that ends at the offset, but for spaces.
func (r role) before(text string, at int) hit {
	end := backSpace(text, at)
	word := len(strings.TrimRightFunc(text[:end], isSpaced))
	for _, e := range lexicon()[r] {
		start := end - len(e.phrase)
		if e.prefix {
			start = word
		}
		if h := e.match(text, start); h.found() && h.end == end {
			return h
		}
	}
	return hit{}
}

// in returns the phrases within s, in order.
func (r role) in(text string, s span) (hits []hit) {
	for _, e := range lexicon()[r] {
		for at := range occurrences(s.of(text), e.phrase) {
			h := e.match(text, s.start+at)
			if h.found() && !slices.ContainsFunc(hits, func(longer hit) bool { return longer.overlaps(h.span) }) {
				hits = append(hits, h)
			}
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return a.start - b.start })
	return hits
}

// occurs reports whether the text has any of the role's phrases.
func (r role) occurs(text string) bool { return len(r.in(text, span{0, len(text)})) > 0 }

// is reports whether the text is one of the role's phrases and no more.
func (r role) is(text string) bool { return text != "" && r.at(text, 0).end == len(text) }

func isHangul(r rune) bool { return unicode.Is(unicode.Hangul, r) }

// isSpaced reports whether r is a letter of a script that puts spaces around words.
func isSpaced(r rune) bool {
	return unicode.IsLetter(r) && (r < 0x0e00 || unicode.Is(unicode.Latin, r))
}
