package figures

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// A mention is a place where the answer names rows of a table, or a column that stands for a period.
type mention struct {
	span
	table *table
	by    *column // whose label it is; nil for a date
	rows  []int
	// column, if set, is what is named in place of rows.
	column *column
	// isRange marks the rows from one date to another, each of which has its own mention.
	isRange bool
	// baseline marks what something else is compared with.
	baseline bool
	// aside marks what the sentence is not about: "since May", "unlike Seoul".
	aside bool
}

// maxLabelBytes bounds a cell that is taken for a name.
const maxLabelBytes = 120

func (a *answer) findMentions(tables []*table, quantities []quantity, dates []date) (found []*mention) {
	for _, t := range tables {
		for _, c := range t.columns {
			switch {
			case c.isTime:
			case c.isKey:
				found = append(found, a.keyMentions(c, quantities)...)
			case c.labels != nil:
				found = append(found, a.labelMentions(c)...)
			}
		}
		found = append(found, a.dateMentions(t, dates)...)
	}
	// "Green Tea" does not name the row "Tea".
	slices.SortStableFunc(found, func(x, y *mention) int {
		if x.start == y.start {
			return y.end - x.end
		}
		return x.start - y.start
	})
	var outer span
	return slices.DeleteFunc(found, func(m *mention) bool {
		inside := outer.holds(m.span) && outer != m.span
		if !m.isRange && m.end > outer.end {
			outer = m.span
		}
		return inside
	})
}

func (a *answer) labelMentions(c *column) (found []*mention) {
	rows, owners := map[string][]int{}, map[string][]string{}
	var labels []string
	for r, label := range c.labels {
		folded := strings.ReplaceAll(fold(label), "_", " ")
		if rows[folded] == nil && label != "" && len(label) <= maxLabelBytes {
			labels = append(labels, label)
			for _, word := range strings.Fields(folded) {
				owners[word] = append(owners[word], folded)
			}
		}
		rows[folded] = append(rows[folded], r)
	}
	text := strings.ReplaceAll(a.text, "_", " ")
	for _, label := range labels {
		folded := strings.ReplaceAll(fold(label), "_", " ")
		for at := range occurrences(text, folded) {
			if s := a.labelAt(at, label); s.found() {
				found = append(found, &mention{span: s, table: c.table, by: c, rows: rows[folded]})
			}
		}
		// A person or a product is often called by one word of its name.
		for _, word := range strings.Fields(folded) {
			if word == folded || len(owners[word]) > 1 || len(word) < 4 || !unicode.IsUpper(runeAt(label, 0)) {
				continue
			}
			for at := range occurrences(text, word) {
				if s := a.labelAt(at, word); s.found() && a.standsAlone(s) {
					found = append(found, &mention{span: s, table: c.table, by: c, rows: rows[folded]})
				}
			}
		}
	}
	return found
}

// labelAt returns the place of a label whose letters start at the offset, if they are that label and no other word.
func (a *answer) labelAt(at int, label string) span {
	s := span{at, at + len(label)}
	if ending := wordAt(a.text, s.end); len(label) > 3 && (ending == "s" || ending == "es") {
		s.end += len(ending)
	}
	inWord := func(r rune) bool { return isSpaced(r) || unicode.IsDigit(r) }
	if joined(a.text, s.start, inWord) || joined(a.text, s.end, inWord) || joined(a.text, s.start, isHangul) {
		return span{}
	}
	if !strings.ContainsFunc(label, unicode.IsLetter) && (inNumeral(a.text, s.start) || inNumeral(a.text, s.end)) {
		return span{}
	}
	// A code such as "IN" or "A" is also a word.
	isWord := terms.Filler(fold(label)) || utf8.RuneCountInString(label) == 1
	if isWord && (s.of(a.original) != label || fold(label) == label || len(label) == 1 && a.opensSentence(at)) {
		return span{}
	}
	return s
}

