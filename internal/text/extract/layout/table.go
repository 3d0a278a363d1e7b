package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

// A row holds, for each column, the lines of its cell.
type row [][]line

// tableEnd returns how many lines come before one that is not of the same table, such as the next title or the text below.
func tableEnd(all []line) int {
	var pitches []float64
	lastFull := 0
	for i := 1; i < len(all); i++ {
		pitches = append(pitches, all[i][0].Bottom-all[i-1][0].Bottom)
		if len(all[i]) > 1 {
			lastFull = i
		}
	}
	usual := median(pitches[:lastFull])
	for i := 1; i < len(all); i++ {
		atMargin := all[i][0].Left < all[0][0].Right
		if len(all[i]) == 1 && atMargin && (pitches[i-1] > 1.5*usual || i > lastFull && pitches[i-1] > 1.5*all[i][0].size) {
			return i
		}
	}
	return len(all)
}

// unruledTable reads lines whose phrases stand in columns.
func (r *reader) unruledTable(all []line) []form.Block {
	spans := columnSpans(all)
	cut := make([]row, len(all))
	for i, l := range all {
		cut[i] = make(row, len(spans))
		for _, p := range l {
			column := max(slices.IndexFunc(spans, func(s Box) bool { return s.Right > p.Left }), 0)
			cut[i].add(column, p)
		}
	}
	rows := records(cut, spans)
	if len(rows) < 2 || len(spans) < 2 {
		return r.paragraphs(flatten(all))
	}
	var grid form.Grid
	for _, cells := range rows {
		for _, cell := range cells {
			grid.Append(1, 1, r.cell(cell))
		}
		grid.EndRow()
	}
	return grid.Blocks()
}

// add puts a phrase in a row of one line.
func (r row) add(column int, p phrase) {
	if r[column] == nil {
		r[column] = []line{nil}
	}
	r[column][0] = append(r[column][0], p)
}

func (r *reader) cell(all []line) []form.Block {
	if len(all) == 0 {
		return nil
	}
	return form.Text(form.Paragraph, 0, r.join(all, bounds(flatten(all)), 0))
}

// columnSpans finds the columns from the fullest lines first, so that a cell across several does not make them one.
func columnSpans(all []line) (spans []Box) {
	for _, l := range slices.SortedStableFunc(slices.Values(all), func(a, b line) int { return len(b) - len(a) }) {
		for _, p := range l {
			first, end := overlapping(spans, p.Box)
			switch end - first {
			case 0:
				spans = slices.Insert(spans, first, p.Box)
			case 1:
				spans[first] = spans[first].Union(p.Box)
			}
		}
	}
	// A heading may stand beside its figures, and a currency sign apart from them.
	head := bounds(all[0])
	for i := len(spans) - 2; i >= 0 && len(spans) > 2; i-- {
		a, b := spans[i], spans[i+1]
		stray := a.Bottom <= head.Bottom && b.Top > head.Bottom || b.Bottom <= head.Bottom && a.Top > head.Bottom
		if stray && b.Left-a.Right < 4*em(all[0]) || holdsOnlySigns(all, a) {
			spans = slices.Replace(spans, i, i+2, a.Union(b))
		}
	}
	return spans
}

func overlapping(spans []Box, b Box) (first, end int) {
	for first < len(spans) && spans[first].Right <= b.Left {
		first++
	}
	for end = first; end < len(spans) && spans[end].Left < b.Right; {
		end++
	}
	return first, end
}

func holdsOnlySigns(all []line, span Box) bool {
	for _, l := range all {
		for _, p := range l {
			if span.Holds(p.Box) && strings.ContainsFunc(line{p}.text(), func(r rune) bool { return !unicode.Is(unicode.Sc, r) }) {
				return false
			}
		}
	}
	return true
}

// records joins the rows of one line each wherever cells have wrapped.
func records(cut []row, spans []Box) (rows []row) {
	pitches := make([]float64, len(cut))
	for i := 1; i < len(cut); i++ {
		pitches[i] = cut[i].bottom() - cut[i-1].bottom()
	}
	// Where rows are padded, they are further apart than the lines within them.
	betweenRows := slices.Sorted(slices.Values(pitches))[(len(pitches)-1)*4/5]
	for i, next := range cut {
		if i == 0 || !rows[len(rows)-1].goesOn(next, spans, pitches[i], betweenRows) {
			rows = append(rows, make(row, len(spans)))
		}
		for column, cell := range next {
			rows[len(rows)-1][column] = append(rows[len(rows)-1][column], cell...)
		}
	}
	return rows
}

func (r row) phrases() []phrase { return flatten(slices.Concat(r...)) }

func (r row) bottom() float64 { return bounds(r.phrases()).Bottom }

func (r row) filled() (n int) {
	for _, cell := range r {
		n += min(len(cell), 1)
	}
	return n
}

// goesOn reports whether next, which is one line, is the rest of r's cells.
func (r row) goesOn(next row, spans []Box, pitch, betweenRows float64) bool {
	size := em(next.phrases())
	closer := pitch < betweenRows-0.2*size || pitch < 0.9*size
	if pitch > 1.7*size || !closer && next.filled() >= r.filled() {
		return false
	}
	for column, cell := range next {
		if cell == nil {
			continue
		}
		if r[column] == nil {
			if !closer {
				return false
			}
			continue
		}
		above, below := r[column][len(r[column])-1], cell[0]
		if isFigure(above.text()) || !above.wraps(below, spans[column].Right) && !closer {
			return false
		}
		indented := below[0].Left > r[column][0][0].Left+size/2
		if !closer && (bounds(above).width() < 5*size || opensSentence(below) && !indented && next[0] != nil) {
			return false
		}
	}
	return true
}

// opensSentence reports whether a line begins with a capital, a figure or a bullet.
func opensSentence(l line) bool {
	if l[0].table != nil {
		return true
	}
	first, _ := utf8.DecodeRuneInString(l[0].words[0].Text)
	return unicode.IsUpper(first) || unicode.IsDigit(first) || startsItem(l)
}
