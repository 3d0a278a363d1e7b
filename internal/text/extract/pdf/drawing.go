package pdf

import (
	"math"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

const (
	// maxLooks bounds the objects and segments that are looked at on a page.
	maxLooks   = 40_000
	maxNesting = 8
	// thin is the most points across that a rule may be.
	thin = 3
)

// A drawing is what a page shows apart from text.
type drawing struct {
	*file
	objects  int
	rules    []rect
	shades   []rect
	pictured float64 // the area of its pictures
	images   []rect
	until    int // the file's count of handles at which to stop
}

type matrix struct{ a, b, c, d, e, f float64 }

func (m matrix) apply(x, y float64) (float64, float64) {
	return m.a*x + m.c*y + m.e, m.b*x + m.d*y + m.f
}

// within is the matrix that applies inner, and then m.
func (m matrix) within(inner structs.FPDF_FS_MATRIX) (n matrix) {
	turn := matrix{a: m.a, b: m.b, c: m.c, d: m.d}
	n.a, n.b = turn.apply(float64(inner.A), float64(inner.B))
	n.c, n.d = turn.apply(float64(inner.C), float64(inner.D))
	n.e, n.f = m.apply(float64(inner.E), float64(inner.F))
	return n
}

func (f *file) drawing(page requests.Page) drawing {
	d := drawing{file: f, until: f.handles + maxLooks}
	d.objects = value(f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count
	for i := 0; i < d.objects && d.look(); i++ {
		d.object(value(f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})).PageObject, matrix{a: 1, d: 1}, 0)
	}
	return d
}

func (d *drawing) look() bool {
	d.handles++
	return d.handles < d.until
}

func (d *drawing) object(o references.FPDF_PAGEOBJECT, outer matrix, depth int) {
	kind := value(d.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: o})).Type
	if kind == enums.FPDF_PAGEOBJ_TEXT {
		return
	}
	m := outer.within(value(d.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: o})).Matrix)
	switch kind {
	case enums.FPDF_PAGEOBJ_IMAGE:
		d.pictured += math.Abs(m.a*m.d - m.b*m.c)
		x, y := m.apply(1, 1)
		d.images = append(d.images, rect{min(m.e, x), min(m.f, y), max(m.e, x), max(m.f, y)})
	case enums.FPDF_PAGEOBJ_PATH:
		d.path(o, m)
	case enums.FPDF_PAGEOBJ_FORM:
		count := value(d.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: o})).Count
		for i := 0; i < count && depth < maxNesting && d.look(); i++ {
			d.object(value(d.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: o, Index: uint64(i)})).PageObject, m, depth+1)
		}
	}
}

// path takes as rules the straight strokes of a path, and its filled parts that are as thin as one.
func (d *drawing) path(o references.FPDF_PAGEOBJECT, m matrix) {
	stroked := value(d.FPDFPath_GetDrawMode(&requests.FPDFPath_GetDrawMode{PageObject: o})).Stroke
	count := value(d.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: o})).Count
	var x0, y0 float64
	var part rect // the bounds of the piece since the pen was put down
	for i := 0; i < count && d.look(); i++ {
		segment := value(d.FPDFPath_GetPathSegment(&requests.FPDFPath_GetPathSegment{PageObject: o, Index: i})).PathSegment
		point := value(d.FPDFPathSegment_GetPoint(&requests.FPDFPathSegment_GetPoint{PathSegment: segment}))
		x, y := m.apply(float64(point.X), float64(point.Y))
		switch kind := value(d.FPDFPathSegment_GetType(&requests.FPDFPathSegment_GetType{PathSegment: segment})).Type; {
		case kind == enums.FPDF_SEGMENT_MOVETO:
			d.fill(part, !stroked)
			part = rect{x, y, x, y}
		case kind == enums.FPDF_SEGMENT_LINETO:
			d.rule(rect{x0, y0, x, y}, 1, stroked)
		case !stroked: // a letter or a picture in outline
			return
		}
		x0, y0, part = x, y, rect{min(part.x0, x), min(part.y0, y), max(part.x1, x), max(part.y1, y)}
	}
	d.fill(part, !stroked)
}

func (d *drawing) fill(r rect, drawn bool) {
	if drawn && min(r.x1-r.x0, r.y1-r.y0) > thin {
		d.shades = append(d.shades, r)
	}
	d.rule(r, thin, drawn)
}

func (d *drawing) rule(r rect, thickest float64, drawn bool) {
	width, height := math.Abs(r.x1-r.x0), math.Abs(r.y1-r.y0)
	if drawn && min(width, height) <= thickest && max(width, height) > thin && max(width, height) < 1e5 {
		d.rules = append(d.rules, r)
	}
}
