package documents

import (
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// maxQuote is the most bytes of one sentence that are quoted together.
const maxQuote = 480

// Quote returns the sentence of text that best bears out a claim, or "" if none
// shares enough with it. A table's row is given with the names of its columns.
func Quote(claim, text string) string {
	var analyzer terms.Analyzer
	wanted := distinct(analyzer.Keywords(claim))
	statements := statements(withoutAddresses(text))
	holds, holders := make([][]string, len(statements)), map[string]int{}
	for i, statement := range statements {
		held := analyzer.Terms(statement)
		for _, term := range wanted {
			if slices.Contains(held, term) {
				holds[i] = append(holds[i], term)
				holders[term]++
			}
		}
	}
	quote, best := "", 0.0
	for i, held := range holds {
		score, shared := 0.0, 0
		for _, term := range held {
			// A figure is the heart of a claim, and is all that a translation keeps of it.
			worth := 1
			if strings.ContainsFunc(term, unicode.IsDigit) {
				worth = 2
			}
			score, shared = score+float64(worth)*(1+1/float64(holders[term])), shared+worth
		}
		if score > best && shared >= min(2, len(wanted)) {
			quote, best = statements[i], score
		}
	}
	return quote
}

// statements lists the sentences, items and rows of a text, each on one line and without its markup.
func statements(text string) (list []string) {
	var header, previous []string
	plain := strings.NewReplacer("**", "", "`", "")
	for unit := range units(text, maxQuote) {
		switch unit = clip.OneLine(plain.Replace(unit)); {
		case isRule(unit) && previous != nil:
			header, previous, list = previous, nil, list[:len(list)-1]
		case isRow(unit):
			previous = cells(unit)
			list = append(list, labelled(header, previous))
		default:
			header, previous = nil, nil
			list = append(list, strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(unit, "- "), "* "), "> "))
		}
	}
	return list
}

func cells(row string) []string {
	row = strings.ReplaceAll(strings.TrimSuffix(row[1:], "|"), `\|`, "\x00")
	list := strings.Split(row, "|")
	for i, cell := range list {
		list[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|"))
	}
	return list
}

func labelled(header, row []string) string {
	var parts []string
	for i, cell := range row {
		if cell == "" {
			continue
		}
		if i < len(header) && header[i] != "" {
			cell = header[i] + ": " + cell
		}
		parts = append(parts, cell)
	}
	return strings.Join(parts, "; ")
}
