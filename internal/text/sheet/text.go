package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/textfile"
)

const (
	sampleBytes = 256 << 10
	// noDelimiter splits nothing, for a file with one column.
	noDelimiter = '\x1f'
)

var (
	separatorHint = lazy.Regexp(`^"?sep=([,;|\t])"?[,;\t]*\n`)
	paddedQuote   = lazy.Regexp(`" +([,;|\t\n]|$)`)
)

// compose joins the letters that macOS stores in parts, so that they compare equal.
func compose(s string) string { return norm.NFC.String(s) }

func clean(cell string) string {
	if cell == "" {
		return ""
	}
	return compose(strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a'
	}))
}

func readText(data []byte, encoding string, rows *spool) (g grid, err error) {
	text, err := textfile.Decode(data, encoding)
	if err != nil {
		return g, err
	}
	if text.Guess != "" {
		g.report = Report{warning(notice.SheetEncoding, notice.SheetFixEncoding).with(text.Guess)}
	}
	in := bufio.NewReaderSize(text, sampleBytes)
	sample, err := in.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return g, err
	}
	if hint := separatorHint().FindSubmatch(sample); hint != nil {
		g.delimiter = rune(hint[1][0])
		_, _ = in.Discard(len(hint[0]) - 1) // it was peeked; the line feed stays, to count the line
	} else {
		g.delimiter = findDelimiter(string(sample))
	}
	garbled := 0
	err = split(in, g.delimiter, func(r row) error {
		if garbled == 0 && slices.ContainsFunc(r.cells, func(c string) bool { return strings.Contains(c, string(utf8.RuneError)) }) {
			garbled = r.line
		}
		return rows.add(r)
	})
	if garbled > 0 {
		g.report = append(g.report, warning(notice.SheetGarbled, notice.SheetFixGarbled).with(garbled))
	}
	g.span = rows.since(0)
	return g, err
}

// findDelimiter picks the separator that gives the most rows of one width. The
// comma loses ties, since it is the likeliest to be part of a value.
func findDelimiter(sample string) rune {
	if isNumberList(sample) {
		return noDelimiter
	}
	best, bestRows := noDelimiter, 0
	for _, d := range "\t;|," {
		if n := rowsOfOneWidth(sample, d); n > bestRows {
			best, bestRows = d, n
		}
	}
	return best
}

// rowsOfOneWidth is zero if the sample is likelier one column with the delimiter in its values.
func rowsOfOneWidth(sample string, delimiter rune) (most int) {
	widths := map[int]int{}
	rows, titles, several := 0, 0, 0
	tabular := false
	// The sample may end inside a quoted value.
	_ = split(strings.NewReader(sample), delimiter, func(r row) error {
		rows++
		n := len(r.cells)
		if n == 1 {
			if several == 0 {
				titles++
			}
			return nil
		}
		tabular = tabular || several == 0 && r.apart || r.figures() > 0 && r.figures() < r.filled()
		several++
		widths[n]++
		most = max(most, widths[n])
		return nil
	})
	even := most == rows-titles && most > 2
	if titles == 0 || several > 1 && several*4 > rows && (tabular || even) {
		return most
	}
	return 0
}

// isNumberList recognises one name above numbers, whose commas separate nothing.
func isNumberList(sample string) bool {
	head, rest, _ := strings.Cut(strings.TrimSpace(sample), "\n")
	if strings.ContainsAny(head, "\t;|,") {
		return false
	}
	for line := range strings.Lines(rest) {
		if line = clean(line); line != "" && !isNumber(line) {
			return false
		}
	}
	return true
}

func newReader(in io.Reader, delimiter rune) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace, r.ReuseRecord = delimiter, -1, delimiter != '\t', true
	return r
}

// A recorder keeps the text that has been read and not yet taken.
type recorder struct {
	in    io.Reader
	text  []byte
	taken int64
}

var errOverlong = errors.New("the record is too long")

func (r *recorder) Read(p []byte) (int, error) {
	if len(r.text) > maxRow {
		return 0, errOverlong
	}
	n, err := r.in.Read(p)
	r.text = append(r.text, p[:n]...)
	return n, err
}

func (r *recorder) take(until int64) (text []byte) {
	n := until - r.taken
	text, r.text, r.taken = r.text[:n], r.text[n:], until
	return text
}

// split passes each row that is not blank to add, which must not keep its slices.
func split(in io.Reader, delimiter rune, add func(row) error) error {
	source := &recorder{in: in}
	records := newReader(source, delimiter)
	for end := 0; ; { // the last line of the row before
		cells, err := records.Read()
		raw := source.take(records.InputOffset())
		line := 0
		switch bad, malformed := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errOverlong):
			return errLongRow(end + 1)
		case malformed:
			line = bad.StartLine
			if cells, err = splitLoosely(string(raw), delimiter); err != nil {
				return fmt.Errorf(`line %d has a quotation mark that is not closed where its value ends; %s`,
					line, `close it, and write a quotation mark inside a value as ""`)
			}
		case err != nil:
			return err
		default:
			line, _ = records.FieldPos(0)
		}
		r := row{line: line, apart: line > end+1, cells: cells}
		for i, c := range cells {
			line += strings.Count(c, "\n")
			cells[i] = clean(c)
		}
		if r.start() < 0 {
			continue
		}
		end = line
		if err := add(r); err != nil {
			return err
		}
	}
}

// splitLoosely allows 5" nails and spaces after a closing quote in one record.
// Lazy quotes for the whole file would let an open quote swallow later rows.
func splitLoosely(record string, delimiter rune) ([]string, error) {
	record = paddedQuote().ReplaceAllString(record, `"$1`)
	cells, err := newReader(strings.NewReader(record), delimiter).Read()
	if !errors.Is(err, csv.ErrBareQuote) {
		return cells, err
	}
	r := newReader(strings.NewReader(record), delimiter)
	r.LazyQuotes = true
	if cells, err = r.Read(); err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil, csv.ErrQuote
	}
	return cells, err
}
