// Package hangul reads the files of Hancom's word processor: HWP 5, which is
// binary, and HWPX, which says the same in XML.
package hangul

import (
	"errors"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

var (
	errPassword     = errors.New("it has a password; save a copy without one")
	errDistribution = errors.New("it is a protected distribution copy (배포용 문서); ask its author for the original, or for a PDF")
	errRights       = errors.New("it is protected by DRM or a certificate; save a copy without the protection")
)

// The ways in which a paragraph is marked, in the order of their codes in HWP.
const (
	unmarked = iota
	outlined
	numbered
	bulleted
)

// A shape is what a paragraph's format says of its place in the document.
type shape struct{ mark, depth, list int }

type list struct {
	levels  [form.Depths]form.Level
	counter form.Counter
}

// A document is what both formats keep while they read their sections.
type document struct {
	looks   map[int]form.Style
	shapes  map[int]shape
	lists   map[int]*list
	outline int // the list that numbers the section's headings
	notes   int
	link    string // of the field that is open
	// margins are the different page headers and footers so far.
	margins map[string]bool
	nested  int // how many cells, boxes and notes are open
	large   form.Pictures
}

func newDocument() document {
	return document{looks: map[int]form.Style{}, shapes: map[int]shape{}, lists: map[int]*list{}, margins: map[string]bool{},
		large: form.Pictures{}}
}

// picture marks one that is large. Its sides are in hundredths of a point.
func (d *document) picture(line *form.Line, width, height int, load func() []byte) {
	const centimetre = 7200 / 2.54
	if form.IsLarge(float64(width)/centimetre, float64(height)/centimetre) {
		line.After = append(line.After, d.large.Add(len(d.large)+1, load)...)
	}
}

// numerals are in the order of their codes in HWP, with their names in HWPX.
var numerals = [...]struct {
	name string
	form.Numeral
}{
	{"DIGIT", form.Arabic}, {"CIRCLED_DIGIT", form.Circled}, {"ROMAN_CAPITAL", form.UpperRoman}, {"ROMAN_SMALL", form.LowerRoman},
	{"LATIN_CAPITAL", form.UpperLatin}, {"LATIN_SMALL", form.LowerLatin},
	{"CIRCLED_LATIN_CAPTION", "ⒶⒷⒸⒹⒺⒻⒼⒽⒾⒿ"}, {"CIRCLED_LATIN_SMALL", "ⓐⓑⓒⓓⓔⓕⓖⓗⓘⓙ"},
	{"HANGUL_SYLLABLE", form.Ganada}, {"CIRCLED_HANGUL_SYLLABLE", "㉮㉯㉰㉱㉲㉳㉴㉵㉶㉷㉸㉹㉺㉻"},
	{"HANGUL_JAMO", form.Chosung}, {"CIRCLED_HANGUL_JAMO", "㉠㉡㉢㉣㉤㉥㉦㉧㉨㉩㉪㉫㉬㉭"},
	{"HANGUL_PHONETIC", form.Sino}, {"IDEOGRAPH", form.Han},
}

// level translates a pattern such as "^1.^2", in which ^n and ^N stand for the numbers of every depth so far.
func level(depth int, pattern string, numeral form.Numeral, start int) form.Level {
	all := strings.Join(strings.Fields("%1 %2 %3 %4 %5 %6 %7 %8 %9 %10")[:depth+1], ".")
	return form.Level{Pattern: strings.NewReplacer("^n", all, "^N", all+".", "^", "%").Replace(pattern), Numeral: numeral, Start: max(start, 1)}
}

func (d *document) look(id int) form.Style {
	style := d.looks[id]
	style.Link = d.link
	return style
}

// division matches the parts, chapters, sections and articles of a law or a company's rules, which are seldom styled as headings.
var division = lazy.Regexp(`^제 ?\d+ ?(?:([편장절])(?:의 ?\d+)? [^.]{1,30}$|조(?:의 ?\d+)? ?[(【][^)】]{1,40}[)】])`)

// paragraph returns a finished line as blocks.
func (d *document) paragraph(shapeID int, line *form.Line) []form.Block {
	// Hangul's own signs are private characters, which mean nothing in any other font.
	text := strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Co, r) {
			return ' '
		}
		return r
	}, line.String()))
	s := d.shapes[shapeID]
	marker := d.marker(s)
	var blocks []form.Block
	switch found := division().FindStringSubmatch(text); {
	case text == "":
	case s.mark == outlined && d.nested == 0:
		blocks = form.Text(form.Heading, s.depth+1, marker+" "+text)
	case s.mark != unmarked:
		blocks = form.Listed(s.depth, marker, text)
	case found == nil || d.nested > 0:
		blocks = form.Text(form.Paragraph, 0, text)
	case found[1] != "":
		blocks = form.Text(form.Heading, 2+strings.Index("편장절", found[1])/len("편"), text)
	default:
		blocks = append(form.Text(form.Heading, 5, found[0]), form.Text(form.Paragraph, 0, text)...)
	}
	return append(blocks, line.After...)
}

func (d *document) marker(s shape) string {
	l := d.lists[s.list]
	switch s.mark {
	case unmarked:
		return ""
	case bulleted:
		return "-"
	case outlined:
		l = d.lists[d.outline]
	}
	if l == nil {
		return ""
	}
	return l.counter.Next(&l.levels, s.depth)
}

// within reads the paragraphs of a cell, a box or a note.
func (d *document) within(read func() []form.Block) []form.Block {
	link := d.link
	d.nested, d.link = d.nested+1, ""
	defer func() { d.nested, d.link = d.nested-1, link }()
	return read()
}

func (d *document) note(line *form.Line, body []form.Block) {
	d.notes++
	line.Note(d.notes, body)
}

// margin adds a page header or footer, unless it has been seen.
func (d *document) margin(line *form.Line, label string, body []form.Block) {
	if text := form.Flat(body); !d.margins[text] && strings.ContainsFunc(text, unicode.IsLetter) {
		d.margins[text], line.After = true, append(line.After, form.Labelled(label, body)...)
	}
}

// address reads a link's command, such as `https\://example.com;1;0;0`. It is empty for a link within the document.
func address(command string) string {
	target, _, _ := strings.Cut(strings.ReplaceAll(command, `\;`, "%3B"), ";")
	target, _, _ = strings.Cut(target, "|")
	if strings.HasPrefix(target, "?") {
		return ""
	}
	return strings.ReplaceAll(target, `\`, "")
}
