package office

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// text reads the paragraphs of a shape or a cell. Bulleted says what they are unless they say otherwise.
func (p part) text(body *zipped.Node, bulleted bool) (blocks []form.Block) {
	var counter form.Counter
	var levels [form.Depths]form.Level
	for paragraph := range body.All("p") {
		own, text := paragraph.Child("pPr"), p.runs(paragraph)
		depth := min(max(own.Int("lvl"), 0), form.Depths-1)
		switch number := own.Child("buAutoNum"); {
		case strings.TrimSpace(text) == "":
			continue
		case number != nil:
			if level := autoNumber(number); level != levels[depth] {
				levels[depth] = level
				counter.Restart(depth)
			}
			blocks = append(blocks, form.Listed(depth, counter.Next(&levels, depth), text)...)
			continue
		case own.Child("buChar") != nil, bulleted && own.Child("buNone") == nil:
			blocks = append(blocks, form.Listed(depth, "-", text)...)
		default:
			blocks = append(blocks, form.Text(form.Paragraph, 0, text)...)
		}
		counter.Restart(depth)
	}
	return blocks
}

// autoNumber reads a scheme such as "alphaLcParenR".
func autoNumber(n *zipped.Node) form.Level {
	level := form.Level{Pattern: "%1.", Start: cmp.Or(n.Int("startAt"), 1)}
	for suffix, pattern := range map[string]string{"Period": "%1.", "ParenR": "%1)", "ParenBoth": "(%1)", "Plain": "%1"} {
		if format, ok := strings.CutSuffix(n.Attr("type"), suffix); ok {
			level.Pattern, level.Numeral = pattern, numeral(format)
		}
	}
	return level
}

func (p part) runs(paragraph *zipped.Node) string {
	var line form.Line
	for _, n := range paragraph.Children() {
		switch look := n.Child("rPr"); n.Name {
		case "br":
			line.Add("\n", form.Style{})
		case "r", "fld":
			shift, _ := strconv.ParseFloat(strings.TrimSuffix(look.Attr("baseline"), "%"), 64)
			style := form.Style{Gone: cmp.Or(look.Attr("strike"), "noStrike") != "noStrike", Raised: shift > 0, Lowered: shift < 0}
			if link := look.Child("hlinkClick"); link.Attr("action") == "" { // an action leads to another slide
				style.Link = p.byID[link.Ref("id")]
			}
			line.Add(n.Child("t").Text(), style)
		default:
			line.Add(formula(n.First("oMath")), form.Style{})
		}
	}
	return line.String()
}

// graphic reads the table, chart or diagram that n is or refers to.
func (p part) graphic(n *zipped.Node) []form.Block {
	switch n.Name {
	case "tbl":
		return p.table(n)
	case "chart":
		return p.chart(p.archive.Tree(p.byID[n.Ref("id")]).Child("chart"))
	case "relIds":
		return part{}.text(p.archive.Tree(p.byID[n.Ref("dm")]), true)
	}
	return nil
}

func (p part) table(t *zipped.Node) []form.Block {
	var grid form.Grid
	row := 0
	for tr := range t.All("tr") {
		column := 0
		for tc := range tr.All("tc") {
			if !isTrue(tc.Attr("hMerge")) && !isTrue(tc.Attr("vMerge")) {
				cell := form.Cell{Row: row, Column: column, Down: tc.Int("rowSpan"), Across: tc.Int("gridSpan"), Blocks: p.text(tc, false)}
				grid.Cells = append(grid.Cells, cell)
			}
			column++
		}
		row++
	}
	return grid.Blocks()
}

// chart gives the figures that a chart was drawn from, with a column for each series.
func (p part) chart(chart *zipped.Node) []form.Block {
	var grid form.Grid
	put := func(row, column int, text string) {
		grid.Cells = append(grid.Cells, form.Cell{Row: row, Column: column, Blocks: form.Text(form.Paragraph, 0, text)})
	}
	column := 0
	for series := range chart.All("ser") {
		labels := cmp.Or(series.Child("cat"), series.Child("xVal"))
		if column == 0 || series.Child("xVal") != nil { // each series of a scatter chart has its own
			for index, text := range points(cmp.Or(labels.First("lvl"), labels)) {
				put(index+1, column, text)
			}
			column++
		}
		put(0, column, series.Child("tx").First("v").Text())
		for index, text := range points(cmp.Or(series.Child("val"), series.Child("yVal"))) {
			put(index+1, column, text)
		}
		column++
	}
	return append(form.Labelled("Chart", p.text(chart.Child("title"), false)), grid.Blocks()...)
}

// points returns a series' values by their index, with shares and dates as the chart shows them.
func points(series *zipped.Node) map[int]string {
	format, values := strings.ToLower(series.First("formatCode").Text()), map[int]string{}
	for point := range series.All("pt") {
		text := point.Child("v").Text()
		switch v, err := strconv.ParseFloat(text, 64); {
		case err != nil || format == "" || math.Abs(v) > 1e15:
		case strings.HasSuffix(format, "%"):
			text = plainNumber(v*100) + "%"
		case strings.Contains(format, "yy"):
			text = time.Date(1899, 12, 30+int(v), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		default:
			text = plainNumber(v)
		}
		values[max(point.Int("idx"), 0)] = text
	}
	return values
}

// plainNumber keeps the fifteen digits that Office does.
func plainNumber(v float64) string { return strconv.FormatFloat(v, 'g', 15, 64) }
