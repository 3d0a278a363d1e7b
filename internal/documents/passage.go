package documents

import (
	"path"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/terms"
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
	// Score orders the results of one search.
	Score float64

	id    int64  // its row of chunks, or its place among those that Split made
	title string // its file's
	terms string // separated by spaces: the context's, then each sentence's
	// held is the greatest share of a query, by weight, that one of its sentences has been found to hold.
	held float64
}

// Title names the passage's file and its place there.
func (p Passage) Title() string {
	if p.Heading == "" {
		return p.File
	}
	return p.File + extract.Separator + p.Heading
}

type fileKey struct{ set, file string }

func (p Passage) fileKey() fileKey { return fileKey{p.Set, p.File} }

// Split cuts a document into passages, in order. None spans two sections.
func Split(file string, doc extract.Document) []Passage {
	return split(new(terms.Analyzer), file, doc)
}

func split(analyzer *terms.Analyzer, file string, doc extract.Document) []Passage {
	var passages []Passage
	for _, section := range doc.Sections {
		for _, text := range chunks(section.Text) {
			p := Passage{File: file, Heading: section.Heading, Text: text, id: int64(len(passages) + 1), title: doc.Title}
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
	for sentence := range sentences(withoutAddresses(p.Text)) {
		list = append(append(list, sentenceMark), analyzer.Terms(sentence)...)
	}
	p.terms = strings.Join(list, " ")
}

// forModel is the passage as an embedder or a reranker reads it.
func (p Passage) forModel() string {
	heading := p.Heading
	if !strings.Contains(strings.ToLower(heading), strings.ToLower(p.title)) {
		heading = strings.TrimSuffix(p.title+extract.Separator+heading, extract.Separator)
	}
	return strings.ReplaceAll(heading, extract.Separator, ": ") + "\n" + withoutAddresses(p.Text)
}

var link = lazy.Regexp(`!?\[([^\[\]\n]*)\]\((?:[^()\n]|\([^()\n]*\))*\)`)

// withoutAddresses leaves of each link the words that a reader sees.
func withoutAddresses(text string) string {
	if !strings.Contains(text, "](") {
		return text
	}
	return link().ReplaceAllString(text, "$1")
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
