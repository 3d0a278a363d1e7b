// Package clip shortens text, and marks the cut with an ellipsis.
package clip

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/model"
)

// Runes returns at most n characters.
func Runes(text string, n int) string {
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	return string([]rune(text)[:max(n-1, 0)]) + "…"
}

// Line is Runes for text that must stay on one line.
func Line(text string, n int) string { return Runes(strings.Join(strings.Fields(text), " "), n) }

// Tokens returns the start of text that takes about n tokens at most.
func Tokens(text string, n int) string {
	if model.Tokens(text) <= n {
		return text
	}
	end := sort.Search(len(text), func(i int) bool { return model.Tokens(text[:i+1]) >= n })
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
