package pdf

import (
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/layout"
)

// words returns those that are upright in the view, and the text that runs another way.
// Such text among rules is a table's heading, and is placed as a word.
func words(glyphs []glyph, v view, rules []layout.Box, notes annotations) (upright []layout.Word, turned []string) {
	struck := slices.Concat(notes.struck, strokes(glyphs, v, rules))
	for len(glyphs) > 0 {
		if glyphs[0].view != v {
			w, n := sideways(glyphs, v)
			if glyphs[0].view != askew && amongRules(w.Box, rules) {
				upright = append(upright, w)
			} else {
				turned = append(turned, w.Text)
			}
			glyphs = glyphs[n:]
			continue
		}
		g := glyphs[0]
		glyphs = glyphs[1:]
		w := layout.Word{Box: g.box(), Text: g.text, Size: g.size, Then: g.then}
		if w.Text == "" || slices.ContainsFunc(struck, func(b layout.Box) bool { return b.Holds(w.Box) }) {
			if len(upright) > 0 {
				upright[len(upright)-1].Then = max(upright[len(upright)-1].Then, g.then, layout.Implied)
			}
			continue
		}
		w.Style.Link = notes.link(w.Box)
		upright = add(upright, w)
	}
	return withoutRepeats(upright), turned
}

// add appends a word of one character, or makes it part of the last.
func add(all []layout.Word, w layout.Word) []layout.Word {
	if len(all) == 0 {
		return append(all, w)
	}
	last := &all[len(all)-1]
	gap, rise := max(w.Left-last.Right, last.Left-w.Right)/last.Size, (last.Bottom-w.Bottom)/last.Size
	if smaller := w.Size < 0.9*last.Size; smaller && math.Abs(gap) < 0.25 && math.Abs(rise) < 0.7 {
		w.Style.Raised, w.Style.Lowered = rise > 0.2, rise < -0.1
		if w.Style.Raised || w.Style.Lowered {
			last.Then = layout.None
		}
	} else if math.Abs(rise) < 0.1 && math.Abs(w.Size-last.Size) < 0.1 && last.Then == layout.None && gap < 0.15 {
		w.Style.Raised, w.Style.Lowered = last.Style.Raised, last.Style.Lowered
	}
	if last.Then != layout.None || gap > 0.15 || w.Right < last.Left-last.Size || math.Abs(rise) > 0.3 || w.Style != last.Style {
		return append(all, w)
	}
	last.Box, last.Text, last.Size, last.Then = last.Union(w.Box), last.Text+w.Text, max(last.Size, w.Size), w.Then
	return all
}

// withoutRepeats drops a word that is drawn again in the same place, to look bold or cast a shadow.
func withoutRepeats(all []layout.Word) []layout.Word {
	seen := map[string][]layout.Box{}
	return slices.DeleteFunc(all, func(w layout.Word) bool {
		recent := seen[w.Text][max(len(seen[w.Text])-50, 0):]
		seen[w.Text] = append(recent, w.Box)
		return slices.ContainsFunc(recent, func(b layout.Box) bool { return math.Abs(b.Left-w.Left)+math.Abs(b.Top-w.Top) < 0.15*w.Size })
	})
}

// sideways returns the first line of glyphs as one word, and their number.
func sideways(glyphs []glyph, v view) (w layout.Word, n int) {
	first := glyphs[0]
	w = layout.Word{Box: v.box(first.rect), Size: first.size, Then: layout.Implied}
	var text strings.Builder
	for ; n < len(glyphs) && glyphs[n].view == first.view; n++ {
		g := glyphs[n]
		if first.view != askew && math.Abs(g.baseline-first.baseline) > first.size/2 {
			break
		}
		w.Box = w.Union(v.box(g.rect))
		text.WriteString(g.text)
		if g.then == layout.Typed || g.then == layout.Implied && n+1 < len(glyphs) && glyphs[n+1].apartFrom(g) {
			text.WriteByte(' ')
		}
	}
	w.Text, w.Style = strings.TrimSpace(text.String()), form.Style{}
	return w, n
}

func (g glyph) apartFrom(before glyph) bool {
	return g.view == askew || math.Abs(g.box().Left-before.box().Right) > 0.15*g.size
}

// amongRules reports whether level rules pass both above and below a box.
func amongRules(b layout.Box, rules []layout.Box) bool {
	above, below := false, false
	for _, r := range rules {
		if r.Left < b.Left && r.Right > b.Right {
			above, below = above || r.Bottom <= b.Top+2, below || r.Top >= b.Bottom-2
		}
	}
	return above && below
}

// strokes returns where text is struck out: a thin line runs through its middle, and begins and ends with it.
func strokes(glyphs []glyph, v view, rules []layout.Box) (struck []layout.Box) {
	if len(rules)*len(glyphs) > 20_000_000 { // a map or a plan
		return nil
	}
	for _, r := range rules {
		var under layout.Box
		inked, size := 0.0, 0.0
		for i := range glyphs {
			g := &glyphs[i]
			if height := (g.baseline - r.Top) / g.size; g.view != v || height < 0.18 || height > 0.5 || r.Bottom-r.Top > 0.15*g.size {
				continue
			}
			if box := g.box(); (layout.Box{Left: r.Left, Top: box.Top, Right: r.Right, Bottom: box.Bottom}).Holds(box) {
				if inked == 0 {
					under = box
				}
				under, inked, size = under.Union(box), inked+box.Right-box.Left, g.size
			}
		}
		if inked > 0.6*(r.Right-r.Left) && under.Left-r.Left < 0.6*size && r.Right-under.Right < 0.6*size {
			struck = append(struck, under)
		}
	}
	return struck
}
