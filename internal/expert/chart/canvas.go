package chart

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"strings"

	"github.com/go-analyze/charts"
	"github.com/golang/freetype/truetype"
)

// Sizes are in pixels, and text sizes in points.
const (
	width, plotHeight   = 1100, 540
	margin, gap         = 32, 10
	room                = width - 2*margin
	lineHeight          = 26
	textSize, titleSize = 14, 19
)

var (
	ink   = charts.Color{R: 40, G: 44, B: 52, A: 255}
	muted = charts.Color{R: 100, G: 106, B: 116, A: 255}
	faint = charts.Color{R: 226, G: 229, B: 234, A: 255}
	// palette is Okabe and Ito's, for colour-blind readers, with wine for yellow.
	palette = [maxSeries]string{"#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#882255", "#555555"}
)

func theme() charts.ColorPalette {
	var colours []charts.Color
	for _, hex := range palette {
		colours = append(colours, charts.ColorFromHex(hex))
	}
	return charts.MakeTheme(charts.ThemeOption{BackgroundColor: charts.ColorWhite, TextColor: ink, AxisStrokeColor: muted,
		AxisSplitLineColor: faint, SeriesColors: colours})
}

// A canvas is the picture: a title, a legend, a plot that the library lays out, and footnotes.
type canvas struct {
	font  *truetype.Font
	title string
	// subtitle and caption name the values above the plot and the labels below it.
	subtitle, caption string
	footnotes         []string // in the picture too, because it is passed on without its message

	wider   int // than usual
	painter *charts.Painter
	plot    charts.Box
	inset   image.Image // the plot, if the painter did not draw it
}

func (c *canvas) style(size float64, tone charts.Color) charts.FontStyle {
	return charts.FontStyle{Font: c.font, FontSize: size, FontColor: tone}
}

func (c *canvas) resize(height int) {
	c.painter = charts.NewPainter(charts.PainterOptions{Width: width + c.wider, Height: height, Font: c.font, Theme: theme()})
}

func (c *canvas) measure(s string, size float64) int {
	if c.painter == nil {
		c.resize(1)
	}
	return c.painter.MeasureText(s, 0, c.style(size, ink)).Width()
}

func (c *canvas) widest(labels []string) (w int) {
	for _, l := range labels {
		w = max(w, c.measure(l, textSize))
	}
	return w
}

func (c *canvas) widestValue(values []float64) (w int) {
	for _, v := range values {
		w = max(w, c.measure(valueLabel(v), textSize))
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

// fitAll shortens labels. Those that would then look alike lose the words that they share instead.
func (c *canvas) fitAll(labels []string, room int) []string {
	fitted, alike := make([]string, len(labels)), map[string][]int{}
	for i, l := range labels {
		fitted[i] = c.fit(l, textSize, room)
		alike[fitted[i]] = append(alike[fitted[i]], i)
	}
	for _, group := range alike {
		if len(group) > 1 {
			for n, l := range distinctParts(pick(labels, group)) {
				fitted[group[n]] = c.fit(l, textSize, room)
			}
		}
	}
	return fitted
}

// distinctParts puts an ellipsis for the start and the end that all labels share, cutting between words.
func distinctParts(labels []string) []string {
	start, end := labels[0], labels[0]
	for _, l := range labels {
		for !strings.HasPrefix(l, start) {
			start = start[:len(start)-1]
		}
	}
	const breaks = " /_-.,:"
	start = start[:strings.LastIndexAny(start, breaks)+1]
	for _, l := range labels {
		for !strings.HasSuffix(l[len(start):], end) {
			end = end[1:]
		}
	}
	end = strings.TrimLeftFunc(end, func(r rune) bool { return !strings.ContainsRune(breaks, r) })
	dots := func(cut string) string { return strings.Repeat("…", min(1, len(cut))) }
	parts := make([]string, len(labels))
	for i, l := range labels {
		parts[i] = dots(start) + l[len(start):len(l)-len(end)] + dots(end)
	}
	return parts
}

// begin draws all that surrounds a plot of the given height, and returns the painter for the plot.
func (c *canvas) begin(legend []string, height int) (*charts.Painter, error) {
	const swatch = 60 // what the library sets beside each name
	top := margin + lineHeight + gap
	if c.subtitle != "" {
		top += lineHeight
	}
	legendBox := charts.NewBox(margin, top, width-margin, top)
	if len(legend) > 1 {
		legend = c.fitAll(legend, room/min(len(legend), maxSeries/2)-swatch)
		legendBox.Bottom += lineHeight * (1 + min(1, (c.measure(strings.Join(legend, ""), textSize)+len(legend)*swatch)/room))
	}
	c.plot = charts.NewBox(0, legendBox.Bottom, width+c.wider, legendBox.Bottom+height)
	bottom := c.plot.Bottom
	if c.caption != "" {
		bottom += lineHeight + gap
	}
	total := bottom + len(c.footnotes)*lineHeight + margin/2
	c.resize(total)
	c.painter.FilledRect(0, 0, width+c.wider, total, charts.ColorWhite, charts.ColorWhite, 0)
	c.painter.Text(c.fit(c.title, titleSize, room), margin, margin+16, 0, c.style(titleSize, ink))
	c.painter.Text(c.fit(c.subtitle, textSize, room), margin, margin+16+lineHeight, 0, c.style(textSize, muted))
	// The library would set the caption so close to the labels that it reads as part of one.
	caption := c.fit(c.caption, textSize, room/2)
	c.painter.Text(caption, (width+c.wider-c.measure(caption, textSize))/2, bottom-2*gap, 0, c.style(textSize, muted))
	for i, note := range c.footnotes {
		c.painter.Text(c.fit(note, textSize-1, room), margin, bottom+(i+1)*lineHeight-gap/2, 0, c.style(textSize-1, muted))
	}
	plot := c.painter.Child(charts.PainterBoxOption(c.plot))
	if len(legend) < 2 {
		return plot, nil
	}
	// The library draws a legend only as part of a chart, so this is a chart with nothing else.
	named := charts.NewSeriesListBar(make([][]float64, len(legend)), charts.BarSeriesOption{Names: legend})
	bare := charts.NewBarChartOptionWithSeries(named)
	bare.Theme, bare.Padding, bare.CategoryAxis.Show, bare.ValueAxis[0].Show = theme(), charts.Box{}, new(false), new(false)
	bare.Legend = charts.LegendOption{FontStyle: c.style(textSize, ink), Offset: charts.OffsetLeft, OverlayChart: new(true)}
	return plot, c.painter.Child(charts.PainterBoxOption(legendBox)).BarChart(bare)
}

func (c *canvas) encode() ([]byte, error) {
	file, err := c.painter.Bytes()
	if err != nil || c.inset == nil {
		return file, err
	}
	frame, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	whole := image.NewRGBA(frame.Bounds())
	draw.Draw(whole, whole.Rect, frame, image.Point{}, draw.Src)
	draw.Draw(whole, image.Rect(c.plot.Left, c.plot.Top, c.plot.Right, c.plot.Bottom), c.inset, image.Point{}, draw.Over)
	var out bytes.Buffer
	err = png.Encode(&out, whole)
	return out.Bytes(), err
}
