package chart

import (
	"fmt"
	"strings"

	"github.com/go-analyze/charts"
	"github.com/golang/freetype/truetype"
)

// Sizes are in pixels, and text sizes in points.
const (
	width, plotHeight   = 1100, 540
	margin, gap         = 32, 10
	lineHeight          = 24
	textSize, titleSize = 13, 18
)

// Alignments are the share of a text's width that lies left of its anchor.
const left, centre, right = 0, 0.5, 1

var (
	ink   = charts.Color{R: 40, G: 44, B: 52, A: 255}
	muted = charts.Color{R: 100, G: 106, B: 116, A: 255}
	faint = charts.Color{R: 226, G: 229, B: 234, A: 255}
	// palette is Okabe and Ito's, for colour-blind readers, with wine for yellow.
	palette = [maxSeries]string{"#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#882255", "#555555"}
)

func colour(i int) charts.Color { return charts.ColorFromHex(palette[i]) }

// A canvas lays charts out on the library's painter. The library's own charts
// space dates evenly and leave out crowded labels.
type canvas struct {
	*charts.Painter
	font  *truetype.Font
	title string
	notes []string
}

type box struct{ left, top, right, bottom int }

func (c *canvas) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *canvas) resize(height int) {
	c.Painter = charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputPNG, Width: width, Height: height, Font: c.font})
}

func (c *canvas) style(size float64, tone charts.Color) charts.FontStyle {
	return charts.FontStyle{Font: c.font, FontSize: size, FontColor: tone}
}

func (c *canvas) measure(s string, size float64) int {
	if c.Painter == nil {
		c.resize(1)
	}
	return c.MeasureText(s, 0, c.style(size, ink)).Width()
}

func (c *canvas) widest(labels []string) (w int) {
	for _, l := range labels {
		w = max(w, c.measure(l, textSize))
	}
	return w
}

// fit shortens s in the middle, since similar labels tend to differ at an end.
func (c *canvas) fit(s string, size float64, room int) string {
	runes := []rune(s)
	for keep := min(len(runes), 150); keep > 1 && (len(s) > 600 || c.measure(s, size) > room); keep -= 1 + keep/30 {
		s = strings.TrimSpace(string(runes[:keep-keep/3])) + "…" + strings.TrimSpace(string(runes[len(runes)-keep/3:]))
	}
	return s
}

func (c *canvas) fitAll(labels []string, room int) []string {
	fitted := make([]string, len(labels))
	for i, l := range labels {
		fitted[i] = c.fit(l, textSize, room)
	}
	return fitted
}

// write draws s with the middle of its height at y.
func (c *canvas) write(s string, x, y int, align float64, tone charts.Color) {
	c.Text(s, x-int(align*float64(c.measure(s, textSize))), y+6, 0, c.style(textSize, tone))
}

func (c *canvas) rule(x1, y1, x2, y2 int, tone charts.Color) {
	c.LineStroke([]charts.Point{{X: x1, Y: y1}, {X: x2, Y: y2}}, tone, 1)
}

func (c *canvas) rect(b box, tone charts.Color) {
	c.FilledRect(b.left, b.top, b.right, b.bottom, tone, tone, 0)
}

// begin draws the title, legend and notes round an area of the given height, and
// returns the area. Notes are in the picture because it is passed on without them.
func (c *canvas) begin(legend []series, height int) box {
	type entry struct {
		name string
		x, y int
	}
	var entries []entry
	x, y := margin, margin+2*lineHeight
	for _, s := range legend {
		name := c.fit(s.name, textSize, width/3)
		w := c.measure(name, textSize) + 2*lineHeight
		if x+w > width {
			x, y = margin, y+lineHeight
		}
		entries, x = append(entries, entry{name, x, y}), x+w
	}
	area := box{margin, y + lineHeight, width - margin, y + lineHeight + height}
	total := area.bottom + len(c.notes)*lineHeight + margin
	c.resize(total)
	c.rect(box{0, 0, width, total}, charts.ColorWhite)
	c.Text(c.fit(c.title, titleSize, width-2*margin), margin, margin+16, 0, c.style(titleSize, ink))
	for i, e := range entries {
		c.rect(box{e.x, e.y - 7, e.x + 14, e.y + 7}, colour(i))
		c.write(e.name, e.x+20, e.y, left, ink)
	}
	for i, note := range c.notes {
		c.write(c.fit(note, textSize, width-2*margin), margin, area.bottom+(i+1)*lineHeight-gap/2, left, muted)
	}
	return area
}

// noteValues adds the notes that bars and lines share.
func (c *canvas) noteValues(d *data) {
	if n := len(d.labels)*len(d.series) - len(d.values()); n > 0 {
		c.note("Missing values (%d) are left as gaps, not drawn as zero.", n)
	}
	if d.lopsided() {
		c.note("The series differ greatly in size, so the smaller are hard to read on one axis.")
	}
}
