package documents

import (
	"iter"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// A chunk is a paragraph where it can be. Sizes are in bytes, which follow
// tokens across scripts better than letters do.
const (
	maxChunk   = 1600 // about 300 tokens of English or 430 of Korean
	minChunk   = 400  // a shorter paragraph is joined by the next
	maxOverlap = 300
)

// sentenceMark stands between sentences in a passage's terms. SQLite's
// tokenizer skips it.
const sentenceMark = "."

// A Passage is a piece of a document, short enough to show to a model.
type Passage struct {
	// Set is empty for a passage that [Split] made.
	Set string
	// File is relative to the set's folder, with forward slashes.
	File string
	// Heading is the path of headings, or the page. It may be empty.
	Heading string
	Text    string
	// Summary reports that a model wrote Text, from several passages of File.
	Summary bool
	// Score orders the results of one search. Near 1, all the query's words
	// were found together; near 0, few of them.
	Score float64

	terms string // separated by spaces: the context's, then each sentence's
}

// Title names the passage's file and its place there.
func (p Passage) Title() string {
	if p.Heading == "" {
		return p.File
	}
	return p.File + extract.Separator + p.Heading
}

// Split cuts a document into passages, in order. None spans two sections.
func Split(file string, doc extract.Document) []Passage {
	return split(new(terms.Analyzer), file, doc)
}

func split(analyzer *terms.Analyzer, file string, doc extract.Document) []Passage {
	var passages []Passage
	for _, section := range doc.Sections {
		for _, text := range chunks(section.Text) {
			p := Passage{File: file, Heading: section.Heading, Text: text}
			p.analyze(analyzer, doc.Title)
			passages = append(passages, p)
		}
	}
	return passages
}

// analyze works out the terms. A paragraph seldom repeats what its file and
// headings have said, so those count as its own, once each.
func (p *Passage) analyze(analyzer *terms.Analyzer, title string) {
	about := strings.TrimSuffix(p.File, path.Ext(p.File)) + " " + title + " " + p.Heading
	list := distinct(analyzer.Terms(about))
	for sentence := range sentences(p.Text) {
		list = append(append(list, sentenceMark), analyzer.Terms(sentence)...)
	}
	p.terms = strings.Join(list, " ")
}

func distinct(list []string) []string {
	seen := map[string]bool{}
	kept := list[:0]
	for _, item := range list {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}

func chunks(text string) []string {
	var list []string
	for paragraph := range paragraphs(text) {
		last := len(list) - 1
		switch {
		case last < 0:
		case len(list[last]) < minChunk:
			paragraph, list = list[last]+"\n\n"+paragraph, list[:last]
		case len(paragraph) < minChunk/2 && len(list[last])+len(paragraph)+2 <= maxChunk/2:
			paragraph, list = list[last]+"\n\n"+paragraph, list[:last]
		}
		list = append(list, divide(paragraph)...)
	}
	return list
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
		if piece.Len() >= target || len(lead)+piece.Len()+len(unit) > maxChunk {
			flush()
			if lead = previous; isRow(unit) {
				lead = header
			}
			if len(lead) > maxOverlap {
				lead = ""
			}
		}
		if isRow(unit) && strings.Trim(unit, "|-: \n") == "" {
			header = previous + unit
		}
		piece.WriteString(unit)
		previous = unit
	}
	flush()
	return pieces
}

func isRow(line string) bool { return strings.HasPrefix(line, "|") }

// units yields sentences, with any longer than limit cut at a line's end, a
// space or, failing those, between letters.
func units(text string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for unit := range sentences(text) {
			for len(unit) > limit {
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
			case ' ', '\n':
				stop := i-start > 2 && strings.IndexByte(".!?", text[i-1]) >= 0 &&
					text[i-3] != ' ' && text[i-3] != '.' && !isRow(text[start:])
				item := r == '\n' && (isRow(text[start:]) || end < len(text) && strings.IndexByte("\n|-*", text[end]) >= 0)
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
