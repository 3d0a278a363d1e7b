package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/saintfish/chardet"
	"golang.org/x/text/encoding/htmlindex"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

const (
	sampleBytes = 256 << 10
	sureEnough  = 50 // of chardet's confidence, which is at most 100
)

var (
	newlines = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
	// labels maps names in common use to those of the WHATWG Encoding Standard.
	labels        = strings.NewReplacer("cp949", "euc-kr", "cp932", "shift_jis", "gb-18030", "gb18030")
	latin         = regexp.MustCompile(`^(ISO-8859-[129]|windows-125[024])$`)
	separatorHint = regexp.MustCompile(`^"?sep=([,;|\t])"?[,;\t]*\n`)
	paddedQuote   = regexp.MustCompile(`" +([,;|\t\n]|$)`)
)

// compose joins the letters that macOS stores in parts, so that they compare equal.
func compose(s string) string { return norm.NFC.String(s) }

func clean(cell string) string {
	return compose(strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a'
	}))
}

// decode returns data as UTF-8, and notes on g an encoding that was detected.
func (g *grid) decode(data []byte, label string) (string, error) {
	if label == "" && !utf8.Valid(data) {
		best, err := chardet.NewTextDetector().DetectBest(data[:min(len(data), 4*sampleBytes)])
		// Confidence in a Latin charset is low even when it is right, since it measures the language.
		if err != nil || best.Confidence < sureEnough && !latin.MatchString(best.Charset) {
			return "", errors.New(`its encoding cannot be told for sure; save it as CSV UTF-8, or for a configured file set encoding, such as "cp949"`)
		}
		if label = best.Charset; best.Confidence < sureEnough {
			g.report = append(g.report, warning("the encoding is a guess ("+label+")", "If letters look wrong, save the file as CSV UTF-8."))
		} else if best.Confidence < 100 {
			g.report = append(g.report, note("encoding taken to be "+label))
		}
	}
	enc, err := htmlindex.Get(labels.Replace(strings.ToLower(cmp.Or(label, "utf-8"))))
	if err != nil {
		return "", fmt.Errorf("encoding %q is not supported; save it as CSV UTF-8", label)
	}
	text, _, err := transform.Bytes(xunicode.BOMOverride(enc.NewDecoder()), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("it is not plain text; save it as CSV UTF-8 or .xlsx")
	}
	if i := bytes.IndexRune(text, utf8.RuneError); i >= 0 {
		line := 1 + bytes.Count(text[:i], []byte("\n"))
		g.report = append(g.report, warning(fmt.Sprintf("line %d has characters that could not be read", line), "Save the original as CSV UTF-8."))
	}
	return newlines.Replace(string(text)), nil
}

func readText(data []byte, encoding string) (grid, error) {
	var g grid
	text, err := g.decode(data, encoding)
	if err != nil {
		return g, err
	}
	if hint := separatorHint.FindStringSubmatch(text); hint != nil {
		g.delimiter, text = rune(hint[1][0]), text[len(hint[0])-1:]
	} else {
		g.delimiter = findDelimiter(text[:min(len(text), sampleBytes)])
	}
	g.rows, err = split(text, g.delimiter)
	return g, err
}

// noDelimiter splits nothing, for a file with one column.
const noDelimiter = '\x1f'

// findDelimiter picks the separator that gives the most rows of one width. The
// comma loses ties, since it is the likeliest to be part of a value.
func findDelimiter(sample string) rune {
	if isNumberList(sample) {
		return noDelimiter
	}
	best, bestRows := noDelimiter, 0
	for _, d := range "\t;|," {
		rows, _ := split(sample, d) // the sample may end inside a quoted value
		widths, agree, several := map[int]int{}, 0, 0
		for _, r := range rows {
			if n := len(r.cells); n > 1 {
				widths[n]++
				several++
				agree = max(agree, widths[n])
			}
		}
		if agree > bestRows && (len(rows[0].cells) > 1 || several > 1 && several*4 > len(rows)) {
			best, bestRows = d, agree
		}
	}
	return best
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

func newReader(text string, delimiter rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return r
}

// split returns the rows of text, or those before the first error.
func split(text string, delimiter rune) (rows []row, err error) {
	r := newReader(text, delimiter)
	for total := 0; ; {
		start, line := r.InputOffset(), 0
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			line = bad.StartLine
			if cells, err = splitLoosely(text[start:r.InputOffset()], delimiter); err != nil {
				return rows, fmt.Errorf(`line %d has a quotation mark that is not closed where its value ends; close it, and write a quotation mark inside a value as ""`, line)
			}
		} else {
			line, _ = r.FieldPos(0)
		}
		if total += len(cells); total > maxCells {
			return rows, errTooManyCells
		}
		for i, c := range cells {
			cells[i] = clean(c)
		}
		if next := (row{line: line, cells: cells}); next.filled() > 0 {
			rows = append(rows, next)
		}
	}
}

// splitLoosely allows 5" nails and spaces after a closing quote in one record.
// Lazy quotes for the whole file would let an open quote swallow later rows.
func splitLoosely(record string, delimiter rune) ([]string, error) {
	record = paddedQuote.ReplaceAllString(record, `"$1`)
	cells, err := newReader(record, delimiter).Read()
	if !errors.Is(err, csv.ErrBareQuote) {
		return cells, err
	}
	r := newReader(record, delimiter)
	r.LazyQuotes = true
	if cells, err = r.Read(); err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil, csv.ErrQuote
	}
	return cells, err
}
