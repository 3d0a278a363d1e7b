// Package markdown writes GitHub-flavoured Markdown around untrusted text, and
// fits it to chat messages.
package markdown

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// A block marker turns the line that it starts into a heading, quote, list or rule.
	blockMarker = regexp.MustCompile(`^(?:>|(#)#{0,5}(?:\s|$)|[-+*](?:\s|$)|-#|-[-\s]*$|\d{1,9}([.)])(?:\s|$))`)
	entity      = regexp.MustCompile(`^&#?\w+;`)
	lineBreak   = regexp.MustCompile(`\r\n?|\n`)
)

// Escape returns text as one line of Markdown that shows it literally. Line
// breaks become spaces, and space at either end is dropped.
func Escape(text string) string {
	text = escapeInline(strings.TrimSpace(lineBreak.ReplaceAllString(text, " ")), false)
	m := blockMarker.FindStringSubmatchIndex(text)
	if m == nil {
		return text
	}
	at := max(0, m[4]) // a digit cannot be escaped, but the dot after it can
	return text[:at] + `\` + text[at:]
}

func escapeInline(text string, inCell bool) string {
	var b strings.Builder
	runes := []rune(text)
	for i, r := range runes {
		// What stands beside the text is unknown, so assume punctuation.
		before, after := '.', '.'
		if i > 0 {
			before = runes[i-1]
		}
		if i+1 < len(runes) {
			after = runes[i+1]
		}
		special := false
		switch r {
		case '`', '[', ']':
			special = true
		case '\\':
			special = !isWord(after) && after != ' '
		case '*', '~':
			special = before != ' ' || after != ' '
		case '_':
			special = !isWord(before) || !isWord(after)
		case '<':
			special = after != ' '
		case '|':
			special = inCell || before == '|' || after == '|'
		case '&':
			special = entity.MatchString(string(runes[i:min(i+40, len(runes))]))
		}
		if special {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Code returns text as a fenced block, with no final newline. The fence is
// longer than any run of backticks in the text.
func Code(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if strings.ContainsAny(language, "`\r\n") {
		language = ""
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// Table returns a table whose cells show literally, with no final newline. A
// line break in a cell becomes "↵". Short rows are padded, and so is the header.
func Table(columns []string, rows [][]string) string {
	width := len(columns)
	for _, row := range rows {
		width = max(width, len(row))
	}
	if width == 0 {
		return ""
	}
	lines := []string{tableRow(columns, width), strings.Repeat("| --- ", width) + "|"}
	for _, row := range rows {
		lines = append(lines, tableRow(row, width))
	}
	return strings.Join(lines, "\n")
}

func tableRow(row []string, width int) string {
	cells := make([]string, width)
	for i, cell := range row {
		cells[i] = escapeInline(strings.TrimSpace(lineBreak.ReplaceAllString(cell, "↵")), true)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}
