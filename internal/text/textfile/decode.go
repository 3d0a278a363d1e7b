package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saintfish/chardet"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText marks bytes that are text in no encoding.
var ErrNotText = errors.New("it is not plain text; save it as UTF-8")

// aliases maps names in common use to those of the WHATWG Encoding Standard.
var aliases = strings.NewReplacer("cp949", "euc-kr", "cp932", "shift_jis", "gb-18030", "gb18030")

// A Text yields UTF-8 with Unix line ends. Bytes that mean nothing in the
// encoding become U+FFFD, and reading fails with [ErrNotText] at a NUL.
type Text struct {
	io.Reader
	// Guess names the encoding if some letters rest on one that the detector is not sure of.
	Guess string
}

// Decode reads data in the named encoding or, if that is empty, in the one that
// the detector finds: UTF-8 if that is well formed, or else the first in its
// ranking that can be decoded. A byte order mark overrides both.
func Decode(data []byte, encoding string) (Text, error) {
	const sure = 100
	ranked := []chardet.Result{{Charset: encoding, Confidence: sure}}
	if encoding == "" {
		ranked, _ = chardet.NewTextDetector().DetectAll(data) // it fails only by finding none
	}
	if i := slices.IndexFunc(ranked, wellFormed); i > 0 {
		ranked = ranked[i:]
	}
	for _, found := range ranked {
		known, err := htmlindex.Get(aliases.Replace(strings.ToLower(found.Charset)))
		if err != nil {
			continue
		}
		decoder := transform.Chain(unicode.BOMOverride(known.NewDecoder()), lineEnds{})
		text := Text{Reader: transform.NewReader(bytes.NewReader(data), decoder)}
		if found.Confidence < sure && found.Charset != "UTF-8" && slices.Max(data) >= utf8.RuneSelf {
			text.Guess = found.Charset
		}
		return text, nil
	}
	if encoding != "" {
		return Text{}, fmt.Errorf("encoding %q is not supported; save it as UTF-8", encoding)
	}
	return Text{}, ErrNotText
}

// wellFormed reports the detector's verdict on faultless UTF-8. With under four letters
// outside ASCII it scores only 80, which English prose can beat as ISO-8859-1.
func wellFormed(found chardet.Result) bool { return found.Charset == "UTF-8" && found.Confidence >= 80 }

// lineEnds writes CR, CR LF and the CR CR LF of a file converted twice as LF.
type lineEnds struct{ transform.NopResetter }

func (lineEnds) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for ; read < len(src); read, written = read+1, written+1 {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		dst[written] = src[read]
		if src[read] == 0 {
			return written, read, ErrNotText
		}
		if src[read] != '\r' {
			continue
		}
		dst[written] = '\n'
		switch rest := src[read+1:]; {
		case len(rest) < 2 && !atEOF:
			return written, read, transform.ErrShortSrc
		case bytes.HasPrefix(rest, []byte("\r\n")):
			read += 2
		case bytes.HasPrefix(rest, []byte("\n")):
			read++
		}
	}
	return written, read, nil
}
