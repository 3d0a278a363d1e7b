// Package form is the one structure that every kind of document is read into:
// headings, paragraphs, list items, tables and notes. Text is plain, but for
// links and the marks of notes, which are written as in Markdown.
package form

import (
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// A Document is what a reader of one format returns.
type Document struct {
	Title  string
	Blocks []Block
	// Unread lists the pages or slides, from 1, that are damaged or hold only pictures.
	Unread []int
	// Pictures loads each large picture, by the number in its mark. A PDF's are drawn on demand, and are nil here.
	Pictures Pictures
	// Hidden counts the sheets or slides that were passed over for being hidden.
	Hidden int
	// Truncated reports that the reader stopped at its limit.
	Truncated bool
}

// Pictures are those that are large enough to hold facts of their own.
type Pictures map[int]func() []byte

// PictureMark stands in the text for one of a document's Pictures.
func PictureMark(number int) string { return fmt.Sprintf("[picture %d, not read]", number) }

// Add returns the mark of a picture.
func (p Pictures) Add(number int, load func() []byte) []Block {
	p[number] = load
	return Text(Paragraph, 0, PictureMark(number))
}

// IsLarge tells a screenshot, a scan or a diagram from a logo, a signature or a banner, by its sides in centimetres.
func IsLarge(width, height float64) bool { return min(width, height) >= 3 && width*height >= 50 }

// A Kind says what a Block is.
type Kind int

// The kinds of Block.
const (
	Paragraph Kind = iota
	// Place starts a page, a slide or a sheet. The headings that follow are within it.
	Place
	Heading
	Item
	Quote
	Code
	Table
	// Note follows the block that refers to it.
	Note
)

// A Block is one part of a document.
type Block struct {
	Kind Kind
	// Level is a Heading's rank from 1, or an Item's depth from 0.
	Level int
	// Text begins with the bullet or number of an Item, and the mark of a Note.
	Text string
	// Rows are a Table's, all of one width. The first is the header.
	Rows [][]string
}

// Text returns a block of the given kind, or none if text is blank.
func Text(kind Kind, level int, text string) []Block {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return []Block{{Kind: kind, Level: level, Text: text}}
}

// Listed returns a list item, or none if text is blank.
func Listed(depth int, marker, text string) []Block {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return Text(Item, depth, marker+" "+text)
}

// Flat writes blocks on one line, for a cell or a note.
func Flat(blocks []Block) string {
	var parts []string
	for _, b := range blocks {
		parts = append(parts, b.Text)
		for _, row := range b.Rows {
			parts = append(parts, strings.Join(row, " / ")+";")
		}
	}
	return clip.OneLine(strings.Join(parts, " "))
}

// Labelled returns blocks as one paragraph after a label, or none if they are blank.
func Labelled(label string, blocks []Block) []Block {
	if text := Flat(blocks); text != "" {
		return Text(Paragraph, 0, label+": "+text)
	}
	return nil
}
