package hangul

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

const maxInflated = 96 << 20

var errInflated = fmt.Errorf("it unpacks to more than %d MB; split it into smaller files", maxInflated>>20)

// The flags of FileHeader.
const (
	compressed   = 1 << 0
	password     = 1 << 1
	distribution = 1 << 2
	rights       = 1<<4 | 1<<8 | 1<<10
)

// Streams are those of a compound file, by paths such as "BodyText/Section0".
type Streams map[string]io.Reader

// IsHWP reports whether a compound file is for [ReadHWP].
func IsHWP(streams Streams) bool { return streams["FileHeader"] != nil }

type hwp struct {
	document
	streams  Streams
	flags    int
	left     int64
	pictures int
	files    []string // the names of the streams that hold pictures
}

// ReadHWP reads an HWP 5 file.
func ReadHWP(streams Streams) (doc form.Document, err error) {
	h := &hwp{document: newDocument(), streams: streams, left: maxInflated}
	header, err := h.stream("FileHeader")
	switch h.flags = header.long(36); {
	case err != nil || !bytes.HasPrefix(header, []byte("HWP Document File")):
		return doc, zipped.ErrDamaged
	case h.flags&password != 0:
		return doc, errPassword
	case h.flags&distribution != 0:
		return doc, errDistribution
	case h.flags&rights != 0:
		return doc, errRights
	}
	err = h.each("DocInfo", h.define)
	for i := 0; err == nil && (i == 0 || streams[sectionStream(i)] != nil); i++ {
		err = h.each(sectionStream(i), func(r *record) {
			if r.tag == tagParagraph {
				doc.Blocks = append(doc.Blocks, h.paragraph(r)...)
			}
		})
	}
	doc.Pictures = h.large
	if len(doc.Blocks) == 0 && h.pictures > 0 {
		doc.Unread = []int{1}
	}
	return doc, err
}

func sectionStream(i int) string { return fmt.Sprint("BodyText/Section", i) }

func (h *hwp) stream(name string) (fields, error) {
	in := h.streams[name]
	if in == nil {
		return nil, zipped.ErrDamaged
	}
	if h.flags&compressed != 0 {
		in = flate.NewReader(in)
	}
	data, err := io.ReadAll(io.LimitReader(in, h.left+1))
	if h.left -= int64(len(data)); h.left < 0 {
		return nil, errInflated
	}
	if err != nil {
		return nil, zipped.ErrDamaged
	}
	return data, nil
}

func (h *hwp) each(name string, read func(*record)) error {
	stream, err := h.stream(name)
	for r := range records(stream) {
		if r == nil {
			return zipped.ErrDamaged
		}
		read(r)
	}
	return err
}

// define reads the formats in DocInfo, which are known by their order.
func (h *hwp) define(r *record) {
	switch r.tag {
	case tagFile:
		ending, _ := r.data.text(4)
		h.files = append(h.files, fmt.Sprintf("BinData/BIN%04X.%s", r.data.short(2), ending))
	case tagLook:
		const lastStroke = 12 // the shapes after it are written for none
		bits := r.data.long(46)
		struck := bits>>18&7 != 0 && bits>>26&15 <= lastStroke
		h.looks[len(h.looks)] = form.Style{Gone: struck, Raised: bits>>15&1 != 0, Lowered: bits>>16&1 != 0}
	case tagShape:
		bits := r.data.long(0)
		h.shapes[len(h.shapes)] = shape{mark: bits >> 23 & 3, depth: bits >> 25 & 7, list: r.data.short(30)}
	case tagList:
		h.lists[len(h.lists)+1] = readList(r.data)
	}
	for _, o := range r.owned {
		h.define(o)
	}
}

// readList reads seven levels, and then the number that each starts from.
func readList(data fields) *list {
	l, at := &list{}, 0
	for depth := range 7 {
		var numeral form.Numeral
		if code := data.long(at) >> 5 & 31; code < len(numerals) {
			numeral = numerals[code].Numeral
		}
		var pattern string
		pattern, at = data.text(at + 12)
		l.levels[depth] = level(depth, pattern, numeral, 1)
	}
	for depth := range 7 {
		l.levels[depth].Start = max(data.long(at+2+4*depth), 1)
	}
	return l
}

// Characters below 32 are controls. These sets hold a bit for each.
const (
	// wideControls take eight units.
	wideControls = 0b1111_1111_1101_1011_1111_1110
	// ownedControls are described by the paragraph's next control record.
	ownedControls = 0b1110_1111_1101_1000_0000_1110
)

