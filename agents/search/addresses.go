package search

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// typed lists what people themselves wrote in the conversation.
func typed(scope agents.Scope, w agents.Work) []string {
	texts := []string{cmp.Or(w.Question.Original, w.Question.Text)}
	for _, turn := range scope.History {
		texts = append(texts, turn.Question)
	}
	return append(texts, w.Heard...)
}

// addresses lists the pages that may be opened.
func addresses(scope agents.Scope, w agents.Work) (list []string) {
	for _, text := range typed(scope, w) {
		list = append(list, addressesIn(text)...)
	}
	for _, turn := range scope.History { // the sources of earlier answers
		for line := range strings.Lines(turn.Note) {
			if fields := strings.Fields(line); strings.HasPrefix(line, "Source ") {
				list = append(list, addressesIn(fields[len(fields)-1])...)
			}
		}
	}
	for _, source := range w.Sources {
		if source.URL != "" {
			list = append(list, source.URL)
		}
	}
	return list
}

var addressPattern = lazy.Regexp("(?i)(?:https?://|\\bwww\\.)[^\\s<>\"`|\\]。、，「」（）]+")

// addressesIn finds the addresses in prose. Where one runs into the words or
// punctuation after it, each reading is given.
func addressesIn(text string) (list []string) {
	for _, found := range addressPattern().FindAllString(text, -1) {
		if !strings.Contains(found, "://") {
			found = "https://" + found
		}
		bare := trimPunctuation(found)
		noWords := strings.TrimRightFunc(bare, func(r rune) bool { return r > unicode.MaxASCII })
		list = append(list, slices.Compact([]string{bare, found, terms.WithoutParticle(bare), trimPunctuation(noWords)})...)
	}
	return list
}

func trimPunctuation(address string) string {
	for {
		address = strings.TrimRight(address, ".,;:!?'*")
		if !strings.HasSuffix(address, ")") || strings.Count(address, ")") <= strings.Count(address, "(") {
			return address
		}
		address = address[:len(address)-1]
	}
}

// lookUp finds the known address that the model means. It is the known spelling
// that gets opened, so that nothing of the model's is sent.
func lookUp(known []string, asked string) (string, bool) {
	want := pageKey(asked)
	i := slices.IndexFunc(known, func(address string) bool { return pageKey(address) == want })
	if i < 0 {
		return "", false
	}
	return known[i], true
}

func pageKey(address string) string {
	address, _, _ = strings.Cut(strings.TrimSpace(address), "#")
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/")
}
