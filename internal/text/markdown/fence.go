package markdown

import "strings"

// A Place says where a line stands with respect to fenced code.
type Place int

// The places of a line.
const (
	Outside Place = iota
	Opening       // the fence that starts a block
	Inside
	Closing // the fence that ends it
)

// Fences follows the fenced code blocks of a text, line by line. A block ends
// at a fence of the same character that is at least as long as its opening
// one, or else runs to the end. The zero Fences is at the start of a text.
type Fences struct{ open string }

// Next takes the text's next line, with or without its newline.
func (f *Fences) Next(line string) Place {
	line = strings.TrimSpace(line)
	marker := fenceMarker(line)
	switch {
	case f.open == "" && marker == "":
		return Outside
	case f.open == "":
		f.open = marker
		return Opening
	case marker == line && strings.HasPrefix(marker, f.open):
		f.open = ""
		return Closing
	}
	return Inside
}

// fenceMarker returns the run of backticks or tildes that makes s a fence, if it is one.
func fenceMarker(s string) string {
	if !strings.HasPrefix(s, "```") && !strings.HasPrefix(s, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(s, s[:1])
	if s[0] == '`' && strings.Contains(rest, "`") {
		return ""
	}
	return s[:len(s)-len(rest)]
}
