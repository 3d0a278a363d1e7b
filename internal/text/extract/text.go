package extract

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/textfile"
)

const maxHeading = 200 // bytes

// decode parses data as text in the named encoding, or in the one that is detected.
func decode(data []byte, encoding string, parse func(string) (Document, error)) (Document, error) {
	decoded, err := textfile.Decode(data, encoding)
	if err != nil {
		return Document{}, err
	}
	start, err := io.ReadAll(io.LimitReader(decoded, maxText+utf8.UTFMax))
	if err != nil {
		return Document{}, err
	}
	text := clip.Bytes(string(start), maxText)
	doc, err := parse(tidy(text))
	doc.Truncated = doc.Truncated || len(start) > maxText
	doc.Garbled = decoded.Guess != "" || strings.ContainsRune(text, utf8.RuneError)
	return doc, err
}

// declared names the encoding that a browser would find in the content type or
// the markup. It is empty where a browser would fall back on its default.
func declared(contentType string, data []byte) string {
	_, name, certain := charset.DetermineEncoding(data, contentType)
	if !certain && name == "windows-1252" {
		return ""
	}
	return name
}

func plain(text string) (Document, error) {
	return Document{Sections: []Section{{Text: trimBlankLines(text)}}}, nil
}

// indented gives each value a line if a program wrote them all on one, so that the text can be cut between them.
func indented(text string) (Document, error) {
	var lines bytes.Buffer
	if strings.Count(text, "\n") < 2 && len(text) > 200 && len(text) < maxText/8 && json.Indent(&lines, []byte(text), "", "") == nil {
		text = lines.String()
	}
	return plain(syntax().escapes.ReplaceAllStringFunc(text, unescape))
}

// unescape gives the letters that JSON writes as \uXXXX, which no search would find.
func unescape(escapes string) string {
	var letters string
	err := json.Unmarshal([]byte(`"`+escapes+`"`), &letters)
	if err != nil || strings.ContainsFunc(letters, func(r rune) bool { return r < utf8.RuneSelf || !unicode.IsGraphic(r) }) {
		return escapes
	}
	return tidy(letters)
}

// structured adapts a reader of text that has a structure.
func structured(read func(string) (form.Document, error)) func(string) (Document, error) {
	return func(text string) (Document, error) {
		doc, err := read(text)
		return render(doc), err
	}
}

var colourCodes = lazy.Regexp("\x1b\\[[0-9;]*[A-Za-z]")

// tidy gives text composed letters, Unix line ends, ordinary spaces and no
// characters that only steer a printer or a terminal.
func tidy(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colourCodes().ReplaceAllString(text, "")
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\r', r == '\f', r == '\v', r == '\u0085', r == '\u2028', r == '\u2029':
			return '\n'
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.IsControl(r), r == '\u00ad', r == '\u200b', r == '\ufeff', r == '\ufffe':
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

// trimBlankLines keeps the first line's indent, which may mark it as code.
func trimBlankLines(text string) string {
	text = strings.TrimRight(text, " \t\n")
	lead := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[strings.LastIndexByte(text[:lead], '\n')+1:]
}

func oneLine(text string) string {
	return clip.Bytes(clip.OneLine(tidy(text)), maxHeading)
}

// Tidy gives text from elsewhere the form of that which is read here.
func Tidy(text string) string { return strings.TrimSpace(tidy(text)) }
