// Package webpage reads HTML as a browser shows it.
package webpage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

// Read keeps the whole of a file: unlike a page on the web, all of it was put there to be found.
func Read(text string) (form.Document, error) { return read(text, false) }

// ReadArticle drops what surrounds a page's article, and the addresses of its links within the site.
func ReadArticle(text string) (form.Document, error) { return read(text, true) }

func read(text string, article bool) (form.Document, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return form.Document{}, fmt.Errorf("its HTML is damaged: %w", err)
	}
	title := titleOf(root)
	simplify(root, article)
	if article && readability.CheckDocument(root) { // a list or a table of facts has no article to find
		if found, err := readability.FromDocument(root, nil); err == nil && found.Node != nil {
			root = found.Node
		}
	}
	return form.Document{Title: title, Blocks: blocks(root, form.Style{})}, nil
}

// A flow gathers blocks, and the line that is not yet one.
type flow struct {
	blocks []form.Block
	line   form.Line
}

func blocks(parent *html.Node, style form.Style) []form.Block {
	var f flow
	for n := range parent.ChildNodes() {
		f.add(n, style)
	}
	f.put(nil)
	return f.blocks
}

// put ends the line, and adds blocks after it.
func (f *flow) put(blocks []form.Block) {
	var lines []string
	for line := range strings.Lines(f.line.String()) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	f.blocks = append(append(f.blocks, form.Text(form.Paragraph, 0, strings.Join(lines, "\n"))...), blocks...)
	f.line = form.Line{}
}

func (f *flow) add(n *html.Node, style form.Style) {
	if n.Type == html.TextNode {
		f.line.Add(strings.ReplaceAll(n.Data, "\n", " "), style)
		return
	}
	switch n.DataAtom {
	case atom.Br:
		f.line.Add("\n", style)
	case atom.Img:
		f.line.Picture(attr(n, "alt"))
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		f.put(form.Text(form.Heading, int(n.Data[1]-'0'), form.Flat(blocks(n, style))))
	case atom.Ul, atom.Ol, atom.Menu:
		f.put(list(n, style))
	case atom.Table:
		f.put(table(n, style))
	case atom.Pre:
		f.put([]form.Block{{Kind: form.Code, Text: strings.Trim(verbatim(n), "\n")}})
	case atom.Blockquote:
		f.put(quoted(blocks(n, style)))
	case atom.P, atom.Div, atom.Li, atom.Dl, atom.Dt, atom.Dd, atom.Section, atom.Article, atom.Aside, atom.Header, atom.Footer,
		atom.Main, atom.Figure, atom.Figcaption, atom.Details, atom.Summary, atom.Address, atom.Fieldset, atom.Legend, atom.Form,
		atom.Center, atom.Hr:
		f.put(blocks(n, style))
	default:
		f.inline(n, style)
	}
}

func (f *flow) inline(n *html.Node, style form.Style) {
	edge := ""
	switch n.DataAtom {
	case atom.A:
		style.Link = attr(n, "href")
	case atom.Sup:
		style.Raised = true
	case atom.Sub:
		style.Lowered = true
	case atom.Code:
		edge = "`"
	case atom.Button, atom.Label:
		edge = " "
	}
	f.line.Add(edge, style)
	for c := range n.ChildNodes() {
		f.add(c, style)
	}
	f.line.Add(edge, style)
}

func verbatim(parent *html.Node) string {
	var text strings.Builder
	for n := range parent.Descendants() {
		switch {
		case n.Type == html.TextNode:
			text.WriteString(n.Data)
		case n.DataAtom == atom.Br, n.DataAtom == atom.Div && !strings.HasSuffix(text.String(), "\n"):
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func quoted(blocks []form.Block) []form.Block {
	for i, b := range blocks {
		if b.Kind == form.Paragraph {
			blocks[i].Kind = form.Quote
		}
	}
	return blocks
}

func list(parent *html.Node, style form.Style) (all []form.Block) {
	numeral := map[string]form.Numeral{"a": form.LowerLatin, "A": form.UpperLatin, "i": form.LowerRoman, "I": form.UpperRoman}
	next := number(parent, "start", 1)
	for n := range parent.ChildNodes() {
		var f flow
		f.add(n, style)
		f.put(nil)
		for i := range f.blocks {
			if f.blocks[i].Kind == form.Item {
				f.blocks[i].Level++
			}
		}
		if n.DataAtom == atom.Li {
			marker := "-"
			if next = number(n, "value", next); parent.DataAtom == atom.Ol {
				marker = numeral[attr(parent, "type")].Spell(next) + "."
			}
			next++
			if len(f.blocks) > 0 && f.blocks[0].Kind == form.Paragraph {
				f.blocks[0] = form.Block{Kind: form.Item, Text: marker + " " + f.blocks[0].Text}
			}
		}
		all = append(all, f.blocks...)
	}
	return all
}

func table(t *html.Node, style form.Style) (before []form.Block) {
	var grid form.Grid
	var rows, feet []*html.Node
	for n := range t.ChildNodes() {
		switch n.DataAtom {
		case atom.Caption:
			before = blocks(n, style)
		case atom.Tfoot:
			feet = slices.AppendSeq(feet, n.ChildNodes())
		default: // the parser puts every row in a group
			rows = slices.AppendSeq(rows, n.ChildNodes())
		}
	}
	for _, tr := range append(rows, feet...) {
		if tr.DataAtom != atom.Tr {
			continue
		}
		cells := slices.DeleteFunc(slices.Collect(tr.ChildNodes()), func(n *html.Node) bool { return n.Type != html.ElementNode })
		if len(grid.Cells) == 0 && len(cells) > 1 && tr.Parent.DataAtom != atom.Thead {
			grid.Headless = cells[0].DataAtom == atom.Th && cells[1].DataAtom == atom.Td
		}
		for _, cell := range cells {
			grid.Append(cmp.Or(number(cell, "rowspan", 1), len(rows)), number(cell, "colspan", 1), blocks(cell, style))
		}
		grid.EndRow()
	}
	return append(before, grid.Blocks()...)
}

func attr(n *html.Node, name string) string {
	value, _ := lookUp(n, name)
	return value
}

func lookUp(n *html.Node, name string) (value string, ok bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func number(n *html.Node, name string, otherwise int) int {
	if value, err := strconv.ParseInt(strings.TrimSpace(attr(n, name)), 10, 32); err == nil {
		return int(value)
	}
	return otherwise
}

func titleOf(root *html.Node) string {
	for n := range root.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" && n.FirstChild != nil {
			return n.FirstChild.Data
		}
	}
	return ""
}
