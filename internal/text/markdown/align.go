package markdown

import (
	"bufio"
	"html"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	gmhtml "github.com/yuin/goldmark/renderer/html"
	gmtext "github.com/yuin/goldmark/text"
)

// maxPad keeps one long cell from widening every row.
const maxPad = 40

// AlignTables turns each table outside a code block into a code block whose
// columns line up in a fixed-width font. Cells lose their formatting, and a
// link shows its address.
func AlignTables(text string) string {
	if !strings.Contains(text, "|") {
		return text
	}
	lines := scan(text)
	out := make([]string, 0, len(lines))
	for i := 0; i < len(lines); i++ {
		if lines[i].kind != tableRule {
			out = append(out, lines[i].text)
			continue
		}
		table := []string{lines[i-1].text, lines[i].text}
		for ; i+1 < len(lines) && lines[i+1].kind == tableBody; i++ {
			table = append(table, lines[i+1].text)
		}
		out[len(out)-1] = align(table)
	}
	return strings.Join(out, "\n")
}

// align returns lines as they are if they turn out not to be a table.
func align(lines []string) string {
	var source []byte
	for _, l := range lines {
		source = append(append(source, strings.TrimSpace(l)...), '\n')
	}
	doc := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(gmtext.NewReader(source))
	table, ok := doc.FirstChild().(*east.Table)
	if !ok || table.NextSibling() != nil {
		return strings.Join(lines, "\n")
	}
	widths := make([]int, len(table.Alignments))
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			text := plain(cell, source)
			widths[len(cells)] = max(widths[len(cells)], 1, min(uniseg.StringWidth(text), maxPad))
			cells = append(cells, text)
		}
		rows = append(rows, cells)
	}
	rule := make([]string, len(widths))
	for i, w := range widths {
		rule[i] = strings.Repeat("-", w)
	}
	out := []string{pad(rows[0], widths, table.Alignments), strings.Join(rule, "  ")}
	for _, row := range rows[1:] {
		out = append(out, pad(row, widths, table.Alignments))
	}
	return Code("", strings.Join(out, "\n"))
}

func pad(cells []string, widths []int, alignments []east.Alignment) string {
	for i, cell := range cells {
		space := strings.Repeat(" ", max(0, widths[i]-uniseg.StringWidth(cell)))
		if alignments[i] == east.AlignRight {
			cells[i] = space + cell
		} else {
			cells[i] = cell + space
		}
	}
	return strings.TrimRight(strings.Join(cells, "  "), " ")
}

// plain returns what a reader sees of an inline node.
func plain(n ast.Node, source []byte) string {
	var b strings.Builder
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		b.WriteString(plain(c, source))
	}
	switch n := n.(type) {
	case *ast.Text:
		if n.IsRaw() {
			return string(n.Value(source))
		}
		return unescape(n.Value(source))
	case *ast.AutoLink:
		return string(n.Label(source))
	case *ast.RawHTML:
		if tag := string(n.Segments.Value(source)); !strings.HasPrefix(tag, "<br") {
			return tag
		}
		return " "
	case *ast.Link:
		if address := string(n.Destination); address != b.String() {
			return b.String() + " (" + address + ")"
		}
	}
	return b.String()
}

// unescape resolves backslashes and entities in one pass, which goldmark does
// only on the way to HTML.
func unescape(text []byte) string {
	var b strings.Builder
	w := bufio.NewWriterSize(&b, 64)
	gmhtml.DefaultWriter.Write(w, text)
	_ = w.Flush() // a Builder cannot fail
	return html.UnescapeString(b.String())
}
