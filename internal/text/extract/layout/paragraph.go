package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

// proseWidth is the least width of a column of running text.
const proseWidth = 11

func newReader(words []Word) *reader {
	r := &reader{vocabulary: map[string]bool{}}
	ends, spaced := 0, 0
	for i, w := range words {
		wrapped := i+1 < len(words) && words[i+1].Bottom > w.Bottom+w.Size/2 && words[i+1].Left < w.Left
		if broken := i > 0 && strings.HasSuffix(words[i-1].Text, "-"); !broken && !strings.HasSuffix(w.Text, "-") {
			r.vocabulary[bare(w.Text)] = true
		}
		if last, _ := utf8.DecodeLastRuneInString(w.Text); wrapped && unicode.Is(unicode.Hangul, last) {
			ends++
			if w.Then == Typed {
				spaced++
			}
		}
	}
	r.keepsSpaces = spaced*10 > ends
	return r
}

func bare(word string) string {
	return strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }))
}

// paragraphs reads phrases that have no columns.
func (r *reader) paragraphs(phrases []phrase) (blocks []form.Block) {
	all := lines(phrases)
	var pitches []float64
	for i := 1; i < len(all); i++ {
		pitches = append(pitches, bounds(all[i]).Bottom-bounds(all[i-1]).Bottom)
	}
	usual := median(pitches)
	for len(all) > 0 {
		if table := all[0][0].table; table != nil {
			blocks, all = append(blocks, table...), all[1:]
			continue
		}
		n := 1
		for n < len(all) && follows(all[n-1], all[n], usual) {
			n++
		}
		box := bounds(flatten(all[:n]))
		blocks, all = append(blocks, r.block(r.join(all[:n], box, proseWidth), all[:n])...), all[n:]
	}
	return blocks
}

// block takes a few words in large type for a heading.
func (r *reader) block(text string, all []line) []form.Block {
	scale, named := em(flatten(all))/r.bodySize, strings.IndexFunc(text, unicode.IsLetter) >= 0
	switch length := utf8.RuneCountInString(text); {
	case scale < 1.15, len(all) > 2, length < 2, length > 80, !named, strings.HasSuffix(text, "."), strings.ContainsAny(text, "[•"):
		return form.Text(form.Paragraph, 0, text)
	case scale < 1.4:
		return form.Text(form.Heading, 3, text)
	}
	return form.Text(form.Heading, 2, text)
}

// follows reports whether two lines are as close and as alike as those of a paragraph.
func follows(above, below line, usualPitch float64) bool {
	size, pitch := em(above), bounds(below).Bottom-bounds(above).Bottom
	return below[0].table == nil && math.Abs(size-em(below)) < 0.06*size && pitch < min(max(1.2*usualPitch, 1.35*size), 2.5*size)
}

// join writes lines as text, with a line break only where the author made one. No line wraps in a box under leastWidth ems.
func (r *reader) join(all []line, box Box, leastWidth float64) string {
	var text form.Line
	for i, l := range all {
		between := ""
		switch {
		case i+1 == len(all):
		case box.width() < leastWidth*em(l) || !l.wraps(all[i+1], box.Right) || startsAnew(l, all[i+1]):
			between = "\n"
		default:
			l, between = r.mend(l, all[i+1][0].words[0])
		}
		l.addTo(&text)
		text.Add(between, form.Style{})
	}
	return text.String()
}

func startsItem(l line) bool { return isMarker(l[0].words[0].Text) }

// startsAnew reports whether a line is an item, an indented paragraph or a label with its value, however full the one above is.
func startsAnew(above, l line) bool {
	words := l[0].words
	labelled := slices.ContainsFunc(words[:min(len(words), 3)], func(w Word) bool { return strings.HasSuffix(w.Text, ":") })
	indented := l[0].Left > above[0].Left+l[0].size/2 && strings.HasSuffix(above[len(above)-1].last().Text, ".")
	return startsItem(l) || indented || labelled && opensSentence(l) && strings.Contains(above.text(), ":")
}

// mend says what belongs between a wrapped line and the next word, and takes from the line a hyphen that only broke a word.
func (r *reader) mend(l line, next Word) (line, string) {
	end := l[len(l)-1].last()
	last, _ := utf8.DecodeLastRuneInString(end.Text)
	first, _ := utf8.DecodeRuneInString(next.Text)
	stem, hyphened := strings.CutSuffix(end.Text, "-")
	switch {
	case hyphened && stem != "" && unicode.IsLower(first) && r.isOneWord(bare(stem), bare(next.Text)):
		l = slices.Clone(l)
		p := &l[len(l)-1]
		p.words = slices.Clone(p.words)
		p.words[len(p.words)-1].Text = stem
		return l, ""
	case len(end.Text) > utf8.RuneLen(last) && strings.ContainsRune("-–/", last):
		return l, ""
	case end.Then == Typed:
	case unicode.Is(unicode.Hangul, last) && unicode.Is(unicode.Hangul, first) && r.keepsSpaces, isUnspaced(last) && isUnspaced(first):
		return l, ""
	}
	return l, " "
}

// isOneWord tells "regu-lation" from "full-time" by the other words on the page.
func (r *reader) isOneWord(start, end string) bool {
	known := func(word string) bool { return len(word) > 3 && r.vocabulary[word] }
	return start != "" && (known(start+end) || !known(start+"-"+end) && !known(start) && !known(end))
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || strings.ContainsRune("、。，ー", r)
}
