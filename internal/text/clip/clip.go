// Package clip shortens text, always between characters, and fits it on one line.
package clip

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/tokens"
)

// Runes returns at most n characters, the last of which is an ellipsis if text was cut.
func Runes(text string, n int) string {
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	return string([]rune(text)[:max(n-1, 0)]) + "…"
}

// Line is Runes for text that must stay on one line.
func Line(text string, n int) string { return Runes(OneLine(text), n) }

// OneLine turns each run of white space into one space, and drops it at either end.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Bytes returns at most n bytes, and does not mark the cut.
func Bytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// Tokens returns the start of text that takes about n tokens at most, and an ellipsis if text was cut.
func Tokens(text string, n int) string {
	if tokens.Count(text) <= n {
		return text
	}
	end := sort.Search(len(text), func(i int) bool { return tokens.Count(text[:i+1]) >= n })
	return Bytes(text, end) + "…"
}
