package markdown

import "strings"

type kind int

const (
	prose kind = iota
	blank
	fenceOpen
	code
	fenceClose
	tableRule // the dashes under a table's header
	tableBody
)

// A line is one line of a text, with its place in the block around it.
type line struct {
	text string
	kind kind
	// opener starts the line's code block again, and closer ends it.
	opener, closer string
	// header is the top of the line's table. It and opener end in a newline.
	header string
}

// scan classifies the lines of text. A line's class depends only on it and the
// lines above, so that it holds while the text grows.
func scan(text string) []line {
	texts := strings.Split(text, "\n")
	lines := make([]line, len(texts))
	var fences Fences
	prev, opened := line{kind: blank}, 0
	for i, s := range texts {
		l := line{text: s}
		trimmed := strings.TrimSpace(s)
		switch place := fences.Next(s); {
		case place == Inside || place == Closing:
			l.kind, l.opener, l.closer, l.header = code, prev.opener, prev.closer, prev.header
			if place == Closing {
				l.kind = fenceClose
			} else if i == opened+3 && isAlignedRule(prev.text) {
				l.header = texts[i-2] + "\n" + prev.text + "\n"
			}
		case trimmed == "":
			l.kind = blank
		case place == Opening:
			marker := fences.open
			indent, rest, _ := strings.Cut(s, marker)
			language, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			l.kind, l.opener, l.closer = fenceOpen, indent+marker+language+"\n", "\n"+indent+marker
			opened = i
		case !strings.Contains(s, "|"):
		case prev.kind == tableRule:
			l.kind, l.header = tableBody, texts[i-2]+"\n"+prev.text+"\n"
		case prev.kind == tableBody:
			l.kind, l.header = tableBody, prev.header
		case prev.kind == prose && strings.Contains(prev.text, "|") && strings.Contains(s, "-") && strings.Trim(trimmed, "|-: \t") == "":
			l.kind = tableRule
		}
		lines[i], prev = l, l
	}
	return lines
}

// isAlignedRule recognises the line that AlignTables draws under a header.
func isAlignedRule(s string) bool {
	return strings.HasPrefix(s, "-") && strings.Trim(s, "- ") == ""
}