// standsAlone reports whether a word is written as a name, and not as part of a longer one.
func (a *answer) standsAlone(s span) bool {
	word := s.of(a.text)
	before := wordBefore(a.text, s.start)
	return unicode.IsUpper(runeAt(a.original, s.start)) && !ordinary.is(word) && !monthName.is(word) &&
		!unicode.IsUpper(runeAt(a.original, skipSpace(a.text, s.end))) &&
		(before == "" || terms.Filler(before) || !unicode.IsUpper(runeAt(a.original, backSpace(a.text, s.start)-len(before))))
}

func (a *answer) opensSentence(at int) bool {
	end := backSpace(a.text, at)
	return end == 0 || strings.ContainsRune(".!?\n", runeBefore(a.text, end))
}

// keyMentions finds "product 14" and "#14".
func (a *answer) keyMentions(c *column, quantities []quantity) (found []*mention) {
	for _, q := range quantities {
		word := wordBefore(a.text, q.start)
		named := len(c.words) > 1 && word != "" && stem(word) == stem(c.words[0])
		if !named && (!q.label || q.rank) && runeBefore(a.text, q.start) != '#' {
			continue
		}
		rows := c.table.rowsWhere(func(r int) bool { return c.labels[r] == q.of(a.text) })
		if rows != nil {
			found = append(found, &mention{span: q.span, table: c.table, by: c, rows: rows})
		}
	}
	return found
}

func (a *answer) dateMentions(t *table, dates []date) (found []*mention) {
	for i, d := range dates {
		for _, c := range t.measures() {
			if d.meets(c.period) {
				found = append(found, &mention{span: d.span, table: t, column: c})
			}
		}
		if t.periods == nil {
			continue
		}
		rows := t.rowsWhere(func(r int) bool { return d.meets(t.periods[r]) })
		if rows != nil && len(rows) < len(t.Rows) {
			found = append(found, &mention{span: d.span, table: t, rows: rows})
		}
		if i == 0 {
			continue
		}
		first := dates[i-1]
		between := strings.TrimSpace(a.text[first.end:d.start])
		if !until.is(between) && (!and.is(between) || !above.before(a.text, first.start).found()) {
			continue
		}
		rows = t.rowsWhere(func(r int) bool {
			after, ok := t.periods[r].compare(first.period)
			before, _ := t.periods[r].compare(d.period)
			return ok && after >= 0 && before <= 0
		})
		if rows != nil {
			found = append(found, &mention{span: span{first.start, d.end}, table: t, rows: rows, isRange: true})
		}
	}
	return found
}

func (a *answer) mentionsIn(s span) []*mention {
	at := func(offset int) int {
		i, _ := slices.BinarySearchFunc(a.mentions, offset, func(m *mention, offset int) int { return m.start - offset })
		return i
	}
	return a.mentions[at(s.start):at(s.end)]
}

// named returns the rows of t that the mentions name together: any of those
// named by one column, that are among those named by each other column.
func named(t *table, mentions []*mention) []int {
	by := map[*column][]bool{}
	for _, m := range mentions {
		if m.table != t || m.column != nil {
			continue
		}
		if by[m.by] == nil {
			by[m.by] = make([]bool, len(t.Rows))
		}
		for _, r := range m.rows {
			by[m.by][r] = true
		}
	}
	if len(by) == 0 {
		return nil
	}
	votes := func(r int) (n int) {
		for _, rows := range by {
			if rows[r] {
				n++
			}
		}
		return n
	}
	if rows := t.rowsWhere(func(r int) bool { return votes(r) == len(by) }); rows != nil {
		return rows
	}
	return t.rowsWhere(func(r int) bool { return votes(r) > 0 })
}

// stem makes the forms of an English word the same.
func stem(word string) string {
	var a terms.Analyzer
	if found := a.Terms(word); len(found) == 1 {
		return found[0]
	}
	return word
}
