package office

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// A word reads a Word document.
type word struct {
	part      // the one being read
	styles    styles
	numbering numbering
	notes     map[string]note // by the name of their element, and id
	noted     int
	fields    []field // those that are open, which may be from an earlier paragraph
	title     string
	pictures  int
	large     form.Pictures // nil outside the body
}

type note struct {
	part
	*zipped.Node
}

// Word reads a DOCX file as it would be with every tracked change accepted.
func (f File) Word() (form.Document, error) {
	archive := f.main.archive
	w := &word{part: f.main, styles: readStyles(f.main.tree("styles")), notes: map[string]note{}, large: form.Pictures{}}
	w.numbering = readNumbering(f.main.tree("numbering"))
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		holder := openPart(archive, f.main.related(kind+"s"))
		for n := range f.main.tree(kind + "s").All(kind) {
			w.notes[kind+n.Attr("id")] = note{holder, n}
		}
	}
	var body []form.Block
	for n := range archive.Within(f.main.name, "body") {
		body = append(body, w.block(n)...)
	}
	doc := form.Document{Title: cmp.Or(w.title, f.title), Pictures: w.large}
	if len(body) == 0 && w.pictures > 0 {
		doc.Unread = []int{1}
	}
	doc.Blocks = slices.Concat(w.margins("header", "Page header"), w.margins("footer", "Page footer"), body)
	return doc, archive.Err()
}

// margins returns each different header or footer once.
func (w *word) margins(kind, label string) (blocks []form.Block) {
	seen := map[string]bool{}
	for _, name := range w.byType[kind] {
		found := w.elsewhere(openPart(w.archive, name), w.archive.Tree(name))
		if text := form.Flat(found); !seen[text] && strings.ContainsFunc(text, unicode.IsLetter) {
			seen[text], blocks = true, append(blocks, form.Labelled(label, found)...)
		}
	}
	return blocks
}

// elsewhere reads an element of another part. No note is looked up from there, so that none can refer to itself.
func (w *word) elsewhere(p part, n *zipped.Node) []form.Block {
	other := word{part: p, styles: w.styles, numbering: w.numbering}
	return other.blocks(n)
}

func (w *word) blocks(parent *zipped.Node) (blocks []form.Block) {
	for _, n := range parent.Children() {
		blocks = append(blocks, w.block(n)...)
	}
	return blocks
}

func (w *word) block(n *zipped.Node) []form.Block {
	switch {
	case unseen(n):
		return nil
	case n.Name == "p":
		return w.paragraph(n)
	case n.Name == "tbl":
		return w.table(n)
	case n.Name == "altChunk":
		return form.Text(form.Paragraph, 0, "[an embedded file, not read]")
	}
	return w.blocks(n)
}

// unseen reports whether an element is deleted, a repeat for old programs, or a prompt in a field that nobody filled in.
func unseen(n *zipped.Node) bool {
	return n.Name == "del" || n.Name == "moveFrom" || n.Name == "Fallback" || n.Name == "sdt" && isOn(n.Child("sdtPr", "showingPlcHdr"))
}

func (w *word) paragraph(p *zipped.Node) []form.Block {
	own := p.Child("pPr")
	styleID := own.Child("pStyle").Attr("val")
	var line form.Line
	w.inline(&line, p, w.styles.look(form.Style{}, styleID))
	text := strings.TrimSpace(line.String())
	if text == "" && (own.Child("rPr", "del") != nil || own.Child("rPr", "moveFrom") != nil) {
		return line.After // the paragraph itself is deleted, so it takes no number
	}
	property := func(path ...string) *zipped.Node {
		return cmp.Or(own.Child(path...), w.styles.property(styleID, path...))
	}
	depth := min(max(property("numPr", "ilvl").Int("val"), 0), form.Depths-1)
	marker := w.numbering.next(property("numPr", "numId").Attr("val"), depth)
	if w.title == "" && w.styles.name(styleID) == "title" {
		w.title = text
	}
	switch rank := w.styles.rank(styleID, property("outlineLvl")); {
	case text == "":
		return line.After
	case rank > 0:
		return append(form.Text(form.Heading, rank, strings.TrimPrefix(marker, "-")+" "+text), line.After...)
	case marker != "":
		return append(form.Listed(depth, marker, text), line.After...)
	}
	return append(form.Text(form.Paragraph, 0, text), line.After...)
}

func (w *word) table(t *zipped.Node) []form.Block {
	var grid form.Grid
	above := map[int]int{} // the last cell to start in each column
	row := 0
	for tr := range t.All("tr") {
		if tr.Child("trPr", "del") != nil {
			continue
		}
		column := max(tr.Child("trPr", "gridBefore").Int("val"), 0)
		for tc := range tr.All("tc") {
			across, merge := max(tc.Child("tcPr", "gridSpan").Int("val"), 1), tc.Child("tcPr", "vMerge")
			if i, ok := above[column]; ok && merge != nil && merge.Attr("val") != "restart" {
				grid.Cells[i].Down = row - grid.Cells[i].Row + 1
			} else {
				above[column] = len(grid.Cells)
				grid.Cells = append(grid.Cells, form.Cell{Row: row, Column: column, Across: across, Blocks: w.blocks(tc)})
			}
			column += across
		}
		row++
	}
	return grid.Blocks()
}
