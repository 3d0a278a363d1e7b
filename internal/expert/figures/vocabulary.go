package figures

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// A vocabulary is the words that the evidence and the conversation use.
type vocabulary struct {
	phrases string // the cells, whose words make a name only in their order
	words   map[string]bool
}

func vocabularyOf(s Support) vocabulary {
	var analyzer terms.Analyzer
	v := vocabulary{words: map[string]bool{}}
	texts := slices.Concat(s.Texts, s.Words)
	var cells []string
	for _, q := range s.Queries {
		texts = append(texts, strings.Join(nameWords(strings.Join(q.Columns, " ")), " "))
		if !slices.ContainsFunc(q.Meanings, isTyped) {
			texts = append(texts, q.SQL)
		}
		for _, m := range q.Meanings {
			texts = append(texts, m.Names...)
		}
		for _, row := range q.Rows {
			for _, c := range row {
				text, _ := readCell(c)
				cells = append(cells, fold(text))
			}
		}
	}
	v.phrases = strings.Join(cells, "\n")
	for _, text := range texts {
		for _, term := range analyzer.Terms(text) {
			v.words[term] = true
		}
	}
	return v
}

var noNames = []role{ordinary, monthName, weekday, currency, unitWord, total, mean, extreme, gap, rest, moneyColumn, countColumn}

// has reports whether a folded name is in a cell, or is made of ordinary words and ones that were used.
func (v vocabulary) has(name string) bool {
	var analyzer terms.Analyzer
	name = strings.TrimSuffix(strings.TrimSuffix(name, "'s"), "’s")
	return strings.Contains(v.phrases, name) || !slices.ContainsFunc(wordsOf(name), func(word string) bool {
		for _, r := range noNames {
			if r.at(word, 0).found() {
				return false
			}
		}
		isNew := slices.ContainsFunc(analyzer.Terms(word), func(term string) bool { return !v.words[term] })
		return len(word) > 1 && !terms.Filler(word) && isNew
	})
}
