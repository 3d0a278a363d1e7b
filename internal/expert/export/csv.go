package export

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A commaFile encodes each row apart, so that its size is known before it is written.
type commaFile struct {
	to          *bufio.Writer
	size, limit int64
	line        bytes.Buffer
	encoder     *csv.Writer // into line
	record      []string
}

func newCSV(w io.Writer) *commaFile {
	f := &commaFile{to: bufio.NewWriter(w)}
	f.encoder = csv.NewWriter(&f.line)
	return f
}

func (f *commaFile) begin(columns []string, limit int64) error {
	f.limit = limit
	f.line.WriteString("\uFEFF") // without it, Excel misreads UTF-8
	header := make([]any, len(columns))
	for i, name := range columns {
		header[i] = name
	}
	err := f.add(header)
	if errors.Is(err, ErrFull) {
		return tooSmall(limit)
	}
	return err
}

func (f *commaFile) add(row []any) error {
	f.record = f.record[:0]
	for _, value := range row {
		f.record = append(f.record, field(value))
	}
	if len(row) == 1 && f.record[0] == "" {
		f.line.WriteString(`""`) // readers skip an empty line
	}
	_ = f.encoder.Write(f.record) // a buffer cannot fail
	f.encoder.Flush()
	if f.size += int64(f.line.Len()); f.limit > 0 && f.size > f.limit {
		return ErrFull
	}
	_, err := f.line.WriteTo(f.to)
	return err
}

func (f *commaFile) changes() []string                { return nil }
func (f *commaFile) finish(int, bool, []string) error { return f.to.Flush() }
func (f *commaFile) release()                         {}

func field(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		if likeFormula(v) {
			return "'" + v
		}
		return v
	}
	return fmt.Sprint(value)
}

// likeFormula reports whether a spreadsheet might run text that is typed or loaded into a cell.
func likeFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
