package extract

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/clip"
)

const maxHeading = 200 // bytes

var errEncoding = errors.New("it is not UTF-8 text; save it as UTF-8")

func readText(_ context.Context, data []byte) (Document, error) {
	text, err := decode(data)
	return Document{Sections: []Section{{Text: trimBlankLines(text)}}}, err
}

// decode reads UTF-8, or UTF-16 with a byte order mark.
func decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(xunicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", errEncoding
	}
	return tidy(string(text)), nil
}

// declared makes a reader of text whose encoding the content type or the
// markup names.
func declared(contentType string, parse func(string) (Document, error)) reader {
	return func(_ context.Context, data []byte) (Document, error) {
		contentType := contentType
		if utf8.Valid(data) {
			contentType = "text/html; charset=utf-8" // the library looks at the first kilobyte only
		}
		r, err := charset.NewReader(bytes.NewReader(data), contentType)
		if err != nil {
			return Document{}, err
		}
		text, err := io.ReadAll(r)
		if err != nil {
			return Document{}, err
		}
		return parse(tidy(string(text)))
	}
}

var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]") })

// tidy gives text composed letters, Unix line ends, ordinary spaces and no
// characters that only steer a printer or a terminal.
func tidy(text string) string {
	text = colourCodes().ReplaceAllString(text, "")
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
