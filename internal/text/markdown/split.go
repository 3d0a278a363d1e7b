package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Split divides text into parts of at most limit runes, or none if it is blank.
// It cuts between paragraphs if it can, then lines, words and characters, and
// drops only the white space at a cut. A code block is closed at the end of
// each part, the last included, and opened again in the next. A table's header
// is repeated. As text grows, all parts but the last stay as they are.
func Split(text string, limit int) []string {
	limit = max(limit, 1)
	text = strings.TrimLeft(strings.TrimRightFunc(text, unicode.IsSpace), "\r\n")
	if text == "" {
		return nil
	}
	if size(text) <= limit && !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return []string{text}
	}
	lines := scan(text)
	for i := range lines {
		lines[i].fit(limit)
	}
	// A draft may stop halfway through a closing fence.
	if last := &lines[len(lines)-1]; last.kind == code && strings.HasPrefix(last.closer, "\n"+last.text) {
		last.text, last.kind = last.closer[1:], fenceClose
	}
	var parts []string
	for len(lines) > 0 {
		// The part before has closed its own block.
		if l := lines[0]; l.kind == blank || l.kind == fenceClose && l.closer != "" {
			lines = lines[1:]
			continue
		}
		var part string
		part, lines = take(lines, limit)
		if part = strings.TrimRightFunc(part, unicode.IsSpace); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func size(s string) int { return utf8.RuneCountInString(s) }

// fit gives up repeating what would fill more than half of every part.
func (l *line) fit(limit int) {
	if size(l.opener)+size(l.closer)+size(l.header) > limit/2 {
		l.header = ""
	}
	if size(l.opener)+size(l.closer) > limit/2 {
		l.opener, l.closer = "", ""
	}
}

// before is what a part that starts with l needs in front of it.
func (l line) before() string {
	if l.kind == fenceOpen {
		return ""
	}
	return l.opener + l.header
}

// after is what a part that ends with l needs behind it.
func (l line) after() string {
	if l.kind == fenceClose {
		return ""
	}
	return l.closer
}

// leads reports whether l means little without the line after it.
func (l line) leads() bool {
	return l.kind == fenceOpen || l.kind == tableRule || l.kind == code && isAlignedRule(l.text) ||
		l.kind == prose && (strings.HasPrefix(l.text, "|") || strings.HasPrefix(l.text, "#"))
}

// take returns the first part of lines and what is left of them.
func take(lines []line, limit int) (string, []line) {
	used := size(lines[0].before())
	var n, paragraph, whole int // counts of lines: that fit, and that end at a good place to cut
	for ; n < len(lines); n++ {
		l := lines[n]
		if used+size(l.text)+size(l.after()) > limit {
			break
		}
		used += size(l.text) + 1
		if l.kind == blank && n > 0 && lines[n-1].leads() || l.leads() {
			continue
		}
		whole = n + 1
		if used > limit/2 && (l.kind == blank || l.kind == fenceClose) {
			paragraph = whole
		}
	}
	switch {
	case n == len(lines):
	case paragraph > 0:
		n = paragraph
	case whole > 0 && (used > limit/2 || lines[n].kind != prose):
		n = whole
	case n > 0 && used > limit/2: // all of them lead, but that beats cutting one
	default:
		l := &lines[n]
		at := cutLine(l.text, limit-used-size(l.closer))
		if at == 0 || l.kind == fenceClose && n > 0 {
			break
		}
		part := join(lines[:n+1], l.text[:at]) + l.closer
		switch l.text = l.text[at:]; l.kind {
		case fenceOpen:
			l.kind = code
		case prose:
			l.text = strings.TrimLeft(l.text, " ")
		}
		if l.text == "" {
			n++
		}
		return part, lines[n:]
	}
	return join(lines[:n], lines[n-1].text) + lines[n-1].after(), lines[n:]
}

// join puts lines together, with last in place of the last one's text.
func join(lines []line, last string) string {
	var b strings.Builder
	b.WriteString(lines[0].before())
	for _, l := range lines[:len(lines)-1] {
		b.WriteString(l.text)
		b.WriteByte('\n')
	}
	b.WriteString(last)
	return b.String()
}

// cutLine returns where to cut s so that at most room runes come before.
func cutLine(s string, room int) int {
	var at, word, used int
	for state := -1; at < len(s); {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(s[at:], state)
		if cluster == " " && used > room/2 {
			word = at
		}
		if used += size(cluster); used > room {
			break
		}
		at += len(cluster)
	}
	if word > 0 {
		return word
	}
	if at == 0 { // one character is longer than a whole part
		for range room {
			_, n := utf8.DecodeRuneInString(s[at:])
			at += n
		}
	}
	return at
}
