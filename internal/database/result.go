package database

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Result is the answer to a query.
type Result struct {
	Columns []string

	// Rows hold nil, bool, json.Number or string. Numbers are exact; dates
	// are as stored or in ISO form; binary is 0x and hex digits.
	Rows [][]any

	// Truncated says that there are, or may be, more rows than these.
	Truncated bool

	// Limited says that what cut the result was the statement's own LIMIT or
	// FETCH, not MaxRows or MaxBytes. It implies Truncated.
	Limited bool

	// Notes are for the person who reads the answer: the zone that its times
	// are in, and what about a table may make its rows mislead.
	Notes []string

	// Scanned is how many bytes a warehouse read for it, or estimated that it would. It is zero if that is not known.
	Scanned int64
}

// A collector gathers a result within its limits.
type collector struct {
	maxRows, maxBytes int
	limit             ownLimit
	inner             []int // a result of one of these lengths may have been cut by a subquery

	// sink, if set, gets each row, which is then not kept. maxBytes does not apply.
	sink    func(columns []string, row []any) error
	sent    int
	sinkErr error

	// budget, if set, takes a warehouse's estimate of the bytes that the statement will
	// scan. It refuses the statement, or returns the most that the server should let it.
	budget    func(ctx context.Context, estimate int64) (ceiling int64, err error)
	scanned   *int64 // as the server reports it
	weighOnly bool   // the budget is to refuse even what it could allow

	result Result
	bytes  int
}

// begin starts the result, discarding that of an earlier attempt.
func (c *collector) begin(columns []string) {
	c.result, c.bytes = Result{Columns: columns, Rows: [][]any{}}, 0
}

// add takes one row and reports whether another is wanted.
func (c *collector) add(row []any) bool {
	if c.sink != nil {
		return c.send(row)
	}
	if c.limit.probed && len(c.result.Rows) == c.limit.rows {
		// This is the last row, and reading to the end is cheaper than cancelling.
		first := !c.result.Limited
		c.result.Truncated, c.result.Limited = true, true
		return first
	}
	for _, value := range row {
		c.bytes += size(value)
	}
	if len(c.result.Rows) == c.maxRows || c.bytes > c.maxBytes {
		c.result.Truncated = true
		return false
	}
	c.result.Rows = append(c.result.Rows, row)
	return true
}

func (c *collector) send(row []any) bool {
	if c.sent == c.maxRows {
		c.result.Truncated = true
		return false
	}
	c.sent++
	c.sinkErr = c.sink(c.result.Columns, row)
	return c.sinkErr == nil
}

func (c *collector) finish() (Result, error) {
	r := c.result
	if len(r.Rows) == 0 && c.bytes > c.maxBytes {
		return Result{}, rowTooLarge(c.maxBytes)
	}
	if !r.Truncated && (c.limit.assumed && len(r.Rows) >= c.limit.rows || slices.Contains(c.inner, len(r.Rows))) {
		r.Truncated, r.Limited = true, true
	}
	return r, nil
}

func rowTooLarge(limit int) error {
	return fmt.Errorf("one row is larger than the limit of %d bytes; select fewer columns, or part of the long ones", limit)
}

func size(value any) int {
	switch v := value.(type) {
	case string:
		return len(v) + 1
	case json.Number:
		return len(v) + 1
	}
	return 4
}

// readAll runs one of this package's own statements and returns every value
// as text, with "" for NULL.
func readAll(run func(*collector) error) ([][]string, error) {
	out := &collector{maxRows: math.MaxInt32 - 1, maxBytes: math.MaxInt}
	if err := run(out); err != nil {
		return nil, err
	}
	return asTexts(out.result.Rows), nil
}

func asTexts(values [][]any) [][]string {
	rows := make([][]string, len(values))
	for i, row := range values {
		rows[i] = make([]string, len(row))
		for j, value := range row {
			if value != nil {
				rows[i][j] = fmt.Sprint(value)
			}
		}
	}
	return rows
}

// floatValue writes f in the fewest digits that identify it among floats of
// the given size. JSON has no number for the infinities and NaN.
func floatValue(f float64, bits int) any {
	switch abs := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case f == 0:
		return json.Number("0")
	case abs < 1e-15 || abs >= 1e21:
		return json.Number(strconv.FormatFloat(f, 'e', -1, bits))
	}
	return json.Number(strconv.FormatFloat(f, 'f', -1, bits))
}

var decimalText = regexp.MustCompile(`^(-?)0*(\d+(?:\.\d+)?)$`)

// decimalValue takes a server's digits as they are, but for the padding zeros
// that JSON forbids. NaN and the infinities stay text.
func decimalValue(text string) any {
	if parts := decimalText.FindStringSubmatch(text); parts != nil {
		return json.Number(parts[1] + parts[2])
	}
	return text
}

func binaryValue(b []byte) string { return "0x" + hex.EncodeToString(b) }

func textValue(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
