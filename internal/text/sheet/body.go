package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	totalWord = regexp.MustCompile(`(?i)^((grand |sub-? ?)?totals?( .*)?|.* (sub)?total|sum|summe|gesamt(summe)?|(.* )?insgesamt|합 ?계|소 ?계|총 ?계|계|전체|合計|小計|合计|总计):?$`)
	unit      = regexp.MustCompile(`^(\(.*\)|\[.*\]|[%‰°\p{Sc}].?|[A-Z]{3}|[kcm]?[gml]|[명원개건톤]|[-=]+)$`)
)

// cutUnits drops a row of units or dashes under the column names.
func (t *Table) cutUnits(body []row) []row {
	if len(body) < 2 || body[0].figures() > 0 {
		return body
	}
	r, overNumber := body[0], false
	for i, c := range r.cells {
		if c != "" && !unit.MatchString(c) {
			return body
		}
		overNumber = overNumber || c != "" && isNumber(body[1].at(i))
	}
	// USD,- is a record with a missing value, not a row of units.
	if !overNumber || namesOverNumbers(r, body[1]) == 0 && !isMissing(r.first()) {
		return body
	}
	t.report = append(t.report, warning("skipped a row of units", "", cite(r.line, r.first())))
	return body[1:]
}

// cutTotal drops a last row that is called a total and is the sum of the rest.
func (t *Table) cutTotal(body []row) []row {
	if len(body) < 3 || !totalWord.MatchString(body[len(body)-1].first()) {
		return body
	}
	last, rest := body[len(body)-1], body[:len(body)-1]
	for i := range min(len(last.cells), maxCells/len(body)) {
		for _, mark := range []byte(".,") {
			total, sum := amount(last.at(i), mark), 0.0
			if total == 0 {
				continue
			}
			for _, r := range rest {
				sum += amount(r.at(i), mark)
			}
			if math.Abs(sum-total) <= 1e-9*math.Abs(total) {
				t.report = append(t.report, warning("skipped a total, which is the sum of the rows above", "", cite(last.line, last.first())))
				return rest
			}
		}
	}
	return body
}

// amount returns the number in s, or zero.
func amount(s string, decimal byte) float64 {
	n, _ := parseNumber(s, decimal)
	return float(n.value)
}

func float(value any) float64 {
	if i, ok := value.(int64); ok {
		return float64(i)
	}
	f, _ := value.(float64)
	return f
}

// cutFootnotes drops the notes at the end. A last record that merely lacks most
// of its values is kept: a note is set apart, or reads like one.
func (t *Table) cutFootnotes(body []row, width int) []row {
	sparse := func(r row) bool {
		n := r.filled()
		return n < width && (n <= max(1, width/3) && r.figures() == 0 || n <= 2 && noteStart.MatchString(r.first()))
	}
	start := len(body)
	for start > 1 && sparse(body[start-1]) {
		start--
	}
	usual := slices.ContainsFunc(body[:start], sparse)
	for i := start; i < len(body); i++ {
		r := body[i]
		prose := len(strings.Fields(r.first())) > 4 && len(r.first()) > 2*len(body[i-1].at(0))
		scattered := i+1 < len(body) && body[i+1].at(0) == "" && body[0].at(0) != ""
		if noteStart.MatchString(r.first()) || !usual && (prose || scattered || r.apartFrom(body[i-1])) {
			t.report = append(t.report, warning("skipped "+count(len(body)-i, "footnote row"), "", cite(r.line, r.first())))
			return body[:i]
		}
	}
	return body
}

// cutRepeats drops the copies of the header that paged or joined exports have.
func (t *Table) cutRepeats(header row, body []row) []row {
	before := len(body)
	if header.filled() > 1 {
		body = slices.DeleteFunc(body, func(r row) bool { return slices.Equal(r.cells, header.cells) })
	}
	if n := before - len(body); n > 0 {
		t.report = append(t.report, warning("skipped "+count(n, "repeated header row"), ""))
	}
	return body
}

// warnOfTotals points out the rows that would make a sum count values twice.
func (t *Table) warnOfTotals(body []row) {
	var found []Cell
	for _, r := range body {
		i := slices.IndexFunc(r.cells[:min(len(r.cells), 4)], func(c string) bool {
			return c != "" && len(c) < 40 && totalWord.MatchString(c)
		})
		if i >= 0 && slices.ContainsFunc(r.cells, isNumber) {
			found = append(found, cite(r.line, r.cells[i]))
		}
	}
	if len(found) > 0 && len(found) < len(body) {
		t.report = append(t.report, warning("totals seem to be among the rows", "Leave them out of sums and counts.", found[:min(len(found), 3)]...))
	}
}

// checkWidths refuses a line with values beyond the header's last separator,
// since there is no telling which of its values have shifted.
func checkWidths(header row, body []row) error {
	for _, r := range body {
		if n := len(header.cells); n > 0 && len(r.cells) > n && (row{cells: r.cells[n:]}).filled() > 0 {
			return fmt.Errorf("line %d has %d values but line %d names %s; put quotation marks round values that contain the separator, or name every column",
				r.line, len(r.cells), header.line, count(n, "column"))
		}
	}
	return nil
}
