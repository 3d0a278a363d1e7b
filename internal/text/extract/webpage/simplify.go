package webpage

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

// simplify removes what a reader does not see, and turns into text what only a
// class or a style shows. Those are lost when the article is picked out.
func simplify(parent *html.Node, article bool) {
	for _, n := range slices.Collect(parent.ChildNodes()) {
		switch shown, isControl := control(n); {
		case n.Type != html.ElementNode:
		case unseen(n) && (n.DataAtom == atom.Td || n.DataAtom == atom.Th):
			n.FirstChild, n.LastChild = nil, nil // the cells after it keep their columns
		case unseen(n):
			parent.RemoveChild(n)
		case isControl:
			parent.InsertBefore(textNode(" "+shown+" "), n)
			parent.RemoveChild(n)
		default:
			spellOut(n, article)
			simplify(n, article)
		}
	}
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func hasClass(n *html.Node, name string) bool {
	return slices.Contains(strings.Fields(attr(n, "class")), name)
}

// css returns the value that an element's own style gives a property, or a longer one that begins so.
func css(n *html.Node, property string) (values string) {
	for rule := range strings.SplitSeq(strings.ToLower(attr(n, "style")), ";") {
		if name, value, _ := strings.Cut(rule, ":"); strings.HasPrefix(strings.TrimSpace(name), property) {
			values += strings.TrimSpace(value)
		}
	}
	return values
}

// unseen reports whether n is out of sight, struck out, or there only to get about the page.
func unseen(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Title, atom.Nav, atom.Svg, atom.Iframe, atom.Noframes, atom.Noembed,
		atom.Datalist, atom.Rt, atom.Rp, atom.Annotation, atom.Del, atom.S, atom.Strike:
		return true
	case atom.Html, atom.Body: // which a script would show
		return false
	case atom.Img: // of which a description of one word is a file's name or a logo's
		return !strings.Contains(strings.TrimSpace(attr(n, "alt")), " ") && !isEmoji(n)
	case atom.A:
		if n.FirstChild != nil && n.FirstChild == n.LastChild && (n.FirstChild.Data == "#" || n.FirstChild.Data == "¶") {
			return true
		}
	}
	until, hidden := lookUp(n, "hidden")
	return hidden && until != "until-found" || attr(n, "role") == "navigation" ||
		strings.HasPrefix(css(n, "display"), "none") || strings.Contains(css(n, "text-decoration"), "line-through")
}

// isEmoji recognises the pictures that a wiki shows for a tick or a cross.
func isEmoji(n *html.Node) bool { return hasClass(n, "emoticon") || hasClass(n, "emoji") }

// control returns what a part of a form shows.
func control(n *html.Node) (shown string, ok bool) {
	switch {
	case n.DataAtom == atom.Img && isEmoji(n):
		return attr(n, "alt"), true
	case hasClass(n, "checkbox-on"), hasClass(n, "checkbox-off"): // Notion's
		return form.Checkbox(hasClass(n, "checkbox-on")), true
	case n.DataAtom == atom.Select:
		for option := range n.Descendants() {
			if _, chosen := lookUp(option, "selected"); chosen {
				shown += " " + verbatim(option)
			}
		}
		return shown, true
	case n.DataAtom != atom.Input:
		return "", false
	}
	switch strings.ToLower(attr(n, "type")) {
	case "checkbox", "radio":
		_, ticked := lookUp(n, "checked")
		return form.Checkbox(ticked), true
	case "hidden", "password", "submit", "button", "reset", "image":
		return "", true
	}
	return attr(n, "value"), true
}

func spellOut(n *html.Node, article bool) {
	switch align := css(n, "vertical-align"); {
	case n.DataAtom == atom.Span && align == "super":
		n.DataAtom, n.Data = atom.Sup, "sup"
	case n.DataAtom == atom.Span && align == "sub":
		n.DataAtom, n.Data = atom.Sub, "sub"
	case n.DataAtom == atom.A && article && !strings.Contains(attr(n, "href"), ":"):
		for i := range n.Attr {
			if n.Attr[i].Key == "href" {
				n.Attr[i].Val = "#"
			}
		}
	case n.DataAtom == atom.Li && hasClass(n.Parent, "inline-task-list"): // Confluence's
		n.InsertBefore(textNode(form.Checkbox(hasClass(n, "checked"))), n.FirstChild)
	}
	if before := n.PrevSibling; before != nil && isLabel(before) && isLabel(n) {
		n.Parent.InsertBefore(textNode(", "), n)
	}
}

// isLabel recognises a tag or a badge, which only its style sets apart from the next.
func isLabel(n *html.Node) bool {
	return n.DataAtom == atom.Span && slices.ContainsFunc([]string{"selected-value", "user", "aui-lozenge", "badge", "chip", "pill", "label"},
		func(class string) bool { return hasClass(n, class) })
}
