package samples

import (
	"fmt"
	"maps"
	"strings"
)

const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

// Root wraps XML in an element that declares the prefixes w and r.
func Root(name, content string) string {
	return `<?xml version="1.0" encoding="UTF-8"?><` + name + ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"` +
		` xmlns:r="` + relationships + `">` + content + `</` + name + `>`
}

// Relations writes a part that lists others, each given as "id type target".
func Relations(each ...string) string {
	var all string
	for _, relation := range each {
		words, mode := strings.Fields(relation), "Internal"
		if strings.Contains(words[2], ":") {
			mode = "External"
		}
		all += fmt.Sprintf(`<Relationship Id=%q Type="%s/%s" Target=%q TargetMode=%q/>`, words[0], relationships, words[1], words[2], mode)
	}
	return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + all + `</Relationships>`
}

// DOCX writes a Word file with this body, and further parts.
func DOCX(body string, more Parts) string {
	parts := Parts{
		"_rels/.rels":       Relations("main officeDocument word/document.xml"),
		"word/document.xml": Root("w:document", "<w:body>"+body+"</w:body>"),
	}
	maps.Copy(parts, more)
	return Zip(parts)
}

// Run is text in a Word paragraph.
func Run(text string) string { return `<w:r><w:t xml:space="preserve">` + text + `</w:t></w:r>` }

// Paragraph is one in a Word file.
func Paragraph(text string) string { return "<w:p>" + Run(text) + "</w:p>" }

// Heading is one of the first rank in a Word file.
func Heading(text string) string {
	return `<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>` + Run(text) + "</w:p>"
}

// Table is one in a Word file. Each row is cells parted by "|", and a cell that begins with "<" is XML.
func Table(rows ...string) string {
	table := "<w:tbl>"
	for _, row := range rows {
		table += "<w:tr>"
		for cell := range strings.SplitSeq(row, "|") {
			if !strings.HasPrefix(cell, "<") {
				cell = Paragraph(cell)
			}
			table += "<w:tc>" + cell + "</w:tc>"
		}
		table += "</w:tr>"
	}
	return table + "</w:tbl>"
}

// PPTX writes a PowerPoint file with a slide for each tree of shapes, and further parts. The parts' names run backwards.
func PPTX(more Parts, slides ...string) string {
	parts := Parts{"_rels/.rels": Relations("main officeDocument ppt/presentation.xml")}
	var ids string
	var related []string
	for i, shapes := range slides {
		name := fmt.Sprintf("slides/slide%d.xml", len(slides)-i)
		ids += fmt.Sprintf(`<sldId id="%d" r:id="s%d"/>`, 256+i, i)
		related = append(related, fmt.Sprintf("s%d slide %s", i, name))
		parts["ppt/"+name] = Root("sld", "<cSld><spTree>"+shapes+"</spTree></cSld>")
	}
	parts["ppt/presentation.xml"] = Root("presentation", "<sldIdLst>"+ids+"</sldIdLst>")
	parts["ppt/_rels/presentation.xml.rels"] = Relations(related...)
	maps.Copy(parts, more)
	return Zip(parts)
}

// Placeholder is a shape on a slide that its layout places, such as a "title" or a "body".
func Placeholder(kind, text string) string {
	return `<sp><nvSpPr><nvPr><ph type="` + kind + `"/></nvPr></nvSpPr><txBody><p><r><t>` + text + `</t></r></p></txBody></sp>`
}
