// Package layout rebuilds a page's paragraphs, columns and tables from where its words stand.
//
//  1. Lines that cross make ruled tables, which take the words within them (ruled.go).
//  2. The other words are joined into phrases, which no gap between columns could part (line.go).
//  3. The page is cut along its longest gutter, again and again. A gutter parts
//     either columns of prose, or those of a table without rules (gutter.go, table.go).
//  4. What has no gutter is paragraphs (paragraph.go).
//
// Most distances are in ems of the text at hand.
package layout

import (
	"cmp"
	"slices"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

// A Box is a rectangle, with y growing downwards.
type Box struct{ Left, Top, Right, Bottom float64 }

// Union is the least box that holds both.
func (b Box) Union(o Box) Box {
	return Box{min(b.Left, o.Left), min(b.Top, o.Top), max(b.Right, o.Right), max(b.Bottom, o.Bottom)}
}

// Holds reports whether the middle of o is in b.
func (b Box) Holds(o Box) bool {
	return o.midX() >= b.Left && o.midX() <= b.Right && o.midY() >= b.Top && o.midY() <= b.Bottom
}

func (b Box) width() float64  { return b.Right - b.Left }
func (b Box) height() float64 { return b.Bottom - b.Top }
func (b Box) midX() float64   { return (b.Left + b.Right) / 2 }
func (b Box) midY() float64   { return (b.Top + b.Bottom) / 2 }

// A Word is characters that touch. Its Box reaches from the baseline to the height of a capital.
type Word struct {
	Box
	Text  string
	Size  float64 // of its em
	Style form.Style
	// Then says what parts it from the next word that is drawn.
	Then Gap
}

// A Gap is what follows a word.
type Gap int

// The kinds of Gap.
const (
	None    Gap = iota
	Implied     // a space or line break that was inferred from distance
	Typed       // a space that is in the file
)

// A Page has its words in the order in which they are drawn.
type Page struct {
	Words []Word
	// Rules are its horizontal and vertical lines.
	Rules []Box
	// Shades are its filled rectangles.
	Shades []Box
}

// A phrase is words on one line that belong together, or else a whole ruled table.
type phrase struct {
	Box
	words []Word
	size  float64
	order int // of its first word
	table []form.Block
}

// A reader holds what is known of the whole page.
type reader struct {
	vocabulary map[string]bool
	// keepsSpaces says that a line of Korean ends in a typed space unless it ends inside a word.
	keepsSpaces bool
	// bodySize is that of most words.
	bodySize float64
}

// Read returns a page's blocks in the order in which a person reads them.
func Read(page Page) []form.Block {
	r := newReader(page.Words)
	words := make([]phrase, len(page.Words))
	for i, w := range page.Words {
		words[i] = phrase{Box: w.Box, words: page.Words[i : i+1 : i+1], size: w.Size, order: i}
	}
	r.bodySize = em(words)
	tables, rest := r.ruledTables(page, words)
	return r.region(append(phrases(rest), tables...), 0)
}

func bounds(phrases []phrase) Box {
	box := phrases[0].Box
	for _, p := range phrases {
		box = box.Union(p.Box)
	}
	return box
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// em is the usual size of the text.
func em(phrases []phrase) float64 {
	sizes := make([]float64, len(phrases))
	for i, p := range phrases {
		sizes[i] = p.size
	}
	return median(sizes)
}

func byLeft(a, b phrase) int { return cmp.Compare(a.Left, b.Left) }

// part returns the phrases that pass a test, and the others.
func part(phrases []phrase, test func(phrase) bool) (yes, no []phrase) {
	for _, p := range phrases {
		if test(p) {
			yes = append(yes, p)
		} else {
			no = append(no, p)
		}
	}
	return yes, no
}
