package layout

import (
	"cmp"
	"math"
	"slices"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

// maxCuts bounds how often a region is cut within another.
const maxCuts = 60

// A gutter is a strip that is clear of text through the bands from and up to to.
type gutter struct {
	left, right float64
	from, to    int
	flanked     float64 // the number of lines that have text on both sides of it
}

func (g gutter) isLeft(p phrase) bool { return p.midX() <= g.left }

// region reads a part of the page.
func (r *reader) region(phrases []phrase, cuts int) []form.Block {
	if len(phrases) == 0 {
		return nil
	}
	all := bands(phrases)
	g, ok := longestGutter(all, em(phrases))
	if !ok || cuts > maxCuts {
		return r.paragraphs(phrases)
	}
	read := func(phrases []phrase) []form.Block { return r.region(phrases, cuts+1) }
	above, along, below := flatten(all[:g.from]), flatten(all[g.from:g.to]), flatten(all[g.to:])
	if left, right, ok := columns(along); ok {
		left, foot := footOf(left, right)
		return slices.Concat(read(above), read(left), read(right), read(append(foot, below...)))
	}
	rows := lines(along)
	start := slices.IndexFunc(rows, func(l line) bool { return len(l) > 1 })
	if start < 0 {
		return slices.Concat(read(above), r.paragraphs(along), read(below))
	}
	end := start + tableEnd(rows[start:])
	above, below = append(above, flatten(rows[:start])...), append(below, flatten(rows[end:])...)
	if start > 0 || end < len(rows) { // what is left may have other gutters
		return slices.Concat(read(above), read(flatten(rows[start:end])), read(below))
	}
	return slices.Concat(read(above), r.unruledTable(rows), read(below))
}

// footOf parts from the left column the notes and the footer that only happen to
// stand under it: they are below both columns, set apart, and not drawn with it.
func footOf(left, right []phrase) (column, foot []phrase) {
	byOrder := func(a, b phrase) int { return a.order - b.order }
	all, end, last := bands(left), bounds(right).Bottom, slices.MaxFunc(right, byOrder).order
	first := slices.MinFunc(all[0], byOrder).order
	cut := len(all)
	for i := len(all) - 1; i > 0 && bounds(all[i]).Top > end && (all[i][0].order > last || all[i][0].order < first); i-- {
		if bounds(all[i]).Top-bounds(all[i-1]).Bottom > em(all[i]) {
			cut = i
		}
	}
	return flatten(all[:cut]), flatten(all[cut:])
}

// gaps returns the clear strips between phrases that are sorted from the left.
func gaps(sorted []phrase, least float64) (found []gutter) {
	edge := sorted[0].Right
	for _, p := range sorted {
		if p.Left > edge && p.Left-edge >= least {
			found = append(found, gutter{left: edge, right: p.Left})
		}
		edge = max(edge, p.Right)
	}
	return found
}

func longestGutter(all []line, size float64) (best gutter, ok bool) {
	boxes := make([]Box, len(all))
	for i, band := range all {
		boxes[i] = bounds(band)
	}
	var open []gutter // those that reach the band at hand
	for i, band := range all {
		open = slices.DeleteFunc(open, func(g gutter) bool { return g.to <= i })
		for _, g := range gaps(band, 0.4*size) {
			if slices.ContainsFunc(open, func(o gutter) bool { return o.left >= g.left && o.right <= g.right }) {
				continue
			}
			g.from, g.to = i, i+1
			g.extend(all, boxes, size)
			if !g.isReal(size) {
				continue
			}
			open = append(open, g)
			if g.flanked > best.flanked || g.flanked == best.flanked && g.to-g.from < best.to-best.from {
				best, ok = g, true
			}
		}
	}
	return best, ok
}

// extend follows a gutter down and up, until text closes it or there is a break across the page.
func (g *gutter) extend(all []line, boxes []Box, size float64) {
	for g.to < len(all) && boxes[g.to].Top-boxes[g.to-1].Bottom < 4*size && g.pass(all[g.to], size) {
		g.to++
	}
	for g.from > 0 && boxes[g.from].Top-boxes[g.from-1].Bottom < 4*size && g.pass(all[g.from-1], size) {
		g.from--
	}
	for _, box := range boxes[g.from:g.to] {
		if box.Left < g.left && box.Right > g.right {
			g.flanked += max(1, math.Floor(box.height()/(1.4*size)))
		}
	}
}

// pass narrows a gutter to its widest part that a band leaves clear, unless that is too little.
func (g *gutter) pass(band line, size float64) bool {
	var widest gutter
	walls := slices.Concat(line{{Box: Box{Right: g.left}}}, band, line{{Box: Box{Left: g.right}}})
	for _, clear := range gaps(walls, 0) {
		if clear.right = min(clear.right, g.right); clear.right-clear.left > widest.right-widest.left {
			widest = clear
		}
	}
	if widest.right-widest.left < 0.4*size {
		return false
	}
	g.left, g.right = widest.left, widest.right
	return true
}

// isReal tells a gutter from the spaces of a few lines that happen to meet.
func (g gutter) isReal(size float64) bool {
	width := (g.right - g.left) / size
	return g.flanked >= 5 || g.flanked >= 3 && width >= 0.9 || g.flanked >= 2 && width >= 1.5
}

// columns parts phrases at a gutter that a reader does not read across, if there is one.
func columns(phrases []phrase) (left, right []phrase, ok bool) {
	size := em(phrases)
	gutters := gaps(slices.SortedFunc(slices.Values(phrases), byLeft), 0.4*size)
	strips := make([][]phrase, len(gutters)+1)
	for _, p := range phrases {
		i, _ := slices.BinarySearchFunc(gutters, p.Left, func(g gutter, x float64) int { return cmp.Compare(g.left, x) })
		strips[i] = append(strips[i], p)
	}
	for i, g := range gutters {
		left, right = part(phrases, g.isLeft)
		a, b := lines(left), lines(right)
		drawnApart := crossings(phrases, g) <= max(1, min(len(a), len(b))/4)
		proseLeft, proseRight := fullLines(strips[i], size), fullLines(strips[i+1], size)
		switch {
		case slices.ContainsFunc(slices.Concat(strips[i], strips[i+1]), func(p phrase) bool { return p.table != nil }),
			drawnApart && (proseLeft > 0 || proseRight > 0) && ink(a) > proseWidth*size && ink(b) > proseWidth*size,
			drawnApart && !aligned(a, b, size),
			proseLeft >= 5 && proseRight >= 5 && len(gutters) < 3 && isUnbroken(strips[i], size):
			return left, right, true
		}
	}
	return nil, nil, false
}

// crossings counts how often the drawing of the page moves from one side of a gutter to the other.
func crossings(phrases []phrase, g gutter) (n int) {
	drawn := slices.SortedFunc(slices.Values(phrases), func(a, b phrase) int { return a.order - b.order })
	for i := 1; i < len(drawn); i++ {
		if g.isLeft(drawn[i]) != g.isLeft(drawn[i-1]) {
			n++
		}
	}
	return n
}

// fullLines counts the lines that fill a strip, if it is as wide as prose and at least half of them do.
func fullLines(strip []phrase, size float64) (n int) {
	all, width := lines(strip), bounds(strip).width()
	for _, l := range all {
		if bounds(l).width() > 0.8*width {
			n++
		}
	}
	if width < proseWidth*size || 2*n < len(all) {
		return 0
	}
	return n
}

// isUnbroken reports whether most lines go on with a sentence, as those of a table's cells do not.
func isUnbroken(strip []phrase, size float64) bool {
	all, n := lines(strip), 0
	for i := 1; i < len(all); i++ {
		if bounds(all[i]).Bottom-bounds(all[i-1]).Bottom < 1.9*size && !opensSentence(all[i]) {
			n++
		}
	}
	return 2*n > len(all)
}

// ink is the usual length of the text in a line.
func ink(all []line) float64 {
	lengths := make([]float64, len(all))
	for i, l := range all {
		for _, p := range l {
			lengths[i] += p.width()
		}
	}
	return median(lengths)
}

// aligned reports whether most lines of the side that has fewer are level with one of the other's.
func aligned(a, b []line, size float64) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	n := 0
	for _, l := range a {
		if slices.ContainsFunc(b, func(o line) bool { return math.Abs(o[0].Bottom-l[0].Bottom) < 0.2*size }) {
			n++
		}
	}
	return 2*n > len(a)
}
