package office

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// A slide reads one slide, or its page of notes.
type slide struct {
	part
	title string
	// picture is the largest, and extent its size.
	picture string
	extent  *zipped.Node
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
	archive, doc := f.main.archive, form.Document{Pictures: form.Pictures{}}
	for i, name := range f.slides() {
		root := archive.Tree(name)
		if shown := root.Attr("show"); shown != "" && !isTrue(shown) {
			doc.Hidden++
			continue
		}
		s := &slide{part: openPart(archive, name)}
		body := s.shapes(root.Child("cSld", "spTree"))
		hasWords := slices.ContainsFunc(body, func(b form.Block) bool { return b.Kind != form.Note })
		if root == nil {
			doc.Unread = append(doc.Unread, i+1)
		} else if s.picture != "" && (isLarge(s.extent, 1.6) || !hasWords && isLarge(s.extent, 1)) {
			body = append(body, doc.Pictures.Add(i+1, s.loader(s.picture))...)
		}
		doc.Title = cmp.Or(doc.Title, s.title)
		doc.Blocks = append(doc.Blocks, slices.Concat(
			form.Text(form.Place, 0, fmt.Sprint("slide ", i+1)), form.Text(form.Heading, 1, s.title), body, s.notes(), s.comments())...)
	}
	doc.Title = cmp.Or(doc.Title, f.title) // which is often that of the template
	return doc, archive.Err()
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

// comments are plain text in older files, and paragraphs with replies in newer ones.
func (s *slide) comments() (blocks []form.Block) {
	for _, name := range s.byType["comments"] {
		for comment := range s.archive.Tree(name).All("cm") {
			said := slices.Concat(form.Text(form.Paragraph, 0, comment.Child("text").Text()), part{}.text(comment.Child("txBody"), false),
				form.Labelled("Reply", part{}.text(comment.Child("replyLst"), false)))
			blocks = append(blocks, form.Labelled("Comment", said)...)
		}
	}
	return blocks
}

// shapes reads a group from the top left, since the file has them in the order in which they are stacked.
func (s *slide) shapes(group *zipped.Node) []form.Block {
	var all []placed
	for _, n := range group.Children() {
		if isTrue(n.First("cNvPr").Attr("hidden")) {
			continue
		}
		if blocks := s.content(n); len(blocks) > 0 {
			all = append(all, place(n, blocks))
		}
	}
	return arrange(all)
}

func (s *slide) content(n *zipped.Node) (blocks []form.Block) {
	switch n.Name {
	case "grpSp":
		return s.shapes(n)
	case "AlternateContent":
		return s.shapes(n.Child("Choice"))
	case "sp":
		return s.shape(n)
	case "pic":
		if extent := n.First("xfrm").Child("ext"); extent.Int("cx")*extent.Int("cy") > s.extent.Int("cx")*s.extent.Int("cy") {
			s.picture, s.extent = s.byID[n.First("blip").Ref("embed")], extent
		}
		var line form.Line
		line.Picture(n.First("cNvPr").Attr("descr"))
		return form.Text(form.Note, 0, line.String())
	case "graphicFrame":
		for _, content := range n.First("graphicData").Children() {
			blocks = append(blocks, s.graphic(content)...)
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
