package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxIndents is how deep quotations and lists nest in the text. The converter
// writes each line again for every level.
const maxIndents = 8

// wholeHTML keeps the whole of a file: unlike a web page, all of it was put
// there to be found.
func wholeHTML(text string) (Document, error) {
	return convert(text, func(root *html.Node) *html.Node { return root })
}

func article(text string) (Document, error) {
	return convert(text, func(root *html.Node) *html.Node {
		if !readability.CheckDocument(root) {
			return root // a list or a table of facts has no article to find
		}
		found, err := readability.FromDocument(root, nil)
		if err != nil || found.Node == nil {
			return root
		}
		return found.Node
	})
}

// convert reads the part of a page that choose picks.
func convert(text string, choose func(root *html.Node) *html.Node) (Document, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return Document{}, fmt.Errorf("its HTML is damaged: %w", err)
	}
	title := titleOf(root)
	root = choose(root)
	simplify(root, 0)
	c := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin(
			table.WithHeaderPromotion(true),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		)),
	)
	c.Register.Renderer(heading, converter.PriorityEarly)
	md, err := c.ConvertNode(root)
	if err != nil {
		return Document{}, fmt.Errorf("its HTML is damaged: %w", err)
	}
	// The converter writes < and > as entities, which no renderer will undo here.
	doc, err := markdown(tidy(strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(string(md))))
	doc.Title = cmp.Or(title, doc.Title)
	return doc, err
}

// heading replaces the converter's own renderer, which with escaping off
// overwrites the byte before a final "#", as in "C#".
func heading(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	level := 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, n.DataAtom)
	if level == 0 {
		return converter.RenderTryNext
	}
	var text strings.Builder
	ctx.RenderChildNodes(ctx, &text, n)
	if words := strings.Fields(text.String()); len(words) > 0 {
		fmt.Fprintf(w, "\n\n%s %s\n\n", strings.Repeat("#", level), strings.Join(words, " "))
	}
	return converter.RenderSuccess
}

func titleOf(root *html.Node) string {
	for n := range root.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" && n.FirstChild != nil {
			return oneLine(n.FirstChild.Data)
		}
	}
	return ""
}

// simplify removes what a reader does not see or skips, and the markup that
// would only break up the words. Indents counts the quotations and lists round parent.
func simplify(parent *html.Node, indents int) {
	if slices.Contains([]atom.Atom{atom.Blockquote, atom.Ul, atom.Ol}, parent.DataAtom) {
		indents++
	}
	if indents > maxIndents && slices.Contains([]atom.Atom{atom.Blockquote, atom.Ul, atom.Ol, atom.Li}, parent.DataAtom) {
		parent.DataAtom, parent.Data = atom.Div, "div"
	}
	for n := parent.FirstChild; n != nil; {
		next := n.NextSibling
		if n.Type == html.TextNode && parent.DataAtom == atom.P &&
			strings.HasPrefix(strings.TrimSpace(n.Data), "# ") && n.PrevSibling == nil {
			n.Data = `\` + strings.TrimSpace(n.Data) + " " // "# of staff" is not a heading
		}
		if n.DataAtom == atom.Table && sparse(n) {
			flatten(n)
		}
		switch n.DataAtom {
		case atom.Nav, atom.Img, atom.Svg, atom.Template, atom.Select, atom.Title:
			parent.RemoveChild(n)
		case atom.A, atom.B, atom.Strong, atom.I, atom.Em:
			n.DataAtom, n.Data = atom.Span, "span"
			fallthrough
		default:
			if hidden(n) {
				parent.RemoveChild(n)
			} else {
				simplify(n, indents)
			}
		}
		n = next
	}
}

// hidden reports whether n is out of sight, or is there only to get about the page.
func hidden(n *html.Node) bool {
	for _, a := range n.Attr {
		permalink := a.Key == "href" && n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Data == "#"
		if permalink || a.Key == "hidden" && a.Val != "until-found" || a.Key == "role" && a.Val == "navigation" {
			return true
		}
	}
	return false
}

// sparse reports whether a table's grid, which the converter fills in, would be
// far larger than its markup. Its text would drown in empty cells.
func sparse(table *html.Node) bool {
	var rows, cells, width, widest, area float64
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Tr:
			rows, width = rows+1, 0
		case atom.Td, atom.Th:
			across := span(n, "colspan")
			cells, width, area = cells+1, width+across, area+across*span(n, "rowspan")
			widest = max(widest, width)
		}
	}
	return max(area, rows*widest) > 10*cells+50
}

func span(cell *html.Node, name string) float64 {
	n := 1
	for _, a := range cell.Attr {
		if value, _ := strconv.Atoi(a.Val); a.Key == name { // browsers take a bad value as 1 too
			n = max(n, value)
		}
	}
	return float64(n)
}

// flatten leaves each cell of a table as a paragraph.
func flatten(table *html.Node) {
	table.DataAtom, table.Data = atom.Div, "div"
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Table, atom.Tr, atom.Td, atom.Th:
			n.DataAtom, n.Data = atom.Div, "div"
		}
	}
}
