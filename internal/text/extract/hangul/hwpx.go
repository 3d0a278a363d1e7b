package hangul

import (
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

func sectionPart(i int) string { return fmt.Sprintf("Contents/section%d.xml", i) }

// IsHWPX reports whether an archive is for [ReadHWPX].
func IsHWPX(archive *zipped.Archive) bool { return archive.Has(sectionPart(0)) }

type hwpx struct {
	document
	deleting bool // a tracked deletion is open, perhaps from an earlier paragraph
	pictures int
	archive  *zipped.Archive
}

// ReadHWPX reads a file as it would be with every tracked change accepted.
func ReadHWPX(archive *zipped.Archive) (form.Document, error) {
	if archive.Tree("META-INF/manifest.xml").First("encryption-data") != nil {
		return form.Document{}, errPassword
	}
	x := &hwpx{document: newDocument(), archive: archive}
	x.readHeader(archive.Tree("Contents/header.xml"))
	doc := form.Document{Pictures: x.large} // the title among its properties is whatever its first line once was
	for i := 0; archive.Has(sectionPart(i)); i++ {
		for p := range archive.Within(sectionPart(i), "sec") {
			doc.Blocks = append(doc.Blocks, x.paragraph(p)...)
		}
	}
	if len(doc.Blocks) == 0 && x.pictures > 0 {
		doc.Unread = []int{1}
	}
	return doc, archive.Err()
}

func (x *hwpx) readHeader(header *zipped.Node) {
	for n := range header.All("charPr") {
		stroke := n.Child("strikeout").Attr("shape") // some versions write 3D for none
		x.looks[n.Int("id")] = form.Style{Gone: stroke != "" && stroke != "NONE" && !strings.Contains(stroke, "3D"),
			Raised: n.Child("supscript") != nil, Lowered: n.Child("subscript") != nil}
	}
	for n := range header.All("paraPr") {
		h := n.First("heading")
		mark := slices.Index([]string{"NONE", "OUTLINE", "NUMBER", "BULLET"}, h.Attr("type"))
		x.shapes[n.Int("id")] = shape{max(mark, unmarked), min(max(h.Int("level"), 0), form.Depths-1), h.Int("idRef")}
	}
	for n := range header.All("numbering") {
		l := &list{}
		for head := range n.All("paraHead") {
			var numeral form.Numeral
			for _, known := range numerals {
				if known.name == head.Attr("numFormat") {
					numeral = known.Numeral
				}
			}
			if depth := head.Int("level") - 1; depth >= 0 && depth < form.Depths {
				l.levels[depth] = level(depth, head.Text(), numeral, head.Int("start"))
			}
		}
		x.lists[n.Int("id")] = l
	}
}

func (x *hwpx) paragraph(p *zipped.Node) []form.Block {
	var line form.Line
	for run := range p.All("run") {
		x.inline(&line, run, run.Int("charPrIDRef"))
	}
	x.link = ""
	return x.document.paragraph(p.Int("paraPrIDRef"), &line)
}

func (x *hwpx) paragraphs(parent *zipped.Node) []form.Block {
	return x.within(func() (blocks []form.Block) {
		for p := range parent.All("p") {
			blocks = append(blocks, x.paragraph(p)...)
		}
		return blocks
	})
}

func (x *hwpx) inline(line *form.Line, parent *zipped.Node, look int) {
	for _, n := range parent.Children() {
		style := x.look(look)
		style.Gone = style.Gone || x.deleting
		switch n.Name {
		case "":
			if parent.Name == "t" || parent.Name == "mainText" { // any other is a command or a description
				line.Add(n.Text(), style)
			}
		case "deleteBegin", "deleteEnd":
			x.deleting = n.Name == "deleteBegin"
		case "tab":
			line.Add("\t", style)
		case "lineBreak":
			line.Add("\n", style)
		case "nbSpace", "fwSpace":
			line.Add(" ", style)
		case "hyphen":
			line.Add("-", style)
		case "compose":
			line.Add(n.Attr("composeText"), style)
		case "equation":
			line.Add(" "+n.Child("script").Text()+" ", style)
		case "checkBtn", "radioBtn":
			line.Add(form.Checkbox(n.Attr("value") == "CHECKED")+n.Attr("caption")+" ", style)
		case "autoNum":
			if kind := n.Attr("numType"); kind == "TABLE" || kind == "PICTURE" || kind == "EQUATION" {
				line.Add(n.Attr("num"), style)
			}
		default:
			if !x.control(line, n) {
				x.inline(line, n, look)
			}
		}
	}
}

// control reports whether it has dealt with an element and all within it.
func (x *hwpx) control(line *form.Line, n *zipped.Node) bool {
	switch n.Name {
	case "secPr":
		x.outline = n.Int("outlineShapeIDRef")
	case "fieldBegin":
		for p := range n.All("stringParam") {
			if n.Attr("type") == "HYPERLINK" && p.Attr("name") == "Command" {
				x.link = address(p.Text())
			}
		}
	case "fieldEnd":
		x.link = ""
	case "hiddenComment", "default": // the second repeats a drawing for old programs
	case "footNote", "endNote":
		x.note(line, x.paragraphs(n))
	case "header", "footer":
		x.margin(line, "Page "+n.Name, x.paragraphs(n))
	case "subList":
		line.After = append(line.After, x.paragraphs(n)...)
	case "tbl":
		line.After = append(line.After, x.table(n)...)
	case "pic":
		x.pictures++
		x.picture(line, n.Child("sz").Int("width"), n.Child("sz").Int("height"), x.loader(n.Child("img").Attr("binaryItemIDRef")))
		return false
	default:
		return false
	}
	return true
}

func (x *hwpx) loader(id string) func() []byte {
	return func() []byte {
		for item := range x.archive.Tree("Contents/content.hpf").All("item") {
			if item.Attr("id") == id {
				return x.archive.Bytes(item.Attr("href"))
			}
		}
		return nil
	}
}

func (x *hwpx) table(t *zipped.Node) []form.Block {
	caption := x.paragraphs(t.Child("caption"))
	var grid form.Grid
	for _, tr := range t.Children() {
		if tr.Name != "tr" {
			continue
		}
		for tc := range tr.All("tc") {
			at, span := tc.Child("cellAddr"), tc.Child("cellSpan")
			if at == nil {
				grid.Append(span.Int("rowSpan"), span.Int("colSpan"), x.paragraphs(tc))
				continue
			}
			grid.Cells = append(grid.Cells, form.Cell{Row: at.Int("rowAddr"), Column: at.Int("colAddr"),
				Down: span.Int("rowSpan"), Across: span.Int("colSpan"), Blocks: x.paragraphs(tc)})
		}
		grid.EndRow()
	}
	return append(caption, grid.Blocks()...)
}
