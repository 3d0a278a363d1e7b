package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxLines = 20

// A Report says how a file was read. It is as untrusted as the file is. To keep
// part of the file private, leave out entries, or clear their Sheet or Cells,
// before calling String.
type Report []Entry

// An Entry is one thing that was done to a file, or is in doubt about it.
// Whatever it takes from the file is in Sheet, Table, Column and Cells.
type Entry struct {
	Kind Kind
	// Sheet is the sheet's own name. It is empty for a text file.
	Sheet string
	// Table is the name in SQL. It is empty for a sheet that became no table.
	Table string
	// Column is the name in SQL. If it is empty, Cells may be from any column,
	// or from the titles and notes round the table.
	Column string
	// Text is a clause in the reader's own words, which may count rows and name
	// lines. Fix, if set, is a sentence that says what to do about it.
	Text, Fix string
	Cells     []Cell
}

// A Kind says how much an Entry matters.
type Kind int

const (
	// Size counts a table's rows and columns.
	Size Kind = iota
	// Note tells of a conversion that the file leaves no doubt about.
	Note
	// Warning tells of what was left out or assumed, or could make an answer wrong.
	Warning
)

// A Cell is the start of a value in the file.
type Cell struct {
	Line int
	Text string
}

// cite copies the text, so that the rest of its row can be freed.
func cite(line int, text string) Cell { return Cell{line, strings.Clone(shorten(text))} }

func note(text string, cells ...Cell) Entry { return Entry{Kind: Note, Text: text, Cells: cells} }

func warning(text, fix string, cells ...Cell) Entry {
	return Entry{Kind: Warning, Text: text, Fix: fix, Cells: cells}
}

// Only returns the entries of the given kinds.
func (r Report) Only(kinds ...Kind) Report {
	return slices.DeleteFunc(slices.Clone(r), func(e Entry) bool { return !slices.Contains(kinds, e.Kind) })
}

// String is the lines of the report, with its warnings marked and first.
func (r Report) String() string {
	var lines []string
	for _, line := range r.Only(Warning).Lines() {
		lines = append(lines, "Warning: "+line)
	}
	return strings.Join(append(lines, r.Only(Size, Note).Lines()...), "\n")
}

// Lines returns a line for each warning, and one for all else about a table.
// Entries that say the same of several columns are said once. A long report is cut short.
func (r Report) Lines() (lines []string) {
	lineOf := map[string]int{} // by subject
	for _, alike := range r.grouped() {
		e := alike[0]
		clause := e.Text + evidence(alike)
		if e.Kind == Warning {
			lines = append(lines, strings.TrimSpace(e.subject()+": "+clause+". "+e.Fix))
		} else if i, ok := lineOf[e.subject()]; ok {
			lines[i] = strings.TrimSuffix(lines[i], ".") + "; " + clause + "."
		} else {
			lineOf[e.subject()] = len(lines)
			lines = append(lines, e.subject()+": "+clause+".")
		}
	}
	if len(lines) > maxLines {
		return append(lines[:maxLines], fmt.Sprintf("The report has %s like these.", count(len(lines)-maxLines, "more line")))
	}
	return lines
}

func (r Report) grouped() (groups []Report) {
	index := map[[2]string]int{}
	for _, e := range r {
		key := [2]string{e.subject(), e.Text}
		if _, ok := index[key]; !ok {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], e)
	}
	return groups
}

func (e Entry) subject() string {
	switch {
	case e.Table != "":
		return e.Table
	case e.Sheet != "":
		return "Sheet " + quote(e.Sheet)
	}
	return "The file"
}

// evidence names the columns and cells of entries that say the same.
func evidence(alike Report) string {
	var items []string
	for _, e := range alike {
		var cells []string
		for _, c := range e.Cells {
			cells = append(cells, fmt.Sprintf("%s on line %d", quote(c.Text), c.Line))
		}
		switch {
		case e.Column == "":
			items = append(items, cells...)
		case len(cells) == 0:
			items = append(items, quote(e.Column))
		default:
			items = append(items, quote(e.Column)+": "+some(cells))
		}
	}
	if len(items) == 0 {
		return ""
	}
	return " (" + some(items) + ")"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func shorten(s string) string {
	const limit = 40
	if len(s) <= limit {
		return s
	}
	if short := fmt.Sprintf("%.*s", limit, s); short != s {
		return short + "…"
	}
	return s
}

// quote shows the start of a value on one line.
func quote(s string) string { return strconv.Quote(shorten(s)) }

// some lists the first few items and counts the rest.
func some(items []string) string {
	const limit = 3
	if len(items) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	}
	return strings.Join(items, ", ")
}
