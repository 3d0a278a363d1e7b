package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

var (
	// lineStart matches a line's quote marks and indent, and then any heading or bullet.
	lineStart = lazy.Regexp(`^([> \t]*)(?:(#{1,6} )|([-*+] ))?`)
	webLink   = lazy.Regexp(`^(?:https?://|mailto:)[^\s<>|]+$`)
	// inline parses one line, whatever block it would begin.
	inline = sync.OnceValue(func() parser.Parser {
		return parser.NewParser(
			parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1)),
			parser.WithInlineParsers(append(parser.DefaultInlineParsers(), util.Prioritized(extension.NewStrikethroughParser(), 500))...))
	})
	// entities leaves alone a "<" that is escaped already.
	entities = strings.NewReplacer("&lt;", "&lt;", "&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// Mrkdwn rewrites text in Slack's older markup, which has no headings, lists or
// tables. Nothing in the result mentions anyone.
func Mrkdwn(text string) string {
	var out []string
	for _, l := range scan(Simplify(AlignTables(text))) {
		switch l.kind {
		case fenceOpen, fenceClose:
			out = append(out, "```") // a language would show as code
		case code:
			out = append(out, entities.Replace(l.text))
		default:
			out = append(out, mrkdwnLine(l.text))
		}
	}
	return strings.Join(out, "\n")
}

func mrkdwnLine(line string) string {
	start := lineStart().FindStringSubmatch(line)
	indent, heading, bullet := start[1], start[2] != "", start[3] != ""
	source := []byte(line[len(start[0]):])
	text := mrkdwnInline(inline().Parse(gmtext.NewReader(source)), source)
	switch {
	case heading && text != "" && !strings.Contains(text, "*"):
		text = "*" + text + "*"
	case bullet:
		text = "• " + text
	}
	return indent + text
}

func mrkdwnInline(n ast.Node, source []byte) string {
	if !n.HasChildren() {
		return entities.Replace(plain(n, source))
	}
	var b strings.Builder
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		b.WriteString(mrkdwnInline(c, source))
	}
	inner := b.String()
	switch n := n.(type) {
	case *ast.CodeSpan:
		return "`" + inner + "`"
	case *east.Strikethrough:
		return "~" + inner + "~"
	case *ast.Emphasis:
		if n.Level == 1 {
			return "_" + inner + "_"
		}
		return "*" + inner + "*"
	case *ast.Link:
		if address := string(n.Destination); webLink().MatchString(address) {
			return "<" + entities.Replace(address) + "|" + inner + ">"
		}
		return entities.Replace(plain(n, source))
	}
	return inner
}
