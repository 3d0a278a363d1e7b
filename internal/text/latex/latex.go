// Package latex makes the formulas in a model's Markdown readable where nothing renders them.
package latex

import (
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

// maxFormula is the length in bytes of the longest formula. It bounds the search for a closing mark, and the nesting.
const maxFormula = 2000

// Plain rewrites each formula outside code, between \( \), \[ \], $$ $$ or $ $, in
// ordinary characters. Prices, escaped brackets and all other text stay as they are.
func Plain(text string) string {
	if !strings.Contains(text, "$") && !strings.Contains(text, `\(`) && !strings.Contains(text, `\[`) {
		return text
	}
	var (
		out, prose strings.Builder
		fences     markdown.Fences
	)
	for line := range strings.Lines(text) {
		if fences.Next(line) == markdown.Outside {
			prose.WriteString(line)
			continue
		}
		rewrite(&out, prose.String())
		prose.Reset()
		out.WriteString(line)
	}
	rewrite(&out, prose.String())
	return out.String()
}

// rewrite copies text that holds no fenced code.
func rewrite(out *strings.Builder, text string) {
	for {
		i := strings.IndexAny(text, "`$\\")
		if i < 0 {
			out.WriteString(text)
			return
		}
		out.WriteString(text[:i])
		text = text[i:]
		source, n := formula(text)
		if n > 0 {
			out.WriteString(literal(convert(source)))
		} else {
			n = verbatim(text)
			out.WriteString(text[:n])
		}
		text = text[n:]
	}
}

// verbatim returns the length of the code span, escape or dollar sign that text starts with.
func verbatim(text string) int {
	switch text[0] {
	case '\\':
		return min(2, len(text))
	case '`':
		n := len(text) - len(strings.TrimLeft(text, "`"))
		if end := strings.Index(text[n:], text[:n]); end >= 0 {
			return end + 2*n
		}
		return n
	}
	return 1
}

// formula returns the source of the formula that text starts with, and its length with its marks; or 0.
func formula(text string) (source string, n int) {
	text = text[:min(len(text), maxFormula)]
	for _, marks := range [...][2]string{{"$$", "$$"}, {`\(`, `\)`}, {`\[`, `\]`}, {"$", "$"}} {
		inside, opens := strings.CutPrefix(text, marks[0])
		if !opens {
			continue
		}
		end := closing(inside, marks[1])
		if end <= 0 || !isMath(marks[0], inside[:end], inside[end+len(marks[1]):]) {
			return "", 0
		}
		return inside[:end], end + 2*len(marks[0])
	}
	return "", 0
}

// closing finds a mark that is not escaped, in the same paragraph and before any code.
func closing(text, mark string) int {
	for i := 0; i < len(text) && text[i] != '`' && !strings.HasPrefix(text[i:], "\n\n"); i++ {
		if strings.HasPrefix(text[i:], mark) {
			return i
		}
		if text[i] == '\\' {
			i++
		}
	}
	return -1
}

// isMath tells a formula from what its marks also mean: two prices, price levels, or brackets that are meant literally.
func isMath(mark, source, after string) bool {
	typeset := hasCommand(source) || strings.Contains(source, "^") || strings.Contains(source, "_{")
	padded := strings.TrimSpace(source) != source
	switch mark {
	case `\(`:
		return true
	case `\[`:
		return hasCommand(source) || padded && (typeset || strings.Contains(source, "="))
	case "$$":
		return !strings.Contains(strings.ReplaceAll(source, `\$`, ""), "$") && (typeset || strings.Contains(source, "="))
	}
	next := strings.IndexFunc(after, func(r rune) bool { return r <= unicode.MaxASCII && isWord(r) || r == '{' || r == '(' })
	if strings.Contains(source, "\n") || next == 0 || padded && !hasCommand(source) {
		return false
	}
	variable := len(source) == 1 && unicode.IsLetter(rune(source[0]))
	return typeset || variable || strings.Contains(source, " = ")
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// hasCommand reports whether source uses a command that is known, as a Windows path does not.
func hasCommand(source string) bool {
	for _, rest := range strings.Split(source, `\`)[1:] {
		if name := rest[:letters(rest)]; name != "" && known(name) {
			return true
		}
	}
	return false
}

// literal keeps Markdown from reading anything into a converted formula.
func literal(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, strings.NewReplacer("*", `\*`, "_", `\_`, "|", `\|`, "~", `\~`).Replace(line))
		}
	}
	return strings.Join(lines, "\n")
}
