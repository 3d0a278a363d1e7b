package form

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// A Style is what of a text's look changes its meaning.
type Style struct {
	// Gone is for text that is struck out, deleted or hidden.
	Gone            bool
	Raised, Lowered bool
	// Link is the address that the text leads to.
	Link string
}

// A Line gathers the runs of a paragraph. Neighbours of one style count as one
// run, since editors cut text into runs anywhere, even inside a number.
type Line struct {
	runs []run
	// After holds the notes, tables and text boxes that are anchored in the paragraph.
	After []Block
}

type run struct {
	Style
	text []byte
}

// Add appends text.
func (l *Line) Add(text string, style Style) {
	switch last := len(l.runs) - 1; {
	case style.Gone || text == "":
	case last >= 0 && l.runs[last].Style == style:
		l.runs[last].text = append(l.runs[last].text, text...)
	default:
		l.runs = append(l.runs, run{style, []byte(text)})
	}
}

// Note appends the mark of the document's nth note, whose text will follow the paragraph.
func (l *Line) Note(n int, body []Block) {
	if text := Flat(body); text != "" {
		mark := "[^" + strconv.Itoa(n) + "]"
		l.Add(mark, Style{})
		l.After = append(l.After, Block{Kind: Note, Text: mark + ": " + text})
	}
}

// Picture appends what a picture's author says that it shows.
func (l *Line) Picture(description string) {
	if description = clip.Line(description, 300); description != "" && !isFileName(description) {
		l.Add(" [picture: "+description+"] ", Style{})
	}
}

func isFileName(text string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".emf", ".svg"}, strings.ToLower(path.Ext(text)))
}

// String returns the text so far.
func (l *Line) String() string {
	var all []byte
	for runs := l.runs; len(runs) > 0; {
		start, link := len(all), runs[0].Link
		for ; len(runs) > 0 && runs[0].Link == link; runs = runs[1:] {
			all = append(all, runs[0].after(all)...)
		}
		if link != "" {
			all = append(all[:start], linked(string(all[start:]), link)...)
		}
	}
	return string(all)
}

// after spells a run so that a raised or lowered figure does not join the one before it.
func (r run) after(before []byte) string {
	text := string(r.text)
	if !r.Raised && !r.Lowered {
		return text
	}
	return inside(text, func(words string) string {
		last, _ := utf8.DecodeLastRune(before)
		ordinal := slices.Contains([]string{"st", "nd", "rd", "th", "er", "e"}, words)
		mark := "^"
		switch {
		case ordinal && unicode.IsDigit(last), !strings.ContainsFunc(words, isWordPart), r.Lowered && !unicode.IsDigit(last):
			return words
		case r.Lowered:
			mark = "_"
		}
		if strings.ContainsAny(words, " +/") {
			return mark + "(" + words + ")"
		}
		return mark + words
	})
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// linked leaves out an address that leads nowhere else, or that is a program or data.
func linked(text, address string) string {
	address = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29").Replace(strings.TrimSpace(address))
	to, err := url.Parse(address)
	if err != nil || address == "" || address[0] == '#' || len(address) > 500 ||
		!slices.Contains([]string{"", "http", "https", "mailto"}, to.Scheme) || to.User != nil {
		return text
	}
	return inside(text, func(words string) string {
		if strings.TrimSuffix(words, "/") == strings.TrimSuffix(strings.TrimPrefix(address, "mailto:"), "/") {
			return words
		}
		return "[" + clip.OneLine(words) + "](" + address + ")"
	})
}

// inside changes text between the spaces at its ends.
func inside(text string, change func(string) string) string {
	words := strings.TrimSpace(text)
	if words == "" {
		return text
	}
	before, after, _ := strings.Cut(text, words)
	return before + change(words) + after
}

// Checkbox spells a box that is ticked or not.
func Checkbox(ticked bool) string {
	if ticked {
		return "[x] "
	}
	return "[ ] "
}
