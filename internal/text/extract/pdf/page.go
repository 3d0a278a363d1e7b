package pdf

import (
	"cmp"
	"image"
	"image/draw"
	"math"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/requests"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/layout"
)

// fewLetters is as many as a scanner's stamp or a page number has.
const fewLetters = 40

// A view is a number of quarter turns, anticlockwise, by which text is drawn.
// It gives coordinates in which that text is upright and y grows downwards.
type view int

func (v view) point(x, y float64) (float64, float64) {
	for range v {
		x, y = y, -x
	}
	return x, -y
}

func (v view) box(r rect) layout.Box {
	x0, y0 := v.point(r.x0, r.y0)
	x1, y1 := v.point(r.x1, r.y1)
	return layout.Box{Left: min(x0, x1), Top: min(y0, y1), Right: max(x0, x1), Bottom: max(y0, y1)}
}

func (v view) boxes(rects []rect) []layout.Box {
	all := make([]layout.Box, len(rects))
	for i, r := range rects {
		all[i] = v.box(r)
	}
	return all
}

// A rect is two opposite corners, in the page's own coordinates.
type rect struct{ x0, y0, x1, y1 float64 }

func rectOf(x0, y0, x1, y1 float32) rect {
	return rect{float64(x0), float64(y0), float64(x1), float64(y1)}
}

func (r rect) area() float64 { return math.Abs((r.x1 - r.x0) * (r.y1 - r.y0)) }

// A reading is what was made of a page.
type reading struct {
	blocks []form.Block
	// unread reports that the page shows something other than the text that it gives.
	unread bool
	// picture bounds its large pictures, and is zero if it has none.
	picture rect
}

func (f *file) readPage(page requests.Page) reading {
	glyphs, err := f.glyphs(page)
	if err != nil {
		return reading{unread: true}
	}
	var counts [askew + 1]int
	unknown := 0
	for _, g := range glyphs {
		counts[g.view]++
		if g.unknown {
			unknown++
		}
	}
	if 2*unknown > len(glyphs) && unknown > fewLetters/4 {
		return reading{unread: true} // its fonts do not say which letters they draw
	}
	v := view(slices.Index(counts[:], slices.Max(counts[:askew])))
	drawn, notes := f.drawing(page), f.annotations(page, v)
	rules := v.boxes(drawn.rules)
	upright, turned := words(glyphs, v, rules, notes)
	blocks := layout.Read(layout.Page{Words: append(upright, notes.words(upright)...), Rules: rules, Shades: v.boxes(drawn.shades)})
	blocks = slices.Concat(blocks, form.Text(form.Paragraph, 0, strings.Join(turned, "\n")), notes.blocks())

	size := value(f.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: page})).Rect
	scanned := len(glyphs) < fewLetters && drawn.pictured > rectOf(size.Left, size.Top, size.Right, size.Bottom).area()/2
	if scanned || len(glyphs) == 0 && drawn.objects > 0 {
		return reading{blocks: blocks, unread: true}
	}
	return reading{blocks: blocks, picture: largePictures(drawn.images, glyphs)}
}

// largePictures passes over an image with text on it, which is a background or a scan that has been through OCR.
func largePictures(images []rect, glyphs []glyph) (all rect) {
	const centimetre = 72 / 2.54
	for _, r := range images {
		covered := func(g glyph) bool {
			return g.x0 > r.x0 && g.x1 < r.x1 && min(g.y0, g.y1) > r.y0 && max(g.y0, g.y1) < r.y1
		}
		if form.IsLarge((r.x1-r.x0)/centimetre, (r.y1-r.y0)/centimetre) && !slices.ContainsFunc(glyphs, covered) {
			all = cmp.Or(all, r)
			all = rect{min(all.x0, r.x0), min(all.y0, r.y0), max(all.x1, r.x1), max(all.y1, r.y1)}
		}
	}
	return all
}

// frame returns the pixels to show of a page that is drawn within bounds: its large pictures if its text was read, or else all.
func (f *file) frame(page requests.Page, bounds image.Rectangle) image.Rectangle {
	r := f.readPage(page).picture
	pixel := func(x, y float64) image.Point {
		p := value(f.FPDF_PageToDevice(&requests.FPDF_PageToDevice{Page: page, SizeX: bounds.Dx(), SizeY: bounds.Dy(), PageX: x, PageY: y}))
		return image.Pt(p.DeviceX, p.DeviceY)
	}
	return cmp.Or(image.Rectangle{Min: pixel(r.x0, r.y0), Max: pixel(r.x1, r.y1)}.Canon().Intersect(bounds), bounds)
}

// onWhite lays a page on paper, since JPEG would show what is transparent as black.
func onWhite(page image.Image, frame image.Rectangle) image.Image {
	paper := image.NewRGBA(frame)
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, page, paper.Rect.Min, draw.Over)
	return paper
}
