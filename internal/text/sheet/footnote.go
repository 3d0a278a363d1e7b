package sheet

import (
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// maxFootnotes is how far up from the end notes are looked for.
const maxFootnotes = 60

// noteMark matches how notes begin, and how keys such as "#1041" do not.
var noteMark = lazy.Regexp(`(?i)^([*※©†¹²³\x60]|#( |$)|\(?\d\)( |$)|\[\d\]|\(\d+ rows?\)|` +
	`(notes?|sources?|quelle|주|출처|자료) ?\d?[:)])`)

func isMarked(s string) bool { return noteMark().MatchString(s) }

func hasLetters(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

// isQuantity reports whether s is a number, or digits in the manner of a date or time.
func isQuantity(s string) bool {
	return isNumber(s) || isDigits(s[:1]) && !isDigits(s) && !hasLetters(s)
}

// isSparse reports whether r has few of a record's cells, and no figure.
func (t *table) isSparse(r row) bool {
	n, width := r.filled(), max(t.header.filled(), t.groups.filled())
	if width == 0 {
		width = len(r.cells)
	}
	return n < width && (n <= max(1, width/3) || n == 2 && isMarked(r.first())) && r.figures() == 0
}

// A shape is what a table's records have in common.
type shape struct {
	records, apart  int
	sparse, keyless bool // some record is sparse, or lacks its first cell
	columns         []content
}

// content is what one column of the records holds.
type content struct {
	longest, quantities int
	words               bool
}

func (c *content) add(s string) {
	c.longest = max(c.longest, len(s))
	switch {
	case c.words || isMissing(s):
	case isQuantity(s):
		c.quantities++
	default:
		c.words = true
	}
}

func (t *table) shapeAbove(end row) (s shape) {
	for r := range t.records() {
		if r.from >= end.from {
			break
		}
		s.records++
		if r.apart {
			s.apart++
		}
		s.sparse, s.keyless = s.sparse || t.isSparse(r), s.keyless || r.at(0) == ""
		for i, c := range r.cells {
			if i == len(s.columns) {
				s.columns = append(s.columns, content{})
			}
			s.columns[i].add(c)
		}
	}
	return s
}

// clashes reports whether r has words in a column of numbers or dates.
func (s shape) clashes(r row) bool {
	for i, c := range r.cells[:min(len(r.cells), len(s.columns))] {
		if s.columns[i].quantities > 1 && !s.columns[i].words && !isMissing(c) && !isQuantity(c) {
			return true
		}
	}
	return false
}

// outgrows reports whether r starts with a sentence of some length, far longer than any value in its column.
func (s shape) outgrows(r row, length int) bool {
	if i := r.start(); i < len(s.columns) {
		length = max(length, 2*s.columns[i].longest)
	}
	return len(r.first()) > length && len(strings.Fields(r.first())) > 3
}

// startsNotes judges the first of the sparse rows at the end of the table. Any
// one sign of a note can be had by a record, so it takes two.
func (s shape) startsNotes(rows []row) bool {
	r, rest := rows[0], rows[1:]
	if slices.ContainsFunc(rest, func(r row) bool { return !hasLetters(r.first()) && !isMarked(r.first()) }) {
		return false // a key or a date is no part of a note
	}
	marked := isMarked(r.first())
	if r.apart && s.apart*2 < s.records && (marked || s.clashes(r) || s.outgrows(r, 0)) {
		return true
	}
	if s.sparse {
		return false
	}
	const sentence = 60
	keyless := slices.DeleteFunc(slices.Clone(rest), func(r row) bool { return r.at(0) != "" })
	scattered := !s.keyless && len(keyless) > 1 && slices.ContainsFunc(keyless, s.clashes)
	return scattered || marked && (s.clashes(r) || s.outgrows(r, sentence))
}

// cutEnd drops the total and the notes at the end. A row with a figure, or with
// more than a third of a record's cells, is never a note.
func (t *table) cutEnd() {
	rows, notes := t.sparseEnd(t.tail(maxFootnotes + 1))
	if last := len(rows) - 1; last > 0 && t.isTotal(rows[last]) {
		t.tell(warning(notice.SheetTotal, "", rows[last].cite()))
		t.cutNotes(notes) // nothing below the total is counted in it
		t.to = rows[last].from
		_, notes = t.sparseEnd(rows[:last])
	}
	if len(notes) == 0 {
		return
	}
	s := t.shapeAbove(notes[0])
	var doubtful tally
	for i, r := range notes {
		if s.startsNotes(notes[i:]) {
			t.cutNotes(notes[i:])
			break
		}
		if !s.sparse && (r.apart || isMarked(r.first()) || s.clashes(r) || s.outgrows(r, 0)) {
			doubtful.add(r.cite())
		}
	}
	if doubtful.count > 0 {
		t.tell(warning(notice.SheetMaybeNotes, notice.SheetFixNotes, doubtful.first...))
	}
}

// sparseEnd splits off the sparse rows at the end, but never the first row.
func (t *table) sparseEnd(rows []row) (full, sparse []row) {
	start := len(rows)
	for start > 1 && t.isSparse(rows[start-1]) {
		start--
	}
	return rows[:start], rows[start:]
}

func (t *table) cutNotes(rows []row) {
	if len(rows) > 0 {
		t.tell(warning(notice.SheetFootnotes, "", citeRows(rows)...).with(len(rows)))
		t.to = rows[0].from
	}
}
