package terminal

import (
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
)

// size reports whether w is a terminal that understands escapes, and has room to draw in.
func size(w io.Writer) (columns, rows int, ok bool) {
	f, ok := w.(*os.File)
	if !ok || !liner.TerminalSupported() {
		return 0, 0, false
	}
	columns, rows, err := term.GetSize(int(f.Fd()))
	return columns, rows, err == nil && columns >= 20 && rows >= 4
}

// clean removes the characters that steer a terminal or reorder what it shows.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, text)
}

func oneLine(text string) string { return clip.OneLine(clean(text)) }

func faint(w io.Writer, text string) string {
	if _, _, ok := size(w); !ok || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return ansi.Style{}.Faint().Styled(text)
}

// render lays Markdown out for w if it is a terminal, and otherwise only cleans it.
func render(w io.Writer, text string) string {
	const widest = 120
	columns, _, ok := size(w)
	if !ok {
		return clean(text)
	}
	screen := markdown.Screen{Width: min(columns, widest) - 1, Styled: os.Getenv("NO_COLOR") == "", Clean: clean}
	return screen.Render(clean(text))
}

// A draft is the part of the screen that is redrawn as an answer is written.
type draft struct {
	to   io.Writer
	id   string
	rows int
}

// show draws as much of the end of r as fits, since rows that have scrolled
// away cannot be erased. It reports whether there is a screen to draw on.
func (d *draft) show(id string, r adapters.Reply) bool {
	columns, rows, ok := size(d.to)
	if !ok {
		return false
	}
	var lines []string
	if text := strings.ReplaceAll(clean(r.Text), "\t", "    "); text != "" {
		lines = strings.Split(ansi.Hardwrap(ansi.Wordwrap(text, columns-1, ""), columns-1, true), "\n")
	}
	if r.Status != "" {
		lines = append(lines, faint(d.to, ansi.Truncate(oneLine(r.Status), columns-1, "…")))
	}
	lines = lines[max(0, len(lines)-(rows-2)):]
	d.replace(strings.Join(append(lines, ""), "\n"))
	d.id, d.rows = id, len(lines)
	return true
}

func (d *draft) erase() {
	if d.rows > 0 {
		d.replace("")
	}
	d.id, d.rows = "", 0
}

// replace makes one write, so that the screen does not flicker.
func (d *draft) replace(text string) {
	if d.rows > 0 {
		text = "\r" + ansi.CursorUp(d.rows) + ansi.EraseScreenBelow + text
	}
	_, _ = io.WriteString(d.to, text) // the answer's own write reports a broken terminal
}
