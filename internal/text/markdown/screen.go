package markdown

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	gmtext "github.com/yuin/goldmark/text"
)

// A Screen lays Markdown out for a terminal. The libraries that do this bring a
// syntax highlighter, which every start of the bot would pay for in time and memory.
type Screen struct {
	// Width is where prose is wrapped. Code and tables are left whole, for copying.
	Width int
	// Styled allows bold, italics and colour.
	Styled bool
	// Clean is applied to all text after its entities are decoded, since those can spell control characters.
	Clean func(string) string
}

// Render returns text as it is to be printed.
func (s Screen) Render(text string) string {
	source := []byte(AlignTables(text))
	doc := goldmark.New(goldmark.WithExtensions(extension.Strikethrough)).Parser().Parse(gmtext.NewReader(source))
	return s.blocks(doc, source, "\n\n")
}

func (s Screen) blocks(parent ast.Node, source []byte, gap string) string {
	var parts []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if part := s.block(n, source); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, gap)
}

func (s Screen) block(n ast.Node, source []byte) string {
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		return ansi.Wordwrap(s.inlines(n, source), s.Width, "")
	case *ast.Heading:
		return s.style(ansi.Style{}.Bold().Underline(true), ansi.Wordwrap(s.inlines(n, source), s.Width, ""))
	case *ast.ThematicBreak:
		return strings.Repeat("─", s.Width)
	case *ast.Blockquote:
		return s.indented(n, source, "│ ", "│ ")
	case *ast.List:
		var items []string
		for item := n.FirstChild(); item != nil; item = item.NextSibling() {
			marker := "• "
			if n.IsOrdered() {
				marker = fmt.Sprintf("%d. ", n.Start+len(items))
			}
			items = append(items, s.indented(item, source, marker, strings.Repeat(" ", ansi.StringWidth(marker))))
		}
		return strings.Join(items, "\n")
	case *ast.HTMLBlock:
		lines := string(n.Lines().Value(source))
		if n.HasClosure() {
			lines += string(n.ClosureLine.Value(source))
		}
		return strings.TrimRight(s.Clean(lines), "\n")
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		code := strings.TrimRight(s.Clean(string(n.Lines().Value(source))), "\n")
		return s.style(ansi.Style{}.ForegroundColor(ansi.Cyan), "  "+strings.ReplaceAll(code, "\n", "\n  "))
	}
	return ""
}

// indented lays out n's blocks behind a marker, with another before each further line.
func (s Screen) indented(n ast.Node, source []byte, first, rest string) string {
	const narrowest = 10
	s.Width = max(s.Width-ansi.StringWidth(first), narrowest)
	return first + strings.ReplaceAll(s.blocks(n, source, "\n"), "\n", "\n"+rest)
}

func (s Screen) inlines(parent ast.Node, source []byte) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Emphasis:
			look := ansi.Style{}.Bold()
			if n.Level == 1 {
				look = ansi.Style{}.Italic(true)
			}
			b.WriteString(s.style(look, s.inlines(n, source)))
		case *ast.CodeSpan:
			b.WriteString(s.style(ansi.Style{}.ForegroundColor(ansi.Cyan), s.Clean(plain(n, source))))
		case *east.Strikethrough: // the marks stay, since not every terminal can strike text out
			b.WriteString("~~" + s.inlines(n, source) + "~~")
		default:
			b.WriteString(s.Clean(plain(n, source)))
		}
		if text, ok := n.(*ast.Text); ok && (text.SoftLineBreak() || text.HardLineBreak()) {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func (s Screen) style(look ansi.Style, text string) string {
	if !s.Styled {
		return text
	}
	return look.Styled(text)
}
