package office

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// sameHeight is how far apart, in English Metric Units, the tops of two shapes in a row may be: half a centimetre.
const sameHeight = 180_000

// A slide reads one slide, or its page of notes.
type slide struct {
	part
	title    string
	pictures bool
}

// slides names the parts in the order of the show.
func (f File) slides() (names []string) {
	for id := range f.main.archive.Tree(f.main.name).Child("sldIdLst").All("sldId") {
		names = append(names, f.main.byID[id.Ref("id")])
	}
	return names
}

// Slides reads a PPTX file.
func (f File) Slides() (form.Document, error) {
	archive, doc := f.main.archive, form.Document{}
	for i, name := range f.slides() {
		root := archive.Tree(name)
		if shown := root.Attr("show"); shown != "" && !isTrue(shown) {
			doc.Hidden++
			continue
		}
		s := &slide{part: openPart(archive, name)}
		body := s.shapes(root.Child("cSld", "spTree"))
		hasWords := slices.ContainsFunc(body, func(b form.Block) bool { return b.Kind != form.Note })
		if root == nil || s.pictures && !hasWords {
			doc.Unread = append(doc.Unread, i+1)
		}
		doc.Title = cmp.Or(doc.Title, s.title)
		doc.Blocks = append(doc.Blocks, slices.Concat(
			form.Text(form.Place, 0, fmt.Sprint("slide ", i+1)), form.Text(form.Heading, 1, s.title), body, s.notes())...)
	}
	doc.Title = cmp.Or(doc.Title, f.title) // which is often that of the template
	return doc, archive.Err()
}

// Picture returns the largest picture file on a slide, from 1, or nil.
func (f File) Picture(number int) (largest []byte) {
	names := f.slides()
	if number < 1 || number > len(names) {
		return nil
	}
	for _, name := range openPart(f.main.archive, names[number-1]).byType["image"] {
		if data := f.main.archive.Bytes(name); len(data) > len(largest) {
			largest = data
		}
	}
	return largest
}

func (s *slide) notes() []form.Block {
	page := openPart(s.archive, s.related("notesSlide"))
	var blocks []form.Block
	for shape := range s.tree("notesSlide").All("sp") {
		if holder := shape.First("ph"); holder == nil || holder.Attr("type") == "body" {
			blocks = append(blocks, page.text(shape.Child("txBody"), false)...)
		}
	}
	return form.Labelled("Speaker's notes", blocks)
}

// shapes reads a group from the top left, since the file has them in the order in which they are stacked.
func (s *slide) shapes(group *zipped.Node) (blocks []form.Block) {
	for _, n := range inReadingOrder(group.Children()) {
		about := n.First("cNvPr")
		if isTrue(about.Attr("hidden")) {
			continue
		}
		switch n.Name {
		case "grpSp":
			blocks = append(blocks, s.shapes(n)...)
		case "AlternateContent":
			blocks = append(blocks, s.shapes(n.Child("Choice"))...)
		case "sp":
			blocks = append(blocks, s.shape(n)...)
		case "pic":
			var line form.Line
			line.Picture(about.Attr("descr"))
			s.pictures, blocks = true, append(blocks, form.Text(form.Note, 0, line.String())...)
		case "graphicFrame":
			for _, content := range n.First("graphicData").Children() {
				blocks = append(blocks, s.graphic(content)...)
			}
		}
	}
	return blocks
}

func (s *slide) shape(n *zipped.Node) []form.Block {
	holder, body := n.First("ph"), n.Child("txBody")
	switch kind := holder.Attr("type"); {
	case kind == "sldNum":
		return nil
	case (kind == "title" || kind == "ctrTitle") && s.title == "":
		s.title = form.Flat(s.text(body, false))
		return nil
	default:
		return s.text(body, holder != nil && (kind == "" || kind == "body"))
	}
}

// inReadingOrder puts first, as they come, the shapes that take their place from the slide's layout.
func inReadingOrder(nodes []*zipped.Node) []*zipped.Node {
	type placed struct {
		*zipped.Node
		top, left int
	}
	var shapes []placed
	for _, n := range nodes {
		if corner := n.First("off"); corner != nil {
			shapes = append(shapes, placed{n, corner.Int("y"), corner.Int("x")})
		} else if n.Name != "" {
			shapes = append(shapes, placed{n, math.MinInt32, 0})
		}
	}
	slices.SortStableFunc(shapes, func(a, b placed) int { return cmp.Compare(a.top, b.top) })
	for i := 1; i < len(shapes); i++ {
		if shapes[i].top < shapes[i-1].top+sameHeight {
			shapes[i].top = shapes[i-1].top
		}
	}
	slices.SortStableFunc(shapes, func(a, b placed) int { return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(a.left, b.left)) })
	ordered := make([]*zipped.Node, len(shapes))
	for i, s := range shapes {
		ordered[i] = s.Node
	}
	return ordered
}
