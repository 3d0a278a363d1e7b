package office

import (
	"cmp"
	"math"
	"slices"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// near is how far apart, in English Metric Units, two edges may be and still line up: half a centimetre.
const near = 180_000

// A placed is what a shape says, and where on the slide.
type placed struct {
	blocks           []form.Block
	top, left, width int
}

// place puts first the shapes that take their place from the slide's layout.
func place(n *zipped.Node, blocks []form.Block) placed {
	frame := n.First("xfrm")
	if frame == nil {
		return placed{blocks: blocks, top: math.MinInt32}
	}
	return placed{blocks, frame.Child("off").Int("y"), frame.Child("off").Int("x"), frame.Child("ext").Int("cx")}
}

// arrange reads shapes row by row. Rows that line up are a table, such as
// cards that each have a name above a price, and would lose their sense otherwise.
func arrange(shapes []placed) (blocks []form.Block) {
	for rows := inRows(shapes); len(rows) > 0; {
		n := 1
		for n < len(rows) && len(rows[0]) > 1 && slices.EqualFunc(rows[0], rows[n], placed.isAbove) {
			n++
		}
		var grid form.Grid
		for _, row := range rows[:n] {
			for _, shape := range row {
				if n == 1 {
					blocks = append(blocks, shape.blocks...)
				} else {
					grid.Append(1, 1, shape.blocks)
				}
			}
			grid.EndRow()
		}
		blocks, rows = append(blocks, grid.Blocks()...), rows[n:]
	}
	return blocks
}

func inRows(shapes []placed) (rows [][]placed) {
	slices.SortStableFunc(shapes, func(a, b placed) int { return cmp.Compare(a.top, b.top) })
	for len(shapes) > 0 {
		n := 1
		for n < len(shapes) && shapes[n].top < shapes[0].top+near {
			n++
		}
		slices.SortStableFunc(shapes[:n], func(a, b placed) int { return cmp.Compare(a.left, b.left) })
		rows, shapes = append(rows, shapes[:n]), shapes[n:]
	}
	return rows
}

// isAbove reports whether two shapes without tables share a left edge or a middle.
func (p placed) isAbove(o placed) bool {
	isTable := func(b form.Block) bool { return b.Kind == form.Table }
	if p.width == 0 || slices.ContainsFunc(p.blocks, isTable) || slices.ContainsFunc(o.blocks, isTable) {
		return false
	}
	edges, middles := p.left-o.left, p.left+p.width/2-o.left-o.width/2
	return max(edges, -edges) < near || max(middles, -middles) < near
}
