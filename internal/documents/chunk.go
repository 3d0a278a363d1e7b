package documents

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

// A chunk is a paragraph where it can be. Sizes are in bytes, which follow
// tokens across scripts better than letters do.
const (
	maxChunk   = 1600 // about 300 tokens of English or 430 of Korean
	minChunk   = 700  // a shorter paragraph is joined by the next
	maxOverlap = 300
	// A table's row is never cut, and its header is repeated, if it is no longer than this.
	maxRow = 3200
)

// chunks joins a section's short paragraphs, and divides its long ones.
func chunks(text string) []string {
	var list []string
	for paragraph := range paragraphs(text) {
		if last := len(list) - 1; last >= 0 && belongTogether(list[last], paragraph) {
			paragraph, list = list[last]+"\n\n"+paragraph, list[:last]
		}
		list = append(list, divide(paragraph)...)
	}
	return list
}

func belongTogether(before, paragraph string) bool {
	fit := len(before)+len("\n\n")+len(paragraph) <= maxChunk
	leadsIn := strings.HasSuffix(before, ":")
	return len(before) < minChunk/2 || fit && (len(before) < minChunk || len(paragraph) < minChunk/2 || leadsIn)
}

// paragraphs yields the stretches between blank lines. Fenced code is one.
func paragraphs(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var fences markdown.Fences
		start, at := 0, 0
		for line := range strings.Lines(text + "\n") {
			bare := strings.TrimSpace(line)
			fenced := fences.Next(line) != markdown.Outside
			at += len(line)
			if bare == "" && !fenced || at > len(text) {
				paragraph := strings.TrimRight(text[start:min(at, len(text))], " \t\n")
				if start = at; strings.TrimSpace(paragraph) != "" && !yield(paragraph) {
					return
				}
			}
		}
	}
}

// divide cuts a long paragraph into pieces of much the same size. Each starts
// with what it needs from before: a table's header, or the last sentence.
func divide(text string) []string {
	if len(text) <= maxChunk {
		return []string{text}
	}
	const room = maxChunk - maxOverlap
	target := len(text) / (len(text)/room + 1)
	var pieces []string
	var lead, header, previous string
	var piece strings.Builder
	flush := func() {
		if strings.TrimSpace(piece.String()) != "" {
			pieces = append(pieces, strings.TrimSpace(lead+piece.String()))
		}
		piece.Reset()
	}
	for unit := range units(text, room) {
		// A header stays with its rule and its first row.
		inHeader := header == "" && isRule(unit) && isRow(previous) || isRow(unit) && header != "" && strings.HasSuffix(piece.String(), header)
		if !inHeader && (piece.Len() >= target || piece.Len()+len(unit) > room) {
			flush()
			switch {
			case isRow(unit):
				lead = header
			case len(previous) <= maxOverlap && !isRow(previous):
				lead = previous
			default:
				lead = ""
			}
		}
		switch {
		case header == "" && isRule(unit) && isRow(previous):
			header = previous + unit
		case strings.TrimSpace(unit) == "":
			header = ""
		}
		piece.WriteString(unit)
		previous = unit
	}
	flush()
	return pieces
}

func isRow(line string) bool { return strings.HasPrefix(line, "|") }

// isRule reports whether line is the one under a table's header.
func isRule(line string) bool {
	return isRow(line) && strings.Contains(line, "-") && strings.Trim(line, "|-: \n") == ""
}

// units yields sentences, with any longer than limit cut at a line's end, a
// space or, failing those, between letters.
func units(text string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for unit := range sentences(text) {
			for whole := isRow(unit) && len(unit) <= maxRow; !whole && len(unit) > limit; {
				cut := strings.LastIndexByte(unit[:limit], '\n') + 1
				if cut < limit/2 {
					cut = strings.LastIndexByte(unit[:limit], ' ') + 1
				}
				if cut < limit/2 {
					for cut = limit; cut > limit-utf8.UTFMax && !utf8.RuneStart(unit[cut]); cut-- {
						continue
					}
				}
				if !yield(unit[:cut]) {
					return
				}
				unit = unit[cut:]
			}
			if !yield(unit) {
				return
			}
		}
	}
}

// sentences yields pieces that add up to text. A table's row or a list's item
// is a sentence; a line that was only wrapped is not.
func sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i, r := range text {
			end := i + utf8.RuneLen(r)
			switch r {
			case '。', '！', '？', '।':
				if isRow(text[start:]) {
					continue
				}
			case ' ', '\n':
				stop := i-start > 2 && strings.IndexByte(".!?", text[i-1]) >= 0 &&
					text[i-3] != ' ' && text[i-3] != '.' && !isRow(text[start:]) && !isItemNumber(text[start:i])
				item := r == '\n' && (isRow(text[start:]) || startsItem(text[end:]))
				if !stop && !item {
					continue
				}
			default:
				continue
			}
			if !yield(text[start:end]) {
				return
			}
			start = end
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

// startsItem reports whether text opens with a blank line, a row or a list's item.
func startsItem(text string) bool {
	text = strings.TrimLeft(text, " \t")
	if after := strings.TrimLeft(text, "0123456789"); after != text {
		return strings.HasPrefix(after, ". ") || strings.HasPrefix(after, ") ")
	}
	return text != "" && strings.IndexByte("\n|-*", text[0]) >= 0
}

func isItemNumber(text string) bool {
	return strings.TrimLeft(text, " \t0123456789") == "."
}
