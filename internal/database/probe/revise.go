package probe

import (
	"slices"
	"strings"
	"unicode"
)

// Revises reports whether one statement looks like another written again, and
// not like a look at something else: it keeps most of the other's names and
// values, and its sums and counts. Anything revises one that reads no table.
func Revises(next, old string) bool {
	was, is := substance(old), substance(next)
	if !slices.Contains(was, "from") {
		return true
	}
	kept := 0
	for _, word := range was {
		if slices.Contains(is, word) {
			kept++
		} else if word == "sum" || word == "count" {
			return false
		}
	}
	return 3*kept >= 2*len(was)
}

// substance lists a statement's words, each once, without aliases and the keywords that any has.
func substance(sql string) []string {
	common := []string{"select", "where", "and", "as", "on", "join", "group", "order", "by", "in", "between"}
	words := strings.FieldsFunc(strings.ToLower(sql), func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit) })
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < 2 || slices.Contains(common, word) })
	slices.Sort(words)
	return slices.Compact(words)
}
