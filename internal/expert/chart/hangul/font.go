package hangul

import (
	"encoding/binary"
	"math"
	"slices"
)

// In the font's units.
const (
	em, ascent = 1000, 830
	scale      = 9.4 // for one unit of a syllable's square
	pen        = 36  // half the width of a stroke
)

// Font returns a TrueType font of the syllables in text, and of nothing else. It has only the tables that a rasterizer reads.
func Font(text string) []byte {
	syllables := slices.DeleteFunc([]rune(text), func(r rune) bool { return !Has(r) })
	slices.Sort(syllables)
	syllables = slices.Compact(syllables)
	n := len(syllables)

	cmap := longs(shorts(nil, 0, 1, 3, 10), 12, 12<<16, 16+12*n, 0, n) // one subtable, of format 12
	loca, hmtx := longs(nil, 0, 0), shorts(nil, em, 0)                 // glyph 0 stands for what is missing
	var glyf []byte
	for i, r := range syllables {
		glyf = appendGlyph(glyf, strokes(r))
		cmap, loca, hmtx = longs(cmap, int(r), int(r), i+1), longs(loca, len(glyf)), shorts(hmtx, em, 0)
	}
	head := shorts(nil, 1, 0, 0, 0, 0, 0, 0x5F0F, 0x3CF5, 0, em, 0, 0, 0, 0, 0, 0, 0, 0, 0, ascent-em, em, ascent, 0, 8, 2, 1, 0)
	hhea := shorts(nil, 1, 0, ascent, ascent-em, 0, em, 0, 0, em, 1, 0, 0, 0, 0, 0, 0, 0, n+1)
	maxp := append(shorts(nil, 1, 0, n+1), make([]byte, 26)...)

	names, tables := []string{"cmap", "glyf", "head", "hhea", "hmtx", "loca", "maxp"}, [][]byte{cmap, glyf, head, hhea, hmtx, loca, maxp}
	file, offset := shorts(nil, 1, 0, len(tables), 0, 0, 0), 12+16*len(tables)
	for i, table := range tables {
		file = longs(append(file, names[i]...), 0, offset, len(table))
		offset += len(table)
	}
	return append(file, slices.Concat(tables...)...)
}

// appendGlyph outlines each piece of each line as a rectangle. All wind the same way, so that they merge where they overlap.
func appendGlyph(glyf []byte, lines [][]point) []byte {
	var ends, flags, xs, ys []byte
	var lastX, lastY int
	for _, line := range lines {
		for i, to := range line[1:] {
			from := line[i]
			sin, cos := math.Sincos(math.Atan2(to.y-from.y, to.x-from.x))
			reach := float64(pen) // beyond its ends, to square a corner; a curve has none
			if math.Abs(sin*cos) > 0.01 {
				reach /= 4
			}
			for j, end := range []point{from, to, to, from} {
				along, across := []float64{-reach, reach, reach, -reach}[j], []float64{-pen, -pen, pen, pen}[j]
				x, y := int(30+end.x*scale+along*cos-across*sin), int(ascent-end.y*scale-along*sin-across*cos)
				flags, xs, ys, lastX, lastY = append(flags, 1), shorts(xs, x-lastX), shorts(ys, y-lastY), x, y
			}
			ends = shorts(ends, len(flags)-1)
		}
	}
	return append(shorts(glyf, len(ends)/2, 0, ascent-em, em, ascent), slices.Concat(ends, shorts(nil, 0), flags, xs, ys)...)
}

func shorts(b []byte, values ...int) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint16(b, uint16(v))
	}
	return b
}

func longs(b []byte, values ...int) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint32(b, uint32(v))
	}
	return b
}