func (h *hwp) paragraph(p *record) []form.Block {
	var line form.Line
	text, looks, owned := p.find(tagText), p.find(tagLooks), p.owned
	deleted := deletions(p.find(tagRanges), len(text)/2)
	for at := 0; at < len(text)/2; at++ {
		for len(looks) >= 16 && looks.long(8) <= at { // pairs of a position and a look
			looks = looks[8:]
		}
		style := h.look(looks.long(4))
		style.Gone = style.Gone || deleted[at]
		r := rune(text.short(2 * at))
		if utf16.IsSurrogate(r) {
			at++
			r = utf16.DecodeRune(r, rune(text.short(2*at)))
		}
		if r >= ' ' {
			line.Add(string(r), style)
			continue
		}
		h.sign(&line, r, style)
		for found := ownedControls>>r&1 == 0; !found && len(owned) > 0; owned = owned[1:] {
			if found = owned[0].tag == tagControl; found && !deleted[at] {
				h.control(&line, owned[0], style)
			}
		}
		at += 7 * (wideControls >> r & 1)
	}
	h.link = ""
	return h.document.paragraph(p.data.short(8), &line)
}

// deletions marks the units of a paragraph that a tracked change has deleted.
func deletions(ranges fields, units int) []bool {
	const deletion = 0x11
	deleted := make([]bool, units)
	for ; len(ranges) >= 12; ranges = ranges[12:] {
		for at := max(ranges.long(0), 0); ranges[11] == deletion && at < min(ranges.long(4), units); at++ {
			deleted[at] = true
		}
	}
	return deleted
}

func (h *hwp) sign(line *form.Line, control rune, style form.Style) {
	switch control {
	case 4: // a field ends
		h.link = ""
	case '\t', '\n':
		line.Add(string(control), style)
	case 24:
		line.Add("-", style)
	case 30, 31:
		line.Add(" ", style)
	}
}

func (h *hwp) control(line *form.Line, c *record, style form.Style) {
	switch c.data.name() {
	case "secd":
		h.outline = c.data.short(18)
	case "%hlk":
		command, _ := c.data.text(9)
		h.link = address(command)
	case "tbl ":
		line.After = append(line.After, h.table(c)...)
	case "gso ":
		for _, drawing := range c.owned {
			if picture := drawing.find(tagPicture); drawing.tag == tagDrawing && picture != nil {
				h.picture(line, c.data.long(16), c.data.long(20), h.loader(picture.short(71)))
			}
		}
		line.After = append(line.After, h.paragraphs(c.owned)...)
	case "fn  ", "en  ":
		h.note(line, h.paragraphs(c.owned))
	case "head":
		h.margin(line, "Page header", h.paragraphs(c.owned))
	case "foot":
		h.margin(line, "Page footer", h.paragraphs(c.owned))
	case "eqed":
		script, _ := c.find(tagEquation).text(4)
		line.Add(" "+script+" ", style)
	case "tdut", "tcps": // words with a gloss, and letters set over each other
		words, _ := c.data.text(4)
		line.Add(words, style)
	case "atno":
		if kind := c.data.long(4) & 15; kind >= 3 && kind <= 5 { // of a picture, table or equation, and not of a page or note
			line.Add(strconv.Itoa(c.data.short(8)), style)
		}
	}
}

// loader is for the nth file, from 1, which need not be compressed as the rest is.
func (h *hwp) loader(n int) func() []byte {
	return func() []byte {
		if n < 1 || n > len(h.files) || h.streams[h.files[n-1]] == nil {
			return nil
		}
		stored, _ := io.ReadAll(h.streams[h.files[n-1]]) // part of a picture is refused later
		if inflated, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(stored)), maxInflated/3)); err == nil {
			return inflated
		}
		return stored
	}
}

// paragraphs reads all that is among records, or in the drawings among them.
func (h *hwp) paragraphs(among []*record) []form.Block {
	return h.within(func() (blocks []form.Block) {
		for _, r := range among {
			switch r.tag {
			case tagParagraph:
				blocks = append(blocks, h.paragraph(r)...)
			case tagPicture:
				h.pictures++
			default:
				blocks = append(blocks, h.paragraphs(r.owned)...)
			}
		}
		return blocks
	})
}

// table reads a caption's paragraphs, the table's own record, and then each cell's record and paragraphs.
func (h *hwp) table(t *record) (caption []form.Block) {
	var grid form.Grid
	begun := false
	for i, r := range t.owned {
		switch last := len(grid.Cells) - 1; {
		case r.tag == tagTable:
			begun = true
		case r.tag == tagSubList && begun:
			cell := form.Cell{Column: r.data.short(8), Row: r.data.short(10), Across: r.data.short(12), Down: r.data.short(14)}
			cell.Blocks = h.paragraphs(r.owned)
			grid.Cells = append(grid.Cells, cell)
		case last >= 0:
			grid.Cells[last].Blocks = append(grid.Cells[last].Blocks, h.paragraphs(t.owned[i:i+1])...)
		default:
			caption = append(caption, h.paragraphs(t.owned[i:i+1])...)
		}
	}
	return append(caption, grid.Blocks()...)
}
