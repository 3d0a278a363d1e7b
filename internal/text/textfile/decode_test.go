package textfile_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"github.com/switchboard/switchboard/internal/text/textfile"
)

func decode(data, label string) (got, guess string, err error) {
	text, err := textfile.Decode([]byte(data), label)
	if err != nil {
		return "", "", err
	}
	all, err := io.ReadAll(text)
	return string(all), text.Guess, err
}

func TestDetectedEncodings(t *testing.T) {
	for _, c := range []struct {
		text, guess string
		encoding    encoding.Encoding
	}{
		{"", "", unicode.UTF8},
		{"0,1\n", "", unicode.UTF8},
		{"서울,1\n", "", unicode.UTF8},
		{strings.Repeat("The meal allowance is paid monthly to all staff in the office.\n", 10) + "Ask 김철수.", "", unicode.UTF8},
		{"Zoë", "", unicode.UTF8BOM},
		{"서울 Zürich", "", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{"이름,부서,금액\n김철수,영업,100\n이영희,개발,200\n박민수,인사,300\n", "", korean.EUCKR},
		{strings.Repeat("これは東京でいちばん売れている商品です。", 5), "", japanese.ShiftJIS},
		{"Stadt;Zahl\nMünchen;1\nKöln;2\n", "ISO-8859-1", charmap.Windows1252},
	} {
		data, err := c.encoding.NewEncoder().String(c.text)
		if err != nil {
			t.Fatal(err)
		}
		if got, guess, err := decode(data, ""); got != c.text || guess != c.guess || err != nil {
			t.Errorf("%v: got %q, guess %q, %v; want %q, guess %q", c.encoding, got, guess, err, c.text, c.guess)
		}
	}
}

func TestNamedEncoding(t *testing.T) {
	if got, guess, err := decode("\xb0\xa1", "CP949"); got != "가" || guess != "" || err != nil {
		t.Errorf("got %q, guess %q, %v", got, guess, err)
	}
	if _, _, err := decode("a", "klingon"); err == nil || !strings.Contains(err.Error(), "klingon") {
		t.Errorf("an unknown name: error = %v", err)
	}
	if _, _, err := decode("a\x00b", ""); !errors.Is(err, textfile.ErrNotText) {
		t.Errorf("a NUL: error = %v", err)
	}
}

func TestLineEndsAcrossBuffers(t *testing.T) {
	const times = 5000
	got, _, err := decode(strings.Repeat("a\r\nb\r\r\nc\r\rd\r", times), "utf-8")
	if err != nil || got != strings.Repeat("a\nb\nc\n\nd\n", times) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}
